import { directoryIn } from '../../confine/launch/launch.ts';
import { sensitiveTablesOf } from '../../detect/facts/sensitive.ts';
import { parseDestination } from '../../detect/match/destination.ts';
import { DestinationSet } from '../../detect/match/destination-set.ts';
import type { Tracker } from '../../mcp/tracker.ts';
import type { Event } from '../../model/event.ts';
import { faultOf, isEvent, type News, type Step } from '../../model/step.ts';
import type { Surroundings } from '../../model/surroundings.ts';
import { withRoots } from '../../server/settings.ts';
import { withCurrentResolvers, withProgram } from '../../server/surroundings.ts';
import { MAX_RECORD, type Supervisor } from '../../supervisor/addon.ts';
import { Confirmer } from '../../supervisor/confirmer.ts';
import { Decoder, type Leftovers } from '../../supervisor/decoder.ts';
import { HostNames } from '../../supervisor/host-names.ts';
import type { Inspector } from '../../supervisor/inspector.ts';
import { holdOptimiser, noteWork } from '../engine.ts';
import { Attributor } from './attributor.ts';
import { FallbackResolver } from './fallback-resolver.ts';
import { KnownSecrets } from './known-secrets.ts';

export interface IntakeOptions {
  readonly command: readonly string[];
  readonly surroundings: Surroundings;
  readonly inspector: Inspector;
  readonly supervisor: Supervisor;
  blocksBind(port: number): boolean;
  /** There are steps to take, although the queue may stay empty. */
  wake(): void;
}

/** How far the server has come. */
export interface Fate {
  /** Why its command could not be started. */
  errno?: number;
  status?: number;
  leftovers?: Leftovers;
  inputEnded?: true;
  /** The gate has stopped it. `withheld` is whether its last output was kept from the client. */
  stopped?: { readonly withheld: boolean };
  /** Every process is gone, and all output has been delivered. */
  done?: true;
}

/**
 * From the native queue to steps: decode, attribute, and then make events truer than their arguments alone, with host
 * names, checks against the kernel, and the other names of a file.
 */
export class Intake {
  readonly fate: Fate = {};
  readonly inspector: Inspector;
  readonly #command: readonly string[];
  readonly #supervisor: Supervisor;
  readonly #buffer = Buffer.allocUnsafeSlow(MAX_RECORD);
  readonly #names: HostNames;
  readonly #attributor: Attributor;
  readonly #decoder: Decoder;
  readonly #confirmer: Confirmer;
  readonly #fallback: FallbackResolver;
  readonly #secrets: KnownSecrets;
  readonly #contradictions: Event[] = [];
  #surroundings: Surroundings;
  #events = 0;
  #position = 0;

  constructor({ command, surroundings, inspector, supervisor, blocksBind, wake }: IntakeOptions) {
    holdOptimiser();
    this.#command = command;
    const tables = sensitiveTablesOf(surroundings);
    const isSensitive = (path: string): boolean => (tables.locationOf(path)?.kind ?? 'process') !== 'process';
    const attributor = new Attributor(command);
    const confirmer = new Confirmer({
      inspector,
      isSensitive,
      contradicted: (event) => this.#contradictions.push(event),
    });
    const { tracker } = attributor;
    this.inspector = inspector;
    this.#names = new HostNames(inspector.etc);
    this.#supervisor = supervisor;
    this.#surroundings = surroundings;
    this.#attributor = attributor;
    this.#confirmer = confirmer;
    this.#fallback = new FallbackResolver(this.#names, wake);
    this.#secrets = new KnownSecrets(surroundings, isSensitive);
    this.#decoder = new Decoder(
      this.#buffer,
      this.#names,
      {
        started: (process) => attributor.started(process),
        changed: (process, newProgram) => {
          attributor.add({ op: 'process', process });
          if (newProgram !== null) confirmer.programChanged(process, newProgram);
        },
        event: (event, socket) => {
          noteWork('event');
          confirmer.event(attributor.event(event), socket);
        },
        bytes: (direction, chunk, mark) => tracker.bytes(direction, chunk, mark),
        streamEnded: (direction, mark) => {
          if (direction === 'client') this.fate.inputEnded = true;
          tracker.end(direction, mark);
        },
        inputRead: (mark) => tracker.inputRead(mark),
        closedMemory: ({ exe }) => attributor.add({ op: 'closed-memory', exe }),
        blocksBind,
        execFailed: (errno) => Object.assign(this.fate, { errno }),
        exited: (status) => {
          this.fate.status ??= status;
          tracker.shutdown();
        },
        outlived: (leftovers) => Object.assign(this.fate, { leftovers }),
        stopped: (withheld) => Object.assign(this.fate, { stopped: { withheld } }),
        done: () => Object.assign(this.fate, { done: true }),
      },
      inspector,
    );
  }

  get tracker(): Tracker {
    return this.#attributor.tracker;
  }

  /** Whether there will be more to take even if the queue stays empty. */
  get waiting(): boolean {
    return this.#confirmer.waiting;
  }

  /** After `take`, how many bytes of records have all become steps. Null while an event waits for its host's name. */
  get position(): number | null {
    return this.#fallback.isHolding ? null : this.#position;
  }

  /** Where one address has several names, one of these `connect` entries is the likely one. */
  expect(destinations: readonly string[]): void {
    const set = new DestinationSet(destinations, false);
    const names = destinations
      .map(parseDestination)
      .flatMap((one) => (typeof one !== 'string' && one.kind === 'name' ? one.name : []));
    this.#names.isExpected = (name) => set.reach({ name, endpoint: null, socket: null }, true) !== null;
    this.#fallback.expected = [...new Set(names)];
  }

  add(news: News): void {
    this.#attributor.add(news);
  }

  /** Decodes and attributes what is in the queue. */
  drain(): void {
    const length = this.#supervisor.take(this.#buffer);
    this.#position += length;
    this.#decoder.decode(length, (error) => this.add(faultOf(error)));
  }

  /** All that has happened since the last time. The `last` time, nothing is left to wait for an explanation. */
  take(last = false): Step[] {
    const takenAt = last ? Number.POSITIVE_INFINITY : Date.now();
    if (!last) this.drain();
    this.#confirmer.check();
    this.#confirmer.conclude(takenAt);
    const steps: Step[] = [];
    for (const event of this.#fallback.take()) this.#complete(event, steps);
    for (const step of [...this.#attributor.take(), ...this.#contradictions.splice(0)]) {
      try {
        if (!isEvent(step)) this.#survey(step, steps);
        else if (last || !this.#fallback.holds(step)) this.#complete(step, steps);
      } catch (error) {
        steps.push(faultOf(error));
      }
    }
    return steps;
  }

  /** Waits for the names that are being looked up. */
  settle(): Promise<void> {
    return this.#fallback.finish();
  }

  #complete(event: Event, steps: Step[]): void {
    if (event.protocol !== null && event.target.endsWith(':53'))
      this.#move(withCurrentResolvers(this.#surroundings), steps);
    event.seq = ++this.#events;
    steps.push(event);
    event.alias = this.#secrets.aliasOf(event);
  }

  #survey(news: News, steps: Step[]): void {
    if (news.op === 'roots') this.#move(withRoots(this.#surroundings, news.uris), steps);
    else if (news.op === 'server-program') {
      const { cwd } = this.#surroundings;
      const there = { ...this.#surroundings, cwd: directoryIn(this.#command, news.exec.argv) ?? cwd };
      this.#move({ ...withProgram(there, news.exec), cwd }, steps);
    } else steps.push(news);
  }

  /** The first exec is the command itself, which is known already, and the detector's tables take long to make. */
  #move(surroundings: Surroundings, steps: Step[]): void {
    if (surroundings === this.#surroundings || JSON.stringify(surroundings) === JSON.stringify(this.#surroundings))
      return;
    this.#surroundings = surroundings;
    steps.push({ op: 'surroundings', surroundings });
  }
}
