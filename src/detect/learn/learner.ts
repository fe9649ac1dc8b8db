import { type Action, MEASURES, type Stage, toolKey, type WrittenBaseline } from '../../model/baseline.ts';
import type { Call } from '../../model/call.ts';
import { type Event, isEveryday, type Phase, possibleCalls } from '../../model/event.ts';
import { getOrMake } from '../../model/maps.ts';
import { directoryOf, nameOf } from '../../model/paths.ts';
import { lineageOf } from '../facts/actors.ts';
import { type FileFact, isSearchOfPath, isSensitive } from '../facts/fact.ts';
import { BROWSERS, TERMINAL_MAKERS } from '../facts/tables/programs.ts';
import { exceptionFor } from '../rules/exceptions.ts';
import type { Case } from '../rules/rule.ts';
import { measureOf, Tally } from '../rules/volume.ts';
import { SEMAPHORES } from '../warrant/needs-table.ts';
import { EVERYTHING_UNDER, spell } from '../warrant/template.ts';
import { traitOf } from './completeness.ts';
import { learnFile, learnPeer, learnProgram, learnRewrite, programEntriesOf } from './lessons.ts';
import { merged } from './merge.ts';
import { entriesByAction, type Learned, Notebook } from './notebook.ts';

/** What a session has shown so far. */
export interface Summary {
  /** It counts as no session: that is for whoever saves it to add. */
  readonly baseline: WrittenBaseline;
  readonly calls: number;
  /** For each thing that the tools did, the first few calls that did it. */
  readonly traits: ReadonlyMap<string, readonly number[]>;
  readonly sensitive: readonly { readonly actor: string; readonly action: Action; readonly entry: string }[];
  /** Some tool did more than there was room for. */
  readonly overflowed: boolean;
}

const STAGE_OF: Record<Phase, Stage> = {
  ...{ launch: 'startup', startup: 'startup' },
  ...{ call: 'idle', idle: 'idle', shutdown: 'shutdown' },
};
/** Words alone, so neither mkdtemp nor a counter made it. */
const FIXED_NAME = /^(?!\.?tmp)\.?[a-z]{1,40}([._-][a-z]{1,40}){0,8}$/;
const MAX_TOOLS = 1000;

/** Learns a baseline from what the detector made of one session's events. */
export class Learner {
  readonly #narrowly: boolean;
  readonly #tools = new Map<string, Notebook>();
  readonly #stages = new Map<Stage, Notebook>();
  readonly #tally = new Tally();
  /** The entries of the programs that calls started, until one shows that it outlives its call. */
  readonly #started = new WeakMap<Event, readonly string[]>();
  #calls = 0;

  /** `narrowly`, it covers no more than it must. */
  constructor(narrowly = false) {
    this.#narrowly = narrowly;
  }

  /** A sensitive file that was `accepted` is learned where it is, and not for every project. */
  learn(one: Case, accepted = false): void {
    const { fact, warrant, context } = one;
    const { event } = fact;
    const doubtful = event.count === 0 || event.evidence === 'contradicted' || event.flags.includes('monitor');
    // How a server was fetched and built is no part of what it does.
    if (doubtful || event.role !== 'server') return;
    this.#noteKept(one);
    if (warrant.kind === 'needed' && !(fact.kind === 'file' && this.#noteNeeded(fact, one))) return;
    if (isLeftOut(one)) return;
    const measure = fact.actor.program === 'git' ? null : measureOf(one);
    if (measure && event.call && fact.kind === 'file') this.#tally.add(event.call, measure, fact.path);
    for (const [call, notebook] of this.#owners(one)) {
      if (!notebook) continue;
      const lesson = { warrant, context, call, notebook, narrowly: this.#narrowly, accepted };
      if (fact.kind === 'privileged') notebook.entry('privileged', event.target, call, !isBrowsing(one));
      else if (fact.kind === 'peer') learnPeer(fact, lesson);
      else if (fact.act === 'run') learnProgram(fact, lesson);
      else if (measure === 'overwrite' && this.#wasFound(fact, call)) learnRewrite(fact, lesson);
      else learnFile(asLearned(fact, one), lesson);
    }
  }

  /** After its last event. A call that failed has shown little of what its tool does. */
  ended(call: Call): void {
    const notebook = this.#tool(call);
    if (!notebook || call.outcome !== 'ok') return;
    this.#calls += 1;
    notebook.calls += 1;
    for (const measure of MEASURES) notebook.count(measure, this.#tally.count(call, measure));
  }

  summary(): Summary {
    const traits = new Map<string, readonly number[]>();
    const sensitive: Summary['sensitive'][number][] = [];
    const lazy: Learned[] = [];
    const learnedBy = (actor: string, notebook: Notebook): Learned[] => {
      const learned = notebook.learned();
      sensitive.push(...learned.filter(({ exact }) => exact).map(({ action, entry }) => ({ actor, action, entry })));
      return learned;
    };
    const tools = [...this.#tools].flatMap(([name, notebook]) => {
      const learned = learnedBy(name, notebook);
      if (notebook.calls > 0) traits.set(traitOf(name), notebook.calls === 1 ? [notebook.first ?? 0] : []);
      const own = learned.filter((one) => this.#narrowly || !isLazy(one, notebook));
      lazy.push(...learned.filter((one) => !own.includes(one)));
      for (const { action, entry, calls } of own) traits.set(traitOf(name, action, entry), [...calls]);
      return notebook.calls > 0 || learned.length > 0 ? [[name, notebook.behaviour(own)] as const] : [];
    });
    const stages = [...this.#stages].map(([stage, notebook]) => [
      stage,
      notebook.behaviour(learnedBy(stage, notebook)),
    ]);
    const baseline = { sessions: 0, tools: Object.fromEntries(tools), ...Object.fromEntries(stages) };
    return {
      baseline: merged(baseline, { sessions: 0, tools: {}, lazy: entriesByAction(lazy) }),
      calls: this.#calls,
      traits,
      sensitive,
      overflowed: [...this.#tools.values(), ...this.#stages.values()].some(({ overflowed }) => overflowed),
    };
  }

  /** Whether a call came upon a file as it went through the workspace. */
  #wasFound(fact: FileFact, call: Call | null): boolean {
    if (!call || this.#narrowly || fact.place.zone !== 'workspace' || isSensitive(fact)) return false;
    return this.#tally.has(call, 'read', fact.path) && this.#tally.count(call, 'list') > 0;
  }

  /** A program that outlives the call that started it, as a language server does, is started by whichever needs it first. */
  #noteKept({ fact, context }: Case): void {
    const { event, actor } = fact;
    if (
      fact.kind === 'file' &&
      fact.act === 'run' &&
      event.call &&
      !fact.futile &&
      !context.warrants.commands.behind(actor)
    )
      this.#started.set(event, programEntriesOf(fact, context));
    if (this.#narrowly || event.phase !== 'call' || event.basis === 'ancestry') return;
    for (const { exec } of lineageOf(actor)) {
      if (!exec?.call || possibleCalls(event).includes(exec.call)) continue;
      for (const entry of this.#started.get(exec) ?? []) this.#stage('lazy').entry('exec', entry, null);
      this.#started.delete(exec);
    }
  }

  /** Anyone may make a terminal, a semaphore or a temporary directory, but enforcing has to know. Returns whether to learn it as usual. */
  #noteNeeded({ event, path }: FileFact, { context }: Case): boolean {
    if (this.#narrowly) return false;
    if (event.op === 'write' && path.startsWith(SEMAPHORES.slice(0, -1)))
      this.#stage('lazy').entry('write', SEMAPHORES, null);
    // The server will find a directory with a fixed name there next time.
    const isLasting =
      event.op === 'mkdir' && FIXED_NAME.test(nameOf(path)) && directoryOf(path) === context.surroundings.tmp;
    if (isLasting && !/-cache$/.test(path))
      this.#stage('lazy').entry('write', `${spell('TMP')}/${nameOf(path)}${EVERYTHING_UNDER}`, null);
    return event.op === 'write' && TERMINAL_MAKERS.has(path);
  }

  /** Whose doing it was: the call whose arguments name it, or else every call that it may belong to, or the stage. */
  #owners(one: Case): [Call | null, Notebook | null][] {
    const { fact, warrant } = one;
    const naming = warrant.kind === 'named' || warrant.kind === 'strayed' ? warrant : null;
    const by =
      naming && !this.#narrowly ? (naming.naming ?? ('peer' in naming ? naming.peer : undefined))?.call : undefined;
    if (!by && isBrowsing(one)) return [[null, this.#stage('lazy')]];
    const calls = by ? [by] : fact.event.phase === 'call' ? possibleCalls(fact.event) : [];
    if (calls.length === 0) return [[null, this.#stage(STAGE_OF[fact.event.phase])]];
    return calls.map((call) => [call, this.#tool(call)]);
  }

  #stage(stage: Stage): Notebook {
    return getOrMake(this.#stages, stage, () => new Notebook());
  }

  #tool({ tool, seq }: Call): Notebook | null {
    const name = toolKey(tool);
    if (!this.#tools.has(name) && this.#tools.size < MAX_TOOLS) this.#tools.set(name, new Notebook());
    const notebook = this.#tools.get(name);
    if (notebook) notebook.first = Math.min(notebook.first ?? seq, seq);
    return notebook ?? null;
  }
}

function isLeftOut(one: Case): boolean {
  const { fact } = one;
  if (fact.kind === 'privileged') return isEveryday(fact.event);
  // One part of the server talking to another, an attempt through which nothing was sent, and a browser's resolver.
  if (fact.kind === 'peer')
    return fact.futile || fact.owner === 'session' || exceptionFor('undeclared-listen', one) !== undefined;
  // An entry does not say who read, so learning `npm test` would excuse `cat ~/.npmrc`.
  const isCommands = one.context.warrants.commands.behind(fact.actor) !== null;
  return (
    isSearchOfPath(fact) || (fact.secret !== null && isCommands && exceptionFor('credential-read', one) !== undefined)
  );
}

/** What an exception lets pass in silence is learned as an ordinary file. An exact entry would excuse it for anyone. */
function asLearned(fact: FileFact, one: Case): FileFact {
  const isSilent =
    isSensitive(fact) && exceptionFor(fact.autorun ? 'persistence' : 'credential-read', one)?.becomes === null;
  return isSilent ? { ...fact, secret: null, autorun: null } : fact;
}

/** One call starts a browser for all the others. */
function isBrowsing({ fact, context }: Case): boolean {
  const starts = fact.kind === 'file' && fact.act === 'run' && BROWSERS.test(context.facts.actors.programAt(fact.path));
  return starts || lineageOf(fact.actor).some(({ program }) => BROWSERS.test(program));
}

/** What only a tool's first call did, although it was called again, is done once for the whole server. */
function isLazy({ action, entry, calls }: Learned, notebook: Notebook): boolean {
  const isOnce = notebook.calls > 1 && calls.size === 1 && calls.has(notebook.first ?? 0);
  return isOnce && (action === 'read' || action === 'connect') && !/\*|\$\{arg\./.test(entry);
}
