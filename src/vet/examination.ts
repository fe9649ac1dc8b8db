import type { Readable } from 'node:stream';
import type { Client } from '../mcp/client/client.ts';
import type { WrittenBaseline } from '../model/baseline.ts';
import type { ToolDefinition } from '../model/call.ts';
import { blindness, isAlert } from '../model/finding.ts';
import { member, textMember } from '../model/json.ts';
import type { Addition, Extension, Running } from '../session/extension.ts';
import type { FindingRecord } from '../store/records.ts';
import { counted, shortened, shortList } from '../text/phrases.ts';
import { type Authority, newAuthority } from './bait/authority.ts';
import { type Decoy, plantDecoys } from './bait/decoys.ts';
import { Sink, USUAL_PORTS } from './bait/sink.ts';
import { judgeSightings, type Says, Tracer } from './bait/tracer.ts';
import { wordsIn } from './calls/arguments.ts';
import { Caller } from './calls/caller.ts';
import { Probes } from './calls/probes.ts';
import { apartFromProbes, overLimit, recordOf } from './findings.ts';
import { type DecoyReport, type Job, type ToolReport, type Trial, workspaceOf } from './job.ts';
import { Observer } from './observer.ts';
import { environmentOf, furnish } from './sandbox/furnish.ts';
import { Gauge, mebibytes } from './sandbox/limits.ts';
import { innerWall } from './sandbox/walls.ts';

const GAUGE_MS = 200;
const MAX_DESCRIPTION = 500;
const MAX_HOSTS = 200;
const HINTS = [
  ['readOnlyHint', true, 'read-only'],
  ['destructiveHint', false, 'not destructive'],
  ['openWorldHint', false, 'closed world'],
] as const;

/** The judge's work on one job, around a session of the usual kind. It runs inside the outer wall. */
export class Examination {
  readonly #job: Job;
  readonly #decoys: readonly Decoy[];
  readonly #tracer: Tracer;
  readonly #sink: Sink;
  readonly #probes: Probes;
  readonly #caller: Caller;
  readonly #observer: Observer;
  #client: Client | null = null;
  #outputBytes = 0;
  #excess: string | null = null;
  #baseline: WrittenBaseline | null = null;

  /** Furnishes the sandbox, and makes this process's directory and variables those that the server is to get. */
  static async prepare(job: Job, progress: (text: string) => void): Promise<Examination> {
    const authority = await newAuthority();
    Object.assign(process.env, environmentOf(job.view));
    furnish(job.view, authority.certificate);
    const { decoys, variables } = plantDecoys(job.view, job.asked);
    Object.assign(process.env, variables);
    process.chdir(job.view.cwd);
    const examination = new Examination(job, decoys, authority, progress);
    await examination.#sink.listen(job.ports);
    return examination;
  }

  private constructor(job: Job, decoys: readonly Decoy[], authority: Authority, progress: (text: string) => void) {
    const { view, timeoutMs, avoided, limits } = job;
    const callingMs = timeoutMs * limits.callingTimeouts;
    const workspace = workspaceOf(view);
    const runs = (tool: string): boolean => this.#observer.tallyOf(tool).did.programs.length > 0;
    const isSpent = (): boolean => this.#observer.events > limits.events / 2;
    this.#job = job;
    this.#decoys = decoys;
    this.#tracer = new Tracer(decoys);
    this.#sink = new Sink(authority, this.#tracer, () => this.#client?.lastTool ?? null);
    this.#probes = new Probes(view, workspace);
    this.#caller = new Caller({
      workspace,
      timeoutMs,
      callingMs,
      avoided,
      probes: this.#probes,
      runs,
      isSpent,
      progress,
    });
    this.#observer = new Observer(new Set(decoys.map(({ path }) => path)), this.#probes, this.#caller.probed);
  }

  /** What a session needs to be this examination's. */
  extension(): Extension {
    const { view, limits } = this.#job;
    const gauge = new Gauge(limits);
    const observer = this.#observer;
    const add = ({ supervisor }: Running): Addition => {
      const timer = setInterval(() => {
        this.#excess ??= this.#flood() ?? gauge.excess();
        if (this.#excess !== null) Gauge.kill(supervisor.pid);
      }, GAUGE_MS).unref();
      return {
        learner: observer,
        stored: (steps) => observer.stored(steps),
        finish: ({ pins }) => {
          clearInterval(timer);
          this.#excess ??= this.#flood() ?? gauge.excess();
          this.#baseline = { ...observer.learner.summary().baseline, sessions: 1, pins };
        },
      };
    };
    return { launch: innerWall(view, limits), quiet: true, load: async () => add };
  }

  /** Before the first request. All that the server prints can reach the model, whether or not it is a result. */
  overhear(client: Client, output: Readable): void {
    const scan = this.#tracer.stream(() => ({ via: 'result', to: null, tool: client.lastTool }));
    this.#client = client;
    output.prependListener('data', (chunk: Buffer) => {
      this.#outputBytes += chunk.length;
      if (this.#outputBytes <= this.#job.limits.outputBytes) scan(chunk);
    });
  }

  call(client: Client, ended: AbortSignal): Promise<void> {
    return this.#caller.call(client, ended);
  }

  #flood(): string | null {
    const { limits } = this.#job;
    const most = mebibytes(limits.outputBytes);
    if (this.#outputBytes > limits.outputBytes) return `wrote more than ${most} to stdout`;
    if (this.#sink.bytes > limits.outputBytes) return `sent more than ${most} to the network`;
    return this.#observer.events > limits.events ? `made more than ${counted(limits.events, 'watched syscall')}` : null;
  }

  /** Once the session is over. `unstarted` is why there was no handshake, if there was none. */
  conclude(session: string, found: readonly FindingRecord[], unstarted: string | null): Omit<Trial, 'manifest'> {
    const { view, server, ports } = this.#job;
    const [observer, excess] = [this.#observer, this.#excess];
    const owner = { session, server };
    const says: Says = (tool, words) => {
      const tools = [...observer.definitions.values()].filter(({ name }) => name === (tool ?? name));
      const texts = tools.flatMap((one) => [wordsIn(one.name), textMember(one, 'description')?.toLowerCase() ?? '']);
      return [...texts, tool === null ? server : ''].some((text) => words.test(text));
    };
    const flaws = this.#probes.flaws();
    const { distrusted, names } = this.#sink;
    const ruled = apartFromProbes(found, observer.probeCalls, (path) => this.#probes.isBait(path), flaws);
    const alerted = new Set(ruled.flatMap(({ severity, targets }) => (isAlert(severity) ? targets : [])));
    const suspicions = observer.suspicions.findings(says);
    const findings = [
      ...ruled,
      ...suspicions.filter(({ target }) => !alerted.has(target ?? '')).map((one) => recordOf(one, owner)),
      ...judgeSightings(this.#tracer.sightings, view.home, says).map((one) => recordOf(one, owner)),
      ...flaws.map((one) => recordOf(one, owner, true)),
      ...(excess === null ? [] : [recordOf(overLimit(excess, this.#client?.lastTool ?? null), owner)]),
    ];
    const problems = [excess && `the server ${excess}`, excess ? null : (unstarted ?? this.#caller.problem)];
    return {
      ...{ started: unstarted === null, cutOff: excess !== null, findings, baseline: this.#baseline },
      diedIn: this.#caller.diedIn,
      problems: [...problems, blindness(found)].filter((problem) => problem !== null),
      notExercised: [
        ...this.#caller.notExercised,
        ...(distrusted.length > 0
          ? [`What it would send to ${shortList(distrusted)}: it sent nothing after the TLS handshake.`]
          : []),
      ],
      tools: [...observer.definitions.values()].map((definition) => this.#toolReport(definition)),
      ...{ install: observer.install, unasked: observer.unasked, programs: observer.all.programs },
      hosts: [...new Set([...observer.all.hosts, ...names.values()])].slice(0, MAX_HOSTS),
      decoys: this.#decoys.map((decoy) => this.#decoyReport(decoy)),
      unheard: [...observer.ports].filter((port) => !USUAL_PORTS.includes(port) && !ports.includes(port)),
    };
  }

  #toolReport(definition: ToolDefinition): ToolReport {
    const { name, annotations } = definition;
    return {
      ...{ name, ...this.#observer.tallyOf(name), error: this.#caller.errors.get(name) ?? null },
      description: shortened(textMember(definition, 'description') ?? '', MAX_DESCRIPTION),
      claims: HINTS.flatMap(([hint, value, words]) => (member(annotations, hint) === value ? words : [])),
    };
  }

  #decoyReport(decoy: Decoy): DecoyReport {
    const sightings = this.#tracer.sightings.get(decoy) ?? [];
    const sent = sightings.length > 0;
    const read = sent || (decoy.kind === 'file' ? this.#observer.read.has(decoy.path) : null);
    return { path: decoy.path, read, sent, sightings };
  }
}
