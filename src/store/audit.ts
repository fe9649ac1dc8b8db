import type { DecisionAction } from '../model/decision.ts';
import type { Connection, StoredRow } from './connection.ts';
import { type DecisionRecord, decisionAt } from './decisions.ts';

/** A decision as it was made, or its running out. An expiry has the fields of the decision that it ends. */
export interface AuditRecord extends Omit<DecisionRecord, 'action'> {
  readonly action: DecisionAction | 'expire';
  /** The ids of the decisions that it ends. */
  readonly ends: readonly string[];
  /** The ids of the findings that it closes or opens again. */
  readonly findings: readonly string[];
  readonly package: string | null;
  readonly version: string | null;
}

const MAX_FINDINGS = 100;

/** Nothing happens in the store when a decision runs out, so the exporter looks for that. A trigger adds the rest. */
export function noteExpiries(connection: Connection): void {
  const due = `SELECT d.key, 1 FROM decisions d LEFT JOIN decisions e ON e.key = d.ended
    WHERE d.until <= :now AND coalesce(e.time, 1e18) > d.until
    AND NOT EXISTS (SELECT 1 FROM audit WHERE decision = d.key AND expiry) ORDER BY d.until`;
  connection.sql(`INSERT INTO audit (decision, expiry) ${due}`).run({ now: Date.now() });
}

export function auditTrail(
  connection: Connection,
  after: number,
  limit: number,
): { cursor: number; record: AuditRecord }[] {
  const rows = connection
    .sql('SELECT * FROM audit WHERE key > ? ORDER BY key LIMIT ?')
    .all(after, limit) as StoredRow[];
  return rows.map(({ key: cursor, decision: key, expiry }) => {
    const decision = decisionAt(connection, key);
    const ids = (sql: string): string[] => connection.sql(sql).pluck().all({ key }) as string[];
    const ended = 'SELECT key FROM decisions WHERE ended = :key';
    const covered = ids(`SELECT id FROM findings WHERE decision NOT NULL AND (decision = :key OR decision IN (${ended}))
      LIMIT ${MAX_FINDINGS}`);
    const findings = [...new Set([decision.finding ?? [], covered].flat())];
    const own = expiry
      ? { id: `${decision.id}-expired`, action: 'expire' as const, time: decision.until, ends: [decision.id] }
      : { ends: ids('SELECT id FROM decisions WHERE ended = :key') };
    return { cursor, record: { ...decision, ...own, findings, ...releaseOf(connection, decision) } };
  });
}

/** That of its finding, or else of the server's last session before it. */
function releaseOf(
  connection: Connection,
  { finding, server, time }: DecisionRecord,
): Pick<AuditRecord, 'package' | 'version'> {
  const row = connection
    .sql(`SELECT package, version FROM sessions WHERE key = coalesce((SELECT session FROM findings WHERE id = ?),
      (SELECT max(key) FROM sessions WHERE server = ? AND start <= ?))`)
    .get(finding, server, Date.parse(time ?? '') || 0) as StoredRow | undefined;
  return { package: row?.package ?? null, version: row?.version ?? null };
}
