import { execFileSync } from 'node:child_process';
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { INSTALLATION } from '../src/home/installation.ts';
import { NO_BUS } from '../src/notify/bus.ts';
import type { Workload } from './workload.ts';
import type { Workshop } from './workshop.ts';

const FILES = 100;
const SCRIPT = join(INSTALLATION, 'node_modules/@modelcontextprotocol/server-filesystem/dist/index.js');

export interface Connection {
  readonly pid: number;
  /** One `read_text_file` call, on the next file. */
  read(): Promise<void>;
  close(): Promise<void>;
}

export function filesystemServer(workshop: Workshop): Workload {
  const reads = workshop.files(FILES);
  return serverWorkload([process.execPath, SCRIPT, reads], reads);
}

/** programs/server.py, which works on the files in `root`. */
export function pythonServer(workshop: Workshop, mode: 'read' | 'git' | 'grep', root: string): Workload {
  // The interpreter itself, since a version manager's shim would take longer than all the rest.
  const python = execFileSync('python3', ['-c', 'import sys; print(sys.executable)'], { encoding: 'utf8' }).trim();
  // Where it lies here, all of callwatch would count as its package.
  const script = join(workshop.directory('server'), 'server.py');
  copyFileSync(new URL('programs/server.py', import.meta.url), script);
  const grants = { exec: mode === 'read' ? [] : [mode], write: mode === 'git' ? [root] : [] };
  return serverWorkload([python, script, mode, root], root, grants, mode === 'grep' ? 2 : 10);
}

/** Any server with a `read_text_file` tool for the files in `reads`. */
export function serverWorkload(
  command: readonly string[],
  reads: string,
  grants?: Workload['grants'],
  recordedCalls = 10,
): Workload {
  const exercise = async (wrapped: readonly string[]): Promise<void> => {
    const connection = await connect(wrapped, workload, { quiet: true });
    for (let call = 0; call < recordedCalls; call += 1) await connection.read();
    await connection.close();
  };
  const workload = { command, reads, grants, exercise };
  return workload;
}

/** Connects the official client to a command that runs the workload's server. */
export async function connect(
  [command = '', ...args]: readonly string[],
  { reads }: Workload,
  { quiet = false } = {},
): Promise<Connection> {
  const env = { DBUS_SESSION_BUS_ADDRESS: NO_BUS };
  const transport = new StdioClientTransport({ command, args, env, stderr: 'pipe' });
  let stderr = '';
  transport.stderr?.on('data', (chunk: Buffer) => {
    stderr += chunk;
  });
  const client = new Client({ name: 'bench', version: '1' });
  await client.connect(transport).catch((cause: unknown) => {
    throw new Error(`${command} did not answer:\n${stderr}`, { cause });
  });
  let calls = 0;
  return {
    pid: transport.pid ?? 0,
    async read(): Promise<void> {
      const path = join(reads, `${calls++ % FILES}`);
      const result = await client.callTool({ name: 'read_text_file', arguments: { path } });
      if (result.isError) throw new Error(`read_text_file failed: ${JSON.stringify(result.content)}`);
    },
    async close(): Promise<void> {
      await client.close();
      // A warning may mean that the store was not written, which would flatter the figures.
      for (const line of stderr.split('\n')) if (!quiet && line.startsWith('callwatch:')) console.error(line);
    },
  };
}
