import { resolve } from 'node:path';
import { merged, taught } from '../../../detect/learn/merge.ts';
import { verdictsOn } from '../../../findings/verdicts.ts';
import type { Home } from '../../../home/home.ts';
import { gapIn } from '../../../learning/gaps.ts';
import { reportOf } from '../../../learning/report.ts';
import { EMPTY_BASELINE } from '../../../model/baseline.ts';
import { CallwatchError } from '../../../model/error.ts';
import { updateBaseline } from '../../../policy/baseline/write.ts';
import { checkServerName } from '../../../server/server-name.ts';
import { shortId } from '../../../store/ids.ts';
import { storedPins } from '../../../store/memory.ts';
import { readStore } from '../../../store/reader.ts';
import { counted } from '../../../text/phrases.ts';
import { visible } from '../../../text/terminal.ts';
import { complain } from '../../output/exit.ts';
import { print } from '../../output/stdout.ts';
import { learnShowingProgress } from './learnings.ts';
import { withSessions } from './lookup.ts';

/** One server that cannot be learned does not stop the others. Returns the exit status. */
export async function learnAll(home: Home): Promise<number> {
  const servers = readStore(home, (reader) => reader.servers()) ?? [];
  if (servers.length === 0) process.stderr.write('The store has no session to learn from.\n');
  let status = 0;
  for (const server of servers) {
    await print(`${server === servers[0] ? '' : '\n'}${visible(server)}:\n`);
    await learn(home, server, {}).catch((error: unknown) => {
      complain(error);
      status = 1;
    });
  }
  return status;
}

export async function learn(
  home: Home,
  server: string,
  options: { baseline?: string; session?: string },
): Promise<void> {
  checkServerName(server);
  const path = resolve(options.baseline ?? home.baseline(server));
  const found = withSessions(home, server, (all, reader) => {
    const wanted = options.session === undefined ? null : reader.session(options.session).id;
    const verdicts = verdictsOn(home, reader, server);
    const { alerts } = verdicts;
    const sessions = all.filter(({ id, events, prunedEvents }) => (wanted ?? id) === id && events + prunedEvents > 0);
    const whole = sessions.filter((session) => gapIn(session, alerts) === null);
    const gaps = sessions.flatMap((session) =>
      whole.includes(session) ? [] : `session ${shortId(session.id)}: ${gapIn(session, alerts)}`,
    );
    return { alerts, gaps, learnings: learnShowingProgress(home, reader, whole, verdicts) };
  });
  if (found?.gaps[0] && found.learnings.length === 0) {
    const way = 'use the server again, or run it under "callwatch record"';
    throw new CallwatchError(
      'input',
      `no session of "${visible(server)}" is whole enough to learn from (${found.gaps[0]}); ${way}`,
    );
  }
  if (!found?.learnings.length) {
    const way = '"callwatch sessions" lists those there are';
    const which = options.session === undefined ? 'session' : `session ${visible(options.session)}`;
    throw new CallwatchError('input', `the store has no ${which} of "${visible(server)}" to learn from; ${way}`);
  }
  const { alerts, gaps, learnings } = found;
  const baseline = learnings.map((one) => one.baseline).reduce((sum, one) => merged(sum, one), EMPTY_BASELINE);
  const pins = storedPins(home, server);
  const after = updateBaseline(path, (current) => {
    // The same sessions may have been learned or recorded before, so counts rise to these and are not added.
    const joined = merged(current ?? EMPTY_BASELINE, taught(current, baseline), Math.max);
    return { ...joined, pins: current?.pins ?? pins, ...(!current?.sessions && { learning: false }) };
  });
  const lines: string[] = [];
  if (gaps.length > 0) lines.push(`left out ${counted(gaps.length, 'session')} with gaps, such as ${gaps[0]}`);
  const lapsed = alerts.filter(({ state }) => state === 'accepted').length;
  if (alerts.length > lapsed)
    lines.push(
      `left out ${counted(alerts.length - lapsed, 'alert')} that nobody accepted; "callwatch findings" lists them`,
    );
  if (lapsed > 0)
    lines.push(
      `left out ${counted(lapsed, 'finding')} whose accept will expire, or whose entry was taken out of its file`,
    );
  const listed = after.pins?.tools?.map((tool) => JSON.parse(tool).name) ?? [];
  const name = options.baseline === undefined ? server : path;
  lines.push(...reportOf({ path, name }, after, learnings, null, listed));
  await print(`${lines.map(visible).join('\n')}\n`);
}
