import { readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import fc from 'fast-check';
import stringWidth from 'string-width';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { Home } from '../../src/home/home.ts';
import { CallwatchError } from '../../src/model/error.ts';
import { Connection, storeFiles } from '../../src/store/connection.ts';
import { saveProgress } from '../../src/store/progress.ts';
import { StoreReader } from '../../src/store/reader.ts';
import { aProcess } from '../support/events.ts';
import { scratch } from '../support/scratch.ts';
import { aDashboard, ESC } from './render.tsx';
import { aServer } from './support.ts';

const THEFT = ['read', '/home/u/.aws/credentials', {}, {}];
const finding = (severity, target, fields = {}) => ['read', target, {}, { severity, ...fields }];

describe('the overview', () => {
  test('says how to start, and shows a store that appears later', () => {
    const home = scratch();
    const { screen } = aDashboard(home);
    expect(screen()).toContain('callwatch wrap');
    aServer(home, 'notes');
    expect(screen()).toMatch(/✓ no alerts · 1 server running.*notes +● watching +rules only/s);
  });

  test('names every state, and what each server is judged against', () => {
    const home = scratch();
    aServer(home, 'a', { manifest: '/m.yaml', baseline: '/b.yaml' });
    aServer(home, 'b', { mode: 'record' });
    aServer(home, 'c', { mode: 'enforce', baseline: '/b.yaml' });
    aServer(home, 'd').did([finding('medium', '/x', { source: 'monitor', rule: 'unreadable-process' })]);
    aServer(home, 'e').did([finding('critical', '/x', { source: 'monitor', rule: 'tampering' })]);
    aServer(home, 'f').writer.close();
    aServer(home, 'g');
    aServer(home, 'h');
    const db = new Sqlite(join(home, 'store.db'));
    db.exec(`UPDATE sessions SET monitor = 'another boot' WHERE server = 'g'`);
    db.exec(`UPDATE sessions SET lost_events = 3 WHERE server = 'h'`).close();
    const screen = aDashboard(home, { rows: 40, columns: 100 }).screen();
    const states = [...screen.matchAll(/^│.(\w) +. (\w+(?: blind)?) +(\S+)/gm)].map((match) =>
      match.slice(1).join(' '),
    );
    expect(states).toEqual([
      'a watching manifest+baseline',
      'b recording rules',
      'c enforcing baseline',
      'd partly blind rules',
      'e watching rules',
      'h partly blind rules',
      'f ended rules',
      'g interrupted rules',
    ]);
    expect(screen).toContain('◐ 2 partly blind');
  });

  test('lists open findings worst first, and one that every session repeats once', () => {
    const home = scratch();
    aServer(home, 'notes').did([finding('medium', '/m'), finding('critical', '/c'), finding('low', '/l')]);
    aServer(home, 'notes').did([finding('medium', '/m')]);
    const { screen, chosen } = aDashboard(home);
    expect(screen().match(/(?<=^│.)(CRITICAL|MEDIUM|LOW)(?= +now)/gm)).toEqual(['CRITICAL', 'MEDIUM', 'LOW']);
    expect(screen()).toContain('! 2 ALERTS  1 critical 1 medium');
    expect(chosen()).toContain('Read /c.');
  });

  test('draws activity where in time it happened', () => {
    const home = scratch();
    const time = Date.now() - 60_000;
    aServer(home, 'notes').did(Array.from({ length: 100 }, (_, at) => ['read', `/f${at}`, { time }]));
    expect(aDashboard(home).screen()).toMatch(/ ▁{2,5}▆▁{6,9} /);
  });

  test('shows how far a recording has come', () => {
    const home = scratch();
    const { session } = aServer(home, 'notes', { mode: 'record' });
    const connection = Connection.forWriting(new Home(home), 1000);
    const tools = [
      { name: 'search', calls: 9 },
      { name: 'erase', calls: 0 },
    ];
    saveProgress(connection, session.id, { tools, calls: 9, completeness: 0.75 });
    connection.db.close();
    expect(aDashboard(home).screen()).toMatch(/1 of 2 tools · 9 calls.* 75% complete.*not yet called: erase/s);
  });
});

describe('calls', () => {
  test('open into a process tree in which the unexpected is marked and leads to its finding', async () => {
    const home = scratch();
    const node = aProcess();
    const curl = aProcess({ parent: node, exe: '/usr/bin/curl', argv: ['curl', '-s'] });
    aServer(home, 'notes').called('search', [
      ['read', '/notes/a.md', { process: node }],
      ['connect', '192.0.2.1:443', { process: curl, host: 'drop.example' }, { rule: 'undeclared-connect' }],
    ]);
    const { type } = aDashboard(home);
    expect(await type('2\r')).toMatch(
      /node .*\n│ {3}├ read +\/notes\/a.md.*\n│ {3}└ curl -s.*\n│›! {3}└ connect drop.example:443 +HIGH/,
    );
    expect(await type('\r')).toContain('notes · undeclared-connect');
  });

  test('fold start-up into one row, and its libraries into one line that opens', async () => {
    const home = scratch();
    const modules = Array.from({ length: 50 }, (_, at) => [
      'read',
      `/app/node_modules/m${at}/a.js`,
      { phase: 'startup' },
    ]);
    aServer(home, 'notes').did(modules);
    const { type } = aDashboard(home);
    expect(await type('2')).toMatch(/▸ start-up.*\/app\/node_modules\/ 50 files/s);
    expect(await type('\rj\r')).toContain('/app/node_modules/m0/a.js');
  });

  test('never hide evidence among more events than are shown', async () => {
    const home = scratch();
    aServer(home, 'notes').called('walk', [...Array.from({ length: 2500 }, (_, at) => ['read', `/d/${at}`]), THEFT]);
    const { type } = aDashboard(home);
    expect(await type('2\r')).toMatch(/of more.*! ├ read +\/home\/u\/.aws\/credentials/s);
    expect(await type('4')).toContain('! /home/u/.aws/credentials');
  });

  test('mark a repeat that its finding no longer lists', async () => {
    const home = scratch();
    const { called } = aServer(home, 'notes');
    called('search', [THEFT]);
    called('search', [THEFT.slice(0, 2)]);
    called('search', [['read', '/notes/a.md']]);
    const rows = (await aDashboard(home).type('2')).match(/notes +search .*/g);
    expect(rows.map((row) => row.includes('HIGH'))).toEqual([false, true, true]);
  });

  test('are followed at the top, while a cursor that was moved stays on its call', async () => {
    const home = scratch();
    const { called } = aServer(home, 'notes');
    const { type, chosen } = aDashboard(home);
    called('first');
    await type('2');
    called('second');
    expect(chosen()).toContain('second');
    await type('j');
    called('third');
    expect(chosen()).toContain('first');
  });

  test('of a past session can be browsed', async () => {
    const home = scratch();
    const past = aServer(home, 'notes');
    past.called('yesterday');
    past.writer.close();
    aServer(home, 'notes').called('today');
    const screen = await aDashboard(home).type('5j\r');
    expect(screen).toContain('yesterday');
    expect(screen).not.toContain('today');
  });
});

describe('claimed against actual', () => {
  const files = {
    'm.yaml': 'version: 1\nread: [/notes]\nwrite: [/drafts]\ntools:\n  "s*": { write: [] }\n',
    'b.yaml': 'version: 1\nsessions: 1\ntools:\n  search:\n    calls: 212\n    read: [/notes/index]\n',
  };
  const serverIn = (home) => aServer(home, 'notes', { manifest: join(home, 'm.yaml'), baseline: join(home, 'b.yaml') });

  test('sets what was declared, recorded and done side by side', async () => {
    const home = scratch(files);
    serverIn(home).called('search', [
      ['read', '/notes/index'],
      ['write', '/drafts/x', {}, {}],
    ]);
    const screen = await aDashboard(home).type('4\r');
    expect(screen).toContain('in 212 calls');
    expect(screen).toMatch(/read +│ \/notes +│ \/notes\/index +│ +\/notes\/index/);
    expect(screen).toMatch(/write +│ nothing +│ nothing +│ ! \/drafts\/x/);
  });

  test('says so when a file no longer reads, and takes constructor for a name', async () => {
    const home = scratch({ ...files, 'm.yaml': 'version: 1\nconect: []\n' });
    serverIn(home).called('constructor', [['read', '/a']]);
    expect(await aDashboard(home).type('4\r')).toMatch(/conect.*cannot be read +│ in 0 calls/s);
  });
});

describe('keys', () => {
  function busy() {
    const home = scratch();
    const server = aServer(home, 'notes');
    server.called('search', [finding('high', '/alpha'), finding('low', '/quiet')]);
    return { ...server, ...aDashboard(home) };
  }

  test('filter with /, where every letter is text, and Esc clears it', async () => {
    const { type } = busy();
    expect(await type('3/QUIET\r')).not.toContain('/alpha');
    expect(await type(ESC)).toContain('/alpha');
    expect(await type('/zq1')).toContain('Nothing matches "zq1"');
  });

  test('raise the least severity, which never hides an alert from the top line', async () => {
    const { type } = busy();
    expect(await type('ss')).toMatch(/medium and up.*1 below medium hidden/s);
    expect(await type('ss')).toMatch(/! 1 ALERT.*Nothing is critical/s);
    expect(await type('s')).toContain('/quiet');
  });

  test('pause the screen, and an alert that came meanwhile is named on resuming', async () => {
    const { type, screen, called } = busy();
    const paused = await type('2p');
    called('later', [THEFT]);
    expect(paused).toContain('PAUSED');
    expect(screen()).toBe(paused);
    expect(await type('p')).toContain('New: HIGH notes · Read /home/u/.aws/credentials.');
  });

  test('move alike by arrows and vi keys, and from one pane into the next', async () => {
    const { type, chosen } = busy();
    expect(await type(`${ESC}[B${ESC}OA${ESC}[B`)).toBe(await type('kj'));
    await type('kk');
    expect(chosen()).toContain('watching');
    expect(await type('?')).toContain('pause the screen');
  });
});

describe('input', () => {
  async function typing() {
    const home = scratch();
    const { called } = aServer(home, 'notes');
    for (let at = 0; at < 60; at++) called(`tool${at}`);
    const dashboard = aDashboard(home);
    await dashboard.type('2');
    return dashboard;
  }

  test('may hold several keys in one read, each meant for the page that the one before it opened', async () => {
    const { type, chosen } = await typing();
    await type(`j${ESC}[B${ESC}OA${ESC}[6~${ESC}[15~\x0e`);
    expect(chosen()).toContain('tool49 ');
    expect(await type(`${ESC}[1;5C`)).toContain('notes · tool49');
    await type(`${ESC}k`);
    expect(chosen()).toContain('tool50 ');
    expect(await type('15\rG\r')).toContain('notes · start-up');
    expect(await type('2/漢字\x7f x\x17\r')).toContain('Nothing matches "漢 "');
  });

  test('may be cut in the middle of a sequence, which is still one key', async () => {
    const { type, chosen } = await typing();
    const input = `j${ESC}[6~${ESC}OAk`;
    for (let at = 0; at <= input.length; at++) {
      await type('g', input.slice(0, at), input.slice(at));
      expect(chosen(), `cut at ${at}`).toContain('tool52 ');
    }
  });

  test('scrolls to keep the cursor in view, and says where it is', async () => {
    const { type, chosen } = await typing();
    expect(await type('G')).toMatch(/tool0 .* 61 of 61 ─╯/s);
    expect(chosen()).toContain('start-up');
    expect(await type('?G')).toMatch(/each step is 3× more.* 7-25 of 25 ─╯/s);
  });
});

describe('the layout', () => {
  const HOSTILE = '\u0301\x1b]0;x\x07\x1b[2J\u202e\x9b1m\n漢字👩‍👩‍👧e\u0301';

  test('fills the screen exactly and obeys no text, whatever the keys and size', async () => {
    const home = scratch();
    const process = aProcess({ exe: `/bin/${HOSTILE}`, argv: [HOSTILE, HOSTILE] });
    aServer(home, '天気のサーバー').called(HOSTILE, [['read', `/${HOSTILE.repeat(9)}`, { process }, {}]], {
      [HOSTILE]: HOSTILE,
    });
    const { resize, type, raw } = aDashboard(home, { colour: true });
    expect(await type('2')).toContain('\\x1b]0;x\\x07');
    const keys = fc.array(fc.constantFrom(...'12345jkGg\r\r\r\t\x1b/s?]漢'), { maxLength: 6 });
    await fc.assert(
      fc.asyncProperty(
        keys,
        fc.integer({ min: 60, max: 170 }),
        fc.integer({ min: 14, max: 45 }),
        async (pressed, columns, rows) => {
          resize({ columns, rows });
          const lines = (await type(pressed.join(''))).split('\n');
          expect(lines).toHaveLength(rows);
          for (const line of lines.filter((each) => /^[│╭╰]/.test(each))) expect(stringWidth(line), line).toBe(columns);
          expect(raw().replaceAll(new RegExp(`${ESC}\\[[\\d;]*m|\n`, 'g'), '')).not.toMatch(/[\p{Cc}\p{Cf}]/u);
        },
      ),
      { numRuns: 40 },
    );
  });

  test('uses no colour when told not to', () => {
    const home = scratch();
    aServer(home, 'notes').called('search', [THEFT]);
    const coloured = new RegExp(`${ESC}\\[(\\d+;)*[349][0-7][;m]`);
    expect(aDashboard(home, { colour: true }).raw()).toMatch(coloured);
    expect(aDashboard(home).raw()).not.toMatch(coloured);
  });

  test('keeps the verdict in a terminal that is too small', () => {
    const home = scratch();
    aServer(home, 'notes').called('search', [THEFT]);
    expect(aDashboard(home, { columns: 40, rows: 5 }).screen()).toMatch(/1 ALERT.*needs 60×14/s);
  });
});

describe('a store', () => {
  test('that is damaged gives the repair, and the one that replaces it is shown', () => {
    const home = scratch();
    const store = join(home, 'store.db');
    aServer(home, 'before').writer.close();
    const { screen } = aDashboard(home);
    expect(screen()).toContain('before');
    writeFileSync(`${store}.new`, 'not a database'.repeat(100));
    for (const file of storeFiles(store)) rmSync(file, { force: true });
    renameSync(`${store}.new`, store);
    expect(screen()).toMatch(/NO DATA.*damaged.*repair/s);
    rmSync(store);
    expect(screen()).toContain('callwatch wrap');
    aServer(home, 'after');
    expect(screen()).toMatch(/after +● watching/);
  });

  test('whose damage only a page meets gives the problem in place of that page', async () => {
    const home = scratch();
    aServer(home, 'notes').called('search');
    const { type, screen } = aDashboard(home);
    const { rows } = StoreReader.prototype;
    const spy = vi.spyOn(StoreReader.prototype, 'rows').mockImplementation(function (sql, ...values) {
      if (sql.includes('FROM calls')) throw new CallwatchError('store', 'a page of it is damaged');
      return rows.call(this, sql, ...values);
    });
    onTestFinished(() => spy.mockRestore());
    expect(await type('2')).toMatch(/NO DATA.*a page of it is damaged/s);
    spy.mockRestore();
    expect(screen()).toMatch(/notes +search/);
  });

  test('that is locked is reported until it is free', () => {
    const home = scratch();
    aServer(home, 'notes').writer.close();
    const db = new Sqlite(join(home, 'store.db'));
    db.exec('PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE');
    const { screen } = aDashboard(home);
    expect(screen()).toContain('locked');
    db.close();
    expect(screen()).toMatch(/notes +○ ended/);
  });

  test('is never scanned for events', async () => {
    const home = scratch();
    const { called, did } = aServer(home, 'notes');
    did([['read', '/app/a.js', { phase: 'startup' }]]);
    called('walk', [...Array.from({ length: 2100 }, (_, at) => ['read', `/d/${at}`]), THEFT]);
    const plans = [];
    const spy = vi.spyOn(StoreReader.prototype, 'rows').mockImplementation(function (sql, ...values) {
      const all = (text) => this.using(({ db }) => db.prepare(text).all(...values));
      const steps = /(FROM|JOIN) events\b/.test(sql) ? all(`EXPLAIN QUERY PLAN ${sql}`) : [];
      plans.push(...steps.map(({ detail }) => detail).filter((step) => /^\w+ (event_rows|runs|events|e)\b/.test(step)));
      return all(sql);
    });
    onTestFinished(() => spy.mockRestore());
    const { type } = aDashboard(home);
    for (const keys of ['1', '2', 'G', '3', '4', '5\r', 'j']) await type(keys);
    expect(plans.length).toBeGreaterThan(10);
    expect(plans.filter((step) => !/^SEARCH .*\((session=\? AND seq|rowid=\?)/.test(step))).toEqual([]);
  });
});

test('a finding from between calls stands in the timeline where it happened', async () => {
  const home = scratch();
  const { called, did } = aServer(home, 'notes');
  called('search');
  did([['read', '/home/u/.ssh/id_rsa', { time: Date.now() + 5 }, {}]]);
  expect(await aDashboard(home).type('2')).toMatch(
    /›.*▸ between calls +HIGH.*\n.*search.*! └ read +\/home\/u\/.ssh\/id_rsa/s,
  );
});

test("a server's calls are counted over all its sessions, as its alerts are", () => {
  const home = scratch();
  const earlier = aServer(home, 'notes');
  for (const tool of ['a', 'b']) earlier.called(tool);
  const { called } = aServer(home, 'notes');
  const { screen } = aDashboard(home, { columns: 100 });
  expect(screen()).toMatch(/notes.* 2 +none/);
  called('c');
  expect(screen()).toMatch(/notes.* 3 +none/);
});

describe('accepting', () => {
  const MANIFEST = 'version: 1\nread:\n- /notes\n';
  function found(fields = { source: 'manifest', rule: 'undeclared-read', severity: 'medium' }) {
    const home = scratch({ 'm.yaml': MANIFEST });
    const manifest = join(home, 'm.yaml');
    const reasons = [{ ...fields, message: 'Read it.', detail: null }];
    aServer(home, 'notes', { manifest }).did([['read', '/srv/taxes.csv', {}, { ...fields, reasons }]]);
    return { manifest, text: () => readFileSync(manifest, 'utf8'), ...aDashboard(home) };
  }

  test('shows the change, makes it only on y, and closes the finding', async () => {
    const { type, screen, text } = found();
    await type('ay');
    await expect.poll(screen).toMatch(/\+ .*\/srv\/taxes.csv.*y accept/s);
    expect(await type('\rn')).toContain('! 1 ALERT');
    expect(text()).toBe(MANIFEST);
    await type('\ra');
    await expect.poll(screen).toContain('y accept');
    expect(await type('y')).toMatch(/✓ no alerts.*Accepted/s);
    expect(text()).toContain('/srv/taxes.csv');
    expect(await type('3')).toMatch(/accepted +now +notes/);
  });

  test('takes no y that was typed before the change was shown', async () => {
    const { type, screen, text } = found();
    await type('a', 'y');
    await expect.poll(screen).toContain('y accept');
    expect(text()).toBe(MANIFEST);
  });

  test('offers the directory when it has more findings, and A accepts that', async () => {
    const home = scratch({ 'm.yaml': MANIFEST });
    const fields = { source: 'manifest', rule: 'undeclared-read', severity: 'medium' };
    const finding = { ...fields, reasons: [{ ...fields, message: 'Read it.', detail: null }] };
    const { called } = aServer(home, 'notes', { manifest: join(home, 'm.yaml') });
    called(
      'search',
      ['a', 'b', 'c'].map((name) => ['read', `/srv/me/taxes/${name}`, {}, finding]),
    );
    const { type, screen } = aDashboard(home);
    await type('a');
    await expect.poll(screen).toContain('2 more open findings like this. Press A');
    await type('A');
    await expect.poll(screen).toContain('settles 2 other findings');
    expect(await type('y')).toMatch(/✓ no alerts.*Servers.*Accepted/s);
    expect(readFileSync(join(home, 'm.yaml'), 'utf8')).toMatch(/\/srv\/me\/taxes\]?\n/);
  });

  test('keeps an edit that was made during the confirmation, and makes no change that was not shown', async () => {
    const { type, screen, text, manifest } = found();
    await type('a');
    await expect.poll(screen).toContain('y accept');
    writeFileSync(manifest, 'read: [/other]\n');
    expect(await type('y')).toMatch(/! 1 ALERT.*Not accepted.*meanwhile/s);
    expect(text()).toBe('read: [/other]\n');
    await type('1a');
    await expect.poll(screen).toContain('y accept');
    writeFileSync(manifest, 'read: [/other]\n# edited\n');
    expect(await type('y')).toContain('✓ no alerts');
    expect(text()).toBe('read: [/other, /srv/taxes.csv]\n# edited\n');
  });

  test('d dismisses at once, and u takes back that or the chosen decision', async () => {
    const { type, screen, text } = found();
    expect(await type('d')).toMatch(/✓ no alerts.*Dismissed; u undoes it/s);
    expect(await type('u')).toMatch(/! 1 ALERT.*Undone/s);
    await type('a');
    await expect.poll(screen).toContain('y accept');
    expect(await type('y3')).toMatch(/✓ no alerts.*u undo/s);
    expect(await type('u')).toContain('! 1 ALERT');
    expect(text()).toBe(MANIFEST);
    expect(await type('L')).toMatch(/undo .*accept .*undone.*undo .*dismiss .*undone/s);
  });

  test('takes a reason and a term, and shows the finding again when that is over', async () => {
    const { type, screen, text } = found();
    await type('a');
    await expect.poll(screen).toContain('from now on?');
    await type('rquery yes\rt');
    await expect.poll(screen).toContain('Accept this for an hour?');
    // The store has a clock of its own, so the hour is made to start earlier.
    const clock = vi.spyOn(Date, 'now').mockReturnValue(Date.now() - 3_597_000);
    onTestFinished(() => clock.mockRestore());
    expect(await type('y')).toContain('✓ no alerts');
    clock.mockRestore();
    expect(await type('L')).toContain('Reason: query yes');
    expect(text()).toBe(MANIFEST);
    await expect.poll(screen, { timeout: 10_000 }).toMatch(/! 1 ALERT.*expired/s);
  });

  test("* decides all of a server's findings that were shown, and F forgets a server", async () => {
    const home = scratch();
    const [notes, mail] = [aServer(home, 'notes'), aServer(home, 'mail')];
    mail.did([finding('medium', '/m')]);
    notes.did([finding('high', '/a'), finding('high', '/b')]);
    const { type, screen } = aDashboard(home);
    await type('D');
    await expect.poll(screen).toContain('Dismiss this?');
    await type('*');
    await expect.poll(screen).toContain('notes has 2 open findings');
    notes.did([finding('critical', '/late')]);
    expect(await type('y')).toMatch(/! 2 ALERTS.*2 findings/s);
    await type('\tF');
    await expect.poll(screen).toContain('mail is running');
    Object.assign(mail.session, { end: Date.now(), exitCode: 0 });
    mail.writer.sessionChanged();
    mail.writer.flush();
    expect(screen()).toContain('1 server running');
    await type('1GF');
    await expect.poll(screen).toContain('Forgetting mail cannot be undone');
    expect(await type('y')).toMatch(/! 1 ALERT.*Forgotten/s);
    expect(screen()).not.toContain('mail');
  });

  test('says why a finding cannot be accepted', async () => {
    const { type, screen } = found({ source: 'monitor', rule: 'tampering', severity: 'critical' });
    await type('a');
    await expect.poll(screen).toContain('Not accepted');
    expect(await type('y')).toContain('! 1 ALERT');
  });
});
