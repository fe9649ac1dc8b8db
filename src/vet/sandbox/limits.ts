import { readdirSync, statfsSync } from 'node:fs';
import { namesIn } from '../../machine/links.ts';
import { processStatus } from '../../machine/process-status.ts';
import { attempt } from '../../model/error.ts';
import { counted } from '../../text/phrases.ts';

const MIB = 2 ** 20;

export interface Limits {
  /** All that fetching leaves on the machine's disk. */
  readonly fetchedBytes: number;
  /** Processes and threads. */
  readonly tasks: number;
  readonly memoryBytes: number;
  /** On top of what the sandbox was furnished with. */
  readonly writtenBytes: number;
  readonly files: number;
  /** For each of stdout, stderr and the network. */
  readonly outputBytes: number;
  readonly events: number;
  /** The rest are multiples of `--timeout`. */
  readonly startTimeouts: number;
  readonly callingTimeouts: number;
  readonly trialTimeouts: number;
}

/** docs/vetting.md states each of these. */
export const LIMITS: Limits = {
  ...{ fetchedBytes: 3072 * MIB, tasks: 512, memoryBytes: 4096 * MIB, writtenBytes: 1024 * MIB, files: 200_000 },
  ...{ outputBytes: 32 * MIB, events: 500_000, startTimeouts: 6, callingTimeouts: 12, trialTimeouts: 30 },
};

/** The kernel holds these, should the judge be too late. They have room for the server's code as well. */
export const DISK_OPTIONS = 'mode=755,size=3g,nr_inodes=1m';
export const STATE_OPTIONS = 'mode=700,size=512m';

export function mebibytes(bytes: number): string {
  return `${bytes / MIB} MiB`;
}

interface Task {
  readonly pid: number;
  readonly parent: number;
  readonly threads: number;
  readonly bytes: number;
}

/** Once a process's first thread has ended, only the others tell of its memory. */
export function statusOf(pid: number): ReturnType<typeof processStatus> {
  const first = processStatus(pid);
  if (first.has('RssAnon')) return first;
  const last = Number(namesIn(`/proc/${pid}/task`).at(-1) ?? pid);
  return last === pid ? first : processStatus(last);
}

/** The processes of the sandbox, but for process 1, the judge and the judge's own children. */
function tasks(): Task[] {
  const all = readdirSync('/proc').flatMap((name) => {
    const status = /^\d+$/.test(name) ? statusOf(Number(name)) : null;
    const field = (key: string): number => Number.parseInt(status?.get(key) ?? '0', 10);
    const bytes = (field('RssAnon') + field('RssShmem') + field('VmSwap')) * 1024;
    return status?.size ? [{ pid: Number(name), parent: field('PPid'), threads: field('Threads'), bytes }] : [];
  });
  return all.filter(({ pid, parent }) => pid > process.pid && parent !== process.pid);
}

/** Measures the server from inside the sandbox. It is made just before the server starts. */
export class Gauge {
  readonly #before = statfsSync('/');
  readonly #limits: Limits;

  constructor(limits: Limits) {
    this.#limits = limits;
  }

  /** Completes "The server …", once it is over a limit. */
  excess(): string | null {
    const [all, limits] = [tasks(), this.#limits];
    const total = (key: 'threads' | 'bytes'): number => all.reduce((sum, task) => sum + task[key], 0);
    const { bfree, bsize, ffree } = statfsSync('/');
    // The kernel stops it at the limit itself, and a few of those tasks are callwatch's.
    if (total('threads') >= limits.tasks - 8) return `reached the limit of ${limits.tasks} processes and threads`;
    if (total('bytes') > limits.memoryBytes) return `took more than ${mebibytes(limits.memoryBytes)} of memory`;
    if (bfree === 0 || (this.#before.bfree - bfree) * bsize >= limits.writtenBytes)
      return `filled the disk, where it may write ${mebibytes(limits.writtenBytes)}`;
    return this.#before.ffree - ffree > limits.files ? `made more than ${counted(limits.files, 'file')}` : null;
  }

  /** Kills the server and all that came after it. The launcher's helpers are older, and stay. */
  static kill(server: number): void {
    for (const { pid } of tasks()) if (pid >= server) attempt(() => process.kill(pid, 'SIGKILL'), false);
  }
}
