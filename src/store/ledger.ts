import type { Connection } from './connection.ts';
import { countServers } from './inventory.ts';
import { isGone, isRunning } from './liveness.ts';
import type { TotalName } from './totals.ts';

/** Where each stream's records are, the column that orders them, and what one is called. */
export const RECORD_STREAMS = {
  findings: { table: 'findings', order: 'change', noun: 'finding' },
  calls: { table: 'calls', order: 'change', noun: 'call' },
  events: { table: 'event_rows', order: 'key', noun: 'event' },
  decisions: { table: 'audit', order: 'key', noun: 'decision' },
  inventory: { table: 'inventory', order: 'key', noun: 'inventory record' },
} as const;

export type RecordStream = keyof typeof RECORD_STREAMS;
export type Stream = RecordStream | 'metrics';

export interface StreamState {
  readonly cursor: number;
  /** When something was last acknowledged. */
  readonly delivered: number | null;
  readonly problem: string | null;
  readonly refused: number;
}

export interface Total {
  readonly key: number;
  readonly measure: TotalName;
  readonly server: string;
  readonly label: string;
  readonly value: number;
  readonly sent: number;
}

/** Records that the receiver will never take. */
export interface Refusal {
  readonly count: number;
  readonly report: string;
}

const MAX_REFUSALS = 1000;

/** The store's account of what has been exported. */
export class ExportLedger {
  readonly #connection: Connection;

  constructor(connection: Connection) {
    this.#connection = connection;
  }

  get origin(): { instance: string; created: number } {
    return this.#connection.sql('SELECT instance, created FROM export').get() as { instance: string; created: number };
  }

  state(stream: Stream): StreamState {
    return this.#connection.sql('SELECT * FROM export_streams WHERE stream = ?').get(stream) as StreamState;
  }

  /** The cursor of the newest record. */
  head(stream: RecordStream): number {
    const { table, order } = RECORD_STREAMS[stream];
    return this.#connection.number(`SELECT max(${order}) FROM ${table}`);
  }

  backlog(stream: RecordStream): number {
    const { table, order } = RECORD_STREAMS[stream];
    return this.#connection.number(`SELECT count(*) FROM ${table} WHERE ${order} > ?`, this.state(stream).cursor);
  }

  servers(watched: boolean): number {
    return countServers(this.#connection, watched);
  }

  totals(): Total[] {
    return this.#connection.sql('SELECT * FROM totals ORDER BY key').all() as Total[];
  }

  /** Newest first. */
  refusals(since: number): string[] {
    const reports = 'SELECT report FROM export_refusals WHERE time >= ? ORDER BY key DESC';
    return this.#connection.sql(reports).pluck().all(since) as string[];
  }

  runningSessions(): number {
    const monitors = this.#connection.sql('SELECT monitor FROM sessions WHERE "end" IS NULL').pluck().all();
    return (monitors as string[]).filter(isRunning).length;
  }

  /** Tells every wrapper's size cap to spare unsent findings. */
  markConfigured(): void {
    this.#connection.sql('UPDATE export SET configured = ?').run(Date.now());
  }

  /** Moves a cursor over records that were answered. It never moves back, whoever else is sending. */
  advance(stream: Stream, cursor: number, refusals: readonly Refusal[]): void {
    const connection = this.#connection;
    const now = Date.now();
    const refused = refusals.reduce((sum: number, { count }: Refusal) => sum + count, 0);
    const work = (): void => {
      connection
        .sql(`UPDATE export_streams SET cursor = max(cursor, ?), delivered = ?, problem = NULL, refused = refused + ?
          WHERE stream = ?`)
        .run(cursor, now, refused, stream);
      for (const { report } of refusals) {
        const key = connection.number('INSERT INTO export_refusals VALUES (NULL, ?, ?) RETURNING key', now, report);
        connection.sql('DELETE FROM export_refusals WHERE key <= ?').run(key - MAX_REFUSALS);
      }
    };
    connection.transaction(work);
  }

  totalsSent(totals: readonly Total[]): void {
    const update = this.#connection.sql('UPDATE totals SET sent = ? WHERE key = ?');
    this.#connection.transaction(() => {
      for (const { key, value, sent } of totals) if (value !== sent) update.run(value, key);
    });
  }

  failed(stream: Stream, problem: string): void {
    if (this.state(stream).problem === problem) return;
    this.#connection.sql('UPDATE export_streams SET problem = ? WHERE stream = ?').run(problem, stream);
  }

  rewind(): void {
    this.#connection.transaction(() =>
      this.#connection.db.exec('UPDATE export_streams SET cursor = 0; DELETE FROM export_refusals'),
    );
  }

  /** A call gets its change number when it ends, and those of a wrapper that was killed never do. */
  endAbandonedCalls(): void {
    const connection = this.#connection;
    const open = connection
      .sql('SELECT t.key, s.monitor FROM calls t CROSS JOIN sessions s ON s.key = t.session WHERE t.change IS NULL')
      .all() as { key: number; monitor: string }[];
    const abandoned = open.filter(({ monitor }) => isGone(monitor));
    if (abandoned.length === 0) return;
    const next = 'UPDATE counters SET change = change + 1 RETURNING change';
    const end = connection.sql('UPDATE calls SET change = ? WHERE key = ? AND change IS NULL');
    connection.transaction(() => {
      for (const { key } of abandoned) end.run(connection.number(next), key);
    });
  }
}
