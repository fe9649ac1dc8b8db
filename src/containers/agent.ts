import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { containerPathOf, judgedPath, type Mount } from '../model/container.ts';
import { attempt } from '../model/error.ts';
import type { Supervisor } from '../supervisor/addon.ts';
import type { OpenFile } from '../supervisor/descriptors.ts';
import type { Inspector } from '../supervisor/inspector.ts';
import { RECORD, RECORD_HEADER, type RecordReader } from '../supervisor/record.ts';
import { unescapeBytes } from '../text/escape.ts';
import type { Channel } from './channel.ts';

// The agent in a container, as the stages know a supervisor and an inspector.

function listOf<Item>(answer: RecordReader | null, read: (answer: RecordReader) => Item): Item[] {
  const items: Item[] = [];
  while (answer && !answer.isAtEnd) items.push(read(answer));
  return items;
}

/** In place of the last record, which an agent that is gone cannot send. */
function doneRecord(): Buffer {
  const record = Buffer.alloc(RECORD_HEADER);
  record.writeUInt8(RECORD.done, record.writeUInt32LE(RECORD_HEADER));
  return record;
}

export function supervisorBehind(
  channel: Channel,
  facts: Pick<Supervisor, 'pid' | 'syncWakeUp' | 'relays'>,
  wake: (urgent: boolean) => void,
): Supervisor {
  const { batches } = channel;
  let taken = 0;
  return {
    ...facts,
    take(buffer) {
      // Messages that do not come through the queue have to be placed after all that is in it.
      if (batches.length === 0 || !facts.relays) channel.ask('flush');
      let length = 0;
      while (batches[0] && length + batches[0].length <= buffer.length) {
        length += (batches.shift() as Buffer).copy(buffer, length);
        taken += 1;
      }
      if (length === 0 && channel.ended !== null) return doneRecord().copy(buffer);
      if (batches.length > 0 || channel.ended !== null) setImmediate(wake, true);
      return length;
    },
    leftOver: () => batches.reduce((sum, { length }) => sum + length, 0),
    acknowledge() {
      if (taken > 0) channel.tell('acknowledge', taken);
      taken = 0;
    },
    pass: (position, readsOutput) => channel.tell('pass', BigInt(position), Number(readsOutput)),
    stop: () => channel.tell('stop'),
    signal: (signal) => channel.tell('signal', signal),
    syscallsSeen: () => listOf(channel.ask('syscallsSeen'), (answer) => answer.i32()),
    // Nothing outlives a container's server.
    endLeftovers: () => {},
    release: () => channel.close('the session is over'),
  };
}

/** The path is the container's, and so is the answer. */
function realPathIn(channel: Channel, path: string): string {
  return channel.ask('realPath', unescapeBytes(path))?.text() || path;
}

/**
 * Must come before the server starts. Root in a container can rewrite the two files that give addresses their names, so
 * they are copied into `directory` as the engine made them.
 */
export function inspectorBehind(channel: Channel, mounts: readonly Mount[], directory: string): Inspector {
  for (const name of ['hosts', 'resolv.conf'])
    writeFileSync(join(directory, name), channel.ask('text', Buffer.from(`/etc/${name}`))?.bytes() ?? '');
  const examine = (pid: number, fd: number): ReturnType<OpenFile['examine']> =>
    listOf(channel.ask('openFile', pid, fd), (answer) => ({
      writable: answer.u8() !== 0,
      file: { kind: 'file' as const, links: answer.u32(), device: answer.f64(), inode: answer.inode() },
    }))[0] ?? null;
  return {
    etc: directory,
    mounts,
    realPath: (path) => judgedPath(mounts, realPathIn(channel, containerPathOf(mounts, path))),
    peerOf: (pid, fd, inode) => channel.ask('peer', pid, fd, BigInt(inode))?.bytes() ?? Buffer.alloc(0),
    isRunning: (pid) => channel.ask('isRunning', pid)?.u8() !== 0,
    openFilesOf: (pid) =>
      listOf(channel.ask('openFiles', pid), (answer) => [answer.i32(), answer.text()] as const)
        .filter(([, path]) => !path.endsWith(' (deleted)'))
        .map(([fd, path]) => ({
          path: judgedPath(mounts, path),
          examine: () => attempt(() => examine(pid, fd), null),
        })),
  };
}
