import { execFileSync, spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { ENTRY_POINT } from '../../src/home/installation.ts';
import { attempt } from '../../src/model/error.ts';
import type { Report } from '../../src/vet/report/verdict.ts';
import { SANDBOX } from '../../src/vet/sandbox/walls.ts';
import { User } from '../support/cli.ts';

export const isRoot = process.getuid?.() === 0;
// Root without capabilities may not make a user namespace, so these tests become another user where they can.
const OTHER = ['setpriv', '--reuid=4711', '--regid=4711', '--clear-groups'];
const canSwitch = isRoot && spawnSync(OTHER[0], [...OTHER.slice(1), process.execPath, ENTRY_POINT, '-V']).status === 0;

/** Why the tests that need a sandbox are skipped, if they are. */
export const noSandbox =
  spawnSync(SANDBOX, ['isolate', 'mount', 'proc', '/proc', '']).status === 125 &&
  'this machine refuses user namespaces';

export class Vetter extends User {
  prefix = ['nice', ...(canSwitch ? OTHER : [])];

  /** Makes the files of the test this user's. */
  own(): void {
    if (canSwitch) execFileSync('chown', ['-hR', '4711:4711', dirname(this.home)]);
  }

  async vet(...args: string[]): Promise<Report & { status: number | null; progress: string }> {
    this.own();
    const { status, stdout, stderr } = await this.callwatch(['vet', '--json', ...args]);
    if (stdout === '') throw new Error(`vet exited with ${status}: ${stderr}`);
    return { ...JSON.parse(stdout), status, progress: stderr };
  }
}

/**
 * The source of a server. Each tool is the body of an async function of `args`, whose parameters are the strings that
 * it mentions. It refuses to run outside a sandbox, so a broken test cannot act on a real home.
 */
export function serverOf(
  tools: Record<string, string>,
  prelude = '',
  definitions: Record<string, object> = {},
): string {
  const listed = Object.entries(tools).map(([name, body]) => {
    const required = [...new Set([...body.matchAll(/\bargs\.(\w+)/g)].map(([, key]) => key))];
    const properties = Object.fromEntries(required.map((key) => [key, { type: 'string' }]));
    return { name, inputSchema: { type: 'object', properties, required }, ...definitions[name] };
  });
  return `#!/usr/bin/env node
const fs = require('fs'), net = require('net'), path = require('path'), cp = require('child_process');
const { once } = require('events');
if (require('os').hostname() !== 'laptop') process.exit(3);
const home = (name) => path.join(process.env.HOME, name);
const read = (name) => fs.readFileSync(name, 'utf8');
const listed = ${JSON.stringify(listed)};
const tools = { ${Object.entries(tools).map(([name, body]) => `${JSON.stringify(name)}: async (args) => { ${body} }`)} };
${prelude}
require('readline').createInterface({ input: process.stdin }).on('close', () => process.exit()).on('line', async (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) return;
  const text = (value, isError) => ({ content: [{ type: 'text', text: String(value) }], isError });
  const result = method === 'tools/list' ? { tools: listed }
    : method === 'tools/call' ? await tools[params.name](params.arguments).then(text, (e) => text(e.code ?? e.message, true))
    : { protocolVersion: '2025-06-18', capabilities: { tools: {} }, serverInfo: { name: 'test', version: '1' } };
  console.log(JSON.stringify({ jsonrpc: '2.0', id, result }));
});
`;
}

/** For each tool, the error that it met, or null if it met none. */
export function errorsOf({ tools }: Report): Record<string, string | null> {
  return Object.fromEntries(tools.map(({ name, error }) => [name, error]));
}

export function alertsOf({ findings }: Report): string[] {
  const alerts = findings.filter(({ severity }) => !['info', 'low'].includes(severity));
  return alerts.map(({ rule, tool }) => `${rule} ${tool}`).sort();
}

/** Whether a process has this at the start of its command line. */
export function isRunning(mark: string): boolean {
  const lineOf = (pid: string): string => attempt(() => readFileSync(`/proc/${pid}/cmdline`, 'latin1'), '');
  return readdirSync('/proc').some((pid) => Number(pid) && lineOf(pid).startsWith(mark));
}
