import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { release } from 'node:os';
import { createInterface } from 'node:readline';
import { INSTALLATION } from '../../home/installation.ts';
import { attempt, CallwatchError } from '../../model/error.ts';
import { platformProblem, thisPlatform } from '../../supervisor/platform.ts';
import type { Job, News, Trial } from '../job.ts';
import { mebibytes } from './limits.ts';
import { outerWall, SANDBOX } from './walls.ts';

const KEPT_STDERR = 16_384;
/** From this version, the kernel counts processes for each user namespace. */
const OLDEST_KERNEL = '5.14';
const HELP = 'docs/vetting.md has more, under "Where it cannot isolate"';

/** How a trial ended. With no `trial`, the judge gave no verdict, and `failure` says why. */
export interface Ending {
  readonly trial: Trial | null;
  readonly failure: string;
  readonly overLimit: boolean;
  /** Its end. The server can write anything there. */
  readonly stderr: string;
}

function setting(name: string): string {
  return attempt(() => readFileSync(`/proc/sys/${name.replaceAll('.', '/')}`, 'utf8').trim(), '');
}

function remedy(): string {
  const settings = [
    ['kernel.apparmor_restrict_unprivileged_userns', '1', '0'],
    ['kernel.unprivileged_userns_clone', '0', '1'],
    ['user.max_user_namespaces', '0', '10000'],
  ] as const;
  const [name, , value] = settings.find(([each, refusing]) => setting(each) === refusing) ?? [];
  if (name) return `Allow user namespaces with: sudo sysctl ${name}=${value}`;
  const asRoot = process.getuid?.() === 0 ? 'Run it as a user other than root. ' : '';
  return `${asRoot}It needs user namespaces, which containers often refuse; a virtual machine has them`;
}

function noIsolation(cause: string, way: string = remedy()): CallwatchError {
  const said = cause.replace(/^callwatch-sandbox: /, '').trim();
  return new CallwatchError(
    'unsupported',
    `the server cannot be isolated, so it was not run (${said}).\n${way}. ${HELP}`,
  );
}

/** Refuses before anything is fetched. */
export function requireIsolation(): void {
  const problem = platformProblem(thisPlatform());
  if (problem) throw new CallwatchError('unsupported', problem);
  if (release().localeCompare(OLDEST_KERNEL, 'en', { numeric: true }) < 0)
    throw noIsolation(`this is Linux ${release()}`, `Use Linux ${OLDEST_KERNEL} or later`);
  if (!existsSync(SANDBOX))
    throw noIsolation(`${SANDBOX} is missing`, `Build it with: node ${INSTALLATION}/scripts/compile.mjs`);
  // With no command it takes the steps, and then exits with 2.
  const { status, stderr, error } = spawnSync(SANDBOX, ['isolate', 'mount', 'proc', '/proc', ''], { encoding: 'utf8' });
  if (status !== 2) throw noIsolation(error?.message ?? stderr);
}

/** Runs a job in a new sandbox. Only the judge holds the pipe that the verdict comes through. */
export async function runTrial(job: Job, progress: (text: string) => void, stop: AbortSignal): Promise<Ending> {
  // In a session of its own, it has no terminal to type into.
  const child = spawn(SANDBOX, outerWall(job.view), { env: {}, cwd: '/', detached: true });
  const ending = { trial: null as Trial | null, failure: '', overLimit: false, stderr: '' };
  let [ready, refusal, stderrBytes] = [false, '', 0];
  const kill = (): void => void (child.pid && attempt(() => process.kill(-(child.pid as number), 'SIGKILL'), false));
  const cutOff = (why: string): void => {
    if (!ending.overLimit) Object.assign(ending, { failure: why, overLimit: true });
    kill();
  };
  const most = job.timeoutMs * job.limits.trialTimeouts;
  const deadline = setTimeout(() => cutOff(`was not done after ${most / 1000} s`), most);
  stop.addEventListener('abort', kill);
  child.stdin.on('error', () => {}).end(JSON.stringify(job));
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    ending.stderr = (ending.stderr + text).slice(-KEPT_STDERR);
    stderrBytes += text.length;
    if (stderrBytes > job.limits.outputBytes) cutOff(`wrote more than ${mebibytes(job.limits.outputBytes)} to stderr`);
  });
  createInterface({ input: child.stdout }).on('line', (line) => {
    const news = attempt<News | null>(() => JSON.parse(line), null);
    if (news === null) return;
    if ('ready' in news) ready = true;
    else if ('progress' in news) progress(news.progress);
    else if ('refusal' in news) refusal = news.refusal;
    else ending.trial = news.trial;
  });
  const [status, signal] = await once(child, 'close').finally(() => {
    clearTimeout(deadline);
    stop.removeEventListener('abort', kill);
  });
  stop.throwIfAborted();
  if (refusal) throw new CallwatchError('input', refusal);
  if (!ready && !ending.overLimit) throw noIsolation(ending.stderr.slice(0, 1000) || `status ${status ?? signal}`);
  if (ending.overLimit) return { ...ending, trial: null };
  return { ...ending, failure: `the judge ended with ${signal ?? `status ${status}`}, and gave no verdict` };
}
