import type { StoredRow } from '../connection.ts';
import type { StoreReader } from '../reader.ts';

type Table = 'events' | 'calls';

const TIME: Record<Table, string> = { events: 'time', calls: 'start' };

/**
 * The last `seq` before a time, no higher than `high`. Within a session both rise together, so this is a binary
 * search of the (session, seq) index, and needs no index on time that every write would pay for.
 */
export function seqBefore(store: StoreReader, table: Table, session: number, time: number, high = 2 ** 50): number {
  const sql = `SELECT seq, ${TIME[table]} AS time FROM ${table} WHERE session = ? AND seq <= ? ORDER BY seq DESC LIMIT 1`;
  const upTo = (seq: number): StoredRow | undefined => store.rows(sql, session, seq)[0];
  const last = upTo(high);
  if (!last || last.time < time) return last?.seq ?? 0;
  let [before, notBefore] = [0, last.seq as number];
  while (notBefore - before > 1) {
    const middle = Math.floor((before + notBefore) / 2);
    const row = upTo(middle);
    if (row && row.time >= time) notBefore = row.seq;
    else before = middle;
  }
  return before;
}

/** How many calls and events a session had in each of `count` spans from `start`. The last span has no end. */
export function activityOf(
  store: StoreReader,
  session: number,
  start: number,
  spanMs: number,
  count: number,
): number[] {
  const spans = new Array<number>(count).fill(0);
  for (const table of ['events', 'calls'] as const) {
    let high = seqBefore(store, table, session, Number.MAX_SAFE_INTEGER);
    for (let span = count - 1; span >= 0 && high > 0; span -= 1) {
      const low = seqBefore(store, table, session, start + span * spanMs, high);
      spans[span] = (spans[span] ?? 0) + high - low;
      high = low;
    }
  }
  return spans;
}
