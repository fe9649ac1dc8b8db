import { posix } from 'node:path';
import { Document } from 'yaml';
import { sensitiveEntry } from '../../../detect/facts/sensitive.ts';
import { type BaselineGrants, grantsOf } from '../../../detect/learn/grants.ts';
import { PathIndex, partsOf } from '../../../detect/match/path-index.ts';
import { LISTING } from '../../../findings/manifest-entries.ts';
import { verdictsOn } from '../../../findings/verdicts.ts';
import type { Home } from '../../../home/home.ts';
import { Replay } from '../../../learning/replay.ts';
import { behavioursOf, type WrittenBaseline } from '../../../model/baseline.ts';
import { CallwatchError } from '../../../model/error.ts';
import { isWithin } from '../../../model/paths.ts';
import type { Surroundings } from '../../../model/surroundings.ts';
import { formatYaml } from '../../../policy/baseline/write.ts';
import { GRANT_KEYS, type GrantKey } from '../../../policy/manifest/grants.ts';
import { surroundingsOf } from '../../../server/surroundings.ts';
import { unescapeBytes } from '../../../text/escape.ts';
import { shortPath } from '../../../text/short-path.ts';
import { visible } from '../../../text/terminal.ts';
import { learnShowingProgress } from './learnings.ts';
import { findNamed, withSessions } from './lookup.ts';

/** Not `connect`: a connection is kept for later calls, so a tool that was seen to open none may have to next time. */
const NARROWED: readonly GrantKey[] = ['write', 'listen', 'exec'];
const FROM_ITS_START = /\$\{(argv|env)[.}]/;

export async function suggest(home: Home, name: string): Promise<string> {
  const found = await findNamed(home, name);
  const baseline = found && (found.sessions > 0 ? found : null);
  // A baseline does not say what its variables stood for, but the sessions that it came from do.
  const all = withSessions(home, name, (sessions, reader) => {
    const own = baseline !== null && !baseline.shipped;
    const used = own ? sessions.filter(({ mode }) => mode === 'record') : sessions;
    const verdicts = verdictsOn(home, reader, name);
    const learnings = learnShowingProgress(home, reader, used, verdicts);
    const latest = learnings.at(-1) ?? (sessions[0] && new Replay(home, reader, sessions.at(-1) ?? sessions[0]));
    return [
      ...learnings.map((one) => toDeclare(one.baseline, one.surroundings)),
      ...(found && latest ? [toDeclare(found, latest.surroundings)] : []),
    ];
  });
  const here = surroundingsOf([], home);
  const grants = all ?? (found && [toDeclare(found, here)]);
  if (!grants) {
    const way = 'run it under "callwatch record" first';
    throw new CallwatchError('input', `"${visible(name)}" has no baseline and no stored session; ${way}`);
  }
  if (!all && found && FROM_ITS_START.test(JSON.stringify(behavioursOf(found)))) {
    const cause =
      "the baseline goes by the server's command line or variables, and no stored session says what they were";
    process.stderr.write(`callwatch: warning: ${cause}; add those places, or watch the server once and ask again\n`);
  }
  const document = new Document(manifestOf(grants, here));
  document.commentBefore = ` What ${visible(name)} was seen to do. Read it before relying on it: the server may have misbehaved.`;
  return formatYaml(document);
}

/** Leaves out the server's own package, which needs no entry, and lies elsewhere after the next install. */
function toDeclare(baseline: WrittenBaseline, surroundings: Surroundings): BaselineGrants {
  const grants = grantsOf(baseline, surroundings);
  const isSensitive = sensitiveEntry(surroundings);
  const own = [...surroundings.packages, ...surroundings.programs];
  const isForeign = (path: string): boolean => isSensitive(path) || !own.some((root) => isWithin(path, root));
  const foreign = (allow: BaselineGrants['allow']): BaselineGrants['allow'] => ({
    ...allow,
    read: allow.read.filter(isForeign),
    exec: allow.exec.filter(isForeign),
  });
  const tools = grants.tools.map((tool) => ({ ...tool, allow: foreign(tool.allow) }));
  return { ...grants, allow: foreign(grants.allow), background: foreign(grants.background), tools };
}

function manifestOf(all: readonly BaselineGrants[], surroundings: Surroundings): Map<string, unknown> {
  const listings = all.flatMap(({ listed }) => listed.map((directory) => posix.join(directory, LISTING)));
  const every = (key: GrantKey): string[] =>
    [...new Set([...all.flatMap(({ allow }) => allow[key]), ...(key === 'read' ? listings : [])])].sort();
  const isSensitive = sensitiveEntry(surroundings);
  const needed = (key: GrantKey): string[] => {
    if (key !== 'read' && key !== 'write') return every(key);
    const index = new PathIndex<string>();
    for (const wider of new Set([key, 'write'] as const))
      for (const path of every(wider)) index.add(path, `${wider} ${path}`);
    const isCovered = (path: string): boolean =>
      index.find(
        partsOf(path),
        (by, depth) => depth < partsOf(path).length || (by === `write ${path}` && key === 'read'),
      ) !== null;
    return every(key).filter((path) => isSensitive(path) || !isCovered(path));
  };
  const lists = GRANT_KEYS.map((key) => [key, needed(key).map((entry) => written(entry, surroundings.home))] as const);
  const tools = all.flatMap((grants) => grants.tools);
  const narrowed = [...new Set(tools.filter(({ calls }) => calls > 0).map((tool) => tool.name))]
    .sort()
    .flatMap((name) => {
      // What the server does by itself can fall within any call.
      const doers = [
        ...all.map(({ background }) => background),
        ...tools.flatMap((tool) => (tool.name === name ? tool.allow : [])),
      ];
      const unused = NARROWED.filter((key) => every(key).length > 0 && doers.every((allow) => allow[key].length === 0));
      return unused.length > 0 && !/[*?[{]/.test(name)
        ? [[name, Object.fromEntries(unused.map((key) => [key, []]))] as const]
        : [];
    });
  return new Map<string, unknown>([
    ['version', 1],
    ...lists.filter(([, list]) => list.length > 0),
    ...(narrowed.length > 0 ? [['tools', new Map(narrowed)] as const] : []),
  ]);
}

/** As a user would write it. What a manifest cannot spell becomes a wildcard. */
function written(entry: string, home: string): string {
  const short = shortPath(entry, home);
  const text = unescapeBytes(short).toString();
  return text
    .replace(/[\p{Cc}\ufffd]+|\s$/gu, '*')
    .replaceAll('$', '[$]')
    .replace(/\s(?=-)/g, '?');
}
