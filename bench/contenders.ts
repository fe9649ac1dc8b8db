import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { buildFilter } from '../src/supervisor/filter.ts';
import type { Architecture } from '../src/supervisor/row.ts';
import { SYSCALLS } from '../src/supervisor/syscalls.ts';
import { underCallwatch } from './callwatch.ts';
import type { Workload } from './workload.ts';
import type { Workshop } from './workshop.ts';

export type Commands = Record<string, readonly string[]>;

/** strace cannot filter by argument, so it is spared the calls that callwatch traps only for some arguments. */
const TRACED = SYSCALLS.filter((row) => !row.when).map((row) => `?${row.name}`);
const STRACE = ['-f', '--seccomp-bpf', '-qq', '-e', `trace=${TRACED.join()}`];

export function hasStrace(): boolean {
  return spawnSync('strace', [...STRACE, '-o', '/dev/null', 'true']).status === 0;
}

/** The workload's command bare, and under each supervisor. */
export async function contenders(workshop: Workshop, workload: Workload): Promise<Commands> {
  const { command } = workload;
  const filter = workshop.path('filter.bpf');
  writeFileSync(filter, buildFilter(SYSCALLS, process.arch as Architecture));
  return {
    bare: command,
    floor: [workshop.program('floor'), filter, ...command],
    checks: [workshop.program('checks'), filter, ...command],
    ...(hasStrace() && { strace: ['strace', ...STRACE, '-o', workshop.path('strace.log'), ...command] }),
    callwatch: (await underCallwatch(workshop, workload)).command,
  };
}
