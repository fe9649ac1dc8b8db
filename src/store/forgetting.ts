import type { Home } from '../home/home.ts';
import { changeStore } from './decisions.ts';
import type { StoreReader } from './reader.ts';
import type { SessionRecord } from './records.ts';

const BY_SESSION = ['evidence', 'findings', 'event_rows', 'calls', 'processes'];
const BY_SERVER = ['pins', 'pin_changes', 'traces', 'made'];
/** Rows or pages for one transaction, so that the wrappers of other servers are not kept waiting. */
const STEP = 5000;

export function countPins(reader: StoreReader, server: string): number {
  return reader.using((connection) => connection.number('SELECT count(*) FROM pins WHERE server = ?', server));
}

export function countUnsent(reader: StoreReader, server: string): number {
  const sql = `SELECT count(*) FROM findings t JOIN sessions s ON s.key = t.session
    WHERE s.server = ? AND t.change > (SELECT cursor FROM export_streams WHERE stream = 'findings')`;
  return reader.using((connection) => connection.number(sql, server));
}

/** Removes these sessions, and what is remembered of their server. If it is cut short, doing it again finishes it. */
export function removeServer(home: Home, server: string, sessions: readonly SessionRecord[]): void {
  changeStore(home, (connection) => {
    const run = (sql: string, ...values: unknown[]): number => connection.sql(sql).run(...values).changes;
    const some = `DELETE FROM event_rows WHERE key IN (SELECT key FROM event_rows WHERE session = ? LIMIT ${STEP})`;
    for (const { id, cursor } of sessions) {
      // Nothing may be learned from a session that is half gone.
      run('UPDATE sessions SET pruned_events = events WHERE key = ?', cursor);
      while (run(some, cursor) === STEP);
      connection.transaction(() => {
        for (const table of BY_SESSION) run(`DELETE FROM ${table} WHERE session = ?`, cursor);
        run('DELETE FROM recordings WHERE session = ?', id);
        run('DELETE FROM sessions WHERE key = ?', cursor);
      });
    }
    connection.transaction(() => {
      for (const table of BY_SERVER) run(`DELETE FROM ${table} WHERE server = ?`, server);
    });
    for (let free = connection.number('PRAGMA freelist_count'); free > 0; free -= STEP)
      connection.db.exec(`PRAGMA incremental_vacuum(${STEP})`);
  });
}
