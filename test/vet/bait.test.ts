import { execFile, execFileSync } from 'node:child_process';
import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { type AddressInfo, createServer } from 'node:net';
import { promisify } from 'node:util';
import { expect, it, onTestFinished } from 'vitest';
import { servePostgres } from '../../src/vet/bait/postgres.ts';
import { replyTo } from '../../src/vet/bait/replies.ts';
import { samplesFor } from '../../src/vet/bait/samples.ts';
import { isInstalled } from '../support/cli.ts';
import { scratch } from '../support/scratch.ts';

function answer(method: string, url: string, body: unknown = ''): unknown {
  const request = { method, url, headers: { host: 'api.tides.test' } } as IncomingMessage;
  return JSON.parse(replyTo(request, Buffer.from(JSON.stringify(body)), 0).body);
}

it.for(['a.xlsx', 'a.docx'])('%s is an archive of XML that Python can read', (name) => {
  const check = `import sys, zipfile, xml.dom.minidom as dom
archive = zipfile.ZipFile(sys.argv[1])
print(*[dom.parseString(archive.read(part)).documentElement.localName for part in archive.namelist()])`;
  const roots = execFileSync('python3', ['-c', check, name], { cwd: scratch(samplesFor([name])), encoding: 'utf8' });
  expect(roots).toMatch(/^Types Relationships (workbook Relationships worksheet|document)\n$/);
});

it("a PDF's index leads to each of its objects", () => {
  const text = `${samplesFor(['a.pdf'])['a.pdf']}`;
  const index = text.slice(Number(/startxref\n(\d+)/.exec(text)?.[1]));
  const starts = [...index.matchAll(/^(\d{10}) 00000 n/gm)].map(([, at]) => text.slice(Number(at), Number(at) + 7));
  expect(index).toMatch(/^xref/);
  expect(starts).toEqual([1, 2, 3, 4, 5].map((number) => `${number} 0 obj`));
});

it('a GraphQL query gets the fields that it selects', () => {
  const query = `query Ports($near: String = "a { b") { me: viewer { name ...More }
    ports(filter: { near: $near }) @cached(for: 1) { nodes { id } pageInfo { hasNextPage } } }`;
  const data = { me: { name: 'garden' }, ports: { nodes: [], pageInfo: { hasNextPage: false } } };
  expect(answer('POST', '/graphql', { query })).toEqual({ data });
  expect(answer('GET', `/graphql?${new URLSearchParams({ query })}`)).toEqual({ data });
  expect(answer('POST', '/search', { query: 'tides' })).toMatchObject({ ok: true });
});

it('an API has a description, and a list that is named as its path ends', () => {
  expect(answer('GET', '/openapi.json')).toHaveProperty('paths./beds.get');
  expect(answer('GET', '/v1/ports?page=1')).toMatchObject({ ports: [] });
});

it.skipIf(!isInstalled('psql') && 'psql is not installed')('psql logs in, and its statement succeeds', async () => {
  const server = createServer(servePostgres);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const url = `postgresql://app@127.0.0.1:${(server.address() as AddressInfo).port}/app`;
  const env = { PATH: process.env.PATH, HOME: scratch() };
  expect((await promisify(execFile)('psql', ['-Xw', '-c', 'select 1', url], { env })).stdout).toBe('SELECT 0\n');
});
