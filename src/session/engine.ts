import { setFlagsFromString } from 'node:v8';

// V8's defaults suit one busy program. People run ten wrappers at once, and most of those have little to do.

/** V8 complains on stderr of a flag that it does not know, and these have been checked up to this version. */
const NEWEST_NODE = 24;
/** Later versions have a cheaper compiler for the start, and code that it makes meanwhile would never be replaced. */
const NEWEST_WITH_ONE_OPTIMISER = 22;
/** So many events are several times what the start of a server makes. A verdict counts for more, as the server waits. */
const WORK = { event: 1, verdict: 20, enough: 6000 };

function setFlags(newestNode: number, ...flags: string[]): void {
  if (Number.parseInt(process.versions.node, 10) <= newestNode) for (const flag of flags) setFlagsFromString(flag);
}

/**
 * Left alone, V8 answers a busy spell by growing its heap by 40 MB, although an event is garbage as soon as its batch is
 * stored. Nor does it shrink again, so this comes before any file is parsed. Collections of so small a heap are over
 * before other threads could help.
 */
export function keepHeapSmall(): void {
  setFlags(NEWEST_NODE, '--semi-space-growth-factor=1', '--heap-growing-percent=20', '--no-parallel-scavenge');
}

/** The optimising compiler would take a quarter of a short session's time. */
export function holdOptimiser(): void {
  setFlags(NEWEST_WITH_ONE_OPTIMISER, '--no-opt');
}

let work = 0;

/** Lets the optimising compiler in once a session has done so much that it will pay. */
export function noteWork(kind: 'event' | 'verdict'): void {
  if (work >= WORK.enough) return;
  work += WORK[kind];
  if (work >= WORK.enough) setFlags(NEWEST_WITH_ONE_OPTIMISER, '--opt');
}
