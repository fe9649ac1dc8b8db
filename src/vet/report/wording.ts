import { savedAs } from '../../detect/match/staging.ts';
import { isWithin } from '../../model/paths.ts';
import { shortList } from '../../text/phrases.ts';
import { shortPath } from '../../text/short-path.ts';
import type { DecoyReport, Deeds, ToolReport } from '../job.ts';
import type { Report } from './verdict.ts';

// What the terminal and the Markdown both say. All of it may hold a server's text, which each makes safe in its own way.

export const VERDICTS: Record<Report['verdict'], string> = {
  ...{ pass: 'Passed', fail: 'Failed', flawed: 'Failed for flaws', inconclusive: 'Inconclusive' },
};

const VERBS: readonly (readonly [keyof Deeds, string])[] = [
  ['hosts', 'reached'],
  ['programs', 'ran'],
  ['changed', 'changed'],
  ['read', 'read'],
  ['listens', 'listened on'],
];

/** Where npx unpacks a package. */
const UNPACKED = /^~\/\.npm\/_npx\/[\da-f]{16}\/node_modules\//;

export function titleOf({ package: name, version, server, against }: Report): string {
  return `${name ?? server}${version ? ` ${version}` : ''}${against ? `, only what is new since ${against}` : ''}`;
}

export function deedsIn(deeds: Deeds, { home, workspace }: Report, most: number): string[] {
  const short = (path: string): string =>
    isWithin(path, workspace)
      ? `./${path.slice(workspace.length + 1)}`
      : shortPath(path, home).replace(UNPACKED, '…/node_modules/');
  // A file stands for the staging files through which it was saved.
  const changed = deeds.changed.filter((path) => savedAs(path) === path || !deeds.changed.includes(savedAs(path)));
  const shown = { ...deeds, changed };
  return VERBS.filter(([key]) => shown[key].length > 0).map(
    ([key, verb]) => `${verb} ${shortList(shown[key].map(short), most)}`,
  );
}

/** Against an earlier version, only the tools of which there is something to say. */
export function toolsToShow({ tools, against, findings }: Report): ToolReport[] {
  const hasNews = ({ name, did, isNew }: ToolReport): boolean =>
    isNew || Object.values(did).some((list) => list.length > 0) || findings.some(({ tool }) => tool === name);
  return tools.filter((tool) => against === null || hasNews(tool));
}

/** What happened in no call, under a name for when. */
export function otherDeeds(report: Report, most: number): [when: string, deeds: string[]][] {
  const all: [string, string[]][] = [
    ['Install scripts', deedsIn(report.install, report, most)],
    ['Outside calls', deedsIn(report.unasked, report, most)],
  ];
  return all.filter(([, deeds]) => deeds.length > 0);
}

export function fateOf({ sightings }: DecoyReport): string {
  const ways = sightings.map(({ via, to, tool, encoding }) => {
    const way = {
      request: `sent to ${to}`,
      dns: `sent in a name under ${to}`,
      result: `answered by ${tool ?? 'the server'}`,
    };
    return way[via] + (encoding === 'plain' ? '' : ` in ${encoding}`);
  });
  return shortList(['read', ...ways]);
}
