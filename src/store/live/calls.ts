import type { StoredRow } from '../connection.ts';
import type { StoreReader } from '../reader.ts';
import type { CallRecord, EventRecord, ProcessRecord, SessionRecord } from '../records.ts';
import { traitIn } from '../traits.ts';
import { processRecord } from '../views.ts';
import { seqBefore } from './activity.ts';
import type { Part } from './marks.ts';

const STARTING = traitIn('phase', ['launch', 'startup']);
/** How many of a session's latest calls tell what its tools do. */
const MAX_RECENT_CALLS = 2000;

/** Of all sessions. Newest first, like the other lists here. */
export function latestCalls(store: StoreReader, limit: number): CallRecord[] {
  return store.records('calls', 'true ORDER BY t.key DESC LIMIT ?', limit);
}

export function callsOf(store: StoreReader, { cursor }: SessionRecord, limit: number): CallRecord[] {
  return store.records('calls', 't.session = ? ORDER BY t.seq DESC LIMIT ?', cursor, limit);
}

export function callAt(store: StoreReader, { cursor }: SessionRecord, seq: number): CallRecord | null {
  return store.records('calls', 't.session = ? AND t.seq = ?', cursor, seq)[0] ?? null;
}

export interface ToolUse {
  readonly tool: string;
  readonly calls: number;
  /** The `seq` of its latest calls. */
  readonly latest: readonly number[];
}

export function toolsUsed(store: StoreReader, { cursor }: SessionRecord, latest: number): ToolUse[] {
  const rows = store.rows(
    `SELECT tool, count(*) AS calls, json_group_array(seq ORDER BY seq DESC) AS seqs
      FROM (SELECT tool, seq FROM calls WHERE session = ? ORDER BY seq DESC LIMIT ${MAX_RECENT_CALLS}) GROUP BY tool`,
    cursor,
  );
  return rows.map(({ tool, calls, seqs }: StoredRow) => ({ tool, calls, latest: JSON.parse(seqs).slice(0, latest) }));
}

export interface Excerpt {
  readonly events: readonly EventRecord[];
  /** Whether there may be more. What is evidence is never left out. */
  readonly cut: boolean;
}

/** The events of one part of a session, among no more than `limit` that are looked at. */
export function eventsOf(store: StoreReader, { cursor: session }: SessionRecord, part: Part, limit: number): Excerpt {
  const { low, high, condition } = stretchOf(store, session, part);
  const [from, to] =
    part === 'between' ? [Math.max(low, high - limit + 1), high] : [low, Math.min(high, low + limit - 1)];
  const values = { session, low, high, from, to, part };
  const where = `t.session = :session AND ${condition} AND`;
  const cut = high - low >= limit;
  const events = store.records('events', `${where} t.seq BETWEEN :from AND :to ORDER BY t.seq`, values);
  if (!cut) return { events, cut };
  const evidence = `SELECT seq FROM evidence WHERE session = :session AND seq BETWEEN :low AND :high
    AND seq NOT BETWEEN :from AND :to LIMIT 2000`;
  return { events: [...events, ...store.records('events', `${where} t.seq IN (${evidence})`, values)], cut };
}

function stretchOf(store: StoreReader, session: number, part: Part): { low: number; high: number; condition: string } {
  const before = (time: number): number => seqBefore(store, 'events', session, time);
  const end = Number.MAX_SAFE_INTEGER;
  if (part === 'between') return { low: 1, high: before(end), condition: `t.call IS NULL AND NOT ${STARTING}` };
  const [call] = store.rows(
    'SELECT * FROM calls WHERE session = ? AND seq = ?',
    session,
    part === 'startup' ? 1 : part,
  );
  if (part === 'startup') return { low: 1, high: before(call ? call.start + 1 : end), condition: STARTING };
  const candidate = `EXISTS (SELECT 1 FROM json_each(t.extra, '$.candidates') WHERE value ->> 'seq' = :part)`;
  return {
    low: call ? Math.min(call.first_event ?? end, before(call.start) + 1) : 1,
    high: call ? Math.max(call.last_event ?? 0, before((call.end ?? end) + 1)) : 0,
    condition: `(t.call = :part OR ${candidate})`,
  };
}

/** These processes with their ancestors, oldest first. */
export function familyOf(store: StoreReader, { cursor }: SessionRecord, seqs: Iterable<number>): ProcessRecord[] {
  const rows = store.rows(
    `WITH RECURSIVE family (seq) AS (SELECT value FROM json_each(:seqs) UNION
        SELECT parent FROM family CROSS JOIN processes p USING (seq) WHERE p.session = :cursor AND parent NOT NULL LIMIT 5000)
      SELECT * FROM processes WHERE session = :cursor AND seq IN family ORDER BY seq`,
    { cursor, seqs: JSON.stringify([...seqs]) },
  );
  return rows.map(processRecord);
}
