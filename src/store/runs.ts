import type { Event } from '../model/event.ts';
import { getOrMake } from '../model/maps.ts';
import { nameStart } from '../model/paths.ts';
import type { Connection } from './connection.ts';
import type { Rows } from './rows.ts';
import { packTraits } from './traits.ts';

/** Events by one program in one directory. A search makes thousands, which differ in little but their names. */
interface Run {
  readonly key: number;
  readonly first: Event;
  readonly traits: number;
  readonly directory: string;
  readonly relative: boolean;
  size: number;
}

/** So many rows go in with one statement. */
const GROUP = 32;
const VALUES = 8;
const MAX_OPEN = 16;
// OR FAIL spares SQLite a statement journal. The whole transaction is rolled back on any failure.
const INSERT_RUN = 'INSERT OR FAIL INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)';
const insertOf = (count: number): string =>
  `INSERT OR FAIL INTO event_rows (key, session, pid, traits, syscall, seq, time, process, call, target, inode, extra, back)
    VALUES ${Array.from({ length: count }, (_, at) => `(:key + ${at}, :session, 0, 0, ''${', ?'.repeat(VALUES)})`)}`;
const [INSERT_ONE, INSERT_GROUP] = [insertOf(1), insertOf(GROUP)];

/** Stores events under the keys from `firstKey` on. A run ends with them, so none depends on an earlier write. */
export function insertEvents(
  connection: Connection,
  rows: Rows,
  session: number,
  firstKey: number,
  events: readonly Event[],
): void {
  const runs = new Runs();
  const grouped = events.length - (events.length % GROUP);
  for (let start = 0; start < events.length; ) {
    const size = start < grouped ? GROUP : 1;
    const values = new Array<unknown>(size * VALUES);
    for (let at = 0; at < values.length; start += 1) {
      const event = events[start] as Event;
      const target = rows.target(event);
      const run = runs.add(firstKey + start, event, target);
      values[at++] = event.seq;
      values[at++] = event.time - run.first.time;
      values[at++] = event.process.seq;
      values[at++] = event.call?.seq ?? null;
      values[at++] = run.relative ? event.requested : target.slice(run.directory.length);
      values[at++] = event.file && Number(event.file.inode);
      values[at++] = rows.extra(event, run.relative);
      values[at++] = firstKey + start - run.key;
    }
    // As arguments, values reach the driver faster than in an array.
    values.push({ key: firstKey + start - size, session });
    connection.sql(size === 1 ? INSERT_ONE : INSERT_GROUP).run(...values);
  }
  const insert = connection.sql(INSERT_RUN);
  for (const { key, size, first, traits, directory, relative } of runs.all) {
    const { time, process, syscall, file } = first;
    insert.run(
      key,
      size,
      time,
      process.pid,
      traits,
      rows.exe(first),
      syscall,
      file?.device ?? null,
      directory,
      +relative,
    );
  }
}

class Runs {
  readonly all: Run[] = [];
  /** The latest few in each directory. */
  readonly #byDirectory = new Map<string, Run[]>();
  #directory = '';
  #here: Run[] = [];

  /** `target` is the event's as it is stored. */
  add(key: number, event: Event, target: string): Run {
    const { process, exe, syscall, file, requested } = event;
    const relative = requested !== null && requested.length < target.length && target.endsWith(requested);
    this.#enter(target.slice(0, relative ? target.length - requested.length : nameStart(target)));
    const traits = packTraits(event);
    for (const run of this.#here) {
      const { first } = run;
      if (run.traits !== traits || run.relative !== relative || first.process !== process) continue;
      if (first.exe !== exe || first.syscall !== syscall || first.file?.device !== file?.device) continue;
      run.size += 1;
      return run;
    }
    const run = { key, first: event, traits, directory: this.#directory, relative, size: 1 };
    if (this.#here.unshift(run) > MAX_OPEN) this.#here.pop();
    this.all.push(run);
    return run;
  }

  #enter(directory: string): void {
    if (directory === this.#directory) return;
    this.#directory = directory;
    this.#here = getOrMake(this.#byDirectory, directory, () => []);
  }
}
