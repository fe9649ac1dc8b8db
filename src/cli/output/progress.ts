/** Between reports. A terminal's line is rewritten, and a log gets a new one each time. */
const PAUSE_MS = { terminal: 500, log: 2000 };

/** Says on stderr how far some long work has come. Work that is over within one pause says nothing. */
export class Progress {
  readonly #what: string;
  readonly #total: number;
  readonly #pauseMs = process.stderr.isTTY ? PAUSE_MS.terminal : PAUSE_MS.log;
  #due = Date.now() + this.#pauseMs;

  constructor(what: string, total: number) {
    this.#what = what;
    this.#total = total;
  }

  reach(done: number): void {
    if (Date.now() < this.#due) return;
    this.#due = Date.now() + this.#pauseMs;
    const line = `${this.#what}: ${Math.min(100, Math.floor((100 * done) / this.#total))}%`;
    process.stderr.write(process.stderr.isTTY ? `${line}\r` : `${line}\n`);
  }

  end(): void {
    if (process.stderr.isTTY) process.stderr.write('\x1b[K');
  }
}
