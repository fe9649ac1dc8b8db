import type { DecisionAction, FindingState } from '../model/decision.ts';
import { SEVERITIES } from '../model/finding.ts';
import type { StoredRow } from './connection.ts';
import { callIdOf, eventIdOf } from './ids.ts';
import { isGone } from './liveness.ts';
import type {
  CallRecord,
  EventRecord,
  FindingRecord,
  ProcessRecord,
  RecordKind,
  Records,
  SessionRecord,
} from './records.ts';
import { IN_FORCE } from './schema.ts';
import { type Extra, traitOf } from './traits.ts';

/** How one kind of record is read. Its table is `t`, and its session `s`. */
export interface View<Item> {
  readonly columns: string;
  readonly from: string;
  /** The column that advances when there is something to follow. */
  readonly change: 'key' | 'change';
  /** What `since` is compared with. */
  readonly time: string;
  record(row: StoredRow): Item;
}

// CROSS JOIN fixes the order of the loops, so that a page is always a walk along `t`.
const SESSION = 'CROSS JOIN sessions s ON s.key = t.session';
/** Gives the finding `t` its decision `d`, which is null while it is open. */
export const DECISION = `LEFT JOIN decisions d ON d.key = t.decision AND ${IN_FORCE}`;
const OWN = 't.*, s.id AS session_id, s.server';
const FINDINGS = 'SELECT count(*) FROM findings WHERE session = t.key';

export const VIEWS: { readonly [K in RecordKind]: View<Records[K]> } = {
  sessions: {
    columns: `t.*, (${FINDINGS}) AS findings, (${FINDINGS} AND rank >= ${SEVERITIES.indexOf('medium')}) AS alerts`,
    from: 'sessions t CROSS JOIN sessions s ON s.key = t.key',
    change: 'key',
    time: 'coalesce(t."end", iif(is_gone(t.monitor), t.start, 1e18))',
    record: sessionRecord,
  },
  calls: {
    columns: `${OWN}, s.monitor`,
    from: `calls t ${SESSION}`,
    change: 'change',
    time: 'coalesce(t."end", t.start)',
    record: callRecord,
  },
  events: {
    // The driver hands over one column of JSON faster than it does these one by one.
    columns: `t.key, t.session, t.call, json_array(s.id, s.server, t.seq, t.time, t.pid, t.exe, t.process, t.traits,
      t.syscall, t.target, t.requested, t.device, t.inode, t.extra, c.tool, c.call_id) AS cells`,
    from: `events t ${SESSION} LEFT JOIN calls c ON c.session = t.session AND c.seq = t.call`,
    change: 'key',
    time: 't.time',
    record: eventRecord,
  },
  findings: {
    columns: `${OWN}, s.package, s.version, d.id AS decision_id, d.action`,
    from: `findings t ${SESSION} ${DECISION}`,
    change: 'change',
    time: 't.time',
    record: findingRecord,
  },
};

export function selectOf(kind: RecordKind, where: string): string {
  return `SELECT ${VIEWS[kind].columns} FROM ${VIEWS[kind].from} WHERE ${where}`;
}

let latest = { time: 0, text: new Date(0).toISOString() };

/** Dozens of events in a row have one time, which is formatted once. */
function iso(time: number): string {
  if (time !== latest.time) latest = { time, text: new Date(time).toISOString() };
  return latest.text;
}

function sessionRecord(row: StoredRow): SessionRecord {
  const state = row.end !== null ? 'ended' : isGone(row.monitor) ? 'interrupted' : 'running';
  return {
    id: row.id,
    server: row.server,
    command: JSON.parse(row.command),
    cwd: row.cwd,
    mode: row.mode,
    start: iso(row.start),
    end: row.end === null ? null : iso(row.end),
    state,
    exitCode: row.exit_code,
    lostEvents: state === 'interrupted' ? null : row.lost_events,
    prunedEvents: row.pruned_events,
    events: row.events,
    calls: row.calls,
    findings: row.findings,
    alerts: row.alerts,
    manifest: row.manifest,
    baseline: row.baseline,
    protocolVersion: row.protocol_version,
    package: row.package,
    version: row.version,
    learning: row.learning === 1,
    container: row.container === null ? null : JSON.parse(row.container),
    cursor: row.key,
  };
}

function callRecord(row: StoredRow): CallRecord {
  return {
    id: callIdOf(row.session_id, row.seq),
    session: row.session_id,
    server: row.server,
    seq: row.seq,
    callId: JSON.parse(row.call_id),
    method: row.method,
    tool: row.tool,
    arguments: JSON.parse(row.arguments),
    start: iso(row.start),
    end: row.end === null ? null : iso(row.end),
    outcome: row.outcome ?? (isGone(row.monitor) ? 'unanswered' : null),
    events: row.events,
    traceparent: row.traceparent,
  };
}

function eventRecord({ call, cells }: StoredRow): EventRecord {
  // biome-ignore format: laid out as the view lists them
  const [session, server, seq, time, pid, exe, process, traits,
    syscall, target, requested, device, inode, rare, tool, callId] = JSON.parse(cells);
  const extra: Extra = rare === null ? {} : JSON.parse(rare);
  const kind = traitOf(traits, 'kind');
  return {
    id: eventIdOf(session, seq),
    session,
    server,
    seq,
    time: iso(time),
    pid,
    exe,
    process,
    role: traitOf(traits, 'role'),
    op: traitOf(traits, 'op'),
    syscall,
    target,
    containerPath: extra.containerPath ?? null,
    requested: requested ?? extra.requested ?? null,
    from: extra.from ?? null,
    exists: traitOf(traits, 'exists'),
    file: kind && { kind, device, inode, links: extra.links ?? 1 },
    host: extra.host ?? null,
    protocol: traitOf(traits, 'protocol'),
    argv: extra.argv ?? null,
    flags: extra.flags ?? [],
    blocked: extra.flags?.includes('blocked') ?? false,
    evidence: traitOf(traits, 'evidence'),
    phase: traitOf(traits, 'phase'),
    tool,
    callId: callId === null ? null : JSON.parse(callId),
    call: call === null ? null : callIdOf(session, call),
    candidates: extra.candidates ? [...new Set(extra.candidates.map(({ tool }) => tool))] : null,
    candidateCalls: extra.candidates?.map(({ seq }) => callIdOf(session, seq)) ?? null,
    basis: traitOf(traits, 'basis'),
    count: extra.count ?? 1,
  };
}

function findingRecord(row: StoredRow): FindingRecord {
  return {
    id: row.id,
    server: row.server,
    session: row.session_id,
    package: row.package,
    version: row.version,
    time: iso(row.time),
    severity: row.severity,
    source: row.source,
    rule: row.rule,
    tool: row.tool,
    call: row.call === null ? null : callIdOf(row.session_id, row.call),
    op: row.op,
    target: row.target,
    targets: row.targets === null ? [row.target ?? []].flat() : JSON.parse(row.targets),
    message: row.message,
    reasons: JSON.parse(row.reasons),
    blocked: row.blocked === 1,
    count: row.count,
    events: JSON.parse(row.events).map((seq: number) => eventIdOf(row.session_id, seq)),
    revision: row.revision,
    state: stateOf(row.action),
    decision: row.decision_id,
  };
}

export function stateOf(action: DecisionAction | null): FindingState {
  return action === null ? 'open' : action === 'accept' ? 'accepted' : 'dismissed';
}

export function processRecord({ seq, pid, parent, born, exe, argv, role }: StoredRow): ProcessRecord {
  return { seq, pid, parent, born: iso(born), exe, argv: argv === null ? null : JSON.parse(argv), role };
}
