import { underCallwatch } from '../callwatch.ts';
import { connect, filesystemServer } from '../server.ts';
import type { Context, Row } from '../suite.ts';
import { usageOf } from '../usage.ts';

/** Calls, and megabytes. */
const BOUNDS = [
  [600, 65],
  [10_000, 80],
] as const;

export default async function suite({ workshop, quick }: Context): Promise<Row[]> {
  const server = filesystemServer(workshop);
  const { command } = await underCallwatch(workshop, server);
  const rows: Row[] = [];
  for (const home of ['new home', 'files checked']) {
    const connection = await connect(command, server);
    let [call, highest] = [0, 0];
    for (const [calls, atMost] of BOUNDS.slice(0, quick ? 1 : undefined)) {
      while (call < calls) {
        await connection.read();
        if (++call % 100 === 0) highest = Math.max(highest, usageOf(connection.pid).megabytes);
      }
      const measure = `most memory in ${calls.toLocaleString('en')} calls, ${home}`;
      rows.push({ measure, unit: 'MB', figures: { callwatch: highest }, targets: [{ atMost }] });
    }
    await connection.close();
  }
  return rows;
}
