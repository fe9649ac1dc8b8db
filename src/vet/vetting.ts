import type { WrittenBaseline } from '../model/baseline.ts';
import { isAlert } from '../model/finding.ts';
import { shortList } from '../text/phrases.ts';
import { lookedUpIn, namedIn } from './bait/variables.ts';
import type { Fetched } from './fetch.ts';
import { causeOf, overLimit, recordOf } from './findings.ts';
import type { Job, Trial } from './job.ts';
import { noDeeds } from './observer.ts';
import { type Ending, runTrial } from './sandbox/trial.ts';

const MAX_TRIALS = 4;
const MAX_PORTS = 16;

export interface VettingOptions extends Pick<Job, 'server' | 'scenario' | 'timeoutMs' | 'limits'> {
  /** From `--env`. One without a value gets a decoy. */
  readonly variables: ReadonlyMap<string, string | null>;
  readonly stop: AbortSignal;
  progress(text: string): void;
}

/** The last trial, with the alerts of those before it. */
export interface Vetted extends Trial {
  readonly fetched: Fetched;
  /** The variables that were given made-up values. */
  readonly asked: readonly string[];
  readonly stderr: string;
}

interface Retry {
  readonly job: Job;
  readonly why: string;
}

/** Tries a server until it has what it asks for, each time in a new sandbox. */
export async function vetServer(
  fetched: Fetched,
  baseline: WrittenBaseline | null,
  options: VettingOptions,
): Promise<Vetted> {
  const { server, scenario, timeoutMs, limits, variables, stop, progress } = options;
  const set = Object.fromEntries([...variables].flatMap(([name, value]) => (value === null ? [] : [[name, value]])));
  const withSet = (view: Job['view']): Job['view'] => ({ ...view, variables: { ...view.variables, ...set } });
  const wanted = [...variables].flatMap(([name, value]) => (value === null ? name : []));
  const guessed = (fetched.root ? lookedUpIn(fetched.root) : []).filter((name) => !variables.has(name));
  const plain = fetched.withoutScripts && withSet(fetched.withoutScripts);
  const named = new Set(wanted);
  let job: Job = {
    view: withSet(fetched.view),
    asked: [...wanted, ...guessed],
    ports: [],
    avoided: [],
    server,
    scenario,
    baseline,
    timeoutMs,
    limits,
  };

  const retryAfter = ({ trial, stderr }: Ending): Retry | null => {
    if (!trial || trial.cutOff) return null;
    const failing = trial.tools.filter(({ succeeded }) => succeeded === 0);
    const isStuck = !trial.started || failing.length * 2 > trial.tools.length;
    const complaints = isStuck ? namedIn([stderr, ...failing.map(({ error }) => error)].join('\n')) : [];
    const missing = complaints.filter((name) => !job.asked.includes(name) && !variables.has(name));
    for (const name of complaints) named.add(name);
    const ports = trial.unheard.slice(0, MAX_PORTS - job.ports.length);
    const asked = [...job.asked, ...missing];
    if (!trial.started && plain && job.view !== plain && trial.unasked.programs.length + missing.length === 0)
      return { job: { ...job, view: plain }, why: 'without its install scripts' };
    if (missing.length + ports.length > 0) {
      const reasons = [
        missing.length > 0 && `with ${shortList(missing)}`,
        ports.length > 0 && `listening on port ${shortList(ports.map(String))}`,
      ];
      return { job: { ...job, asked, ports: [...job.ports, ...ports] }, why: reasons.filter(Boolean).join(', and ') };
    }
    if (trial.diedIn.length > 0)
      return { job: { ...job, avoided: [...job.avoided, ...trial.diedIn] }, why: `without ${shortList(trial.diedIn)}` };
    // A secret that it only might use can turn on a way of signing in that cannot work here.
    const fewer = asked.filter((name) => named.has(name));
    const hangs = trial.problems.some((problem) => problem.includes('did not answer'));
    return !trial.started && !hangs && fewer.length < asked.length
      ? { job: { ...job, asked: fewer }, why: 'with fewer variables' }
      : null;
  };

  const trials: Trial[] = [];
  for (;;) {
    progress('building a sandbox');
    const ending = await runTrial(job, progress, stop);
    const trial = ending.trial ?? noVerdict(ending, server);
    trials.push(trial);
    const retry = trials.length < MAX_TRIALS ? retryAfter(ending) : null;
    if (retry) {
      progress(`trying again ${retry.why}`);
      job = retry.job;
      continue;
    }
    const notExercised = [
      ...trial.notExercised,
      ...(job.view === plain
        ? ['The server as its install scripts would leave it: they failed without a real network.']
        : []),
      ...(trial.unheard.length > 0
        ? [`What it would send to port ${shortList(trial.unheard.map(String))}: nothing listened there.`]
        : []),
      ...job.avoided.map(
        (tool) => `${tool}: the server ended during or just after a call to it, and was tried again without.`,
      ),
      ...job.view.withheld.map((file) => `${file}: the server was not shown it; --include shows a copy.`),
    ];
    return { ...together(trials, trial), notExercised, fetched, asked: job.asked, stderr: ending.stderr };
  }
}

function noVerdict({ failure, overLimit: cutOff }: Ending, server: string): Trial {
  return {
    ...{ started: false, cutOff, problems: [cutOff ? `the server ${failure}` : failure], notExercised: [] },
    findings: cutOff ? [recordOf(overLimit(failure, null), { session: '', server })] : [],
    ...{ tools: [], install: noDeeds(), unasked: noDeeds(), hosts: [], programs: [], decoys: [], unheard: [] },
    ...{ baseline: null, manifest: null, diedIn: [] },
  };
}

/** A server cannot unsay what it did by failing afterwards. */
function together(trials: readonly Trial[], last: Trial): Trial {
  const latestFirst = trials.toReversed();
  const findings = [...last.findings];
  for (const trial of latestFirst.slice(1)) {
    const known = new Set(findings.filter(({ severity }) => isAlert(severity)).map(causeOf));
    findings.push(...trial.findings.filter((finding) => isAlert(finding.severity) && !known.has(causeOf(finding))));
  }
  const decoys = new Map<string, Trial['decoys'][number]>();
  for (const decoy of latestFirst.flatMap((trial) => trial.decoys)) {
    const known = decoys.get(decoy.path);
    if (!known || (decoy.sent && !known.sent) || (decoy.read && !known.read)) decoys.set(decoy.path, decoy);
  }
  const union = (key: 'hosts' | 'programs'): string[] => [...new Set(trials.flatMap((trial) => trial[key]))].sort();
  const install = (latestFirst.find((trial) => trial.install.programs.length > 0) ?? last).install;
  return {
    ...last,
    findings,
    install,
    decoys: [...decoys.values()],
    hosts: union('hosts'),
    programs: union('programs'),
  };
}
