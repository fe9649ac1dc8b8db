import { underCallwatch } from '../callwatch.ts';
import { contenders } from '../contenders.ts';
import { interleaved } from '../sampling.ts';
import { filesystemServer } from '../server.ts';
import type { Context, Row } from '../suite.ts';
import { firstResponse } from '../timing.ts';

export default async function suite({ workshop, quick }: Context): Promise<Row[]> {
  const server = filesystemServer(workshop);
  const measure = async (command: readonly string[] | null): Promise<number> =>
    firstResponse(command ?? (await underCallwatch(workshop, server)).command, server);
  const commands = await contenders(workshop, server);
  // This round leaves callwatch's files checked and its store made.
  await interleaved(1, commands, measure);
  const { first = Number.NaN, ...figures } = await interleaved(quick ? 3 : 31, { ...commands, first: null }, measure);
  return [
    { measure: 'first response', unit: 'ms', figures, targets: [{ times: 'bare', atMost: 1.2 }] },
    {
      measure: 'first response, new home',
      unit: 'ms',
      figures: { ...figures, callwatch: first },
      targets: [{ times: 'bare' }],
    },
  ];
}
