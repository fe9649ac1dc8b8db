import { causeOfBlock } from '../home/blocks.ts';
import { attempt } from '../model/error.ts';
import { atLeast, type Finding, isAlert } from '../model/finding.ts';
import { BLOCKED_PACKAGE } from '../model/policy.ts';
import { shortId } from '../store/ids.ts';
import type { Outlet } from './extension.ts';
import type { Cause, Stop, StopOptions } from './stop.ts';

/** After an alert of these rules there are events that nobody has judged, and nobody will. */
const UNJUDGED = /^(monitor-fault|unreadable-process)$/;

/** A message that JavaScript relays. It is `due` once so many bytes of records are judged, which the next batch tells. */
interface Waiter {
  due?: number;
  resolve(words: string | null): void;
}

/**
 * The judge's side of native/notif/gate.h. It says how far the session has been judged, and stops the server: at a
 * block in every session, and under the guard at an alert, or when judging fails.
 */
export class Gate implements Outlet {
  /** Whether the guard is on. */
  readonly holds: boolean;
  readonly #options: StopOptions;
  #stop: Promise<Stop> | null = null;
  #isBlocked = false;
  #waiting: Waiter[] = [];
  #settled: Promise<string | null> | null = null;

  constructor(options: StopOptions) {
    this.#options = options;
    this.holds = options.launch.patienceMs !== undefined;
  }

  get hasStopped(): boolean {
    return this.#stop !== null;
  }

  /** After each batch that has been stored. A session that `block` did not find in the store finds the block here. */
  look(): void {
    const { server, request } = this.#options.plan;
    const block = this.#stop ? null : attempt(() => causeOfBlock(request.home, server), null);
    if (block !== null) this.#stopFor({ block });
  }

  raised(alert: Finding): void {
    if (alert.source === 'policy' && alert.rule === BLOCKED_PACKAGE && !this.#stop)
      this.#stopFor({ forbidden: alert.message });
    if (!this.holds || this.#isBlocked) return;
    const blind = alert.reasons.find(({ rule, severity }) => isAlert(severity) && UNJUDGED.test(rule));
    if (atLeast(alert.severity, this.#options.plan.config.guard.minSeverity)) this.#stopFor({ alert });
    else if (blind) this.failed(`${blind.rule}; to see more, run "callwatch explain ${shortId(alert.id)}"`);
  }

  /** Under the guard, what cannot be judged does not pass. */
  failed(why: string): void {
    if (this.holds && !this.#stop) this.#stopFor({ unjudged: why });
  }

  /** All that the intake has given has been judged. */
  pass(): void {
    const { intake, supervisor } = this.#options;
    const { position, fate } = intake;
    if (fate.stopped) this.failed('judging had stalled');
    if (!this.holds || this.#stop || position === null) return;
    supervisor.pass(position, intake.tracker.conversation.awaitsListing);
    this.#waiting = this.#waiting.filter((waiter) => {
      waiter.due ??= position + supervisor.leftOver();
      if (position >= waiter.due) waiter.resolve(null);
      return position < waiter.due;
    });
  }

  /** The same gate, for messages that JavaScript relays. It gives null when all so far has passed, or what `settle` gives. */
  next(): Promise<string | null> {
    if (!this.holds && !this.#stop) return Promise.resolve(null);
    return this.#settled ?? new Promise((resolve) => this.#waiting.push({ resolve }));
  }

  /** Once every process has ended and been judged. Gives what the client has been told, if the server was stopped. */
  async settle(): Promise<string | null> {
    this.pass();
    this.#settled = this.#stop?.then((stop) => stop.settle()) ?? Promise.resolve(null);
    const words = await this.#settled;
    for (const { resolve } of this.#waiting.splice(0)) resolve(words);
    return words;
  }

  /** An alert about the server's code can come last of all. */
  async closed(): Promise<void> {
    await (await this.#stop)?.close();
  }

  #stopFor(cause: Cause): void {
    this.#options.supervisor.stop();
    this.#isBlocked = !('unjudged' in cause);
    const earlier = this.#stop;
    this.#stop = import('./stop.ts').then(async ({ Stop }) => new Stop(this.#options, cause, await earlier));
  }
}
