import { contenders } from '../contenders.ts';
import { pythonServer } from '../server.ts';
import type { Context, Row } from '../suite.ts';
import { roundTrips } from '../timing.ts';

export default async function suite({ workshop, quick }: Context): Promise<Row[]> {
  const files = quick ? 4000 : 40_000;
  const server = pythonServer(workshop, 'grep', workshop.tree(files));
  const times = await roundTrips(await contenders(workshop, server), server, quick ? 2 : 8, 1);
  return [
    {
      measure: `grep -r through ${files.toLocaleString('en')} files`,
      unit: 'ms',
      figures: Object.fromEntries(Object.entries(times).map(([name, time]) => [name, time / 1000])),
      targets: [{ times: 'floor', atMost: 1.6 }, { times: 'checks' }, { times: 'bare' }],
    },
  ];
}
