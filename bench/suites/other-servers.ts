import { INSTALLATION } from '../../src/home/installation.ts';
import { contenders } from '../contenders.ts';
import { interleaved } from '../sampling.ts';
import { filesystemServer, pythonServer, serverWorkload } from '../server.ts';
import type { Context, Row } from '../suite.ts';
import { firstResponse, roundTrips } from '../timing.ts';
import type { Workload } from '../workload.ts';

const targets = [{ times: 'bare' }];

export default async function suite({ workshop, quick }: Context): Promise<Row[]> {
  const { reads } = filesystemServer(workshop);
  const plain = pythonServer(workshop, 'read', reads);
  const npx = serverWorkload(['npx', '--prefix', INSTALLATION, '--offline', 'mcp-server-filesystem', reads], reads);

  const start = async (measure: string, server: Workload): Promise<Row> => {
    const commands = await contenders(workshop, server);
    await interleaved(1, commands, (command) => firstResponse(command, server));
    const figures = await interleaved(quick ? 2 : 9, commands, (command) => firstResponse(command, server));
    return { measure, unit: 'ms', figures, targets };
  };
  return [
    await start('first response through npx', npx),
    await start('first response, small Python server', plain),
    {
      measure: 'round trip, small Python server',
      unit: 'µs',
      figures: await roundTrips(await contenders(workshop, plain), plain, quick ? 2 : 8, 500),
      targets,
    },
  ];
}
