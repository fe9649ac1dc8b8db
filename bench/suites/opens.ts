import { contenders } from '../contenders.ts';
import { DISTINCT_FILES, opens, startOpener } from '../opener.ts';
import { interleaved, milliseconds } from '../sampling.ts';
import type { Context, Row } from '../suite.ts';

/** Microseconds per open. The clock runs until the command has ended, so work left in a queue is paid for. */
async function perOpen(command: readonly string[], count: number): Promise<number> {
  const opener = startOpener(command);
  await opener.open(count / 5);
  const elapsed = await milliseconds(() => opener.open(count).then(opener.close));
  return (elapsed * 1000) / count;
}

export default async function suite({ workshop, quick }: Context): Promise<Row[]> {
  const [rounds, count] = quick ? [1, 40_000] : [5, 100_000];
  const rows: Row[] = [];
  for (const files of [DISTINCT_FILES, 1]) {
    const commands = await contenders(workshop, opens(workshop, files));
    rows.push({
      measure: `trapped open, ${files === 1 ? 'one file' : `${files.toLocaleString('en')} files`}`,
      unit: 'µs',
      figures: await interleaved(rounds, commands, (command) => perOpen(command, count)),
      targets: [{ times: 'floor', atMost: 1.6 }, { times: 'checks' }, { times: 'strace', atMost: 1 / 2.5 }],
    });
  }
  return rows;
}
