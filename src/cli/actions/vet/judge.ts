import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { Home } from '../../../home/home.ts';
import { CallwatchError, messageOf } from '../../../model/error.ts';
import type { Scenario } from '../../../model/scenario.ts';
import { updateBaseline } from '../../../policy/baseline/write.ts';
import { loadScenario } from '../../../policy/scenario/load.ts';
import { planFor } from '../../../session/plan.ts';
import { readStore } from '../../../store/reader.ts';
import { CommandError } from '../../../supervisor/launch.ts';
import { shortPath } from '../../../text/short-path.ts';
import { Examination } from '../../../vet/examination.ts';
import type { Job, News, Trial } from '../../../vet/job.ts';
import { STATE } from '../../../vet/sandbox/walls.ts';
import { suggest } from '../baselines/suggest.ts';
import { drive, type Play } from '../scenario/drive.ts';
import { describeMishap, Player } from '../scenario/player.ts';

// The program that runs inside the sandbox: `check`, with calls of its own. It takes a job on stdin, and answers on
// stdout. The server is given neither.

function tell(news: News): Promise<unknown> {
  return new Promise((written) => process.stdout.write(`${JSON.stringify(news)}\n`, written));
}

const progress = (text: string): void => void tell({ progress: text });

/** It is read here, where `$HOME`, `$CWD` and the variables are the sandbox's. */
function scenarioOf({ scenario, timeoutMs, limits }: Job): Scenario {
  const forStart = timeoutMs * limits.startTimeouts;
  if (scenario === null) return { path: '', timeoutMs: forStart, roots: null, steps: [] };
  const copy = join(STATE, 'scenario');
  writeFileSync(copy, Buffer.from(scenario.base64, 'base64'));
  try {
    return { ...loadScenario(copy), path: scenario.path };
  } catch (error) {
    throw new CallwatchError('input', messageOf(error).replaceAll(copy, scenario.path));
  }
}

async function examine(job: Job): Promise<Trial> {
  const { view, server } = job;
  const home = new Home(join(STATE, 'home'));
  const examination = await Examination.prepare(job, progress);
  const scenario = scenarioOf(job);
  const earlier = job.baseline;
  if (earlier) updateBaseline(home.baseline(server), () => earlier);
  const planned = await planFor({ command: view.command, home, mode: 'check', name: server });
  // A baseline that came with callwatch would vouch for a package by its name.
  const plan = { ...planned, baseline: earlier && planned.baseline };

  let unstarted: string | null = null;
  const play: Play = async (client, ended, output) => {
    void tell({ ready: true });
    examination.overhear(client, output);
    const played = await new Player(client, scenario).play(ended);
    unstarted = played.mishaps.find(({ line }) => line === null)?.cause ?? null;
    if (unstarted === null) await examination.call(client, ended);
    return played;
  };
  progress('starting the server');
  const { session, findings, mishaps } = await drive(
    { plan, extensions: [examination.extension()] },
    scenario,
    {},
    play,
  );

  const stored = readStore(home, (reader) => [...reader.list('findings')]) ?? [];
  const trial = examination.conclude(session.id, stored, unstarted);
  const inScenario = mishaps.filter(({ line, fails }) => line !== null && fails);
  const problems = [
    ...trial.problems,
    ...inScenario.map((mishap) => describeMishap(scenario, mishap)),
    ...(stored.length < findings.length ? ['the store lost some of the findings'] : []),
  ];
  const { baseline } = trial;
  if (!baseline || !trial.started) return { ...trial, problems, manifest: null };
  // The server's own text can make a baseline too large to write, which must not cost the verdict.
  const manifest = await Promise.resolve()
    .then(() => updateBaseline(home.baseline(server), () => baseline))
    .then(() => suggest(home, server))
    .then((text) => text.replaceAll(shortPath(view.project, view.home), () => '$CWD'))
    .catch(() => null);
  return { ...trial, problems, manifest };
}

try {
  await tell({ trial: await examine((await json(process.stdin)) as Job) });
  process.exit(0);
} catch (error) {
  const isInput = error instanceof CommandError || (error instanceof CallwatchError && error.code === 'input');
  if (isInput) await tell({ refusal: error.message });
  else console.error(messageOf(error));
  process.exit(1);
}
