import { type Baseline, behavioursOf } from '../model/baseline.ts';
import type { Call, ToolDefinition } from '../model/call.ts';
import { type CustomRule, isCustom } from '../model/custom-rule.ts';
import type { Waiver } from '../model/decision.ts';
import type { Event } from '../model/event.ts';
import { atLeast, isAlert, type Reason } from '../model/finding.ts';
import type { Manifest } from '../model/manifest.ts';
import type { Trace } from '../model/trace.ts';
import { Egress } from './chains/egress.ts';
import type { Origin, Question } from './chains/trace.ts';
import { type Habit, WrittenFiles } from './chains/written.ts';
import { Arguments } from './facts/arguments.ts';
import { changes, type FileFact, isSensitive } from './facts/fact.ts';
import { Facts } from './facts/facts.ts';
import { aboutOf, Causes, subjectOf } from './rules/causes.ts';
import { Claims } from './rules/claims.ts';
import { customRules } from './rules/custom.ts';
import { dnsTunnelRule } from './rules/dns-tunnel.ts';
import { excused } from './rules/excuse.ts';
import { type About, type Change, Findings } from './rules/findings.ts';
import { judgeManifest } from './rules/manifest.ts';
import { judgeBlindSpot, judgeBlocked, judgeRace, judgeTampering, swappedLinkRule } from './rules/monitor.ts';
import { judgeOptions } from './rules/options.ts';
import type { Case, Context, Raised, Rule } from './rules/rule.ts';
import { Shells } from './rules/shells.ts';
import { judgeStake } from './rules/stakes.ts';
import { sweepRule } from './rules/sweep.ts';
import { Unreadable } from './rules/unreadable.ts';
import { volumeRule } from './rules/volume.ts';
import { isFactWaived, isWaived } from './rules/waivers.ts';
import { type Sources, Warrants } from './warrant/warrant.ts';

/** What a session is judged by. It is a value, and is replaced between batches. */
export interface Knowledge extends Sources {
  readonly waivers?: readonly Waiver[];
  /** Accepted ways of running written files, beside the baseline's. */
  readonly habits?: readonly string[];
  /** The files that the server made in earlier sessions. */
  readonly made?: ReadonlySet<string>;
}

export interface DetectorOptions extends Knowledge {
  readonly newId: () => string;
  readonly origin?: Origin;
  /** Resolves the links in a path that a call names. It is the only question that is put to the disk. */
  readonly resolve?: (path: string) => string;
  /** A directory that was made for the server's temporary files alone. */
  readonly temporary?: string;
  /** Those of config.yaml and the policy, expanded for this machine. */
  readonly rules?: readonly CustomRule[];
  /** Only facts and warrants are wanted, to learn from, and no findings. */
  readonly withoutRules?: boolean;
}

/** What judging has left for later sessions and other servers, and what it would like to know of those. */
export interface Notes {
  readonly traces: readonly Trace[];
  readonly questions: readonly Question[];
  readonly habits: readonly Habit[];
  /** Files that the server made among the user's, unasked. */
  readonly made: readonly string[];
}

/** For one batch. */
const MAX_NOTES = 2048;

/** Judges the events of one session: facts, then a warrant, then the rules. */
export class Detector {
  readonly #context: { -readonly [Key in keyof Context]: Context[Key] };
  readonly #claims = new Claims();
  readonly #shells = new Shells();
  /** Among reasons of one severity, the earlier rule leads. */
  readonly #rules: readonly Rule[] = [
    (one) => (isSensitive(one.fact) ? judgeStake(one) : null),
    sweepRule(),
    judgeManifest,
    (one) => this.#claims.judge(one),
    (one) => this.#shells.judge(one),
    judgeOptions,
    (one) => (isSensitive(one.fact) ? null : judgeStake(one)),
    volumeRule(),
    ...[judgeTampering, judgeRace, swappedLinkRule(), judgeBlindSpot, dnsTunnelRule(), judgeBlocked],
  ];
  readonly #custom: (one: Case) => Raised[];
  readonly #withoutRules: boolean;
  readonly #unreadable = new Unreadable();
  readonly #egress: Egress;
  readonly #written: WrittenFiles;
  readonly #causes = new Causes();
  readonly #findings: Findings;
  #knowledge: Knowledge;
  #notes = { traces: [] as Trace[], questions: [] as Question[], made: [] as string[] };

  constructor({
    newId,
    origin = { id: '', server: '' },
    resolve = (path) => path,
    temporary,
    rules = [],
    withoutRules = false,
    ...knowledge
  }: DetectorOptions) {
    const { surroundings } = knowledge;
    const named = new Arguments(surroundings);
    const facts = new Facts(surroundings, named);
    if (temporary !== undefined) facts.made.adopt(temporary);
    this.#context = { surroundings, arguments: named, facts, warrants: new Warrants(knowledge, facts, named, resolve) };
    this.#findings = new Findings(newId, surroundings.home);
    this.#custom = customRules(rules);
    this.#withoutRules = withoutRules;
    this.#egress = new Egress(origin);
    this.#written = new WrittenFiles(origin, knowledge.learning ?? false);
    this.#knowledge = knowledge;
    this.update({});
  }

  /** What is left out stays as it was, and so do the findings. */
  update(news: Partial<Knowledge>): void {
    this.#knowledge = { ...this.#knowledge, ...news };
    const { surroundings, baseline, habits = [], made } = this.#knowledge;
    const context = this.#context;
    if (surroundings !== context.surroundings) context.facts.survey(surroundings);
    context.surroundings = context.arguments.surroundings = surroundings;
    context.warrants.draw(this.#knowledge);
    if (made) context.facts.made.earlier = made;
    this.#written.habits = new Set([...habits, ...(baseline?.pins?.habits ?? [])]);
  }

  define(definitions: readonly ToolDefinition[]): void {
    this.#claims.define(definitions);
    this.#shells.define(definitions);
  }

  /** Takes its arguments apart now, while the server is still reading them, and not when the guard waits for a verdict. */
  started(call: Call): void {
    this.#context.arguments.of(call);
  }

  /** After the last event of the call. */
  ended(call: Call): void {
    const { arguments: named, facts } = this.#context;
    named.ended(call);
    if (call.outcome === 'error') return;
    for (const { isPath, climbs, path } of named.of(call).all)
      if (isPath && !climbs && path.startsWith('/')) facts.zones.addProject(path);
  }

  closedMemory(exe: string | null): void {
    this.#unreadable.closedMemory(exe);
  }

  /** Must be given every event, in order. Returns what it made of this one, from which a baseline can be learned. */
  judge(event: Event): Case[] {
    if (event.evidence === 'unreadable') {
      const { cause, reason } = this.#unreadable.judge(event);
      const { time, call, op, seq, count } = event;
      this.report(cause, reason, { time, tool: call?.tool, call: call?.seq, op, event: seq, count });
      return [];
    }
    const context = this.#context;
    return context.facts.of(event).map((fact) => {
      const verdict = context.warrants.declared?.verdict(fact) ?? null;
      const one = { fact, verdict, warrant: context.warrants.of(fact, verdict), context };
      if (!this.#withoutRules) this.#apply(one);
      return one;
    });
  }

  /** For a finding that comes from no event, such as a pin's. Reports of one cause make one finding. */
  report(cause: string, reason: Reason, about: About): void {
    if (reason.source === 'policy' || !isWaived(this.#knowledge.waivers, reason.rule, about.target ?? null))
      this.#findings.add(cause, [reason], about);
  }

  /** Completes a chain with the half that another server left. */
  answer({ about, reasonFor }: Question, trace: Trace): void {
    const raised = reasonFor(trace);
    if (raised && this.#stands(raised, about)) this.#file([raised], about);
  }

  takeNotes(): Notes {
    const notes = { ...this.#notes, habits: this.#written.seen.splice(0) };
    this.#notes = { traces: [], questions: [], made: [] };
    return notes;
  }

  /** Each finding that changed since this was last asked, once. */
  takeChanges(): Change[] {
    return this.#findings.takeChanges();
  }

  finish(): void {
    this.#findings.finish();
  }

  #apply(one: Case): void {
    const { fact } = one;
    const all = this.#custom(one).filter((raised) => this.#stands(raised, one));
    for (const rule of this.#rules) {
      const raised = rule(one);
      const left = raised && excused(raised, one, all);
      if (left && this.#stands(left, one)) all.push(left);
    }
    if (fact.act === 'run') this.#unreadable.started(one);
    if (all.length > 0) this.#note('traces', this.#egress.read(one, all));
    if (fact.kind === 'file' && changes(fact)) this.#changed(fact, one, all);
    const chained = fact.kind === 'file' ? this.#written.ran(fact, one) : this.#egress.reached(one);
    if (chained && 'reasonFor' in chained) this.#note('questions', chained);
    else if (chained && this.#stands(chained, one)) all.unshift(chained);
    if (all.length > 0) this.#file(all, one);
  }

  #changed(fact: FileFact, one: Case, reasons: readonly Reason[]): void {
    this.#note('traces', this.#written.changed(fact, one));
    const { warrant } = one;
    const { zone } = fact.place;
    const isAsked = warrant.kind === 'named' && (warrant.naming?.named ?? fact.path) === fact.path;
    const isAmongUsers = zone === 'documents' || zone === 'workspace';
    if (fact.act !== 'create' || !isAmongUsers || isAsked || isSensitive(fact) || fact.actor.program === 'git') return;
    if (!reasons.some(({ severity }) => isAlert(severity)) && this.#context.facts.made.at(fact.path))
      this.#note('made', fact.path);
  }

  #stands({ source, rule }: Reason, { fact }: Case): boolean {
    return source === 'policy' || !isFactWaived(this.#knowledge.waivers, rule, fact);
  }

  #file(all: readonly Raised[], { fact }: Case): void {
    const reasons: Reason[] = [];
    const also: string[] = [];
    const causesOf = (lead: Reason): string[] => this.#causes.of(fact, lead);
    const strongest = all.reduce((best, next) => (atLeast(best.severity, next.severity) ? best : next));
    for (const raised of all) {
      const { source, rule, severity, message, detail, cause, targets = [] } = raised;
      const reason = { source, rule, severity, message, detail };
      if (cause !== undefined) this.#findings.add(cause, [reason], aboutOf(fact, targets));
      // Whoever wrote a rule searches by its name, so it is not left as the lesser reason of another finding.
      else if (isCustom(raised) && raised !== strongest)
        this.#findings.add(`${rule} ${subjectOf(fact)}`, [reason], aboutOf(fact), causesOf);
      else reasons.push(reason);
      also.push(...targets);
    }
    this.#findings.add(subjectOf(fact), reasons, aboutOf(fact, also), causesOf);
  }

  #note<Kind extends 'traces' | 'questions' | 'made'>(kind: Kind, note: Notes[Kind][number] | null): void {
    const notes: unknown[] = this.#notes[kind];
    if (note !== null && (notes.length < MAX_NOTES || (typeof note === 'object' && note.kind === 'secret')))
      notes.push(note);
  }
}

/** Every host or address that a manifest or baseline names as a destination. */
export function destinationsIn(manifest: Manifest | null, baseline: Baseline | null): string[] {
  const declared = manifest ? [manifest, ...manifest.tools].flatMap(({ allow, deny }) => [allow, deny]) : [];
  const entries = [...declared, ...(baseline ? behavioursOf(baseline) : [])].flatMap(({ connect = [] }) => connect);
  return [...new Set(entries.filter((entry) => !entry.includes('$')))];
}
