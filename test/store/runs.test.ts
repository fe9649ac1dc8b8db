import { statSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { removeServer } from '../../src/store/forgetting.ts';
import { aCall, anEvent, aProcess } from '../support/events.ts';
import { scratch } from '../support/scratch.ts';
import { aFinding, aWriter, reading, stored } from './support.ts';

const NOW = Date.now();
const file = (inode, device = 1) => ({ kind: 'file', device, inode, links: 1 });
const column = (home, sql) => reading(home, (reader) => reader.rows(sql).flatMap(Object.values));

/** A search that asks for bare names, twenty in a directory. */
function search(writer, count) {
  const fields = { process: aProcess({ exe: '/usr/bin/grep' }), call: aCall('search') };
  return Array.from({ length: count }, (_, at) => {
    const requested = `component-${at}.ts`;
    const target = `/home/user/work/packages/package-${Math.floor(at / 400)}/src/feature-${Math.floor(at / 20)}/${requested}`;
    const event = anEvent('read', target, { ...fields, requested, file: file(1_000_000 + at) });
    writer.event(event);
    return event;
  });
}

test('events that differ in any one thing come back as they were', () => {
  const processes = [aProcess(), aProcess()];
  const events = fc.record({
    op: fc.constantFrom('read', 'write'),
    target: fc.constantFrom('/a/b', '/a/c', '/a/😀', '/a/b/c', '/b', '/', '', '1', '/a/007', 'pipe:[1]', '/a/'),
    requested: fc.constantFrom(null, 'b', 'a/b', '/b', '/a/b', '../a/b', '😀', '007'),
    process: fc.constantFrom(...processes),
    exe: fc.constantFrom(null, '/bin/a', '/bin/b'),
    syscall: fc.constantFrom('open', 'openat'),
    time: fc.integer({ min: NOW - 5, max: NOW + 5 }),
    exists: fc.constantFrom(null, true),
    file: fc.constantFrom(null, file(1), file(2 ** 52 + 1), file(1, 2)),
    flags: fc.constantFrom([], ['create']),
  });
  fc.assert(
    fc.property(fc.array(events, { minLength: 1, maxLength: 150, size: 'max' }), (all) => {
      const { home, writer } = aWriter(scratch());
      for (const fields of all) writer.event(anEvent(fields.op, fields.target, fields));
      writer.close();
      expect(stored(home, 'events')).toMatchObject(
        all.map(({ process, time, ...rest }) => ({
          ...rest,
          ...{ process: process.seq, pid: process.pid, time: new Date(time).toISOString() },
        })),
      );
    }),
    { numRuns: 25 },
  );
});

test('a secret is masked wherever it lies in a path, and however that was asked for', () => {
  const { home, writer } = aWriter(scratch(), { command: ['server', '--token', 'abc/defghi'] });
  writer.event(anEvent('read', '/x/abc/defghi', { requested: 'abc/defghi' }));
  writer.close();
  expect(stored(home, 'events')).toMatchObject([{ target: '/x/***', requested: '***' }]);
});

test('an event of a search takes at most 80 bytes', () => {
  const { home, writer } = aWriter(scratch());
  search(writer, 40_000);
  writer.close();
  expect(statSync(home.store).size / 40_000).toBeLessThan(80);
});

test('a run stays for as long as one of its events does, and no longer', () => {
  const { home, writer } = aWriter(scratch(), { maxBytes: 2 ** 20 });
  const kept = search(writer, 30)[25];
  writer.finding(aFinding(kept));
  for (let round = 0; round < 40; round += 1) {
    search(writer, 1000);
    writer.flush();
  }
  writer.close();
  const [session] = stored(home, 'sessions');
  expect(session.prunedEvents).toBeGreaterThan(20_000);
  expect(stored(home, 'events')[0]).toMatchObject({ target: kept.target, exe: '/usr/bin/grep' });
  expect(column(home, 'SELECT key, size FROM runs')).toEqual(
    column(home, 'SELECT key - back AS run, count(*) FROM event_rows GROUP BY run'),
  );
  removeServer(home, 'notes', [session]);
  expect(column(home, 'SELECT key FROM runs')).toEqual([]);
});
