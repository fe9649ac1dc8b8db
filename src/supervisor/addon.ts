import { join } from 'node:path';
import { INSTALLATION } from '../home/installation.ts';
import { CallwatchError, messageOf } from '../model/error.ts';

interface NativeOptions {
  readonly launcher: string;
  readonly command: readonly Buffer[];
  readonly environment: readonly Buffer[];
  readonly filter: Uint8Array;
  readonly rows: Int32Array;
  readonly guardedPaths: readonly Buffer[];
  readonly guardedProcEntries: readonly Buffer[];
  /** A Landlock ruleset, or -1. */
  readonly ruleset: number;
  /** False gives `input` and `output` to the server as they are. */
  readonly relay: boolean;
  readonly input: number;
  readonly output: number;
  readonly client: number;
  readonly keepsLeftovers: boolean;
  readonly patienceMs: number;
}

/** A running server, and the native loop that serves it. */
export interface Supervisor {
  readonly pid: number;
  readonly syncWakeUp: boolean;
  /** False if the server was given our stdin and stdout as they are. */
  readonly relays: boolean;
  /** Moves whole records from the queue into a buffer of `MAX_RECORD` bytes, and returns their length. */
  take(buffer: Buffer): number;
  /** How many bytes the last `take` had no room for. If there are any, it has asked to be called again. */
  leftOver(): number;
  /** Lets the calls go on that wait for what has been taken to be stored. */
  acknowledge(): void;
  /** Opens the gate for the first `position` bytes of records. With `readsOutput`, output waits for its own record. */
  pass(position: number, readsOutput: boolean): void;
  /** Kills every process, lets nothing more pass, and leaves the client's end of the relay open for us. */
  stop(): void;
  /** Sends a signal to the server, unless it got this one through its process group. */
  signal(signal: number): void;
  /** Ends what the server has left running, if that was being kept. */
  endLeftovers(): void;
  syscallsSeen(): number[];
  /** Stops keeping the event loop alive. */
  release(): void;
}

export interface StartFailure extends Error {
  readonly step: 'setup' | 'filter' | 'ruleset' | 'exec';
  readonly errno: number;
}

export interface Addon {
  /** Throws a StartFailure. Only one server can be started in a process. */
  start(options: NativeOptions, wake: (urgent: boolean) => void): Supervisor;
  /** Writes what the file takes without waiting, and returns how much that was; -1 if it is closed. */
  writeNow(fd: number, bytes: Buffer): number;
  /** The raw peer address of a process's socket; empty if that is gone, unconnected or out of reach. */
  peerOf(pid: number, fd: number, inode: number): Buffer;
  /** Spares the start the cost of loading node:tty. */
  isTerminal(fd: number): boolean;
  socketPair(): [number, number];
  /** Who connected to a Unix socket of ours. The pid is 0 if that process has ended, or is out of sight. */
  callerOf(fd: number): [pid: number, uid: number];
  /** Sends one message over a Unix socket, with a copy of `fd` unless that is -1. */
  passDescriptor(socket: number, fd: number): boolean;
  /** Waits, and keeps the thread. */
  isReadable(fd: number, withinMs: number): boolean;
  /** Makes one of our standard descriptors lead to /dev/null. */
  letGo(fd: number): void;
  lostPages(): number;
}

export const MAX_RECORD = 1 << 20;
export const LAUNCHER: string = join(INSTALLATION, 'build', 'callwatch-launcher');

let loaded: Addon | null = null;

/** How often a mapped file has been cut short under this monitor: see native/notif/lost_pages.h. */
export function lostPages(): number {
  return loaded?.lostPages() ?? 0;
}

export function loadAddon(): Addon {
  const module = { exports: {} };
  try {
    process.dlopen(module, join(INSTALLATION, 'build', 'notif.node'));
  } catch (error) {
    throw new CallwatchError(
      'unsupported',
      `the native supervisor cannot be loaded (${messageOf(error)}). An install script sets it up, and may not ` +
        `have run on this machine. Build it with: node ${join(INSTALLATION, 'scripts', 'compile.mjs')}`,
    );
  }
  loaded = module.exports as Addon;
  return loaded;
}
