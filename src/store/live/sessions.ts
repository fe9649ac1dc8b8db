import type { StoredRow } from '../connection.ts';
import { isGone } from '../liveness.ts';
import type { StoreReader } from '../reader.ts';
import type { SessionRecord } from '../records.ts';
import { IN_SCOPE, type Scope } from './scope.ts';

export interface OpenSession {
  readonly key: number;
  readonly monitor: string;
}

/** The sessions whose monitor is alive. `among` saves looking again at those that were found dead. */
export function runningSessions(store: StoreReader, among: readonly OpenSession[], after: number): OpenSession[] {
  const rows = store.rows(
    'SELECT key, monitor FROM sessions WHERE key IN (SELECT value FROM json_each(?)) AND "end" IS NULL UNION ALL ' +
      'SELECT key, monitor FROM sessions WHERE key > ? AND "end" IS NULL',
    JSON.stringify(among.map(({ key }) => key)),
    after,
  ) as OpenSession[];
  return rows.filter(({ monitor }) => !isGone(monitor));
}

/** Those of a server's sessions that have not been closed. */
export function monitorsOf(store: StoreReader, server: string): string[] {
  return store
    .rows('SELECT monitor FROM sessions WHERE "end" IS NULL AND server = ?', server)
    .map((row) => row.monitor);
}

export function lastSessionKey(store: StoreReader): number {
  return store.rows('SELECT coalesce(max(key), 0) AS key FROM sessions')[0]?.key;
}

/** Each server's latest session, those that are running, and those that ended after `since`. Newest first. */
export function currentSessions(store: StoreReader, running: readonly OpenSession[], since: number): SessionRecord[] {
  return store.records(
    'sessions',
    `t.key IN (SELECT * FROM (SELECT max(key) AS key FROM sessions GROUP BY server ORDER BY key DESC LIMIT 500)
      UNION SELECT value FROM json_each(?)
      UNION SELECT * FROM (SELECT key FROM sessions WHERE "end" >= ? ORDER BY key DESC LIMIT 100)) ORDER BY t.key DESC`,
    JSON.stringify(running.map(({ key }) => key)),
    since,
  );
}

/** The calls and events of all of a server's stored sessions. */
export function totalsOf(store: StoreReader, server: string): Pick<SessionRecord, 'calls' | 'events'> {
  const [row] = store.rows(
    'SELECT total(calls) AS calls, total(events) AS events FROM sessions WHERE server = ?',
    server,
  );
  return { calls: row?.calls ?? 0, events: row?.events ?? 0 };
}

export function latestSessions(store: StoreReader, scope: Scope, limit: number): SessionRecord[] {
  return store.records('sessions', `${IN_SCOPE} ORDER BY t.key DESC LIMIT :limit`, { ...scope, limit });
}

export function sessionById(store: StoreReader, id: string): SessionRecord | null {
  return store.records('sessions', 't.id = ?', id)[0] ?? null;
}

/** The rules of a session's findings that come from the monitor itself. */
export function monitorRules(store: StoreReader, session: SessionRecord): string[] {
  const sql = `SELECT DISTINCT rule FROM findings WHERE session = ? AND source = 'monitor'`;
  return store.rows(sql, session.cursor).map((row: StoredRow) => row.rule);
}

/** The definitions of a server's tools as it last listed them, each as JSON. */
export function pinnedTools(store: StoreReader, server: string): string[] {
  const sql = `SELECT value FROM pins WHERE server = ? AND subject >= 'tool ' AND subject < 'tool!' LIMIT 1000`;
  return store.rows(sql, server).map((row: StoredRow) => row.value);
}
