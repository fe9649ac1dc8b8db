import { changes, targetOf } from '../detect/facts/fact.ts';
import { Learner, type Summary } from '../detect/learn/learner.ts';
import { domainOf } from '../detect/match/domain.ts';
import { savedAs } from '../detect/match/staging.ts';
import { aboutOf } from '../detect/rules/causes.ts';
import type { Case } from '../detect/rules/rule.ts';
import type { Home } from '../home/home.ts';
import type { Call } from '../model/call.ts';
import { nearest } from '../model/paths.ts';
import type { Process } from '../model/process.ts';
import type { Surroundings } from '../model/surroundings.ts';
import { seqOf } from '../store/ids.ts';
import type { StoreReader } from '../store/reader.ts';
import type { FindingRecord, SessionRecord } from '../store/records.ts';
import { Replay } from './replay.ts';

export interface Learning extends Summary {
  readonly surroundings: Surroundings;
}

/** A server's findings, from all of its sessions, as they bear on learning. */
export interface Verdicts {
  /** What they are about must not be learned. */
  readonly alerts: readonly FindingRecord[];
  readonly accepted: readonly FindingRecord[];
}

interface Hooks {
  readonly admits?: (one: Case) => boolean;
  /** Told the `seq` of each event. */
  readonly reached?: (seq: number) => void;
}

/** Learns from a stored session, but nothing that the alerts are about, nor what a program among them went on to do. */
export function learnFrom(
  home: Home,
  reader: StoreReader,
  session: SessionRecord,
  { alerts, accepted }: Verdicts,
  { admits = () => true, reached }: Hooks = {},
): Learning {
  const replay = new Replay(home, reader, session);
  const learner = new Learner();
  const isSuspect = subjectsOf(alerts);
  const isAccepted = subjectsOf(accepted);
  const evidence = new Set(alerts.flatMap((alert) => (alert.session === session.id ? alert.events.map(seqOf) : [])));
  const inBulk = alerts.filter(({ reasons }) => reasons.some(({ rule }) => rule === 'unusual-volume'));
  const excessive = new Set<Call | null | undefined>(inBulk.flatMap(({ call }) => replay.calls.get(call ?? '') ?? []));
  const tainted = new WeakSet<Process>();
  replay.teach({
    learn(one) {
      const { event } = one.fact;
      reached?.(event.seq);
      const suspect = evidence.has(event.seq) || isSuspect(one);
      if (suspect && event.op === 'exec') tainted.add(event.process);
      if (!suspect && !excessive.has(event.call) && !descends(event.process, tainted) && admits(one))
        learner.learn(one, isAccepted(one));
    },
    ended: (call) => excessive.has(call) || learner.ended(call),
  });
  const summary = learner.summary();
  return { ...summary, baseline: { ...summary.baseline, sessions: 1 }, surroundings: replay.surroundings };
}

/** A finding keeps only its first events, so the others are known by its targets, some of which are directories. */
function subjectsOf(findings: readonly FindingRecord[]): (one: Case) => boolean {
  // An option is objected to, and not the program that honest calls run as well.
  const aimed = findings.filter(({ op, rule }) => op !== null && !rule.endsWith('-option'));
  if (aimed.length === 0) return () => false;
  const keys = new Set(
    aimed.flatMap(({ source, tool, op, targets }) => {
      const who = source === 'baseline' || source === 'annotation' ? tool : '';
      return targets.map((target) => `${who}\0${op === 'read' || op === 'exec' ? op : ''} ${savedAs(target)}`);
    }),
  );
  const domains = new Set(aimed.flatMap(({ op, target }) => (op === 'resolve' ? domainOf(target ?? '') : [])));
  return ({ fact }) => {
    const { op, call, host, target } = fact.event;
    const action = fact.kind === 'file' && !changes(fact) ? (op === 'exec' ? op : 'read') : '';
    const isKnown = (one: string): true | undefined =>
      ['', call?.tool ?? null].some((who) => keys.has(`${who}\0${action} ${savedAs(one)}`)) || undefined;
    if (fact.kind === 'file') return nearest(fact.path, isKnown) ?? false;
    const name = op === 'resolve' ? target : host;
    return [targetOf(fact), aboutOf(fact).label ?? ''].some(isKnown) || (name !== null && domains.has(domainOf(name)));
  };
}

function descends(process: Process | null, from: WeakSet<Process>): boolean {
  for (let at = process; at; at = at.parent) if (from.has(at)) return true;
  return false;
}
