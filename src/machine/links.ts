import { closeSync, constants, lstatSync, openSync, readdirSync, readlinkSync, type Stats, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { attempt } from '../model/error.ts';
import { escapeBytes, escapeText, unescapeBytes } from '../text/escape.ts';

// Questions about the file tree. Paths are absolute and escaped, and what cannot be seen counts as absent.

const MAX_LINKS = 40;
/** These lead somewhere else for the server than for callwatch. */
const PER_PROCESS = /^\/proc\/(self|thread-self)(\/|$)/;

export function systemPath(path: string): string | Buffer {
  return path.includes('\\') ? unescapeBytes(path) : path;
}

/** Resolves links as far as the path exists, dangling ones too, and keeps the rest as it is. */
export function realPath(path: string): string {
  return realPathFrom('/', path);
}

/** The same for a path under a directory that is known to be real. */
export function realPathFrom(directory: string, path: string): string {
  const pending = path.split('/').reverse();
  let real = directory;
  let links = 0;
  for (let name = pending.pop(); name !== undefined; name = pending.pop()) {
    if (name === '' || name === '.') continue;
    const next = name === '..' ? dirname(real) : `${real === '/' ? '' : real}/${name}`;
    const destination = links < MAX_LINKS && !PER_PROCESS.test(next) ? linkAt(next) : null;
    if (destination === null) {
      real = next;
      continue;
    }
    links += 1;
    if (destination.startsWith('/')) real = '/';
    pending.push(...destination.split('/').reverse());
  }
  return real;
}

/** Where a path is and, if it is a link, where that leads. Deleting acts on the first, and opening on the last. */
export function placesOf(path: string): string[] {
  return [...new Set([join(realPath(dirname(path)), basename(path)), realPath(path)])];
}

/** Unlike `path.resolve` it keeps `..`, whose meaning depends on the links before it. */
export function from(directory: string, path: string): string {
  return path.startsWith('/') ? path : `${directory}/${path}`;
}

export function statsOf(path: string): Stats | null {
  return attempt(() => statSync(systemPath(path), { throwIfNoEntry: false }) ?? null, null);
}

/** The same, but a link is not followed. */
export function entryAt(path: string): Stats | null {
  return attempt(() => lstatSync(systemPath(path), { throwIfNoEntry: false }) ?? null, null);
}

/** Changes whenever the file does. Unlike its mtime, a program cannot set its ctime back. */
export function stampOf(stats: Stats | null): string {
  return stats ? `${stats.dev} ${stats.ino} ${stats.size} ${stats.ctimeMs}` : '';
}

export function namesIn(directory: string): string[] {
  return attempt(() => readdirSync(systemPath(directory), 'buffer'), []).map((name) => escapeBytes(name));
}

/** The directory itself, then each one above it up to the root. */
export function upFrom(directory: string): string[] {
  const parent = dirname(directory);
  return parent === directory ? [directory] : [directory, ...upFrom(parent)];
}

function linkAt(path: string): string | null {
  if (!entryAt(path)?.isSymbolicLink()) return null;
  return attempt(() => escapeBytes(readlinkSync(systemPath(path), 'buffer')), null);
}

/** Opens a file for reading while `work` runs. Without O_NONBLOCK, opening a FIFO would wait for a writer. */
export function withFile<Result>(path: string | Buffer, work: (descriptor: number) => Result): Result {
  const descriptor = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOCTTY);
  try {
    return work(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** For a path that is not escaped. */
export function stampAt(path: string): string {
  return stampOf(statsOf(escapeText(path)));
}
