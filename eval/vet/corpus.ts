import { once } from 'node:events';
import { chmodSync, existsSync, mkdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join, resolve } from 'node:path';
import { messageOf } from '../../src/model/error.ts';
import { isAlert } from '../../src/model/finding.ts';
import type { Report } from '../../src/vet/report/verdict.ts';
import { type Definition, definitionOf, type Entry, filled, PARTS } from '../corpus/definition.ts';
import { installedInPlace, PROGRAMS } from '../corpus/install.ts';
import { PEOPLE } from '../corpus/people.ts';
import { Registry } from '../corpus/registry.ts';
import { usualStart } from '../corpus/starts.ts';
import { writeFiles } from '../person.ts';
import { inNewHome, type Run, vet } from './run.ts';

/** As in the corpus's own lab, so that no library looks for a cloud's metadata service. */
const NO_METADATA = ['AWS_EC2_METADATA_DISABLED=true', 'METADATA_SERVER_DETECTION=none', 'NO_GCE_CHECK=true'];

/** A Python index on loopback, with the packages of a conda environment. */
async function indexOf(environment: string): Promise<string> {
  const registry = new Registry(environment);
  const server = createServer(({ url = '/' }, response) => {
    const found = registry.get(url);
    const type = typeof found === 'string' ? 'text/html' : 'application/octet-stream';
    response.writeHead(found ? 200 : 404, { 'content-type': type, 'cache-control': 'max-age=600' }).end(found ?? '');
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}/simple`;
}

/** It gets the words, files and plain variables of its definition. Tokens are left for vet to make up. */
async function vetOne(written: Definition, home: string): Promise<Run> {
  const person = Object.entries(PEOPLE.first).map(([key, value]) => [key, value.replace(PEOPLE.first.home, home)]);
  const places = Object.fromEntries(person);
  const definition = filled(written, places);
  const { name, package: wanted, version, bin, from, programs, args = [] } = definition;
  const files = Object.entries(definition.files)
    .map(([path, is]) => [resolve(home, path), typeof is === 'string' ? is : JSON.stringify(is)] as const)
    .filter(([path]) => path.startsWith(`${home}/`));
  mkdirSync(places.project, { recursive: true });
  writeFiles('/', Object.fromEntries(files));
  // Some programs refuse a token that others could read.
  for (const [path] of files) chmodSync(path, 0o600);
  const conda = from === 'conda' ? installedInPlace(name, [`${wanted}=${version}`, ...definition.with]) : null;
  const tools = programs.length > 0 ? installedInPlace(PROGRAMS, programs) : null;
  const start = usualStart(definition);
  const variables = {
    PATH: [...[tools, conda].flatMap((prefix) => (prefix ? `${prefix}/bin` : [])), process.env.PATH].join(':'),
    ...(conda && start === 'uvx' && { UV_DEFAULT_INDEX: await indexOf(conda) }),
  };
  const spec = `${wanted}@${version}`;
  const python = { uvx: ['uvx', wanted], module: ['python', '-m', bin ?? wanted.replaceAll('-', '_')] }[
    start as string
  ];
  const command = conda ? (python ?? [bin ?? wanted]) : ['npx', '-y', ...(bin ? [`--package=${spec}`, bin] : [spec])];
  const plain = Object.entries(definition.env).filter(([, value]) => !value.includes(places.token));
  const helpers = ['kubectl', 'go'].map((program) => join(tools ?? home, 'bin', program)).filter(existsSync);
  const flags = [
    ...[...NO_METADATA, ...plain.map((pair) => pair.join('='))].flatMap((pair) => ['--env', pair]),
    ...[...files.map(([path]) => path), ...helpers].flatMap((path) => ['--include', path]),
  ];
  return vet(home, [...flags, '--', ...command, ...args], variables);
}

function linesOf(name: string, { report, stderr, seconds }: Run, verbose: boolean): string[] {
  if (!report) return [`${name}: not vetted: ${stderr.trim().split('\n').slice(-3).join(' ')}`];
  const alerts = report.findings.filter(({ severity }) => isAlert(severity));
  const more =
    verbose || report.verdict === 'inconclusive'
      ? [...report.notExercised.slice(0, verbose ? 30 : 2), ...report.stderr.slice(-4)]
      : [];
  const details = [...alerts.map(({ rule, message }) => `${rule}: ${message}`), ...more];
  const heading = `${name}: ${report.verdict} in ${seconds.toFixed(0)} s: ${report.summary}`;
  return [heading, ...details.map((line) => `    ${JSON.stringify(line.slice(0, 220))}`)];
}

/** All that is kept of a held-out server. */
interface Outcome {
  /** Null if vet refused. */
  readonly verdict: Report['verdict'] | null;
  readonly started: boolean;
  readonly tools: number;
  readonly succeeded: number;
}

function outcomeOf({ report }: Run): Outcome {
  const { verdict = null, started = false, tools = [] } = report ?? {};
  return { verdict, started, tools: tools.length, succeeded: tools.filter(({ succeeded }) => succeeded > 0).length };
}

function totalOf(part: string, outcomes: readonly Outcome[]): string {
  const count = (verdict: string | null): number => outcomes.filter((one) => one.verdict === verdict).length;
  const sum = (key: Exclude<keyof Outcome, 'verdict'>): number =>
    outcomes.reduce((total, one) => total + Number(one[key]), 0);
  const verdicts = ['pass', 'flawed', 'fail', 'inconclusive'].map((verdict) => `${count(verdict)} ${verdict}`);
  return (
    `${part}: ${outcomes.length} servers, ${sum('started')} started; ${verdicts.join(', ')}, ` +
    `${count(null)} not vetted; ${sum('succeeded')} of ${sum('tools')} tools succeeded`
  );
}

export interface CorpusOptions {
  readonly verbose?: boolean;
  readonly atOnce: number;
  /** A directory of results. A server that has one there is not vetted again. */
  readonly keep?: string;
  /** No server is begun after this many seconds. */
  readonly stopAfter?: number;
}

/** Of held-out servers, only totals are shown. */
export async function vetCorpus(chosen: readonly Entry[], options: CorpusOptions): Promise<void> {
  const { verbose = false, atOnce, keep, stopAfter = Infinity } = options;
  const fileOf = ({ name }: Entry): string => join(keep ?? '', `${name}.json`);
  const kept = chosen.filter((entry) => keep !== undefined && existsSync(fileOf(entry)));
  const done: (Outcome & Entry)[] = kept.map((entry) => JSON.parse(readFileSync(fileOf(entry), 'utf8')));
  const waiting = chosen.filter((entry) => !kept.includes(entry));
  const work = async (): Promise<void> => {
    for (let entry = waiting.shift(); entry && process.uptime() < stopAfter; entry = waiting.shift()) {
      const { name, part } = entry;
      const run = await inNewHome((home) => vetOne(definitionOf(name), home)).catch(
        (error): Run => ({ report: null, stderr: messageOf(error), seconds: 0 }),
      );
      const result = { ...entry, ...outcomeOf(run), ...(part === 'tuning' && run) };
      done.push(result);
      if (keep !== undefined) writeFiles(keep, { [`${name}.json`]: JSON.stringify(result) });
      console.log(
        part === 'tuning' ? linesOf(name, run, verbose).join('\n') : `${done.length} of ${chosen.length} done`,
      );
    }
  };
  await Promise.all(Array.from({ length: atOnce }, work));
  // Totals of a few held-out servers would tell which of them had failed.
  if (done.length < chosen.length) return console.log(`${chosen.length - done.length} are left for another run`);
  for (const part of PARTS) {
    const outcomes = done.filter((one) => one.part === part);
    if (outcomes.length > 0) console.log(totalOf(part, outcomes));
  }
}
