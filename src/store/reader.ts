import type { Home } from '../home/home.ts';
import { CallwatchError } from '../model/error.ts';
import { visible } from '../text/terminal.ts';
import { Connection, type StoredRow } from './connection.ts';
import { explained } from './faults.ts';
import { conditionOf, type Filter } from './filter.ts';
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
import { processRecord, selectOf, VIEWS } from './views.ts';

export interface ReadRange {
  /** Only the newest so many, still oldest first. */
  last?: number;
  /** Goes by `cursor` and not by age: what changed after this one, up to and including `upTo`. */
  after?: number;
  upTo?: number;
}

const PAGE = 500;
/** The most rows that one query looks at, so that no read holds back the writers' checkpoints. */
const MAX_SCANNED = 20_000;

/** Reads the store. Its faults are thrown as `CallwatchError`s that give the repair. */
export class StoreReader {
  readonly #home: Home;
  readonly #connection: Connection;

  private constructor(home: Home, connection: Connection) {
    this.#home = home;
    this.#connection = connection;
    connection.db.function('is_gone', (monitor: unknown) => Number(isGone(String(monitor))));
  }

  /** Null when there is no store yet. It is never created here. */
  static open(home: Home, lockWaitMs?: number): StoreReader | null {
    const connection = explained(home, () => Connection.forReading(home, lockWaitMs));
    return connection && new StoreReader(home, connection);
  }

  close(): void {
    this.#connection.close();
  }

  /** Whether the file was deleted or moved aside, and has to be opened again. */
  get replaced(): boolean {
    return this.using(({ replaced }) => replaced);
  }

  /** Changes whenever another connection commits. */
  get version(): number {
    return this.#number('PRAGMA data_version');
  }

  /** The highest cursor so far. */
  head(kind: RecordKind): number {
    return this.#number(`SELECT max(${VIEWS[kind].change}) FROM ${kind}`);
  }

  /** Oldest first, a page at a time, with no transaction open between pages. */
  *list<K extends RecordKind>(kind: K, filter: Filter = {}, range: ReadRange = {}): Generator<Records[K]> {
    const view = VIEWS[kind];
    const order = range.after === undefined ? 'key' : view.change;
    const where = `t.${order} BETWEEN :low AND :high AND ${conditionOf(kind, filter)}`;
    const [first, newest] = this.#bounds(kind, order, filter);
    const end = Math.min(newest, range.upTo ?? newest);
    let low = Math.max(first, (range.after ?? 0) + 1);
    let wanted = range.last ?? 0;
    for (let high = end; wanted > 0 && high >= low; ) {
      const window = { ...filter, low: Math.max(low, high - MAX_SCANNED), high, wanted };
      const latest = `SELECT t.${order} AS at FROM ${view.from} WHERE ${where} ORDER BY at DESC LIMIT :wanted`;
      const [found] = this.rows(`SELECT count(*) AS count, min(at) AS at FROM (${latest})`, window);
      wanted -= found?.count;
      if (wanted === 0) low = found?.at;
      high = this.#number(`SELECT max(${order}) FROM ${kind} WHERE ${order} < ?`, window.low);
    }
    const page = selectOf(kind, `${where} ORDER BY t.${order} LIMIT ${PAGE}`);
    while (low > 0 && low <= end) {
      const high = Math.min(end, low + MAX_SCANNED);
      const rows = this.rows(page, { ...filter, low, high });
      for (const row of rows) yield view.record(row);
      const done = rows[PAGE - 1]?.[order] ?? high;
      low = this.#number(`SELECT min(${order}) FROM ${kind} WHERE ${order} > ?`, done);
    }
  }

  // These four take an id or its short form, and throw when it is unknown or ambiguous.

  session(id: string): SessionRecord {
    return this.#byPrefix('sessions', id);
  }

  finding(id: string): FindingRecord {
    return this.#byPrefix('findings', id);
  }

  call(id: string): CallRecord {
    return this.#bySeq('calls', id);
  }

  event(id: string): EventRecord {
    return this.#bySeq('events', id);
  }

  findingsStartingWith(prefix: string): FindingRecord[] {
    return this.#startingWith('findings', prefix);
  }

  /** Those of a finding's events that are stored. */
  evidence(finding: FindingRecord): EventRecord[] {
    const where = `t.session = (SELECT session FROM findings WHERE id = :id)
      AND t.seq IN (SELECT value FROM json_each((SELECT events FROM findings WHERE id = :id))) ORDER BY t.seq`;
    return this.records('events', where, { id: finding.id });
  }

  /** A process, then its parent, and so on up. */
  ancestry(session: string, process: number): ProcessRecord[] {
    const one = 'SELECT * FROM processes WHERE session = (SELECT key FROM sessions WHERE id = ?) AND seq = ?';
    const chain = new Map<number, ProcessRecord>();
    for (let seq: number | null = process; seq !== null && !chain.has(seq); ) {
      const row: StoredRow | undefined = this.rows(one, session, seq)[0];
      if (row) chain.set(seq, processRecord(row));
      seq = row?.parent ?? null;
    }
    return [...chain.values()];
  }

  latestSession(server: string): SessionRecord | null {
    const [latest = null] = this.list('sessions', { server }, { last: 1 });
    return latest;
  }

  servers(): string[] {
    return this.rows('SELECT DISTINCT server FROM sessions ORDER BY 1').map((row: StoredRow) => row.server);
  }

  records<K extends RecordKind>(kind: K, where: string, ...values: unknown[]): Records[K][] {
    const rows = this.rows(selectOf(kind, where), ...values);
    return this.using(() => rows.map(VIEWS[kind].record));
  }

  rows(sql: string, ...values: unknown[]): StoredRow[] {
    return this.using((connection) => connection.rows(sql, ...values));
  }

  /** For queries that other parts of the store own. */
  using<Result>(query: (connection: Connection) => Result): Result {
    return explained(this.#home, () => query(this.#connection));
  }

  /** The stretch of the table that can hold a match. Sessions and calls know where their events are. */
  #bounds(kind: RecordKind, order: string, { server, session, since, call }: Filter): [number, number] {
    if (kind !== 'events') return [1, this.#number(`SELECT max(${order}) FROM ${kind}`)];
    const keyOf = (column: string): string => `(SELECT key FROM events WHERE session = t.key AND seq =
      (SELECT ${column} FROM calls WHERE session = t.key AND seq = :call))`;
    const filter = { server, session, call: call ?? null };
    const [row] = this.rows(
      `SELECT min(coalesce(${keyOf('first_event')}, t.first_key)) AS low,
        max(coalesce(${keyOf('last_event')}, t.last_key)) AS high FROM ${VIEWS.sessions.from}
        WHERE ${conditionOf('sessions', { server, session })} AND coalesce(t."end", 1e18) >= :since`,
      { ...filter, since: since ?? 0 },
    );
    return [row?.low ?? 1, row?.high ?? 0];
  }

  #startingWith<K extends 'sessions' | 'findings'>(kind: K, prefix: string): Records[K][] {
    return prefix ? this.records(kind, `t.id >= :prefix AND t.id < :prefix || 'g' LIMIT 5`, { prefix }) : [];
  }

  #byPrefix<K extends 'sessions' | 'findings'>(kind: K, id: string): Records[K] {
    const matches = this.#startingWith(kind, id.trim().toLowerCase());
    const [match, another] = matches;
    if (!match) throw unknownId(kind, id);
    if (!another) return match;
    const some = matches.map((record: Records[K]) => record.id).join(', ');
    throw new CallwatchError('usage', `the id "${visible(id)}" fits several ${kind}; give more of it: ${some}`);
  }

  #bySeq<K extends 'calls' | 'events'>(kind: K, id: string): Records[K] {
    const [, prefix, letter, seq] = /^([0-9a-f]+)-([ce])(\d{1,15})$/.exec(id.trim().toLowerCase()) ?? [];
    if (!prefix || letter !== kind[0]) throw unknownId(kind, id);
    const values = { session: this.session(prefix).cursor, seq: Number(seq) };
    const [match] = this.records(kind, 't.session = :session AND t.seq = :seq', values);
    if (!match) throw unknownId(kind, id);
    return match;
  }

  #number(sql: string, ...values: unknown[]): number {
    return this.using((connection) => connection.number(sql, ...values));
  }
}

/** Null when there is no store yet. */
export function readStore<Result>(home: Home, work: (reader: StoreReader) => Result): Result | null {
  const reader = StoreReader.open(home);
  try {
    return reader && work(reader);
  } finally {
    reader?.close();
  }
}

export function unknownId(kind: RecordKind, id: string): CallwatchError {
  const message = `no ${kind.slice(0, -1)} has the id "${visible(id)}"; "callwatch ${kind}" lists those in the store`;
  return new CallwatchError('usage', message);
}
