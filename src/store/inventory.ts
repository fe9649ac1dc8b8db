import { hash } from 'node:crypto';
import { NOT_STARTED } from '../model/error.ts';
import type { InventoryItem } from '../model/inventory.ts';
import type { Connection, StoredRow } from './connection.ts';
import { isGone } from './liveness.ts';

/** A server at one version of its code. */
export type Sighting = Pick<InventoryItem, 'server' | 'package' | 'version' | 'digest' | 'mode' | 'lastSeen'>;

/** One item of the inventory as it was at some time, ready for export. */
export interface InventoryRecord extends InventoryItem {
  readonly id: string;
  readonly time: string;
}

const REPEAT_MS = 86_400_000;
/** Of those that wait through an outage. */
const MAX_WAITING = 10_000;

/** The latest started first, without starts that were refused. A session that never got as far as its package or its digest adds nothing to one that did. */
export function sightingsIn(connection: Connection): Sighting[] {
  const rows = connection
    .sql(`SELECT server, package, version, digest, mode, start, "end", monitor, max(key) AS latest FROM sessions
      WHERE events > 0 OR exit_code IS NOT ${NOT_STARTED} GROUP BY server, package, version, digest ORDER BY latest DESC`)
    .all() as StoredRow[];
  const sightings: Sighting[] = [];
  for (const { server, package: name, version, digest, mode, start, end, monitor } of rows) {
    const lastSeen = new Date(end ?? (isGone(monitor) ? start : Date.now())).toISOString();
    const sighting = { server, package: name, version, digest, mode, lastSeen };
    const at = sightings.findIndex((later) => later.server === server && isSameCode(later, sighting));
    const later = sightings[at];
    if (!later) sightings.push(sighting);
    else
      sightings[at] = {
        ...later,
        package: later.package ?? name,
        version: later.version ?? version,
        digest: later.digest ?? digest,
      };
  }
  return sightings;
}

function isSameCode(one: Sighting, other: Sighting): boolean {
  const keys = ['package', 'version', 'digest'] as const;
  return keys.every((key) => one[key] === null || other[key] === null || one[key] === other[key]);
}

/** Queues the inventory when it has changed, and otherwise once a day. An earlier version goes once after its last use. */
export function queueInventory(connection: Connection, items: readonly InventoryItem[]): void {
  const digest = hash('sha256', JSON.stringify(items.map((item) => ({ ...item, lastSeen: item.lastSeen !== null }))));
  const now = Date.now();
  const last = (): StoredRow =>
    connection.sql('SELECT inventory_digest, inventory_time FROM export').get() as StoredRow;
  const isDue = ({ inventory_digest, inventory_time }: StoredRow): boolean =>
    inventory_digest !== digest || Math.abs(now - inventory_time) >= REPEAT_MS;
  if (!isDue(last())) return;
  connection.transaction(() => {
    const before = last();
    if (!isDue(before)) return;
    const sent = `SELECT cursor FROM export_streams WHERE stream = 'inventory'`;
    connection
      .sql(`DELETE FROM inventory WHERE key <= max((${sent}), (SELECT max(key) FROM inventory) - ?)`)
      .run(MAX_WAITING);
    for (const item of items) {
      if (item.current || Date.parse(item.lastSeen ?? '') >= before.inventory_time)
        connection.sql('INSERT INTO inventory (time, item) VALUES (?, ?)').run(now, JSON.stringify(item));
    }
    connection.sql('UPDATE export SET inventory_digest = ?, inventory_time = ?').run(digest, now);
  });
}

export function queuedInventory(
  connection: Connection,
  after: number,
  limit: number,
): { cursor: number; record: InventoryRecord }[] {
  const rows = connection.sql('SELECT * FROM inventory WHERE key > ? ORDER BY key LIMIT ?').all(after, limit);
  return (rows as StoredRow[]).map(({ key, time, item }) => ({
    cursor: key,
    record: {
      ...JSON.parse(item),
      id: hash('sha256', `${key} ${time} ${item}`).slice(0, 32),
      time: new Date(time).toISOString(),
    },
  }));
}

/** How many servers the last inventory had that are watched, or are not. */
export function countServers(connection: Connection, watched: boolean): number {
  return connection.number(
    `SELECT count(*) FROM inventory WHERE time = (SELECT inventory_time FROM export)
      AND item ->> 'current' AND item ->> 'watched' = ?`,
    Number(watched),
  );
}
