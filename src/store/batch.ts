import type { Call } from '../model/call.ts';
import type { Event } from '../model/event.ts';
import type { Finding } from '../model/finding.ts';
import { getOrMake } from '../model/maps.ts';
import type { Process } from '../model/process.ts';
import type { Backlog } from './backlog.ts';
import type { Cap } from './cap.ts';
import type { Connection } from './connection.ts';
import { CALL_COLUMNS, type Row, type Rows } from './rows.ts';
import { insertEvents } from './runs.ts';
import { Totals } from './totals.ts';

const CALL_VALUES = CALL_COLUMNS.replace(/[\w"]+/g, '?');
const INSERT_CALL = `INSERT OR FAIL INTO calls (${CALL_COLUMNS}, session, change, events, first_event, last_event)
  VALUES (${CALL_VALUES}, ?, ?, ?, ?, ?)`;
const UPDATE_CALL = `UPDATE calls SET (${CALL_COLUMNS}, change) = (${CALL_VALUES}, ?) WHERE key = ?`;

/** Where a call's events are. */
interface Range {
  first: number;
  last: number;
  count: number;
}

/** One transaction's writes for one session. */
export class Batch {
  readonly #connection: Connection;
  readonly #cap: Cap;
  readonly #rows: Rows;
  readonly #totals = new Totals();
  #session = 0;
  #change = 0;
  #newCalls = 0;

  constructor(connection: Connection, cap: Cap, rows: Rows) {
    this.#connection = connection;
    this.#cap = cap;
    this.#rows = rows;
  }

  /** Writes all of the backlog but the events after the first `count`. */
  write(backlog: Backlog, count: number): void {
    const { step } = this.#cap;
    const session = this.#rows.session(backlog.lostEvents);
    // An upsert would use up a key each time.
    this.#session = this.#connection.number('SELECT key FROM sessions WHERE id = ?', session.id);
    if (this.#session === 0 || backlog.sessionChanged) {
      const lost = this.#connection.number('SELECT lost_events FROM sessions WHERE key = ?', this.#session);
      this.#totals.add('blind-spots', 'lost-event', backlog.lostEvents - lost);
      this.#session = this.#upsert('sessions', 'id', { ...session, key: this.#session || null });
    }
    for (const process of backlog.processes.values()) this.#process(process);
    const lastChange = this.#connection.number('SELECT change FROM counters');
    this.#change = lastChange;
    // Only the first step's: pruning may take a call before its later events are there.
    const firstRanges = rangesOf(backlog.events.slice(0, Math.min(step, count)));
    if (backlog.calls.size > 0) this.#calls(backlog.calls.values(), firstRanges);
    // Findings come before events, so that pruning knows evidence when it sees it.
    const evidence = new Set<number>();
    for (const finding of backlog.findings.values()) this.#finding(finding, evidence);
    for (let at = 0; at < count; at += step) {
      const events = backlog.events.slice(at, Math.min(at + step, count));
      this.#events(events);
      this.#link(events, at === 0 ? firstRanges : rangesOf(events));
      if (evidence.size > 0) for (const { seq } of events) if (evidence.has(seq)) this.#keepContext(seq);
      this.#cap.prune();
    }
    if (this.#change > lastChange) this.#connection.sql('UPDATE counters SET change = ?').run(this.#change);
    if (this.#newCalls > 0) {
      this.#connection.sql('UPDATE sessions SET calls = calls + ? WHERE key = ?').run(this.#newCalls, this.#session);
    }
    this.#totals.write(this.#connection, String(session.server));
    const others = backlog.processes.size + backlog.calls.size + backlog.findings.size;
    for (let at = 0; at <= others; at += step) this.#cap.prune();
  }

  #upsert(table: string, unique: string, row: Row): number {
    const names = Object.keys(row);
    const columns = names.map((name: string) => `"${name}"`);
    const updates = columns.map((column: string) => `${column} = excluded.${column}`);
    return this.#connection.number(
      `INSERT INTO ${table} (${columns}) VALUES (${names.map(() => '?')})
        ON CONFLICT (${unique}) DO UPDATE SET ${updates} RETURNING key`,
      Object.values(row),
    );
  }

  #process(process: Process): void {
    this.#upsert('processes', 'session, seq', { ...this.#rows.process(process), session: this.#session });
  }

  /** Most calls start and end within a batch, and take one statement. `ranges` loses those that it has written. */
  #calls(calls: Iterable<Call>, ranges: Map<Call, Range>): void {
    const newest = this.#connection.number('SELECT max(seq) FROM calls WHERE session = ?', this.#session);
    for (const call of calls) {
      if (call.seq <= newest && this.#updateCall(call)) continue;
      this.#insertCall(call, ranges.get(call));
      ranges.delete(call);
    }
  }

  #insertCall(call: Call, range: Range | undefined): void {
    const { count = 0, first = null, last = null } = range ?? {};
    this.#connection
      .sql(INSERT_CALL)
      .run(...this.#rows.call(call), this.#session, this.#ending(call), count, first, last);
    this.#newCalls += 1;
  }

  /** False when it is not stored. */
  #updateCall(call: Call): boolean {
    const stored = this.#connection
      .sql('SELECT key, change FROM calls WHERE session = ? AND seq = ?')
      .get(this.#session, call.seq) as { key: number; change: number | null } | undefined;
    if (!stored) return false;
    this.#connection.sql(UPDATE_CALL).run(...this.#rows.call(call), stored.change ?? this.#ending(call), stored.key);
    return true;
  }

  /** Counts a call that has ended, and gives its change number. */
  #ending({ outcome }: Call): number | null {
    if (outcome === null) return null;
    this.#totals.add('calls', outcome);
    return ++this.#change;
  }

  #finding(finding: Finding, evidence: Set<number>): void {
    const connection = this.#connection;
    const session = this.#session;
    const stored = connection.sql('SELECT change, revision, severity FROM findings WHERE id = ?').get(finding.id) as
      | { change: number; revision: number; severity: string }
      | undefined;
    const change = stored?.revision === finding.revision ? stored.change : ++this.#change;
    if (stored?.severity !== finding.severity) this.#totals.add('findings', finding.severity);
    if (!stored && finding.source === 'monitor' && finding.severity === 'medium') {
      this.#totals.add('blind-spots', 'finding');
    }
    const key = this.#upsert('findings', 'id', { ...this.#rows.finding(finding), session, change });
    this.#keepCall(finding.call);
    for (const seq of finding.events) {
      evidence.add(seq);
      const added = connection.sql('INSERT OR IGNORE INTO evidence VALUES (?, ?, ?)').run(session, seq, key).changes;
      if (added) this.#keepContext(seq);
    }
  }

  #keepCall(seq: number | null): void {
    this.#connection
      .sql('UPDATE calls SET kept = 1 WHERE session = ? AND seq = ? AND NOT kept')
      .run(this.#session, seq);
  }

  /** Marks a stored event's call and its process's ancestry. */
  #keepContext(seq: number): void {
    const event = this.#connection
      .sql('SELECT call, process FROM events WHERE session = ? AND seq = ?')
      .get(this.#session, seq) as { call: number | null; process: number } | undefined;
    if (!event) return;
    this.#keepCall(event.call);
    const keep = 'UPDATE processes SET kept = 1 WHERE session = ? AND seq = ? AND NOT kept RETURNING parent';
    for (let process = event.process; process !== 0; ) process = this.#connection.number(keep, this.#session, process);
  }

  #events(events: readonly Event[]): void {
    const connection = this.#connection;
    const last = connection.number('UPDATE counters SET event = event + ? RETURNING event', events.length);
    const first = last - events.length + 1;
    insertEvents(connection, this.#rows, this.#session, first, events);
    for (const { op, count, evidence } of events) {
      this.#totals.add('events', op, count);
      if (evidence === 'unreadable') this.#totals.add('blind-spots', 'unreadable-event', count);
    }
    connection
      .sql('UPDATE sessions SET events = events + ?, first_key = coalesce(first_key, ?), last_key = ? WHERE key = ?')
      .run(events.length, first, last, this.#session);
  }

  /** Notes on calls and processes where their events are, and brings back any that were dropped or pruned. */
  #link(events: readonly Event[], ranges: ReadonlyMap<Call, Range>): void {
    const processes = new Map<Process, number>();
    for (let index = events.length - 1; index >= 0; index -= 1) {
      const { seq, process } = events[index] as Event;
      for (let at: Process | null = process; at && !processes.has(at); at = at.parent) processes.set(at, seq);
    }
    const session = this.#session;
    const linkCall = this.#connection.sql(`UPDATE calls SET events = events + :count,
      first_event = min(coalesce(first_event, :first), :first), last_event = max(coalesce(last_event, 0), :last)
      WHERE session = :session AND seq = :seq`);
    for (const [call, range] of ranges) {
      if (linkCall.run({ ...range, session, seq: call.seq }).changes === 0) this.#insertCall(call, range);
    }
    const linkProcess = this.#connection.sql('UPDATE processes SET last_event = ? WHERE session = ? AND seq = ?');
    for (const [process, last] of processes) {
      if (linkProcess.run(last, session, process.seq).changes > 0) continue;
      this.#process(process);
      linkProcess.run(last, session, process.seq);
    }
  }
}

function rangesOf(events: readonly Event[]): Map<Call, Range> {
  const ranges = new Map<Call, Range>();
  for (const { seq, call } of events) {
    if (!call) continue;
    const range = getOrMake(ranges, call, () => ({ first: seq, last: seq, count: 0 }));
    range.first = Math.min(range.first, seq);
    range.last = Math.max(range.last, seq);
    range.count += 1;
  }
  return ranges;
}
