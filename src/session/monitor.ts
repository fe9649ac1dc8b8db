import { messageOf, NOT_STARTED } from '../model/error.ts';
import { serverEnvironment } from '../model/server-environment.ts';
import type { Session } from '../model/session.ts';
import { faultOf, type News } from '../model/step.ts';
import { secretVariablesIn } from '../server/secret-variables.ts';
import { surroundingsOf } from '../server/surroundings.ts';
import type { Supervisor } from '../supervisor/addon.ts';
import type { Leftovers } from '../supervisor/decoder.ts';
import { localInspector } from '../supervisor/inspector.ts';
import { CommandError, type LaunchOptions } from '../supervisor/launch.ts';
import { Masker } from '../text/mask.ts';
import { visible } from '../text/terminal.ts';
import { noteWork } from './engine.ts';
import type { Addition, Outcome, Running, Started } from './extension.ts';
import type { Front } from './front.ts';
import { Gate } from './gate.ts';
import { Intake } from './intake/intake.ts';
import { endedNotice, keptNotice } from './leftovers.ts';
import { SECOND_LOOK_MS } from './memory.ts';
import { exporting } from './outlets/exporting.ts';
import { learning } from './outlets/learning.ts';
import { alerting, announcing, notifying } from './outlets/notifying.ts';
import { learnsUnasked, type Plan } from './plan.ts';
import { randomId } from './random-id.ts';
import { Stages } from './stages.ts';
import { Stderr } from './stderr.ts';

export interface MonitorOptions extends Started {
  readonly plan: Plan;
  readonly start: number;
  readonly launch: Partial<LaunchOptions>;
  readonly additions: readonly ((running: Running) => Addition)[];
  readonly quiet: boolean;
  readonly isClient: boolean;
  readonly front?: Front;
}

/** Records wait this long to be taken together, which keeps JavaScript and SQLite out of each call's way. */
const BATCH_MS = 100;
/** Longer than the launcher gives what the server left behind. */
const LAST_OUTPUT_MS = 2500;

/** One watched session, from the server's start to the closing of the store. It decides when the stages take a batch. */
export class Monitor {
  readonly #options: MonitorOptions;
  readonly #session: Session;
  readonly #supervisor: Supervisor;
  readonly #stderr: Stderr;
  readonly #masker: Masker;
  readonly #intake: Intake;
  readonly #gate: Gate;
  readonly #additions: readonly Addition[];
  readonly #stages: Stages;
  #timer: NodeJS.Timeout | null = null;
  #secondLook: NodeJS.Timeout | null = null;
  #faulted = false;
  #askedToEnd = false;
  #inputEnded = false;
  #outlived = false;
  #ended = false;
  #end = (): void => {};

  constructor(options: MonitorOptions) {
    const { plan, start, addon, supervisor, launch, additions, quiet } = options;
    const { command, home } = plan.request;
    const environment =
      options.environment ?? serverEnvironment(process.env).filter(([name]) => launch.passes?.(name) ?? true);
    const session = {
      ...sessionOf(plan, start),
      secretVariables: secretVariablesIn(environment),
      container: options.container,
    };
    const { surroundings = surroundingsOf(command, home), inspector = localInspector(addon) } = options;
    const say = (message: string): void => this.#say(message);
    const wake = (): void => this.wake(false);
    const blocksBind = (port: number): boolean => this.#additions.some((one) => one.blocksBind?.(port));
    const intake = new Intake({ command, surroundings, inspector, supervisor, blocksBind, wake });
    const catchUp = (): void => {
      intake.drain();
      wake();
    };
    const gate = new Gate({ plan, session, supervisor, say, intake, launch });
    const judged = (): Promise<string | null> => {
      const passed = gate.next();
      if (gate.holds) this.wake(true);
      return passed;
    };
    const running = {
      plan,
      session,
      supervisor,
      say,
      tell: (news: News) => intake.add(news),
      messages: { conversation: intake.tracker.conversation, catchUp },
      guarded: gate.holds,
      judged,
    };
    this.#options = options;
    this.#session = session;
    this.#supervisor = supervisor;
    this.#stderr = new Stderr(addon);
    this.#masker = new Masker(command);
    this.#intake = intake;
    this.#gate = gate;
    this.#additions = [
      () => gate,
      ...(quiet ? [] : [alerting, announcing]),
      notifying,
      learning,
      exporting,
      ...additions,
    ].map((add) => add(running));
    this.#stages = new Stages({ plan, session, say, surroundings, intake, additions: this.#additions, wake });
  }

  async run(): Promise<Outcome> {
    const session = this.#session;
    // If we die, so does the server. A bug of ours is no reason for that.
    process.on('uncaughtException', (error) => this.#fault(error));
    await new Promise<void>((resolve) => {
      this.#end = resolve;
      this.#take();
    });
    this.#ended = true;
    await this.#intake.settle();
    session.end = Date.now();
    // Only a launcher that was killed leaves the status unsaid, and then we have killed the server.
    session.exitCode ??= 137;
    this.#intake.tracker.finish(session.end);
    if (!(await this.#attempt(() => this.#stages.batch({ last: true })))) this.#gate.failed('monitor-fault');
    await this.#attempt(() => this.#settleGate());
    await this.#attempt(() => this.#stages.finish());
    const { results } = this.#stages;
    let finished = true;
    for (const outlet of this.#additions) if (!(await this.#attempt(() => outlet.finish?.(results)))) finished = false;
    await this.#stages.close();
    for (const outlet of this.#additions) await this.#attempt(() => outlet.closed?.());
    this.#stderr.flush();
    this.#supervisor.release();
    return { session, status: session.exitCode, finished, findings: results.findings };
  }

  wake(urgent: boolean): void {
    const hurried = urgent && this.#gate.holds;
    if (urgent) this.#take(hurried);
    if ((hurried || !urgent) && !this.#ended) this.#timer ??= setTimeout(() => this.#take(), BATCH_MS);
  }

  askedToEnd(): void {
    if (this.#ended) return;
    this.#intake.drain();
    this.#intake.tracker.shutdown();
    const isFirst = !this.#askedToEnd;
    this.#askedToEnd = true;
    this.#take();
    // The signal is passed on to the server first.
    if (isFirst)
      setImmediate(() => this.#ended || this.#additions.map((outlet) => outlet.askedToEnd?.(this.#stages.results)));
  }

  #take(hurried = false): void {
    if (this.#timer && !hurried) {
      clearTimeout(this.#timer);
      this.#timer = null;
    }
    if (this.#ended) return;
    const loading = this.#stages.files.loading(hurried);
    if (loading) return void loading.then(() => this.#take());
    try {
      this.#stages.batch({ hurried });
    } catch (error) {
      this.#fault(error);
    }
    if (hurried) noteWork('verdict');
    else this.#gate.look();
    this.#gate.pass();
    this.#supervisor.acknowledge();
    if (this.#intake.waiting) this.wake(false);
    if (this.#stages.memory.waiting) this.#secondLook ??= setTimeout(() => this.#lookAgain(), SECOND_LOOK_MS).unref();
    this.#followFate();
  }

  async #settleGate(): Promise<void> {
    const words = await this.#gate.settle();
    if (words === null) return;
    this.#session.exitCode = NOT_STARTED;
    for (const outlet of this.#additions) outlet.stopped?.(words);
  }

  #lookAgain(): void {
    this.#secondLook = null;
    this.#take();
  }

  #followFate(): void {
    const { errno, status, leftovers, inputEnded, done } = this.#intake.fate;
    const session = this.#session;
    if (errno !== undefined && session.exitCode === null) {
      const failure = new CommandError(this.#options.program ?? session.command[0] ?? '', errno);
      this.#say(failure.message);
      session.exitCode = failure.status;
    }
    session.exitCode ??= this.#gate.hasStopped ? NOT_STARTED : (status ?? null);
    if (inputEnded && !this.#inputEnded) for (const outlet of this.#additions) outlet.inputEnded?.();
    this.#inputEnded = inputEnded === true;
    // An engine ends what is left in a container just the same.
    if (leftovers && !this.#outlived && !session.container) this.#serverOutlived(leftovers);
    if (done) this.#end();
    // Once the server is gone, only a client that does not read its last output could keep us, or leftovers that go on.
    else if (this.#askedToEnd && session.exitCode !== null)
      setTimeout(() => (this.#outlived && this.#options.front) || this.#end(), LAST_OUTPUT_MS).unref();
  }

  #serverOutlived(leftovers: Leftovers): void {
    const { plan, addon, front, isClient } = this.#options;
    this.#outlived = true;
    this.#say(front ? keptNotice(plan, leftovers) : endedNotice(plan, leftovers, !isClient));
    if (!front) return;
    for (const outlet of this.#additions) void this.#attempt(() => outlet.outlived?.(this.#stages.results));
    // A client may wait for these to close. The relay closes the two that it has by itself.
    for (const fd of this.#supervisor.relays ? [2] : [0, 1, 2]) addon.letGo(fd);
    front.dismiss(this.#session.exitCode ?? 0);
  }

  /** False if it failed. */
  async #attempt(work: () => void | Promise<void>): Promise<boolean> {
    try {
      await work();
      return true;
    } catch (error) {
      this.#say(messageOf(error));
      return false;
    }
  }

  #say(message: string): void {
    this.#stderr.line(`callwatch: ${visible(this.#masker.text(message))}`);
  }

  #fault(error: unknown): void {
    this.#gate.failed('monitor-fault; "callwatch findings" has more');
    this.#intake.add(faultOf(error));
    // Only once, since a fault that comes with every batch would otherwise keep us busy.
    if (!this.#faulted) this.wake(false);
    this.#faulted = true;
  }
}

function sessionOf(plan: Plan, start: number): Session {
  const { server, request, manifest, baseline } = plan;
  return {
    ...{ id: randomId(12), server, command: request.command, cwd: process.cwd(), mode: request.mode, start },
    ...{ manifest: manifest?.path ?? null, baseline: baseline?.path ?? null },
    learning: learnsUnasked(plan),
    transport: request.upstream === undefined ? 'stdio' : 'http',
    ...{ protocolVersion: null, end: null, exitCode: null },
  };
}
