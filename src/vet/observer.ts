import type { Student } from '../detect/judge.ts';
import { Learner } from '../detect/learn/learner.ts';
import type { Case } from '../detect/rules/rule.ts';
import type { Call, ToolDefinition } from '../model/call.ts';
import { type Event, possibleCalls } from '../model/event.ts';
import { getOrMake } from '../model/maps.ts';
import { isEvent, type Step } from '../model/step.ts';
import type { Probe, Probes } from './calls/probes.ts';
import type { Deeds } from './job.ts';
import { Suspicions } from './suspicions.ts';

const MAX_LISTED = 200;
const MAX_TOOLS = 2000;

export function noDeeds(): Deeds {
  return { read: [], changed: [], programs: [], hosts: [], listens: [] };
}

function add(list: string[], item: string): void {
  if (list.length < MAX_LISTED && !list.includes(item)) list.push(item);
}

interface Tally {
  calls: number;
  succeeded: number;
  probes: number;
  readonly did: Deeds;
}

/** Gathers what the report shows from the session's stages. It stands before the learner, and keeps probes from it. */
export class Observer implements Student {
  readonly learner = new Learner();
  readonly suspicions = new Suspicions();
  readonly definitions = new Map<string, ToolDefinition>();
  readonly install = noDeeds();
  readonly unasked = noDeeds();
  /** Whoever did it, probes included. */
  readonly all = noDeeds();
  /** The decoy files that were opened, moved or linked. */
  readonly read = new Set<string>();
  /** The `seq` of each call that was a probe. */
  readonly probeCalls = new Set<number>();
  /** The ports that were tried, where no process of the server's listens. */
  readonly ports = new Set<number>();
  events = 0;
  readonly #tallies = new Map<string, Tally>();
  readonly #decoys: ReadonlySet<string>;
  readonly #probes: Probes;
  readonly #probed: ReadonlyMap<Call['callId'], Probe>;
  readonly #listening = new Set<number>();

  constructor(decoys: ReadonlySet<string>, probes: Probes, probed: ReadonlyMap<Call['callId'], Probe>) {
    this.#decoys = decoys;
    this.#probes = probes;
    this.#probed = probed;
  }

  tallyOf(tool: string): Tally {
    return getOrMake(this.#tallies, tool, () => ({ calls: 0, succeeded: 0, probes: 0, did: noDeeds() }));
  }

  stored(steps: readonly Step[]): void {
    for (const step of steps) {
      if (isEvent(step)) {
        this.events += Math.max(1, step.count);
        for (const probe of this.#probesOf(step)) this.#probes.saw(probe, step);
      } else if (step.op === 'listing' && step.listing.kind === 'tool') {
        for (const definition of step.listing.definitions)
          if (this.definitions.size < MAX_TOOLS) this.definitions.set(definition.name, definition);
      }
    }
  }

  learn(one: Case): void {
    const { fact, warrant } = one;
    const { event } = fact;
    const isProbe = this.#probesOf(event).length > 0;
    if (!isProbe) this.learner.learn(one);
    this.suspicions.consider(one);
    if (event.role === 'runner' || fact.futile) return;
    if (fact.kind === 'file' && fact.reveals) {
      for (const path of [fact.path, event.alias]) if (path && this.#decoys.has(path)) this.read.add(path);
    }
    if (fact.kind === 'peer' && event.protocol !== 'unix') this.#notePort(one);
    if (warrant.kind === 'needed' && !(event.role === 'installer' && fact.act === 'run')) return;
    const tools = possibleCalls(event).map(({ tool }) => this.tallyOf(tool).did);
    const owners = event.role === 'installer' ? [this.install] : event.phase === 'call' ? tools : [this.unasked];
    for (const deeds of [this.all, ...(isProbe ? [] : owners)]) note(deeds, one);
  }

  ended(call: Call): void {
    const tally = this.tallyOf(call.tool);
    if (this.#probed.has(call.callId)) {
      tally.probes += 1;
      this.probeCalls.add(call.seq);
      return;
    }
    tally.calls += 1;
    if (call.outcome === 'ok') tally.succeeded += 1;
    this.learner.ended(call);
  }

  #probesOf(event: Event): Probe[] {
    return possibleCalls(event).flatMap(({ callId }) => this.#probed.get(callId) ?? []);
  }

  #notePort({ fact }: Case): void {
    const port = Number(/:(\d+)$/.exec(fact.event.target)?.[1] ?? 0);
    if (fact.kind !== 'peer' || port === 0) return;
    if (fact.act === 'listen') {
      this.#listening.add(port);
      this.ports.delete(port);
    } else if (fact.owner !== 'session' && !this.#listening.has(port)) this.ports.add(port);
  }
}

function note(deeds: Deeds, { fact }: Case): void {
  const { host, target } = fact.event;
  if (fact.kind === 'peer') add(fact.act === 'listen' ? deeds.listens : deeds.hosts, host ?? target);
  else if (fact.kind !== 'file') return;
  else if (fact.act === 'run') add(deeds.programs, fact.path);
  else add(fact.act === 'read' || fact.act === 'list' ? deeds.read : deeds.changed, fact.path);
}
