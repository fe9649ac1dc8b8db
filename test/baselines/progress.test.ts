import { expect, onTestFinished, test, vi } from 'vitest';
import { learnShowingProgress } from '../../src/cli/actions/baselines/learnings.ts';
import { aWriter, reading } from '../store/support.ts';
import { anEvent } from '../support/events.ts';
import { scratch } from '../support/scratch.ts';

/** What learning from two sessions of 500 events says, if each event takes so long. */
function saidWhileLearning(eventMs) {
  const directory = scratch();
  const [{ home }] = [1, 2].map(() => {
    const session = aWriter(directory);
    for (let seq = 1; seq <= 500; seq += 1) session.writer.event(anEvent('read', `/data/${seq}`, { seq }));
    session.writer.close();
    return session;
  });
  let now = Date.now();
  vi.spyOn(Date, 'now').mockImplementation(() => (now += eventMs));
  const write = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  onTestFinished(() => vi.restoreAllMocks());
  reading(home, (reader) =>
    learnShowingProgress(home, reader, [...reader.list('sessions')], { alerts: [], accepted: [] }),
  );
  return write.mock.calls.map(([text]) => text);
}

test('long learning says how far it has come through all of its sessions', () => {
  const shares = saidWhileLearning(10).map((line) => Number(/^learning from 1,000 events: (\d+)%\n$/.exec(line)[1]));
  expect(shares).toEqual(shares.toSorted((a, b) => a - b));
  expect([shares[0] < 25, shares.at(-1) > 75]).toEqual([true, true]);
});

test('short learning says nothing', () => {
  expect(saidWhileLearning(0)).toEqual([]);
});
