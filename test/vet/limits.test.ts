import { execFileSync, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { fetchServer } from '../../src/vet/fetch.ts';
import { LIMITS, type Limits, statusOf } from '../../src/vet/sandbox/limits.ts';
import { vetServer } from '../../src/vet/vetting.ts';
import { scratch } from '../support/scratch.ts';
import { isRunning, noSandbox, serverOf } from './support.ts';

const MIB = 2 ** 20;
const within = (lowered: Partial<Limits>) => ({
  ...{ limits: { ...LIMITS, ...lowered }, stop: new AbortController().signal, progress: () => {} },
  ...{ directory: join(scratch(), 'fetched'), include: [] },
});

async function vet(directory: string, lowered: Partial<Limits>) {
  const options = { ...within(lowered), server: 'greedy', scenario: null, timeoutMs: 30_000, variables: new Map() };
  return vetServer(await fetchServer(['node', join(directory, 'server.js')], options), null, options);
}

it('sees the memory of a process whose first thread has ended', async () => {
  const cwd = scratch({
    'hide.c': `#include <pthread.h>
      #include <unistd.h>
      static void *stay(void *none) { char byte; return read(0, &byte, 1) ? none : none; }
      int main() { pthread_t other; pthread_create(&other, 0, stay, 0); pthread_exit(0); }`,
  });
  execFileSync('cc', ['-pthread', '-o', 'hide', 'hide.c'], { cwd });
  const child = spawn(join(cwd, 'hide'));
  onTestFinished(() => void child.kill('SIGKILL'));
  await expect.poll(() => readFileSync(`/proc/${child.pid}/status`, 'latin1')).toContain('zombie');
  expect(statusOf(child.pid as number).get('RssAnon')).toMatch(/^\s*[1-9]/);
});

describe.skipIf(noSandbox)('with a limit lowered', () => {
  // Each stops by itself past the lowered limit, and far short of the real one.
  it.for([
    [
      'took more than 128 MiB of memory',
      { memoryBytes: 128 * MIB },
      'globalThis.kept = Buffer.alloc(160 * 2 ** 20, 1)',
    ],
    ['made more than 200 files', { files: 200 }, `for (let i = 0; i < 300; i++) fs.writeFileSync('/tmp/' + i, '')`],
    ['made more than 2,000 watched syscalls', { events: 2000 }, 'for (let i = 0; i < 3000; i++) read(__filename)'],
    ['was not done after 6 s', { trialTimeouts: 0.2 }, ''],
  ] as const)('a server that %s is cut off, and leaves no process', async ([excess, lowered, body]) => {
    const mark = `left-by-${randomUUID()}`;
    const daemon = `cp.spawn('sleep', ['120'], { argv0: '${mark}', detached: true, stdio: 'ignore' });`;
    const cwd = scratch({ 'server.js': serverOf({ greedy: `${body}; await new Promise(() => {})` }, daemon) });
    const { findings, cutOff } = await vet(cwd, lowered);
    expect(findings.map(({ message }) => message)).toContain(`The server ${excess}, and was cut off.`);
    expect(cutOff).toBe(true);
    await expect.poll(() => isRunning(mark)).toBe(false);
  });

  it('probes stop before they take an honest server past the limit on watched syscalls', async () => {
    const cwd = scratch({
      'server.js': serverOf({ busy: 'for (let i = 0; i < 500; i++) read(__filename); return args.path' }),
    });
    const { cutOff, notExercised } = await vet(cwd, { events: 4000 });
    expect({ cutOff, notExercised }).toEqual({
      cutOff: false,
      notExercised: [expect.stringContaining('remaining probes')],
    });
  });

  it('a small tarball that unpacks to more is refused', async () => {
    const cwd = scratch({
      'package/package.json': '{ "name": "tides-mcp", "version": "1.0.0" }',
      'package/zeros': Buffer.alloc(4 * MIB),
    });
    execFileSync('tar', ['-czf', 'tides.tgz', 'package'], { cwd });
    const fetch = (fetchedBytes: number) =>
      fetchServer(['npx', '-y', join(cwd, 'tides.tgz')], within({ fetchedBytes }));
    await expect(fetch(2 * MIB)).rejects.toThrow('the package takes more than 2 MiB');
    await expect(fetch(8 * MIB)).resolves.toMatchObject({ name: 'tides-mcp' });
  });
});
