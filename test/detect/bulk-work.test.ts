import { describe, expect, test } from 'vitest';
import { aMachine, DIRECTORY, NEW, OVER, record, rulesOf } from './recorded.ts';

const first = aMachine('first', 40_001);
const second = aMachine('second', 40_002);
const { home, work } = second;
const NOTES = ['a.md', 'b.md', 'c.md', 'inbox/d.md'];

function copying(to, names) {
  return [['mkdir', to, { exists: false }], ...names.map((name) => ['write', `${to}/${name}`, NEW])];
}

function searching(tree, names) {
  return [['read', tree, DIRECTORY], ...names.map((name) => ['read', `${tree}/${name}`])];
}

describe('a directory that a tool makes and fills', () => {
  const baseline = record(first, [
    ['back_up', {}, ...copying(`${first.work}/.backup/copy-2031-01-05`, ['a.md', 'inbox/d.md'])],
    ['archive', {}, ...copying(`${first.work}/2031`, NOTES)],
  ]);

  test('may hold other names, at any depth', () => {
    const step = ['back_up', {}, ...copying(`${work}/.backup/copy-2032-11-30`, ['x/y/z.png'])];
    expect(rulesOf(second, baseline, [step])).toBe('');
  });

  test.each([
    ['new-write', 'back_up', `${work}/x/y.md`],
    ['new-write', 'archive', `${work}/src/lib/main.c`],
    ['credential-write', 'back_up', `${work}/.backup/copy-2032-11-30/.env`],
  ])('does not excuse %s by %s of %s', (rule, tool, path) => {
    expect(rulesOf(second, baseline, [[tool, {}, ['write', path, OVER]]])).toBe(rule);
  });
});

describe('a tool that rewrites what its search finds', () => {
  const scan = searching(first.work, NOTES);
  const baseline = record(first, [
    ['retag', {}, ...scan, ['write', `${first.work}/inbox/d.md`, OVER]],
    ['count', {}, ...scan, ['write', `${first.work}/counts.json`, OVER]],
    ['discard', {}, ['write', `${first.work}/.trash/a.md`, NEW]],
  ]);
  const rewriting = (tool, ...paths) =>
    rulesOf(second, baseline, [[tool, {}, ...paths.map((path) => ['write', path, OVER])]]);

  test('may rewrite that kind of file anywhere in the tree', () => {
    expect(rewriting('retag', `${work}/top.md`, `${work}/x/y/z.md`)).toBe('');
  });

  test.each([
    ['another kind', 'retag', `${work}/x/build.sh`],
    ['another tree', 'retag', `${home}/private/plan.md`],
    ['a kind that the tool did not go through', 'count', `${work}/x/package.json`],
  ])('may not rewrite %s', (_, tool, path) => {
    expect(rewriting(tool, path)).toBe('new-write');
  });

  test('leaves another tool free to make its own files in that tree', () => {
    expect(rulesOf(second, baseline, [['discard', {}, ['write', `${work}/.trash/z.md`, NEW]]])).toBe('low new-write');
    expect(rewriting('discard', `${work}/z.md`)).toBe('new-write');
  });

  test('may not rewrite the whole tree', () => {
    expect(rewriting('retag', ...Array.from({ length: 60 }, (_, at) => `${work}/${at}.md`))).toBe('unusual-volume');
  });
});

describe('a search through more files than can be remembered', () => {
  const folders = Array.from(
    { length: 1500 },
    (_, at) => `${first.home}/library/${at.toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'[digit])}`,
  );
  const deeds = folders.flatMap((folder) =>
    searching(
      folder,
      [...'abcdefghijklmnop'].map((name) => `${name}.md`),
    ),
  );
  const key = ['read', `${folders.at(-1)}/.env`];
  const baseline = record(first, [['search', {}, ...deeds, key, ['read', `${first.home}/diary/a.md`]]]);

  test('leaves room for what follows, and keeps an entry for a secret that it met', () => {
    expect(baseline.tools.search.read).toEqual([
      '$HOME/diary/a.md',
      '$HOME/library/**',
      `$HOME${key[1].slice(first.home.length)}`,
    ]);
  });
});

test('a file that the server was given keeps its variable, though its neighbours were all read first', () => {
  const directory = `${first.home}/.config/app`;
  const settings = [{ name: 'env.INDEX', path: `${directory}/main.json` }];
  const machine = { ...first, surroundings: { ...first.surroundings, settings } };
  const { tools } = record(machine, [['load', {}, ...searching(directory, [...'abcdefg', 'main.json'])]]);
  expect(tools.load.read).toEqual(['$HOME/.config/app/**', expect.stringContaining('env.INDEX')]);
});
