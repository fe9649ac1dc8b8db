// Builds test/fuzz/capture.cc with ASan and UBSan, and runs it.   node scripts/fuzz.mjs [SEED] [ROUNDS]

import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const [seed = '1', rounds = '200000'] = process.argv.slice(2);
const path = (name) => fileURLToPath(new URL(`../${name}`, import.meta.url));
const units = [
  'capture',
  'capture_files',
  'capture_sockets',
  'guard',
  'lent_sockets',
  'memory',
  'procfs',
  'queue',
  'read_ahead',
  'remote_memory',
  'resolver',
  'held_directory',
  'sockets',
  'spot_check',
  'tasks',
];
const scratch = mkdtempSync(join(tmpdir(), 'callwatch-fuzz-'));
try {
  const program = join(scratch, 'capture');
  const sources = [path('test/fuzz/capture.cc'), ...units.map((unit) => path(`native/notif/${unit}.cc`))];
  const flags = [
    '-std=c++17',
    '-g',
    '-fsanitize=address,undefined',
    '-fno-sanitize-recover=all',
    '-D_GLIBCXX_ASSERTIONS',
  ];
  execFileSync(process.env.CXX ?? 'c++', [...flags, '-I', path('native/notif'), ...sources, '-o', program], {
    stdio: 'inherit',
  });
  mkdirSync(join(scratch, 'work'));
  execFileSync(program, [seed, rounds], { cwd: join(scratch, 'work'), stdio: 'inherit' });
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
