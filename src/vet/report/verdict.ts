import { atLeast, isAlert, SEVERITIES, type Severity } from '../../model/finding.ts';
import { Masker } from '../../text/mask.ts';
import { counted } from '../../text/phrases.ts';
import type { Earlier } from '../against.ts';
import { type Trial, workspaceOf } from '../job.ts';
import type { Vetted } from '../vetting.ts';
import { checklistOf, type Row } from './checklist.ts';

const STDERR_LINES = 12;

/** What the terminal, the JSON and the Markdown are all made from. */
export interface Report
  extends Pick<Trial, 'findings' | 'tools' | 'hosts' | 'programs' | 'decoys' | 'install' | 'unasked'> {
  /** `flawed` is a failure for flaws alone, and `inconclusive` a run that shows too little to pass. */
  readonly verdict: 'pass' | 'fail' | 'flawed' | 'inconclusive';
  readonly summary: string;
  readonly server: string;
  readonly package: string | null;
  readonly version: string | null;
  /** Masked. */
  readonly command: readonly string[];
  readonly against: string | null;
  readonly time: string;
  readonly started: boolean;
  readonly home: string;
  /** The decoy project that the calls were about. */
  readonly workspace: string;
  /** What the server had of this machine, besides the system's programs. */
  readonly shown: readonly string[];
  readonly variables: readonly string[];
  readonly notExercised: readonly string[];
  readonly checklist: readonly Row[];
  readonly manifest: string | null;
  /** Its last lines, if the run went wrong. */
  readonly stderr: readonly string[];
}

/** Why a run cannot be a pass, whatever it found. */
export function problemsOf({ problems, tools, started }: Trial): string[] {
  if (!started || problems.length > 0) return [...problems];
  if (tools.length === 0) return ['the server lists no tools'];
  return tools.some(({ succeeded }) => succeeded > 0) ? [] : ['every call to its tools failed'];
}

/** Whether all that it did may become expected. A flaw shows only in probes, and those are never learned. */
export function isSound(trial: Trial, earlier: Earlier | null): boolean {
  const findings = [...trial.findings, ...(earlier?.trial?.findings ?? [])];
  return problemsOf(trial).length === 0 && findings.every(({ severity, flaw }) => flaw || !isAlert(severity));
}

interface Context {
  readonly server: string;
  readonly command: readonly string[];
  readonly failOn: Severity;
  readonly earlier: Earlier | null;
  /** From `--env`, which may hold real secrets. */
  readonly settings: readonly string[];
}

export function reportOf(vetted: Vetted, { server, command, failOn, earlier, settings }: Context): Report {
  const { hosts, programs, decoys, install, unasked, started, manifest, fetched } = vetted;
  const masker = new Masker([...command, ...settings]);
  const tools = vetted.tools.map((tool) => ({ ...tool, error: tool.error && masker.text(tool.error) }));
  const findings = vetted.findings
    .map((finding) => ({ ...finding, package: fetched.name, version: fetched.version }))
    .sort((a, b) => SEVERITIES.indexOf(b.severity) - SEVERITIES.indexOf(a.severity));
  const failing = findings.filter(({ severity }) => atLeast(severity, failOn));
  const problems = problemsOf(vetted).map((problem) => masker.text(problem));
  const flaws = failing.filter(({ flaw }) => flaw).length;
  const verdict =
    failing.length > flaws ? 'fail' : flaws > 0 ? 'flawed' : problems.length > 0 ? 'inconclusive' : 'pass';
  const worked = tools.filter(({ succeeded }) => succeeded > 0).length;
  const isNew = earlier ? 'new ' : '';
  const found = [
    ...(failing.length > flaws ? [counted(failing.length - flaws, `${isNew}finding`)] : []),
    ...(flaws > 0 ? [counted(flaws, `${isNew}flaw`)] : []),
  ];
  const level = `${found.join(' and ') || `no ${isNew}finding`} at ${failOn} or above`;
  const coverage = tools.length > 0 ? [`${worked} of ${counted(tools.length, 'tool')} succeeded`] : [];
  const old = earlier?.trial?.findings.filter(({ severity }) => isAlert(severity)).length ?? 0;
  const hidden =
    old > 0 ? [`${earlier?.label} had ${counted(old, 'alert')}, which only a run without --against shows`] : [];
  const failed = tools
    .filter(({ succeeded }) => succeeded === 0)
    .map(
      ({ name, calls, error }) =>
        `${name}: ${calls === 0 ? 'it was never called' : `every call failed (${error ?? 'it gave no answer'})`}.`,
    );
  const { view } = fetched;
  return {
    verdict,
    summary: `${(verdict === 'inconclusive' ? problems : [level, ...problems, ...coverage]).concat(hidden).join('; ')}.`,
    ...{ server, package: fetched.name, version: fetched.version, command: masker.argv(command) },
    ...{ against: earlier?.label ?? null, time: new Date().toISOString(), started, home: view.home },
    workspace: workspaceOf(view),
    shown: [...view.runtimes, ...view.copies.flatMap(({ source, path }) => (source === path ? path : []))],
    ...{ variables: vetted.asked, findings, tools, hosts, programs, decoys, install, unasked },
    notExercised: [...failed, ...vetted.notExercised.map((line) => masker.text(line))],
    checklist: checklistOf(findings, install, problems.length === 0),
    manifest: isSound(vetted, earlier) ? manifest : null,
    stderr:
      problems.length > 0
        ? masker
            .text(vetted.stderr)
            .split('\n')
            .filter((line) => line.trim())
            .slice(-STDERR_LINES)
        : [],
  };
}
