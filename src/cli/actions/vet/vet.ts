import { rmSync } from 'node:fs';
import { constants, tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { readSource } from '../../../disk/read.ts';
import { writeAtomically } from '../../../disk/write.ts';
import { realPath, statsOf } from '../../../machine/links.ts';
import type { WrittenBaseline } from '../../../model/baseline.ts';
import { CallwatchError, messageOf, NOT_STARTED } from '../../../model/error.ts';
import type { Severity } from '../../../model/finding.ts';
import { STOP_SIGNALS } from '../../../model/signals.ts';
import { formatBaseline, readBaseline } from '../../../policy/baseline/write.ts';
import { serverName } from '../../../server/server-name.ts';
import { randomId } from '../../../session/random-id.ts';
import { visibleJson } from '../../../text/terminal.ts';
import { commandFor, type Earlier, forVersion, onlyNew } from '../../../vet/against.ts';
import { fetchServer } from '../../../vet/fetch.ts';
import { markdownOf } from '../../../vet/report/markdown.ts';
import { linesOf } from '../../../vet/report/text.ts';
import { isSound, problemsOf, type Report, reportOf } from '../../../vet/report/verdict.ts';
import { LIMITS } from '../../../vet/sandbox/limits.ts';
import { requireIsolation } from '../../../vet/sandbox/trial.ts';
import { type VettingOptions, vetServer } from '../../../vet/vetting.ts';
import { checkWritable } from '../../options/output-file.ts';
import { complain } from '../../output/exit.ts';
import { RECORD_JSON } from '../../output/json.ts';
import { print } from '../../output/stdout.ts';
import { inert } from '../scenario/report.ts';

export interface VetOptions {
  readonly scenario?: string;
  readonly against?: string;
  readonly report?: string;
  readonly saveBaseline?: string;
  readonly printManifest?: boolean;
  readonly env?: readonly string[];
  readonly include?: readonly string[];
  readonly timeout: number;
  readonly failOn: Severity;
  readonly json?: boolean;
}

function say(text: string): void {
  process.stderr.write(`${inert(`callwatch: ${text}`)}\n`);
}

/** Gives the exit status. Nothing here opens the user's store, config or baselines. */
export async function vet(command: readonly string[], options: VetOptions): Promise<number> {
  const { report, saveBaseline, scenario, against } = options;
  if (report !== undefined) checkWritable('--report', report, [scenario, against, saveBaseline]);
  if (saveBaseline !== undefined) {
    checkWritable('--save-baseline', saveBaseline, [scenario]);
    // Only a baseline is replaced, so that a slip costs no other file.
    readBaseline(saveBaseline);
  }
  process.stderr.on('error', () => {});
  const stopping = new AbortController();
  for (const name of STOP_SIGNALS) process.on(name, () => stopping.abort(128 + constants.signals[name]));
  // It is made only if something is fetched.
  const directory = join(realPath(tmpdir()), `callwatch-vet-${randomId(16)}`);
  try {
    return await deliver(...(await examine(command, options, directory, stopping.signal)), options);
  } catch (error) {
    if (stopping.signal.aborted) return stopping.signal.reason;
    if (!(error instanceof CallwatchError && error.code === 'unsupported')) throw error;
    complain(error);
    return NOT_STARTED;
  } finally {
    rmSync(directory, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** Takes `env A=b` from the front of a command, as `--env A=b`. */
function withVariables(typed: readonly string[], flags: readonly string[]): [string[], VettingOptions['variables']] {
  const start = basename(typed[0] ?? '') === 'env' ? typed.findIndex((word, at) => at > 0 && !/^\w+=/.test(word)) : 0;
  const at = start > 0 && !typed[start]?.startsWith('-') ? start : 0;
  const variables = [...typed.slice(1, at), ...flags].map((word) => {
    const [, name, value = null] = /^([a-z_]\w*)(?:=(.*))?$/is.exec(word) ?? [];
    if (name === undefined) throw new CallwatchError('usage', `--env ${word}: write NAME=VALUE, or NAME for a decoy`);
    return [name, value] as const;
  });
  return [typed.slice(at), new Map(variables)];
}

async function examine(
  typed: readonly string[],
  options: VetOptions,
  directory: string,
  stop: AbortSignal,
): Promise<[Report, WrittenBaseline | null]> {
  const { against, include = [], failOn } = options;
  const [command, variables] = withVariables(typed, options.env ?? []);
  const scenario =
    options.scenario === undefined
      ? null
      : { path: options.scenario, base64: readSource(options.scenario).toString('base64') };
  const isFile =
    against !== undefined && !/\.(tgz|whl)$/.test(against) && (statsOf(against)?.isFile() || /\.ya?ml$/.test(against));
  const saved = isFile ? readBaseline(against) : null;
  if (isFile && !saved) throw new CallwatchError('input', `--against ${against}: there is no such baseline`);
  const oldCommand = against === undefined || saved ? null : commandFor(command, against);
  requireIsolation();

  const server = serverName(command, process.cwd());
  const common = { limits: LIMITS, stop, progress: say };
  const vetting = { ...common, server, scenario, variables, timeoutMs: options.timeout * 1000 };
  const fetch = (words: readonly string[]) =>
    fetchServer(words, { ...common, directory: join(directory, randomId(4)), include });
  let earlier: Earlier | null = saved && { label: `${against}`, baseline: saved, trial: null };
  const fetched = await fetch(command);
  if (oldCommand) {
    const old = await vetServer(await fetch(oldCommand), null, {
      ...vetting,
      progress: (text) => say(`${against}: ${text}`),
    });
    const [problem] = problemsOf(old);
    if (problem || !old.baseline)
      throw new CallwatchError(
        'input',
        `--against ${against}: ${problem}, so there is nothing to compare with; leave it out`,
      );
    earlier = { label: `${against}`, baseline: old.baseline, trial: old };
  }
  const vetted = await vetServer(fetched, earlier && forVersion(earlier.baseline, fetched.version), vetting);
  const context = { server, command: typed, failOn, earlier, settings: options.env ?? [] };
  const report = reportOf(earlier ? onlyNew(vetted, earlier) : vetted, context);
  return [report, isSound(vetted, earlier) ? vetted.baseline : null];
}

async function deliver(report: Report, baseline: WrittenBaseline | null, options: VetOptions): Promise<number> {
  const findings = report.findings.map((finding) => ({ ...RECORD_JSON.findings(finding), flaw: finding.flaw }));
  const text = `${linesOf(report).map(inert).join('\n')}\n`;
  if (options.json) await print(`${visibleJson({ ...report, findings })}\n`);
  else if (!options.printManifest) await print(text);
  else {
    process.stderr.write(text);
    if (report.manifest === null) say('there is no manifest, since it would allow all that the server did');
    else await print(report.manifest);
  }
  if (options.report !== undefined) save(options.report, markdownOf(report));
  if (options.saveBaseline !== undefined) {
    if (baseline) save(options.saveBaseline, formatBaseline(baseline));
    else say(`${options.saveBaseline} was not saved, since a baseline would make all that the server did expected`);
  }
  return report.verdict === 'pass' ? 0 : 1;
}

function save(path: string, text: string): void {
  try {
    writeAtomically(path, text, { mode: 0o644 });
    say(`wrote ${path}`);
  } catch (error) {
    throw new CallwatchError('store', `cannot write ${path}: ${messageOf(error)}`);
  }
}
