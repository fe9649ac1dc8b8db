import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { Home } from '../../src/home/home.ts';
import { loadConfig } from '../../src/policy/config/load.ts';
import { User } from '../support/cli.ts';
import { canManage, manage } from '../support/managed.ts';
import { json } from './support.ts';

const V10 = join(import.meta.dirname, '../fixtures/data/v10');

function returningUser() {
  const user = new User();
  cpSync(join(V10, 'home'), user.state, { recursive: true });
  return user;
}

it.for(['sessions', 'calls', 'events', 'findings', 'decisions'])('a store of version 10 lists its %s', async (kind) => {
  const lines = readFileSync(join(V10, 'lists.jsonl'), 'utf8').trim().split('\n');
  const printed = lines.map((line) => JSON.parse(line)).flatMap(([of, record]) => (of === kind ? [record] : []));
  expect(printed).not.toEqual([]);
  expect(await returningUser().list(kind)).toMatchObject(printed);
});

it('the config that came with it sets what it did', async () => {
  expect(await loadConfig(new Home(returningUser().state))).toMatchObject({
    learn: false,
    store: { maxAgeMs: 520 * 7 * 86_400_000 },
    servers: [{ name: 'notes', leftovers: 'watch' }],
    guard: { always: true, minSeverity: 'critical', approvalTimeout: 30 },
    notify: { desktop: false },
    rules: [{ id: 'payroll-read', severity: 'medium' }],
  });
});

it('its manifest limits what it did, and its baseline holds what it did', async () => {
  const user = returningUser();
  expect((await json(user, 'manifest', 'check', 'weather')).limits).toHaveLength(3);
  expect(await json(user, 'baseline', 'show', 'weather')).toMatchObject({
    struck: ['$HOME/weather/forecasts.json'],
    pins: { instructions: [], capabilities: ['roots'] },
  });
});

it('its policy rules as it did', async ({ skip }) => {
  skip(!canManage, 'only a user namespace can move /etc/callwatch');
  const user = returningUser();
  manage(user, { 'policy.yaml': readFileSync(join(V10, 'policy.yaml')) });
  const [{ id }] = await user.list('findings');
  expect((await user.callwatch(['accept', id])).stderr).toContain('lets you accept up to medium');
  const blocked = await user.callwatch(['run', '--', 'npx', '--offline', 'some-mail-mcp@1.0.16']);
  expect(blocked).toMatchObject({ status: 125, stderr: expect.stringContaining('some-mail-mcp') });
});
