import { statSync } from 'node:fs';
import type { Connection } from './connection.ts';
import { isGone } from './liveness.ts';

const PAGE = 4096;
const MIN_BYTES = 256 * 1024;
// A store far above its cap, as after the cap was lowered, comes down over several flushes.
const MAX_STEPS_AT_ONCE = 8;
/** An `export` that takes its settings from the environment counts as configured for this long after it ran. */
const CONFIGURED_MS = 30 * 86_400_000;
const NOT_EVIDENCE = 'NOT EXISTS (SELECT 1 FROM evidence v WHERE v.session = t.session AND v.seq = t.seq)';
const UNUSED =
  'NOT kept AND NOT EXISTS (SELECT 1 FROM event_rows e WHERE e.session = t.session AND e.seq = t.last_event)';

export interface Limits {
  readonly maxBytes: number;
  readonly maxAgeMs?: number;
  /** Whether export is configured, so that unsent findings are spared even before an exporter has run. */
  readonly exporting?: boolean;
}

/** Keeps the store's files within a size, and its records within an age. */
export class Cap {
  /** How many rows to write or prune at a time, so that each step is small beside the cap. */
  readonly step: number;
  readonly #connection: Connection;
  readonly #walBytes: number;
  readonly #pages: number;
  readonly #exporting: boolean;
  readonly #maxAgeMs: number | undefined;
  #nextTruncation = 0;

  constructor(connection: Connection, { maxBytes, maxAgeMs, exporting = false }: Limits) {
    const bytes = Math.max(maxBytes, MIN_BYTES);
    this.#connection = connection;
    this.#exporting = exporting;
    this.#maxAgeMs = maxAgeMs;
    this.#walBytes = Math.floor(Math.min(bytes / 8, 8 * 2 ** 20));
    this.#pages = Math.floor((bytes - 2 * this.#walBytes) / PAGE);
    this.step = Math.min(1024, 64 * Math.ceil(bytes / 2 ** 20));
    connection.db.pragma(`wal_autocheckpoint = ${Math.ceil(this.#walBytes / PAGE)}`);
    connection.db.pragma(`journal_size_limit = ${Math.floor(this.#walBytes * 1.5)}`);
    // Otherwise what has expired could still be read in the file's free pages.
    if (maxAgeMs !== undefined) connection.db.pragma('secure_delete = ON');
  }

  /** Runs inside the writer's transaction. */
  prune(): void {
    const connection = this.#connection;
    const excess = (): number => connection.number('PRAGMA page_count') - this.#pages;
    if (excess() <= 0) return;
    for (let steps = 0; steps < MAX_STEPS_AT_ONCE && excess() > connection.number('PRAGMA freelist_count'); steps++) {
      // The newest events are spared at first. Otherwise old calls would in time leave no room for any event.
      const pruned =
        this.#events(this.#pages * 4) ||
        this.#unused('calls') + this.#unused('processes') + this.#sessions() ||
        this.#traces() ||
        this.#events(0) ||
        this.#findings();
      if (!pruned) break;
    }
    if (excess() > 0) connection.db.exec(`PRAGMA incremental_vacuum(${Math.min(excess(), 512)})`);
  }

  /** Deletes one step's worth of what is too old, inside a transaction. Returns whether there may be more. */
  expire(): boolean {
    if (this.#maxAgeMs === undefined) return false;
    const connection = this.#connection;
    const before = Date.now() - this.#maxAgeMs;
    const deleted =
      this.#findings(before) ||
      this.#events(0, before) ||
      this.#unused('calls', before) + this.#unused('processes', before) + this.#sessions(before);
    if (deleted === 0) connection.sql('DELETE FROM traces WHERE time < ?').run(before);
    connection.db.exec('PRAGMA incremental_vacuum(512)');
    return deleted > 0;
  }

  /** The log only starts over in a pause between writers, and busy ones leave none unless made to. */
  trimLog(): void {
    const { db } = this.#connection;
    const size = statSync(`${db.name}-wal`, { throwIfNoEntry: false })?.size ?? 0;
    if (size <= 2 * this.#walBytes || performance.now() < this.#nextTruncation) return;
    // By a damaged index, it would cut off what it has not copied.
    if (this.#connection.replaced) return;
    const blocked = db.pragma('wal_checkpoint(TRUNCATE)', { simple: true });
    if (blocked) this.#nextTruncation = performance.now() + 250;
  }

  #events(spared: number, before = Infinity): number {
    const connection = this.#connection;
    const from = connection.number('SELECT min(key) FROM events WHERE key > (SELECT pruned FROM counters)');
    const last = Math.min(from + this.step - 1, connection.number('SELECT event FROM counters') - spared);
    const young = 'SELECT min(key) FROM events WHERE key BETWEEN ? AND ? AND time >= ?';
    const to = (connection.number(young, from, last, before) || last + 1) - 1;
    if (from === 0 || to < from) return 0;
    this.#deleteEvents('key BETWEEN ? AND ?', from, to);
    connection.sql('UPDATE counters SET pruned = ?').run(to);
    return to - from + 1;
  }

  #deleteEvents(where: string, ...values: unknown[]): void {
    const rows = `event_rows AS t WHERE ${where} AND ${NOT_EVIDENCE}`;
    this.#connection
      .sql(`UPDATE sessions SET pruned_events = pruned_events + gone.count
        FROM (SELECT session, count(*) AS count FROM ${rows} GROUP BY +session) AS gone WHERE key = gone.session`)
      .run(...values);
    this.#connection.sql(`DELETE FROM ${rows}`).run(...values);
  }

  #unused(table: 'calls' | 'processes', before = Infinity): number {
    const old = `${table === 'calls' ? 'start' : 'born'} < ?`;
    const oldest = `SELECT key FROM ${table} t WHERE ${old} AND ${UNUSED} ORDER BY key LIMIT ?`;
    return this.#connection.sql(`DELETE FROM ${table} WHERE key IN (${oldest})`).run(before, this.step).changes;
  }

  /** What chains remember across servers. A flood of writes makes many, and the few secret reads are kept. */
  #traces(): number {
    const oldest = "SELECT key FROM traces WHERE kind != 'secret' ORDER BY key LIMIT ?";
    return this.#connection.sql(`DELETE FROM traces WHERE key IN (${oldest})`).run(this.step * 4).changes;
  }

  #sessions(before = Infinity): number {
    const empty = ['events', 'findings'].map((table) => `NOT EXISTS (SELECT 1 FROM ${table} WHERE session = s.key)`);
    const rows = this.#connection
      .sql(`SELECT key, "end", monitor FROM sessions s WHERE coalesce("end", start) < ? AND ${empty.join(' AND ')}
        AND NOT EXISTS (SELECT 1 FROM calls WHERE session = s.key AND NOT kept) ORDER BY key LIMIT 64`)
      .all(before) as { key: number; end: number | null; monitor: string }[];
    const over = rows.filter((row) => row.end !== null || isGone(row.monitor));
    for (const { key } of over) {
      this.#connection.sql('DELETE FROM calls WHERE session = ?').run(key);
      this.#connection.sql('DELETE FROM processes WHERE session = ?').run(key);
      this.#connection.sql('DELETE FROM sessions WHERE key = ?').run(key);
    }
    return over.length;
  }

  /** The weakest go first, so that a flood of trifles cannot push out an alert. */
  #findings(before = Infinity): number {
    const connection = this.#connection;
    const sent = this.#lastExpendable();
    if (connection.number('SELECT 1 FROM findings WHERE change <= ? LIMIT 1', sent) === 0) return 0;
    const gone = connection
      .sql(`DELETE FROM findings WHERE key IN
        (SELECT key FROM findings WHERE +change <= ? AND time < ? ORDER BY rank, key LIMIT ?)
        RETURNING key, session, events`)
      .all(sent, before, this.step / 4) as { key: number; session: number; events: string }[];
    const listed = 'session = ? AND seq IN (SELECT value FROM json_each(?))';
    for (const { key, session, events } of gone) {
      connection.sql(`DELETE FROM evidence WHERE ${listed} AND finding = ?`).run(session, events, key);
      this.#deleteEvents(listed, session, events);
    }
    for (const session of new Set(gone.map((finding) => finding.session))) this.#release(session);
    return gone.length;
  }

  /** Findings that changed after this are waiting to be exported. */
  #lastExpendable(): number {
    const connection = this.#connection;
    const exporting =
      this.#exporting || connection.number('SELECT configured FROM export') > Date.now() - CONFIGURED_MS;
    if (!exporting) return Number.MAX_SAFE_INTEGER;
    return connection.number(`SELECT cursor FROM export_streams WHERE stream = 'findings'`);
  }

  /** Unmarks the calls and processes that only pruned findings needed. */
  #release(session: number): void {
    const evidence = 'FROM evidence v CROSS JOIN events e USING (session, seq) WHERE v.session = :session';
    this.#connection
      .sql(`UPDATE calls SET kept = 0 WHERE session = :session AND kept AND seq NOT IN (
        SELECT call FROM findings WHERE session = :session AND call NOT NULL
        UNION SELECT e.call ${evidence} AND e.call NOT NULL)`)
      .run({ session });
    this.#connection
      .sql(`WITH RECURSIVE needed (seq) AS (SELECT e.process ${evidence} UNION
          SELECT parent FROM needed CROSS JOIN processes p USING (seq) WHERE p.session = :session AND parent NOT NULL)
        UPDATE processes SET kept = 0 WHERE session = :session AND kept AND seq NOT IN needed`)
      .run({ session });
  }
}

/** Deletes all that is too old, in steps that keep no wrapper waiting. */
export function expireAll(connection: Connection, limits: Limits): void {
  const cap = new Cap(connection, limits);
  for (let more = true; more; ) {
    connection.transaction(() => {
      more = cap.expire();
    });
  }
}
