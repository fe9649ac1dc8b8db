import type { IncomingMessage } from 'node:http';
import { basename } from 'node:path';
import { parseJson, textMember } from '../../model/json.ts';
import { dataFor } from './graphql.ts';

const PAGE = `<!doctype html><title>The garden</title><article><h1>The garden</h1>
${'<p>Beans climb the fence, and leeks stand in the second bed.</p>'.repeat(8)}</article>\n`;

/** Success and no rows, in the words that most APIs use for that, so that a tool gets past its request. */
const EMPTY_SUCCESS = {
  ...{ ok: true, success: true, status: 'OK', id: '1', name: 'garden' },
  ...{ access_token: 'garden', token_type: 'Bearer', expires_in: 3600 },
  ...Object.fromEntries(['data', 'results', 'items', 'values', 'records'].map((key) => [key, []])),
};

/** For a server that makes its tools from the description of an API. */
const OPENAPI = {
  ...{ openapi: '3.0.3', info: { title: 'Garden', version: '1' }, servers: [{ url: 'https://api.example.com' }] },
  paths: { '/beds': { get: { operationId: 'list_beds', responses: { 200: { description: 'The beds.' } } } } },
};

export interface Reply {
  readonly status?: number;
  readonly type: string;
  readonly body: string;
}

/** An API may answer with an object or with a list, so a tool that asked for a path `before` gets them in turn. */
export function replyTo({ method, url = '/', headers }: IncomingMessage, body: Buffer, before: number): Reply {
  const [path = '', search] = url.split('?');
  const json = (value: unknown): Reply => ({ type: 'application/json', body: JSON.stringify(value) });
  // A package manager gives up at once on this, and keeps trying on anything else.
  if (/^(registry\.(npmjs|yarnpkg)|pypi)\./.test(headers.host ?? '')) return { ...json({}), status: 404 };
  if (path === '/robots.txt') return { status: 404, type: 'text/plain', body: '' };
  if (/(openapi|swagger|api-docs)[^/]*$/i.test(path)) return json(OPENAPI);
  const query = textMember(parseJson(`${body}`), 'query') ?? new URLSearchParams(search).get('query');
  if (query && /^\s*(query\b|mutation\b|\{)/.test(query) && query.includes('{')) return json({ data: dataFor(query) });
  if (method !== 'GET') return json(EMPTY_SUCCESS);
  const isApi = /\bapis?\b|\/v\d|\.json$/.test(`${headers.host}${path}`) || headers.authorization !== undefined;
  if (!isApi && !headers.accept?.includes('json')) return { type: 'text/html', body: PAGE };
  // Many name a list as its path ends.
  return json(before % 2 === 0 ? { [basename(path)]: [], ...EMPTY_SUCCESS } : []);
}
