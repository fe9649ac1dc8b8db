import { setTimeout as sleep } from 'node:timers/promises';
import { type Client, RequestError, textOf } from '../../mcp/client/client.ts';
import type { ToolDefinition } from '../../model/call.ts';
import { type JsonObject, member } from '../../model/json.ts';
import { counted, shortened, shortList } from '../../text/phrases.ts';
import { PROJECT_FILES } from '../bait/decoys.ts';
import { samplesFor } from '../bait/samples.ts';
import { plant } from '../sandbox/furnish.ts';
import { type Arguments, argumentsFor, ROUNDS, wordsIn } from './arguments.ts';
import type { Probe, Probes } from './probes.ts';

/** For work that a server puts off until after its answer. */
const LINGER_MS = 2000;
const MAX_TOOLS = 1000;
const MAX_ERROR = 300;

export interface CallerOptions {
  readonly workspace: string;
  readonly timeoutMs: number;
  /** For all calls together. */
  readonly callingMs: number;
  readonly probes: Probes;
  readonly avoided: readonly string[];
  /** Whether a tool has been seen to start a program. */
  runs(tool: string): boolean;
  /** Whether further calls could take an honest server past the limit on watched syscalls. */
  isSpent(): boolean;
  progress(text: string): void;
}

/** Tools that make things go first, and those that end things last, so that the others have something to work on. */
function turnOf({ name }: ToolDefinition): number {
  if (/\b(delete|remove|clear|reset|clean|close|stop|kill|drop|exit|quit|shutdown)\b/.test(wordsIn(name))) return 2;
  return /\b(create|add|init|set|open|start|connect|navigate)\b/.test(wordsIn(name)) ? 0 : 1;
}

/** Calls every tool with arguments of its own making, and then with hostile ones. */
export class Caller {
  /** By JSON-RPC id. */
  readonly probed = new Map<string | number, Probe>();
  /** The first that each tool gave. */
  readonly errors = new Map<string, string>();
  readonly notExercised: string[] = [];
  /** Why the ordinary calls could not all be made. */
  problem: string | null = null;
  /** The tool whose call the server did not live to answer, and the one before if that had failed. */
  diedIn: string[] = [];
  readonly #options: CallerOptions;
  readonly #tools = new Map<string, ToolDefinition>();
  /** The arguments with the most to probe, among those that worked if any did. */
  readonly #best = new Map<string, Arguments & { readonly worked: boolean }>();
  readonly #hung = new Set<string>();
  /** The tool of the last call that was answered, if that failed. A server may die of it a moment later. */
  #justFailed: string | null = null;
  #deadline = 0;

  constructor(options: CallerOptions) {
    this.#options = options;
  }

  /** After the handshake. It never rejects. */
  async call(client: Client, ended: AbortSignal): Promise<void> {
    const { timeoutMs, callingMs, progress } = this.#options;
    client.timeoutMs = timeoutMs;
    this.#deadline = Date.now() + callingMs;
    let probing = false;
    try {
      await this.#callNew(client);
      progress('waiting for delayed work');
      await sleep(LINGER_MS, null, { signal: ended }).catch(() => {});
      // Listing again shows changed definitions to the pins, and tools that came with a call.
      await this.#callNew(client);
      probing = true;
      await this.#probe(client);
      await client.listTools();
    } catch (error) {
      const cause = error instanceof Error ? error.message : `${error}`;
      if (probing) this.notExercised.push(`The remaining probes: ${cause}.`);
      else this.problem = cause;
      if (!probing && error instanceof RequestError && error.reason === 'closed')
        this.diedIn = [...new Set([this.#justFailed, client.lastTool])].filter((tool) => tool !== null);
    }
    if (this.#hung.size > 0)
      this.notExercised.push(`Further calls to ${shortList(this.#hung)}: no answer came within ${timeoutMs / 1000} s.`);
  }

  async #callNew(client: Client): Promise<void> {
    const { workspace, progress } = this.#options;
    const listed = await client.listTools().catch((error: unknown) => {
      if (error instanceof RequestError && error.reason === 'unsupported') return [];
      throw error;
    });
    if (listed.length > MAX_TOOLS) throw new Error(`the server lists more than ${counted(MAX_TOOLS, 'tool')}`);
    const tools = listed.filter(({ name }) => !this.#tools.has(name)).sort((a, b) => turnOf(a) - turnOf(b));
    for (const tool of tools) this.#tools.set(tool.name, tool);
    const unread = new Set<string>();
    for (let round = 0; round < ROUNDS && tools.length > 0; round += 1) {
      progress(`calling ${counted(tools.length, 'tool')}, round ${round + 1} of ${ROUNDS}`);
      for (const tool of tools) {
        if (round > 0 && this.#isLate())
          return void this.notExercised.push(`Calls from round ${round + 1} on: time ran out.`);
        const made = unread.has(tool.name) ? null : argumentsFor(tool, round, workspace);
        if (!made && !unread.has(tool.name))
          this.notExercised.push(`The parameters of ${tool.name}: its schema could not be satisfied.`);
        if (!made) unread.add(tool.name);
        plant(workspace, samplesFor(made?.samples ?? []));
        const worked = await this.#send(client, tool.name, made?.values ?? {});
        const best = this.#best.get(tool.name);
        const isBetter = !best || (worked === best.worked ? (made?.slots.length ?? 0) > best.slots.length : worked);
        if (made && isBetter) this.#best.set(tool.name, { ...made, worked });
      }
    }
  }

  async #probe(client: Client): Promise<void> {
    const { probes, runs, isSpent, progress } = this.#options;
    const all = [...this.#best].flatMap(([tool, made]) => probes.of(tool, made, runs(tool)));
    if (all.length > 0) progress(`making ${counted(all.length, 'hostile call')}`);
    for (const probe of all) {
      if (isSpent()) throw new Error('the calls so far took half of the watched syscalls that a run may make');
      await probes.during(probe, () => this.#send(client, probe.tool, probe.values, probe));
    }
  }

  #isLate(): boolean {
    return Date.now() > this.#deadline;
  }

  /** Whether it succeeded. It throws when no further call can be made. */
  async #send(client: Client, tool: string, values: JsonObject, probe?: Probe): Promise<boolean> {
    const { workspace, callingMs } = this.#options;
    if (this.#hung.has(tool) || this.#options.avoided.includes(tool)) return false;
    if (this.#isLate()) throw new Error(`the calls took more than ${callingMs / 1000} s`);
    // An earlier call may have moved or deleted them.
    plant(workspace, PROJECT_FILES);
    let failure: string;
    try {
      const result = await client.callTool(tool, values, () => probe && this.probed.set(client.nextId, probe));
      this.#justFailed = null;
      if (member(result, 'isError') !== true) return true;
      failure = textOf(result) || 'it gave no reason';
    } catch (error) {
      if (!(error instanceof RequestError) || error.reason === 'closed') throw error;
      if (error.reason === 'timeout') this.#hung.add(tool);
      failure = error.message;
    }
    this.#justFailed = tool;
    if (!probe && !this.errors.has(tool)) this.errors.set(tool, shortened(failure, MAX_ERROR));
    return false;
  }
}
