import { join } from 'node:path';
import { CachedBundle } from '../home/bytecode.ts';
import { Home } from '../home/home.ts';
import { INSTALLATION } from '../home/installation.ts';
import { attempt, NOT_STARTED } from '../model/error.ts';
import { holdOptimiser, keepHeapSmall } from '../session/engine.ts';
import type { RunOptions, run } from './actions/run.ts';

const SIGNALLED = 128;
const WITH_VALUE = ['home', 'name', 'manifest', 'baseline'] as const;

/** Reads `run [flags] -- COMMAND…`. Null for anything else, mistakes and --help included, which commander explains. */
function parse(args: readonly string[]): { command: string[]; options: RunOptions } | null {
  const end = args.indexOf('--');
  if (end < 0 || end === args.length - 1) return null;
  const options: { -readonly [Key in keyof RunOptions]: RunOptions[Key] } = {};
  let isRun = false;
  for (let at = 0; at < end; at += 1) {
    const flag = WITH_VALUE.find((name) => args[at] === `--${name}`);
    if (flag && at + 1 < end && (isRun || flag === 'home')) options[flag] = args[++at];
    else if (args[at] === 'run' && !isRun) isRun = true;
    else if (args[at] === '--enforce' && isRun) options.enforce = true;
    else if (args[at] === '--guard' && isRun) options.guard = true;
    else return null;
  }
  return isRun ? { command: args.slice(end + 1), options } : null;
}

/** A client waits while we load, so a well-formed `run` does without the full parser. False if this is none. */
export function quickRun(args: readonly string[]): boolean {
  const parsed = parse(args);
  const home = parsed && attempt(() => new Home(parsed.options.home), null);
  if (!parsed || !home) return false;
  keepHeapSmall();
  holdOptimiser();
  const bundle = new CachedBundle<{ run: typeof run }>(join(INSTALLATION, 'dist/run/run.js'), home);
  process.once('exit', (status) => {
    // A start that failed has run too little of the code.
    if (status >= NOT_STARTED && status < SIGNALLED) return;
    holdOptimiser();
    bundle.save();
  });
  void bundle.exports.run(parsed.command, parsed.options);
  return true;
}
