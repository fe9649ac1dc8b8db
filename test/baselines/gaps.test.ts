import { existsSync } from 'node:fs';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { author, COMMAND, reading } from '../check/support.ts';
import { compile } from '../support/compile.ts';

const BASELINE = '.callwatch/baselines/notes.yaml';
const LEARN = ['baseline', 'learn', 'notes'];

test('a session in which callwatch was blind passes no check, and makes no baseline', async () => {
  const { user } = author(reading('notes/a.md'));
  const hider = compile('int main() { prctl(PR_SET_DUMPABLE, 0); open("/etc/hostname", O_RDONLY); }');
  const blind = ['--name', 'notes', '--scenario', 's.yaml', '--', 'sh', '-c', `${hider}; exec node app/notes.cjs`];
  const checked = await user.callwatch(['check', '--fail-on', 'high', ...blind]);
  expect(checked).toMatchObject({ status: 1, stdout: expect.stringContaining('could not see') });
  const recorded = await user.callwatch(['record', ...blind]);
  expect(recorded).toMatchObject({ status: 1, stderr: expect.stringContaining('could not see') });
  expect((await user.callwatch(LEARN)).stderr).toContain('could not see');
  expect(existsSync(user.path(BASELINE))).toBe(false);
});

test('nothing is learned from a session whose events were pruned', async () => {
  const { user } = author(reading('notes/a.md'));
  await user.callwatch(['check', '--scenario', 's.yaml', ...COMMAND]);
  new Database(`${user.state}/store.db`).exec('DELETE FROM event_rows; UPDATE sessions SET pruned_events = 9').close();
  const { status, stdout, stderr } = await user.callwatch(LEARN);
  expect(stderr).toContain('pruned');
  expect([status === 0, stdout.includes('complete'), existsSync(user.path(BASELINE))]).toEqual([false, false, false]);
});
