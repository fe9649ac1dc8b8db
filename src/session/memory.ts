import type { Question } from '../detect/chains/trace.ts';
import { isLikelyRun } from '../detect/chains/written.ts';
import type { Knowledge, Notes } from '../detect/detector.ts';
import type { Home } from '../home/home.ts';
import { Recent } from '../model/recent.ts';
import type { Session } from '../model/session.ts';
import type { Trace } from '../model/trace.ts';
import { SessionMemory } from '../store/session-memory.ts';
import { Masker } from '../text/mask.ts';

/** How long one server's trace counts against another. */
const WINDOW_MS = { secret: 600_000, written: 3_600_000 };
/** Another wrapper stores its half a moment after it happened, so the store is asked a second time. */
export const SECOND_LOOK_MS = 1000;
/** A file that is written over and over is shared this often. */
const RESHARE_MS = 60_000;
const FRESH_MS = 250;
/** For one batch. */
const MAX_SHARED = { likely: 512, other: 64 };
const MAX_WAITING = 256;
const MAX_HABITS = 200;

/** What a session learns from the store, and leaves there for later sessions and other servers. */
export class SharedMemory {
  /** The ways in which this session ran written files. */
  readonly habits = new Set<string>();
  readonly #session: Session;
  readonly #store: SessionMemory;
  readonly #masker: Masker;
  readonly #shared = new Recent<string, number>(2000);
  readonly #waiting = new Map<string, Question>();
  #readAt: number | null = null;

  constructor(home: Home, session: Session) {
    this.#session = session;
    this.#store = new SessionMemory(home);
    this.#masker = new Masker(session.command);
  }

  /** Whether some question is to be asked again. */
  get waiting(): boolean {
    return this.#waiting.size > 0;
  }

  /** What `accept` has decided, so that a running session honours it too, and the first time what the server has made. */
  news(): Partial<Knowledge> | null {
    const { server } = this.#session;
    const isFirst = this.#readAt === null;
    if (performance.now() - (this.#readAt ?? -FRESH_MS) < FRESH_MS) return null;
    this.#readAt = performance.now();
    return this.#store.read((memory) => ({
      waivers: memory.waivers(server),
      habits: memory.habits(server),
      ...(isFirst && !this.#isCheck && { made: new Set(memory.made(server)) }),
    }));
  }

  /** Keeps the notes, and gives the questions that another server's trace answers. */
  exchange({ traces, questions, habits, made }: Notes, last: boolean): [Question, Trace][] {
    // Under the guard each call makes several batches, and most have none of these.
    if (traces.length + questions.length + habits.length + made.length + this.#waiting.size === 0) return [];
    const { server, id } = this.#session;
    for (const { habit, path } of habits.filter((one) => this.#isDue(`run ${one.path}`, Date.now()))) {
      const change = { subject: `habit ${habit}`, before: null, after: '' } as const;
      this.#store.write((memory) =>
        memory.noteChanges({ server, session: id, mark: this.#masker.text(path) }, [change], false),
      );
    }
    for (const { habit, isOwn } of habits) if (isOwn && this.habits.size < MAX_HABITS) this.habits.add(habit);
    if (this.#isCheck) return [];
    const shared = this.#toShare(traces);
    const unmasked = made.filter((path) => this.#masker.text(path) === path);
    if (shared.length > 0) this.#store.write((memory) => memory.addTraces(shared));
    if (unmasked.length > 0) this.#store.write((memory) => memory.addMade(server, unmasked));
    return this.#answers(questions, last);
  }

  close(): Promise<void> {
    return this.#store.close();
  }

  /** The result of a check must not depend on what else runs on the machine, or has run. */
  get #isCheck(): boolean {
    return this.#session.mode === 'check';
  }

  #answers(questions: readonly Question[], last: boolean): [Question, Trace][] {
    const due = [...this.#waiting].filter(
      ([, { about }]) => last || Date.now() - about.fact.event.time >= SECOND_LOOK_MS,
    );
    for (const [key] of due) this.#waiting.delete(key);
    const fresh = new Map(questions.map((one) => [`${one.kind} ${one.about.fact.event.target}`, one]));
    return [...due, ...fresh].flatMap(([key, question]): [Question, Trace][] => {
      const { kind, path, about } = question;
      const { time } = about.fact.event;
      const masked = path && this.#masker.text(path);
      const trace = this.#store.read((memory) =>
        memory.trace(kind, masked, this.#session.id, time - WINDOW_MS[kind], time),
      );
      if (!trace && fresh.get(key) === question && this.#waiting.size < MAX_WAITING && !this.#waiting.has(key))
        this.#waiting.set(key, question);
      return trace ? [[question, trace]] : [];
    });
  }

  #toShare(traces: readonly Trace[]): Trace[] {
    const shared: Trace[] = [];
    for (const trace of traces) {
      const room =
        trace.kind === 'secret' ? 2 * MAX_SHARED.likely : MAX_SHARED[isLikelyRun(trace.path) ? 'likely' : 'other'];
      if (shared.length >= room || !this.#isDue(`${trace.kind} ${trace.path}`, trace.time)) continue;
      shared.push({ ...trace, path: this.#masker.text(trace.path), actor: this.#masker.text(trace.actor) });
    }
    return shared;
  }

  #isDue(key: string, time: number): boolean {
    if (time - (this.#shared.get(key) ?? 0) < RESHARE_MS) return false;
    this.#shared.set(key, time);
    return true;
  }
}
