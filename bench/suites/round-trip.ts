import { contenders } from '../contenders.ts';
import { filesystemServer } from '../server.ts';
import type { Context, Row } from '../suite.ts';
import { roundTrips } from '../timing.ts';

export default async function suite({ workshop, quick }: Context): Promise<Row[]> {
  const server = filesystemServer(workshop);
  const { callwatch = [], floor = [], ...others } = await contenders(workshop, server);
  // The least that can see messages as well as syscalls.
  const relay = ['sh', '-c', 'cat | "$@" | cat', 'sh', ...floor];
  const figures = await roundTrips({ ...others, floor, relay, callwatch }, server, quick ? 4 : 40, 200);
  return [
    {
      measure: 'read_text_file round trip',
      unit: 'µs',
      figures,
      targets: [{ times: 'bare', atMost: 1.15 }, { times: 'relay' }],
    },
  ];
}
