import { randomBytes } from 'node:crypto';
import type { Home } from '../home/home.ts';
import type { Change, DecisionAction, Waiver } from '../model/decision.ts';
import type { Severity } from '../model/finding.ts';
import { Connection, type StoredRow } from './connection.ts';
import { explained } from './faults.ts';
import { Memory } from './memory.ts';
import type { StoreReader } from './reader.ts';
import type { FindingRecord } from './records.ts';
import { IN_FORCE } from './schema.ts';

/** It names its finding in words too, since it outlives that. */
export interface DecisionRecord {
  readonly id: string;
  readonly finding: string | null;
  readonly server: string;
  readonly action: DecisionAction;
  /** These two are null for what was accepted before decisions were kept. */
  readonly user: string | null;
  readonly time: string | null;
  readonly reason: string | null;
  readonly until: string | null;
  /** Null for the actions that never stand. */
  readonly status: 'standing' | 'expired' | 'undone' | 'replaced' | 'forgotten' | null;
  readonly rule: string | null;
  readonly severity: Severity | null;
  readonly message: string | null;
  readonly directory: string | null;
  /** Null when they were not kept. */
  readonly changes: readonly Change[] | null;
  readonly waivers: readonly Waiver[];
  /** Its place in the log, and that of the decision that ended it. */
  readonly cursor: number;
  readonly endedAt: number | null;
}

export interface NewDecision extends Pick<DecisionRecord, 'server' | 'action' | 'user' | 'reason'> {
  readonly about: Pick<DecisionRecord, 'finding' | 'rule' | 'severity' | 'message'> | null;
  readonly until?: number | null;
  readonly directory?: string | null;
  readonly changes?: readonly Change[];
  readonly waivers?: readonly Waiver[];
  readonly ends?: readonly DecisionRecord[];
  /** They are closed, and so are their repeats in the server's other sessions. */
  readonly covers?: readonly FindingRecord[];
}

const SELECT = `SELECT d.*, ${IN_FORCE} AS in_force, e.action AS ended_by
  FROM decisions d LEFT JOIN decisions e ON e.key = d.ended`;
const STANDING: readonly DecisionAction[] = ['accept', 'dismiss', 'block'];
const ENDINGS = new Map<DecisionAction | null, DecisionRecord['status']>([
  [null, 'expired'],
  ['undo', 'undone'],
  ['unblock', 'undone'],
  ['forget', 'forgotten'],
]);
const WAIT_MS = 15_000;

/** Oldest first. */
export function decisionsIn(reader: StoreReader, server?: string): DecisionRecord[] {
  const rows = reader.rows(`${SELECT} WHERE :server IS NULL OR d.server = :server ORDER BY d.key`, {
    server: server ?? null,
  });
  return rows.map(recordOf);
}

export function blockedServers(reader: StoreReader): string[] {
  return reader.rows(`SELECT server FROM decisions WHERE action = 'block' AND ended IS NULL`).map((row) => row.server);
}

export function decisionOn(reader: StoreReader, { decision }: FindingRecord): DecisionRecord | null {
  return reader.rows(`${SELECT} WHERE d.id = ?`, decision).map(recordOf)[0] ?? null;
}

export function isStanding({ status }: DecisionRecord): boolean {
  return status === 'standing';
}

/** What `undo` and `forget` end. A block is lifted by `unblock` alone. */
export function isUndoable(decision: DecisionRecord): boolean {
  return isStanding(decision) && decision.action !== 'block';
}

/** Adds to the log. `effect` runs in the same transaction, so that nothing is decided if it throws. */
export function recordDecision(home: Home, decision: NewDecision, effect?: (memory: Memory) => void): DecisionRecord {
  return changeStore(home, (connection) => {
    let key = 0;
    connection.transaction(() => {
      key = insertDecision(connection, decision);
      effect?.(new Memory(connection));
    });
    return decisionAt(connection, key);
  });
}

export function decisionAt(connection: Connection, key: number): DecisionRecord {
  return recordOf(connection.sql(`${SELECT} WHERE d.key = ?`).get(key) as StoredRow);
}

/** The same for several, of which all are added or none. */
export function recordDecisions(home: Home, decisions: readonly NewDecision[], effect: () => void): DecisionRecord[] {
  return changeStore(home, (connection) => {
    let keys: number[] = [];
    connection.transaction(() => {
      keys = decisions.map((decision) => insertDecision(connection, decision));
      effect();
    });
    return keys.map((key) => recordOf(connection.sql(`${SELECT} WHERE d.key = ?`).get(key) as StoredRow));
  });
}

export function changeStore<Result>(home: Home, work: (connection: Connection) => Result): Result {
  return explained(home, () => {
    const connection = Connection.forWriting(home, WAIT_MS);
    try {
      return work(connection);
    } finally {
      connection.close();
    }
  });
}

function insertDecision(connection: Connection, decision: NewDecision): number {
  const { server, action, user, reason, about, until = null, directory = null } = decision;
  const { changes = [], waivers = [], ends = [], covers = [] } = decision;
  const key = connection.number(
    `INSERT INTO decisions (id, server, action, user, time, reason, until, finding, rule, severity, message, directory,
      changes, waivers) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING key`,
    ...[randomBytes(16).toString('hex'), server, action, user, Date.now(), reason, until],
    ...[about?.finding, about?.rule, about?.severity, about?.message].map((value) => value ?? null),
    ...[directory, JSON.stringify(changes), waivers.length > 0 ? JSON.stringify(waivers) : null],
  );
  for (const { cursor } of ends) connection.sql('UPDATE decisions SET ended = ? WHERE key = ?').run(key, cursor);
  // A finding is known by what it said when it was read. One that has grown since then stays open.
  const cover = connection.sql(`UPDATE findings AS t SET decision = :key
    WHERE session IN (SELECT key FROM sessions WHERE server = :server)
    AND tool IS :tool AND target IS :target AND json(reasons) = json(:reasons)
    AND (targets IS NULL OR json(targets) = json(:targets))
    AND (id = :id OR NOT EXISTS (SELECT 1 FROM decisions d WHERE d.key = t.decision AND ${IN_FORCE}))`);
  for (const { id, tool, target, reasons, targets } of covers)
    cover.run({ key, server, id, tool, target, reasons: JSON.stringify(reasons), targets: JSON.stringify(targets) });
  return key;
}

function recordOf(row: StoredRow): DecisionRecord {
  const { id, finding, server, action, user, reason, rule, severity, message, directory } = row;
  const iso = (time: number | null): string | null => (time === null ? null : new Date(time).toISOString());
  const ending = ENDINGS.get(row.ended_by) ?? 'replaced';
  return {
    ...{ id, finding, server, action, user, time: iso(row.time), reason, until: iso(row.until) },
    status: !STANDING.includes(action) ? null : row.in_force ? 'standing' : ending,
    ...{ rule, severity, message, directory },
    changes: JSON.parse(row.changes),
    waivers: JSON.parse(row.waivers) ?? [],
    cursor: row.key,
    endedAt: row.ended,
  };
}
