import { underCallwatch } from '../callwatch.ts';
import { interleaved, milliseconds } from '../sampling.ts';
import { connect, filesystemServer } from '../server.ts';
import type { Context, Row } from '../suite.ts';
import { Tally } from '../tally.ts';

const WRAPPERS = 20;

/** Twenty servers start at once and are called at once, and their wrappers share one store. */
export default async function suite({ workshop, quick }: Context): Promise<Row[]> {
  const [rounds, calls] = quick ? [1, 50] : [3, 300];
  const server = filesystemServer(workshop);
  const { command, home } = await underCallwatch(workshop, server);
  await (await connect(command, server)).close();
  const figures = await interleaved(rounds, { bare: server.command, callwatch: command }, (each) =>
    milliseconds(() =>
      Promise.all(
        Array.from({ length: WRAPPERS }, async () => {
          const connection = await connect(each, server);
          for (let call = 0; call < calls; call += 1) await connection.read();
          await connection.close();
        }),
      ),
    ),
  );
  const tally = new Tally(home, server.reads);
  const lost = Math.abs(rounds * WRAPPERS * calls - tally.total());
  tally.close();
  return [
    {
      measure: `${WRAPPERS} servers at once: start, ${calls} calls, end`,
      unit: 'ms',
      figures,
      targets: [{ times: 'bare', atMost: 1.4 }],
    },
    { measure: `lost by ${WRAPPERS} wrappers`, unit: 'events', figures: { callwatch: lost }, targets: [{ atMost: 0 }] },
  ];
}
