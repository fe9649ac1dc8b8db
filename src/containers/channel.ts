import { readSync } from 'node:fs';
import type { Socket } from 'node:net';
import { attempt, messageOf } from '../model/error.ts';
import type { Addon } from '../supervisor/addon.ts';
import { RecordReader } from '../supervisor/record.ts';
import { encodeOrder, type Order, ReportSplitter, type Value } from './frames.ts';

const ANSWER_MS = 2000;
const CHUNK_BYTES = 64 << 10;
/** The agent has two under way, and a few more when it is asked to flush a full queue. */
const MAX_BATCHES = 16;

/** The monitor's end of the socket to the agent in a container. */
export class Channel {
  /** Whole records, in the order in which they came. Their taker removes them. */
  readonly batches: Buffer[] = [];
  /** Why nothing more will come. */
  ended: string | null = null;
  readonly closed: Promise<string>;
  readonly #socket: Socket;
  readonly #fd: number;
  readonly #addon: Addon;
  readonly #changed: () => void;
  readonly #splitter = new ReportSplitter();
  #answer: Buffer | null = null;
  #unanswered = 0;
  #settle = (_why: string): void => {};

  /** `changed` runs in a turn of its own, after a batch has come or the channel has ended. */
  constructor(socket: Socket, addon: Addon, stdio: readonly [input: number, output: number], changed: () => void) {
    this.#socket = socket;
    this.#fd = (socket as unknown as { _handle: { fd: number } })._handle.fd;
    this.#addon = addon;
    this.#changed = changed;
    this.closed = new Promise((resolve) => {
      this.#settle = resolve;
    });
    for (const fd of stdio) addon.passDescriptor(this.#fd, fd);
    socket.on('data', (chunk: Buffer) => this.#receive(chunk));
    for (const name of ['end', 'error']) socket.on(name, () => this.close('it was killed'));
  }

  get isAnswering(): boolean {
    return this.#unanswered === 0 && this.ended === null;
  }

  tell(order: Order, ...values: Value[]): void {
    if (this.ended === null) this.#socket.write(encodeOrder(order, values));
  }

  /**
   * Waits for the answer without giving up the thread, as a look into /proc would. Null if none came in time, and then
   * at once for every question until it has: the container may be paused.
   */
  ask(question: Order, ...values: Value[]): RecordReader | null {
    if (!this.isAnswering) return null;
    this.#send(question, values);
    const deadline = performance.now() + ANSWER_MS;
    // What the stream has buffered comes first. Reading it emits `data`.
    while (this.#socket.read() !== null);
    while (this.#unanswered > 0 && this.ended === null) {
      const left = deadline - performance.now();
      if (left <= 0) break;
      if (this.#addon.isReadable(this.#fd, Math.ceil(left))) this.#readNow();
    }
    return this.#takeAnswer();
  }

  /** For a question that may be long, or take long. Null only if the channel ends. */
  async askPatiently(question: Order, ...values: Value[]): Promise<RecordReader | null> {
    this.#send(question, values);
    while (this.#unanswered > 0 && this.ended === null)
      await Promise.race([new Promise((resolve) => this.#socket.once('data', resolve)), this.closed]);
    return this.#takeAnswer();
  }

  /** The agent ends the container when it finds the socket closed. */
  close(why: string): void {
    if (this.ended !== null) return;
    this.ended = why;
    this.#socket.destroy();
    this.#settle(why);
    setImmediate(this.#changed);
  }

  #send(question: Order, values: readonly Value[]): void {
    this.#unanswered += 1;
    this.#answer = null;
    this.tell(question, ...values);
  }

  #takeAnswer(): RecordReader | null {
    return this.#unanswered === 0 && this.#answer ? new RecordReader(this.#answer) : null;
  }

  #readNow(): void {
    const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
    const length = attempt(() => readSync(this.#fd, chunk), 0);
    if (length === 0) this.close('it was killed');
    else this.#receive(Buffer.from(chunk.subarray(0, length)));
  }

  #receive(chunk: Buffer): void {
    try {
      for (const { kind, body } of this.#splitter.write(chunk)) {
        const isDue = kind === 'records' ? this.batches.length < MAX_BATCHES : this.#unanswered > 0;
        if (!isDue) throw new Error('it sent what it was not asked for');
        if (kind === 'records') {
          this.batches.push(body);
          setImmediate(this.#changed);
        } else {
          this.#unanswered -= 1;
          this.#answer = body;
        }
      }
    } catch (error) {
      this.close(messageOf(error));
    }
  }
}
