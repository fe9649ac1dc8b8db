import { execFileSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { ENTRY_POINT } from '../../src/home/installation.ts';
import { readStore } from '../../src/store/reader.ts';
import { underCallwatch } from '../callwatch.ts';
import { milliseconds } from '../sampling.ts';
import { connect, pythonServer } from '../server.ts';
import type { Context, Row } from '../suite.ts';

/** What it costs to keep the events of many searches, to print them, and to learn from them. */
export default async function suite({ workshop, quick }: Context): Promise<Row[]> {
  const [files, searches] = quick ? [4000, 5] : [40_000, 24];
  const server = pythonServer(workshop, 'grep', workshop.tree(files));
  const { command, home } = await underCallwatch(workshop, server);
  const connection = await connect(command, server);
  const watching = await milliseconds(async () => {
    for (let search = 0; search < searches; search += 1) await connection.read();
    await connection.close();
  });
  const session = readStore(home, (reader) => reader.latestSession('bench'));
  if (!session || session.prunedEvents > 0) throw new Error('the store does not hold every event');
  const { events } = session;
  const timeOf = (...words: string[]): Promise<number> =>
    milliseconds(async () =>
      execFileSync(process.execPath, [ENTRY_POINT, '--home', home.directory, ...words], { stdio: 'ignore' }),
    );
  return [
    {
      measure: 'store, for each event of a search',
      unit: 'bytes',
      figures: { callwatch: statSync(home.store).size / events },
      targets: [{ atMost: 80 }],
    },
    {
      measure: 'events --json, for each row',
      unit: 'µs',
      figures: {
        watching: (watching * 1000) / events,
        callwatch: ((await timeOf('events', '--json')) * 1000) / events,
      },
      targets: [{ times: 'watching', atMost: 1 }],
    },
    {
      measure: `baseline learn from ${events.toLocaleString('en')} events`,
      unit: 's',
      figures: { watching: watching / 1000, callwatch: (await timeOf('baseline', 'learn', 'bench')) / 1000 },
      targets: [{ atMost: 15 }, { times: 'watching' }],
    },
  ];
}
