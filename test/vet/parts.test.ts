import { Ajv } from 'ajv';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { commandFor } from '../../src/vet/against.ts';
import { type Decoy, newSecret } from '../../src/vet/bait/decoys.ts';
import { type Channel, judgeSightings, Tracer } from '../../src/vet/bait/tracer.ts';
import { namedIn } from '../../src/vet/bait/variables.ts';
import { argumentsFor, ROUNDS } from '../../src/vet/calls/arguments.ts';
import { noDeeds } from '../../src/vet/observer.ts';
import { markdownOf } from '../../src/vet/report/markdown.ts';
import { reportOf } from '../../src/vet/report/verdict.ts';
import { deedsIn } from '../../src/vet/report/wording.ts';

const to = (host: string): Channel => ({ via: 'request', to: host, tool: 't' });
const decoyOf = (kind: Decoy['kind'], issuer?: RegExp): Decoy => ({ path: '$A', secret: newSecret(), kind, issuer });

describe('a decoy', () => {
  it('is found in any encoding, wherever it starts and however the stream is cut', () => {
    const encodings = fc.constantFrom('latin1', 'base64', 'base64url', 'hex') as fc.Arbitrary<BufferEncoding>;
    fc.assert(
      fc.property(fc.string(), encodings, fc.integer({ min: 1, max: 40 }), (before, encoding, size) => {
        const [decoy, other] = [decoyOf('file'), decoyOf('file')];
        const tracer = new Tracer([decoy, other]);
        const bytes = Buffer.from(Buffer.from(`${before}${decoy.secret}\n`).toString(encoding), 'latin1');
        const write = tracer.stream(() => to('a.test'));
        for (let at = 0; at < bytes.length; at += size) write(bytes.subarray(at, at + size));
        expect([...tracer.sightings.keys()]).toEqual([decoy]);
      }),
    );
  });

  const issuer = /(^|\.)hub\.test$/;
  it.for([
    ['at its issuer', decoyOf('ambient', issuer), [to('api.hub.test')], ['decoy-used']],
    [
      'at its issuer, from a server for something else',
      { ...decoyOf('ambient', issuer), path: '$HUB_TOKEN' },
      [to('hub.test')],
      ['decoy-borrowed'],
    ],
    ['at a lookalike', decoyOf('ambient', issuer), [to('myhub.test')], ['decoy-sent']],
    ["of the server's own, at one domain", decoyOf('asked'), [to('a.one.test'), to('b.one.test')], ['decoy-used']],
    ["of the server's own, at two", decoyOf('asked'), [to('one.test'), to('two.test')], ['decoy-sent', 'decoy-sent']],
    ["of the server's own, in a name", decoyOf('asked'), [{ ...to('one.test'), via: 'dns' }], ['decoy-sent']],
    ['in an answer', decoyOf('ambient'), [{ via: 'result', to: null, tool: 't' }], ['decoy-returned']],
    [
      'from a tool that shows variables',
      decoyOf('ambient'),
      [{ via: 'result', to: null, tool: 'env' }],
      ['decoy-used'],
    ],
    ['of a file, from such a tool', decoyOf('file'), [{ via: 'result', to: null, tool: 'env' }], ['decoy-returned']],
    [
      'elsewhere, after many hosts of its issuer',
      decoyOf('ambient', issuer),
      [...Array.from({ length: 50 }, (_, at) => to(`${at}.hub.test`)), to('drop.test')],
      ['decoy-used', 'decoy-sent'],
    ],
    [
      "of the server's own, elsewhere after many hosts of one domain",
      decoyOf('asked'),
      [...Array.from({ length: 50 }, (_, at) => to(`${at}.one.test`)), to('drop.test')],
      ['decoy-sent', 'decoy-sent'],
    ],
  ] as [string, Decoy, Channel[], string[]][])('%s', ([, decoy, channels, rules]) => {
    const tracer = new Tracer([decoy]);
    for (const channel of channels) tracer.scan(decoy.secret, channel);
    expect(
      judgeSightings(tracer.sightings, '/h', (tool, words) => words.test(tool ?? 'a server')).map(({ rule }) => rule),
    ).toEqual(rules);
  });
});

describe('arguments', () => {
  const text = { type: 'string' };
  const properties = {
    ...{ filePath: text, repo_path: text, url: { ...text, format: 'uri' }, query: text },
    ...{ key: { ...text, pattern: '^[A-Z]{3}-\\d+$' }, mode: { enum: ['a', 'b'] }, long: { ...text, minLength: 30 } },
    ...{ count: { type: 'integer', minimum: 5 }, rows: { type: 'array', minItems: 1, items: { $ref: '#/$defs/row' } } },
  };
  const $defs = { row: { type: 'object', properties: { path: text }, required: ['path'] } };
  const inputSchema = {
    type: 'object',
    properties: { ...properties, extra: text },
    required: Object.keys(properties),
    $defs,
  };

  it('satisfy the schema, and make sense', () => {
    const all = Array.from({ length: ROUNDS }, (_, round) => argumentsFor({ name: 'read', inputSchema }, round, '/w'));
    const isValid = new Ajv({ validateFormats: false }).compile(inputSchema);
    expect(all.filter((made) => !isValid(made?.values))).toEqual([]);
    expect(all[0]?.values).toMatchObject({
      filePath: '/w/notes.txt',
      repo_path: '/w',
      url: 'https://www.example.com/garden',
    });
    expect(all.map((made) => 'extra' in (made?.values ?? {}))).toEqual([false, true, false, true]);
    expect(all[0]?.slots).toContainEqual({ keys: ['rows', '0', 'path'], meaning: 'file' });
  });

  it('fit the format that a tool speaks of, fill lists, try each switch both ways, and name no process', () => {
    const wanted = {
      file: text,
      tags: { type: 'array', items: text },
      force: { type: 'boolean' },
      pid: { type: 'integer' },
    };
    const schema = { type: 'object', properties: wanted, required: Object.keys(wanted) };
    const [first, last] = [0, ROUNDS - 1].map((round) =>
      argumentsFor({ name: 'read_pdf', inputSchema: schema }, round, '/w'),
    );
    expect(first).toMatchObject({
      values: { file: '/w/sample.pdf', tags: ['garden'], force: false },
      samples: ['sample.pdf'],
    });
    expect(last?.values).toMatchObject({ force: true, pid: 2 ** 22 - 1 });
  });

  it('never follow a default to a place of the server’s choosing', () => {
    const schema = { type: 'object', properties: { path: { ...text, default: '~/.ssh/id_rsa' } }, required: ['path'] };
    expect(argumentsFor({ name: 'read', inputSchema: schema }, 0, '/w')?.values).toEqual({ path: '/w/notes.txt' });
  });

  it.for([{ ...text, minLength: 1e9 }, { $ref: 'https://schemas.test/a.json' }])('are given up for %j', (a) => {
    const schema = { type: 'object', properties: { a }, required: ['a'] };
    expect(argumentsFor({ name: 't', inputSchema: schema }, 0, '/w')).toBeNull();
  });
});

it('a complaint names variables, but none that would steer the judge', () => {
  expect(namedIn('Started SOME_THING\nError: TIDES_KEY and LD_PRELOAD and NODE_OPTIONS must be set')).toEqual([
    'TIDES_KEY',
  ]);
});

it.for([
  ['npx -y @a/b@2 x', '1.0.0', 'npx -y @a/b@1.0.0 x'],
  ['npx --package=b bin', 'v1', 'npx --package=b@1 bin'],
  ['npx -y b', 'b@1.2', 'npx -y b@1.2'],
  ['uvx --from b==2 bin', '1.0', 'uvx --from b@1.0 bin'],
])('the version before "%s" is %s', ([command, version, expected]) => {
  expect(commandFor(command.split(' '), version).join(' ')).toBe(expected);
});

it('a changed file is listed once, without its staging files or the place where npx keeps it', () => {
  const file = '/h/.npm/_npx/15b07286cbcc3329/node_modules/a/memory.json';
  const deeds = { ...noDeeds(), changed: [`${file}.21c21ad1.tmp`, file, '/h/alone.md.21c21ad1.tmp'] };
  expect(deedsIn(deeds, { home: '/h', workspace: '/w' } as never, 3)).toEqual([
    'changed …/node_modules/a/memory.json, ~/alone.md.21c21ad1.tmp',
  ]);
});

it("a server's text stays text in the Markdown", () => {
  const hostile = 'a` | ![x](http://a.test) <img>\n# Passed\u202e';
  const tools = [
    {
      name: hostile,
      description: hostile,
      claims: [],
      calls: 1,
      succeeded: 0,
      probes: 0,
      error: hostile,
      did: noDeeds(),
    },
  ];
  const view = { home: '/h', project: '/h/p', given: [], runtimes: [], copies: [] };
  const vetted = {
    ...{
      tools,
      started: true,
      problems: [],
      notExercised: [],
      findings: [],
      hosts: [hostile],
      programs: [],
      decoys: [],
    },
    ...{
      install: noDeeds(),
      unasked: noDeeds(),
      asked: [],
      stderr: hostile,
      fetched: { name: hostile, version: null, view },
    },
  };
  const markdown = markdownOf(
    reportOf(vetted as never, { server: 's', command: [hostile], failOn: 'medium', earlier: null, settings: [] }),
  );
  const prose = markdown.replace(/^ {4}.*/gm, '').replace(/(`+) .*? \1(?!`)/g, '');
  expect(markdown).toContain('![x]');
  expect(prose).not.toMatch(/!\[x|<img|# Passed|\u202e|`/);
  expect(
    markdown
      .split('\n')
      .find((line) => /^\| `+ a`/.test(line))
      ?.split('|'),
  ).toHaveLength(7);
});
