import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { crc32 } from 'node:zlib';
import Sqlite from 'better-sqlite3';
import { expect, it, onTestFinished } from 'vitest';
import { Home } from '../../src/home/home.ts';
import { MIGRATIONS, STORE_VERSION } from '../../src/store/schema.ts';
import { aWriter, flood, stored } from '../store/support.ts';
import { returningUser } from './support.ts';

const COLUMNS = 'key, session, seq, time, process, pid, call, traits, exe, syscall, target, device, inode, extra';
/** As version 1 wrote them: so many more reads in the first session. */
const ADD_EVENTS = `WITH RECURSIVE n (at) AS (SELECT 1 UNION ALL SELECT at + 1 FROM n WHERE at < :count)
  INSERT INTO events (${COLUMNS}) SELECT event + at, 1, event + at, 1700000000000 + at, 1, 7, NULL, 18874672,
    '/usr/bin/grep', 'openat', '/work/' || (at / 20) || '/' || at, 1, at, json_object('requested', '' || at) FROM n, counters`;

function opened(user) {
  const db = new Sqlite(join(user.state, 'store.db'));
  onTestFinished(() => void db.close());
  return db;
}

function addEvents(db, count) {
  db.prepare(ADD_EVENTS).run({ count });
  db.prepare('UPDATE counters SET event = event + ?').run(count);
  db.prepare('UPDATE sessions SET events = events + ?, last_key = (SELECT event FROM counters) WHERE key = 1').run(
    count,
  );
}

/** Depends on every value of every event, and on their order. */
function digestOf(db) {
  let digest = 0;
  const rows = db.prepare(`SELECT json_array(${COLUMNS}) FROM events ORDER BY key`).pluck();
  for (const row of rows.iterate()) digest = crc32(row, digest);
  return digest;
}

it('a million events of version 1 are upgraded whole, without being written again', async () => {
  const user = returningUser();
  const db = opened(user);
  addEvents(db, 1_000_000);
  db.pragma('wal_checkpoint(TRUNCATE)');
  const before = digestOf(db);
  expect(await user.list('events', '--limit', '1')).toMatchObject([
    { target: '/work/50000/1000000', requested: '1000000', exe: '/usr/bin/grep', pid: 7, op: 'read' },
  ]);
  expect(db.pragma('user_version', { simple: true })).toBe(STORE_VERSION);
  expect(statSync(join(user.state, 'store.db-wal')).size).toBeLessThan(2 ** 20);
  expect(digestOf(db)).toBe(before);
});

it('an upgrade that is killed leaves version 1, and the next one succeeds', async () => {
  const user = returningUser();
  const db = opened(user);
  const before = digestOf(db);
  // With so small a cache, the unfinished work reaches the log.
  const script = `const db = new (require('better-sqlite3'))(process.argv[1]);
    db.exec('PRAGMA cache_size = 1; BEGIN IMMEDIATE;' + process.argv[2]); process.kill(process.pid, 'SIGKILL')`;
  const killed = spawn(process.execPath, ['-e', script, db.name, MIGRATIONS.slice(1).join('')]);
  expect(await once(killed, 'exit')).toEqual([null, 'SIGKILL']);
  expect(statSync(`${db.name}-wal`).size).toBeGreaterThan(0);
  expect(db.pragma('user_version', { simple: true })).toBe(1);
  expect(await user.list('findings')).toHaveLength(3);
  expect([digestOf(db), db.pragma('integrity_check', { simple: true })]).toEqual([before, 'ok']);
});

it('an upgrade waits for a wrapper of version 1 to commit, which can write no more afterwards', async () => {
  const user = returningUser();
  const db = opened(user);
  const insert = db.prepare(ADD_EVENTS);
  db.exec('BEGIN IMMEDIATE');
  addEvents(db, 100);
  const listed = user.list('events', '--limit', '1');
  await sleep(1000);
  db.exec('COMMIT');
  expect(await listed).toMatchObject([{ target: '/work/5/100' }]);
  expect(() => insert.run({ count: 1 })).toThrow('cannot modify events');
});

it('events of version 1 and of today are listed and pruned together', () => {
  const user = returningUser();
  const home = new Home(user.state);
  addEvents(opened(user), 5000);
  const { writer } = aWriter(user.state, { maxBytes: 2 ** 20 });
  flood(writer, 10);
  writer.flush();
  const targets = () => stored(home, 'events').map(({ target }) => target);
  expect(targets().slice(-11, -9)).toEqual(['/work/250/5000', '/data/file-0']);
  flood(writer, 30_000);
  writer.close();
  expect(targets().filter((target) => !target.startsWith('/data/'))).toEqual([
    '/home/user/.aws/credentials',
    '/home/user/todo.txt',
  ]);
});
