import { currentPlaces } from '../machine/places.ts';
import { isAlert } from '../model/finding.ts';
import { getOrMake } from '../model/maps.ts';
import { askedReleaseOf } from '../server/planned-release.ts';
import type { Release } from '../server/release.ts';
import type { Connection, StoredRow } from './connection.ts';
import { seqOf } from './ids.ts';
import type { CallRecord, EventRecord, FindingRecord, ProcessRecord, Records } from './records.ts';
import { traitIn } from './traits.ts';
import { processRecord, selectOf, VIEWS } from './views.ts';

/** A record with what it takes to understand it away from the store. What was pruned or never known is null. */
export interface ExportItem<Item> {
  readonly record: Item;
  /** Its place in its stream. */
  readonly cursor: number;
  readonly session: {
    readonly mode: string;
    readonly transport: string;
    readonly protocolVersion: string | null;
    readonly package: string | null;
    readonly version: string | null;
  };
  readonly call: CallRecord | null;
  /** The call that it happened during: its own, or else its only candidate. */
  readonly during: CallRecord | null;
  readonly event: EventRecord | null;
  readonly process: ProcessRecord | null;
  readonly parent: ProcessRecord | null;
  /** For an alert: its evidence and the events around that, in order, and its process with those above it. */
  readonly context: { readonly events: readonly EventRecord[]; readonly ancestry: readonly ProcessRecord[] } | null;
}

const SESSION_COLUMNS = `s.mode AS session_mode, s.transport AS session_transport, s.protocol_version AS session_protocol,
  s.package AS session_package, s.version AS session_version`;

const AT_SEQ = 't.session = ? AND t.seq = ?';
const BY_SEQ = { calls: selectOf('calls', AT_SEQ), events: selectOf('events', AT_SEQ) };

/** So many events on each side of an alert, from among so many. */
const AROUND = { shown: 10, searched: 2000 };
const MAX_ANCESTRY = 10;
/** Loading code would crowd out all else. */
const LOADING = `${traitIn('op', ['read'])} AND (t.target GLOB '/usr/*' OR t.target GLOB '/lib*' OR t.target GLOB '/etc/ld.so*'
  OR t.target GLOB '*/node_modules/*' OR t.target GLOB '*/site-packages/*')`;
const near = (order: string): string =>
  `SELECT seq FROM events t WHERE session = ? AND seq BETWEEN ? AND ? AND NOT (${LOADING}) ORDER BY seq ${order} LIMIT ${AROUND.shown}`;
const [BEFORE, AFTER] = [near('DESC'), near('ASC')];

/** Reads what is to be exported. One instance serves one batch, and looks each call and process up once. */
export class Outbox {
  readonly #connection: Connection;
  readonly #calls = new Map<string, CallRecord | null>();
  readonly #processes = new Map<string, ProcessRecord | null>();
  readonly #events = new Map<string, EventRecord | null>();
  readonly #asked = new Map<number, Release>();
  readonly #withContext: boolean;

  constructor(connection: Connection, withContext: boolean) {
    this.#connection = connection;
    this.#withContext = withContext;
  }

  read<S extends 'findings' | 'calls' | 'events'>(stream: S, after: number, limit: number): ExportItem<Records[S]>[] {
    const { columns, from, change, record } = VIEWS[stream];
    const page = `SELECT ${columns}, ${SESSION_COLUMNS} FROM ${from} WHERE t.${change} > ? ORDER BY t.${change} LIMIT ?`;
    // One snapshot, so that pruning cannot come between a record and its context.
    return this.#connection.db.transaction(() =>
      this.#connection.rows(page, after, limit).map((row: StoredRow) => {
        const item = record(row);
        const event = stream === 'findings' ? this.#evidence(row) : stream === 'events' ? (item as EventRecord) : null;
        const call = stream === 'calls' ? (item as CallRecord) : this.#call(row.session, row.call);
        const process = this.#process(row.session, event?.process ?? null);
        return {
          record: item,
          cursor: row[change],
          session: {
            mode: row.session_mode,
            transport: row.session_transport,
            protocolVersion: row.session_protocol,
            ...this.#release(row),
          },
          call,
          during: call ?? this.#call(row.session, soleCandidate(event)),
          event,
          process,
          parent: this.#process(row.session, process?.parent ?? null),
          context:
            this.#withContext && stream === 'findings' && isAlert(row.severity) ? this.#context(row, event) : null,
        };
      }),
    )();
  }

  /** The first event that is about the finding's own target. A chain's evidence starts with another. */
  #evidence(finding: StoredRow): EventRecord | null {
    const { op, target } = finding as FindingRecord;
    let first: EventRecord | null = null;
    for (const seq of JSON.parse(finding.events) as number[]) {
      const event = this.#event(finding.session, seq);
      if (event?.op === op && (event.target === target || event.host === target)) return event;
      if (first === null || (first.op !== op && event?.op === op)) first = event;
    }
    return first;
  }

  /** An install script can raise an alert before the server has started, and its package matters most then. */
  #release({ session, session_package: name, session_version: version }: StoredRow): Release {
    if (name !== null) return { package: name, version };
    return getOrMake(this.#asked, session, () => {
      const command = this.#connection.sql('SELECT command FROM sessions WHERE key = ?').pluck().get(session);
      return askedReleaseOf(JSON.parse(command as string), currentPlaces());
    });
  }

  #context({ session, events: json }: StoredRow, event: EventRecord | null): ExportItem<unknown>['context'] {
    if (!event) return null;
    const { seq } = event;
    const seqsIn = (sql: string, from: number, to: number): number[] =>
      this.#connection.sql(sql).pluck().all(session, from, to) as number[];
    const around = [
      ...seqsIn(BEFORE, seq - AROUND.searched, seq - 1),
      ...seqsIn(AFTER, seq + 1, seq + AROUND.searched),
    ];
    const seqs = [...new Set<number>([...JSON.parse(json), ...around])].sort((a, b) => a - b);
    const ancestry: ProcessRecord[] = [];
    for (
      let at = this.#process(session, event.process);
      at && ancestry.length < MAX_ANCESTRY;
      at = this.#process(session, at.parent)
    )
      ancestry.push(at);
    return { events: seqs.flatMap((one) => this.#event(session, one) ?? []), ancestry };
  }

  #event(session: number, seq: number): EventRecord | null {
    return getOrMake(this.#events, `${session} ${seq}`, () => this.#one('events', session, seq));
  }

  #call(session: number, seq: number | null): CallRecord | null {
    return seq === null ? null : getOrMake(this.#calls, `${session} ${seq}`, () => this.#one('calls', session, seq));
  }

  #process(session: number, seq: number | null): ProcessRecord | null {
    if (seq === null) return null;
    return getOrMake(this.#processes, `${session} ${seq}`, () => {
      const row = this.#connection.sql('SELECT * FROM processes WHERE session = ? AND seq = ?').get(session, seq);
      return row ? processRecord(row) : null;
    });
  }

  #one<K extends 'calls' | 'events'>(kind: K, session: number, seq: number): Records[K] | null {
    const [row] = this.#connection.rows(BY_SEQ[kind], session, seq);
    return row ? VIEWS[kind].record(row) : null;
  }
}

function soleCandidate(event: EventRecord | null): number | null {
  const [only, another] = event?.candidateCalls ?? [];
  return only && !another ? seqOf(only) : null;
}
