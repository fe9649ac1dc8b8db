import { Detector } from '../detect/detector.ts';
import { judge, type Student } from '../detect/judge.ts';
import type { Home } from '../home/home.ts';
import { realPath } from '../machine/links.ts';
import { currentPlaces } from '../machine/places.ts';
import type { Call } from '../model/call.ts';
import type { Event } from '../model/event.ts';
import { getOrMake } from '../model/maps.ts';
import { nameOf } from '../model/paths.ts';
import type { Process } from '../model/process.ts';
import { SHELLS } from '../model/programs.ts';
import type { Step } from '../model/step.ts';
import type { Surroundings } from '../model/surroundings.ts';
import { surroundingsOf, withProgram } from '../server/surroundings.ts';
import type { StoreReader } from '../store/reader.ts';
import type { CallRecord, EventRecord, SessionRecord } from '../store/records.ts';
import { storedSurroundings } from '../store/usage.ts';
import { escapeText } from '../text/escape.ts';

/** A stored session, as steps for the same detector. */
export class Replay {
  readonly surroundings: Surroundings;
  /** By id, in the order in which they started. */
  readonly calls = new Map<string, Call>();
  readonly #reader: StoreReader;
  readonly #session: SessionRecord;
  readonly #processes = new Map<number, Process>();

  constructor(home: Home, reader: StoreReader, session: SessionRecord) {
    this.#reader = reader;
    this.#session = session;
    for (const call of reader.list('calls', { session: session.id })) this.calls.set(call.id, callOf(call));
    this.surroundings = storedSurroundings(reader, session) ?? this.#survey(home);
  }

  /** Judges all of the session, or only these events after the execs that say who made them. */
  teach(student: Student, only?: readonly EventRecord[]): void {
    const { id } = this.#session;
    const execs = only && [...this.#reader.list('events', { session: id, op: ['exec'] }), ...only];
    const records = execs
      ? [...new Map(execs.map((record) => [record.seq, record])).values()].sort((a, b) => a.seq - b.seq)
      : this.#reader.list('events', { session: id });
    const detector = new Detector({
      manifest: null,
      surroundings: this.surroundings,
      resolve: realPath,
      newId: () => '',
      withoutRules: true,
    });
    judge(this.#steps(records), detector, student);
  }

  /** All of the session. */
  steps(): Iterable<Step> {
    return this.#steps(this.#reader.list('events', { session: this.#session.id }));
  }

  *#steps(records: Iterable<EventRecord>): Iterable<Step> {
    const ending = [...this.calls.values()].sort((a, b) => (b.end ?? Infinity) - (a.end ?? Infinity));
    for (const record of records) {
      const event = eventOf(record, this.#process(record), this.calls);
      for (let call = ending.at(-1); call?.end != null && call.end < event.time; call = ending.at(-1))
        yield { op: 'call-ended', call: ending.pop() as Call };
      yield event;
    }
    for (const call of ending.reverse()) yield { op: 'call-ended', call };
  }

  #process({ process: seq, pid, exe, role }: EventRecord): Process {
    if (!this.#processes.has(seq)) {
      for (const one of this.#reader.ancestry(this.#session.id, seq).reverse()) {
        const parent = this.#processes.get(one.parent ?? 0) ?? null;
        if (!this.#processes.has(one.seq)) this.#processes.set(one.seq, { ...one, parent, born: Date.parse(one.born) });
      }
    }
    return getOrMake(this.#processes, seq, () => ({ seq, pid, parent: null, born: 0, exe, argv: null, role }));
  }

  /** A store of version 1 holds no environment and no roots, so only the command line gives settings. */
  #survey(home: Home): Surroundings {
    const { id, command, cwd } = this.#session;
    let surroundings = surroundingsOf(command, home, { ...currentPlaces(), cwd: realPath(escapeText(cwd)) });
    for (const record of this.#reader.list('events', { session: id, op: ['exec'], phase: ['launch', 'startup'] })) {
      const { parent } = this.#process(record);
      const startsServer = parent?.role !== 'server' || (parent.seq === 1 && SHELLS.test(nameOf(parent.exe ?? '')));
      if (record.role !== 'server' || record.exists === false || !startsServer) continue;
      surroundings = withProgram(surroundings, { ...record, argv: record.argv ?? [] });
    }
    return { ...surroundings, settings: surroundings.settings?.filter(({ name }) => !name.startsWith('env.')) };
  }
}

let latest = { text: '', time: 0 };

/** Dozens of events in a row have one. */
function timeOf(text: string): number {
  if (text !== latest.text) latest = { text, time: Date.parse(text) };
  return latest.time;
}

/** In the decoder's shape, for which the detector's code is made. */
export function eventOf(record: EventRecord, process: Process, calls: ReadonlyMap<string, Call>): Event {
  const { seq, exe, role, op, syscall, target, containerPath, requested, from, exists, file, host, protocol } = record;
  const { argv, flags, evidence, phase, basis, count } = record;
  const call = record.call === null ? null : (calls.get(record.call) ?? null);
  const candidates = record.candidateCalls?.flatMap((id) => calls.get(id) ?? []) ?? null;
  // biome-ignore format: as short as the lines above
  return {
    seq, time: timeOf(record.time), process, exe, role, op, syscall, target, containerPath, requested, from, exists,
    file, host, protocol, argv, flags, evidence, phase, call, candidates, basis, count, alias: null, lack: null,
  } as Event;
}

export function callOf(record: CallRecord): Call {
  return { ...record, start: Date.parse(record.start), end: record.end === null ? null : Date.parse(record.end) };
}
