import { statsOf } from '../machine/links.ts';
import type { Call } from '../model/call.ts';
import type { Event } from '../model/event.ts';
import { type Finding, type Reason, SEVERITIES } from '../model/finding.ts';
import { directoryOf } from '../model/paths.ts';
import type { Process } from '../model/process.ts';
import type { Session } from '../model/session.ts';
import { Masker } from '../text/mask.ts';
import { secrecyOf } from '../text/secrets.ts';
import { monitorIdentity } from './liveness.ts';
import type { Extra } from './traits.ts';

export type Row = Record<string, string | number | null>;

export const CALL_COLUMNS = 'seq, call_id, method, tool, arguments, traceparent, start, "end", outcome';

const MAX_NAME_LENGTH = 512;
const MAX_TEXT_LENGTH = 8192;
const MAX_DIFF_LENGTH = 131_072;
const MAX_ARGV_LENGTH = 16_384;
const MAX_ARGUMENT_LENGTH = 4096;
const MAX_CANDIDATES = 64;

/** Turns one session's model objects into column values. All text from outside is masked and bounded here. */
export class Rows {
  readonly #session: Session;
  readonly #masker: Masker;
  readonly #monitor = monitorIdentity();
  readonly #command: string;
  #lastExe: [raw: string | null, masked: string | null] = [null, null];

  constructor(session: Session) {
    this.#session = session;
    this.#masker = new Masker(session.command);
    this.#command = JSON.stringify(this.#argv(session.command));
  }

  session(lostEvents: number): Row {
    const { id, server, cwd, mode, start, end, exitCode, manifest, baseline, protocolVersion } = this.#session;
    const { client, secretVariables } = this.#session;
    return {
      ...{ id, server, mode, start, end, manifest, baseline },
      command: this.#command,
      cwd: this.#text(cwd),
      transport: this.#session.transport ?? 'stdio',
      exit_code: exitCode,
      protocol_version: protocolVersion && this.#text(protocolVersion, MAX_NAME_LENGTH),
      package: this.#session.package ? this.#text(this.#session.package, MAX_NAME_LENGTH) : null,
      version: this.#session.version ?? null,
      learning: Number(this.#session.learning ?? false),
      surroundings: this.#surroundings(),
      digest: this.#session.digest ?? null,
      client: client ? this.#text(client, MAX_NAME_LENGTH) : null,
      secret_variables: secretVariables
        ? JSON.stringify(secretVariables.map((name) => this.#text(name, MAX_NAME_LENGTH)))
        : null,
      container: this.#session.container ? JSON.stringify(this.#session.container) : null,
      monitor: this.#monitor,
      lost_events: lostEvents,
    };
  }

  process({ seq, pid, parent, born, exe, argv, role }: Process): Row {
    return {
      ...{ seq, pid, born, role },
      parent: parent?.seq ?? null,
      exe: exe && this.#text(exe),
      argv: argv && JSON.stringify(this.#argv(argv)),
    };
  }

  /** The values of `CALL_COLUMNS`. */
  call({ seq, callId, method, tool, arguments: given, traceparent, start, end, outcome }: Call): unknown[] {
    return [
      seq,
      JSON.stringify(typeof callId === 'string' ? this.#text(callId, MAX_NAME_LENGTH) : callId),
      this.#text(method, MAX_NAME_LENGTH),
      this.#text(tool, MAX_NAME_LENGTH),
      JSON.stringify(this.#masker.json(given)),
      traceparent && this.#text(traceparent, MAX_NAME_LENGTH),
      start,
      end,
      outcome,
    ];
  }

  finding(finding: Finding): Row {
    const { id, time, severity, source, rule, call, op, count, revision } = finding;
    const reasons = finding.reasons.map((reason: Reason) => ({
      ...reason,
      message: this.#text(reason.message),
      detail: reason.detail && this.#text(reason.detail, reason.source === 'pin' ? MAX_DIFF_LENGTH : MAX_TEXT_LENGTH),
    }));
    return {
      ...{ id, time, severity, source, rule, call, op, count, revision },
      rank: SEVERITIES.indexOf(severity),
      blocked: Number(finding.blocked),
      message: this.#text(finding.message),
      reasons: JSON.stringify(reasons),
      tool: finding.tool && this.#text(finding.tool, MAX_NAME_LENGTH),
      target: finding.target && this.#text(finding.target),
      targets: JSON.stringify(finding.targets.map((target) => this.#text(target))),
      events: JSON.stringify(finding.events),
    };
  }

  target({ target }: Event): string {
    return this.#text(target);
  }

  exe({ exe }: Event): string | null {
    if (exe !== this.#lastExe[0]) this.#lastExe = [exe, exe && this.#text(exe)];
    return this.#lastExe[1];
  }

  /** With `relative`, its run already says what it was asked for as. */
  extra(event: Event, relative: boolean): string | null {
    const { containerPath, from, host, argv, flags, candidates, file, count } = event;
    const requested = relative ? null : event.requested;
    const links = file?.links ?? 1;
    if (
      !(containerPath || requested || from || host || argv || candidates) &&
      flags.length === 0 &&
      links === 1 &&
      count === 1
    )
      return null;
    const extra: Extra = {};
    if (containerPath) extra.containerPath = this.#text(containerPath);
    if (requested) extra.requested = this.#text(requested);
    if (from) extra.from = this.#text(from);
    if (host) extra.host = this.#text(host);
    if (argv) extra.argv = this.#argv(argv);
    if (flags.length > 0) extra.flags = flags;
    if (candidates) {
      extra.candidates = candidates
        .slice(0, MAX_CANDIDATES)
        .map(({ seq, tool }: Call) => ({ seq, tool: this.#text(tool, MAX_NAME_LENGTH) }));
    }
    if (links !== 1) extra.links = links;
    if (count !== 1) extra.count = count;
    return JSON.stringify(extra);
  }

  /** A secret may look like a path or a host, so of a variable that may hold one only a file that exists is kept. */
  #surroundings(): string | null {
    const { surroundings } = this.#session;
    const settings = surroundings?.settings?.filter((one) =>
      'path' in one
        ? one.name === 'argv' || statsOf(secrecyOf(one.name) ? one.path : directoryOf(one.path)) !== null
        : secrecyOf(one.name) === null,
    );
    const masked = (_: string, value: unknown): unknown => (typeof value === 'string' ? this.#text(value) : value);
    return surroundings ? JSON.stringify({ ...surroundings, settings }, masked) : null;
  }

  #text(text: string, limit: number = MAX_TEXT_LENGTH): string {
    return shorten(this.#masker.text(text), limit);
  }

  #argv(argv: readonly string[]): string[] {
    const kept: string[] = [];
    let room = MAX_ARGV_LENGTH;
    for (const argument of argv) {
      if (room <= 0) break;
      kept.push(argument);
      room -= Math.min(argument.length, MAX_ARGUMENT_LENGTH) + 3;
    }
    const masked = this.#masker.argv(kept).map((argument: string) => shorten(argument, MAX_ARGUMENT_LENGTH));
    return kept.length < argv.length ? [...masked, `… ${argv.length - kept.length} more`] : masked;
  }
}

/** Cuts from the middle, so that a path keeps its file name. */
function shorten(text: string, limit: number): string {
  return text.length <= limit ? text : `${text.slice(0, limit - 257)}…${text.slice(-256)}`;
}
