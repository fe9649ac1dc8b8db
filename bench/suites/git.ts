import { execFileSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { contenders } from '../contenders.ts';
import { filesystemServer, pythonServer } from '../server.ts';
import type { Context, Row } from '../suite.ts';
import { roundTrips } from '../timing.ts';

export default async function suite({ workshop, quick }: Context): Promise<Row[]> {
  const repository = workshop.directory('repository');
  cpSync(filesystemServer(workshop).reads, repository, { recursive: true });
  const git = (...words: string[]): unknown => execFileSync('git', words, { cwd: repository });
  git('init', '-q');
  git('add', '.');
  git('-c', 'user.name=bench', '-c', 'user.email=bench@example.test', 'commit', '-qm', 'Add files');
  const server = pythonServer(workshop, 'git', repository);
  const figures = await roundTrips(await contenders(workshop, server), server, quick ? 2 : 12, 30);
  const targets = [{ times: 'bare', atMost: 1.5 }];
  return [{ measure: 'round trip that runs git four times', unit: 'µs', figures, targets }];
}
