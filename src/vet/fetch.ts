import { execFile, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { Home } from '../home/home.ts';
import { namesIn, realPath, statsOf } from '../machine/links.ts';
import { currentPlaces } from '../machine/places.ts';
import { findProgram } from '../machine/programs.ts';
import { CallwatchError } from '../model/error.ts';
import { canVet, packageOptionOf, parseRunner, type RunnerCommand } from '../model/runners.ts';
import { packageOf } from '../server/package.ts';
import { packageNameOf } from '../server/package-name.ts';
import { identityAt, packageJsonAt, projectProgram } from '../server/package-root.ts';
import { surroundingsOf } from '../server/surroundings.ts';
import type { View } from './job.ts';
import { refuseLocalDependencies } from './local-dependencies.ts';
import { type Limits, mebibytes } from './sandbox/limits.ts';
import { viewOf } from './sandbox/view.ts';
import { SANDBOX } from './sandbox/walls.ts';

// The one step with a network. It runs the user's own npm or uv, and none of the package's code.

const LONGEST_MS = 600_000;
const MEASURING_MS = 3000;
const TARBALL = /\.(tgz|tar(\.gz)?)$/;
const WHEEL = /\.whl$/;
const ELSEWHERE = /^(docker|podman|nerdctl|ssh)$/;
/** The options of uvx that say what to install and from where, which `uv pip install` takes too. */
const UV_OPTIONS = ['--index', '--default-index', '-i', '--index-url', '--extra-index-url', '-f', '--find-links'];
const UV_VARIABLES = ['UV_DEFAULT_INDEX', 'UV_INDEX', 'UV_INDEX_URL', 'UV_EXTRA_INDEX_URL'];

/** A server that is ready to run without a network. */
export interface Fetched {
  readonly view: View;
  readonly name: string | null;
  readonly version: string | null;
  /** Where its own code can be read from outside. */
  readonly root: string | null;
  /** The same server with its install scripts left out, if it has any. */
  readonly withoutScripts: View | null;
}

export interface FetchOptions {
  /** Not there yet, and the caller's to remove. */
  readonly directory: string;
  readonly include: readonly string[];
  readonly limits: Limits;
  readonly stop: AbortSignal;
  progress(text: string): void;
}

/** The word of a runner's command that names the package. */
export function specOf(run: RunnerCommand): string {
  return packageOptionOf(run) ?? run.rest[0] ?? '';
}

export function withSpec(command: readonly string[], spec: string, other: string): string[] {
  const at = command.findIndex((word, index) => index > 0 && (word === spec || word.endsWith(`=${spec}`)));
  return command.map((word, index) => (index === at ? word.slice(0, -spec.length) + other : word));
}

export async function fetchServer(command: readonly string[], options: FetchOptions): Promise<Fetched> {
  const run = parseRunner(command);
  if (!run && !ELSEWHERE.test(basename(command[0] ?? ''))) return local(command, options);
  if (run && canVet(run)) {
    mkdirSync(options.directory, { recursive: true, mode: 0o700 });
    const from = run.runner.registry === 'npm' ? fromNpm : fromPyPi;
    return withinSize(options, (stop) => from(command, run, { ...options, stop }));
  }
  const way = [run?.runner.program ?? command[0], ...(run?.runner.verbs ?? [])].join(' ');
  throw new CallwatchError(
    'input',
    `vet cannot fetch for "${way}"; start the server with npx or uvx, or name its file`,
  );
}

/** A small archive can unpack to any size, so it is the directory that is measured. */
async function withinSize(
  { directory, limits, stop }: FetchOptions,
  fetch: (stop: AbortSignal) => Promise<Fetched>,
): Promise<Fetched> {
  const tooLarge = new AbortController();
  const measure = (): void => {
    // It complains of files that vanish as it counts, and still gives the total.
    const { stdout } = spawnSync(program('du'), ['-sk', directory], { encoding: 'utf8' });
    if (Number.parseInt(stdout, 10) * 1024 > limits.fetchedBytes)
      tooLarge.abort(
        new CallwatchError(
          'input',
          `the package takes more than ${mebibytes(limits.fetchedBytes)}, which is more than vet fetches`,
        ),
      );
  };
  const timer = setInterval(measure, MEASURING_MS);
  const fetched = await fetch(AbortSignal.any([stop, tooLarge.signal])).finally(() => clearInterval(timer));
  measure();
  tooLarge.signal.throwIfAborted();
  return fetched;
}

function local(command: readonly string[], { include }: FetchOptions): Fetched {
  const view = viewOf(command, include);
  const surroundings = surroundingsOf(view.command, new Home('/'));
  const { name = null, version = null } = packageOf(surroundings) ?? {};
  return { view, name, version, root: surroundings.packages[0] ?? null, withoutScripts: null };
}

async function output(program: string, args: readonly string[], { directory, stop }: FetchOptions): Promise<string> {
  try {
    // Not in the user's directory, whose settings and programs a runner would prefer.
    const how = {
      cwd: directory,
      env: { ...process.env, TMPDIR: directory },
      signal: stop,
      timeout: LONGEST_MS,
      maxBuffer: 2 ** 26,
      killSignal: 'SIGKILL',
    } as const;
    // Even with scripts off, npm rewrites the programs of a directory that a package names as a dependency.
    const running = promisify(execFile)(SANDBOX, ['write-only-in', directory, '--', program, ...args], how);
    running.child.stdin?.end();
    return (await running).stdout;
  } catch (error) {
    stop.throwIfAborted();
    const { stderr, message } = error as { stderr?: string; message: string };
    const lines = (stderr || message).split('\n').filter((line) => line.trim() && !/warn|complete log/.test(line));
    throw new CallwatchError(
      'input',
      `${basename(program)} could not fetch the package:\n${lines.slice(0, 6).join('\n')}`,
    );
  }
}

/** A runner's own package manager, which lies beside it. */
function beside(command: readonly string[], name: string): string {
  const runner = findProgram(command[0] ?? '', process.cwd());
  if (runner === null) throw new CallwatchError('input', `${command[0]}: command not found`);
  return [join(dirname(resolve(runner)), name)].find(existsSync) ?? program(name);
}

/** The cache names each file by its URL, so the sandbox has to be told the same one. */
function withoutLogin(url: string, name: string): string {
  if (!/\/\/[^/]*@/.test(url)) return url;
  throw new CallwatchError('input', `${name} has a login in its URL, which the server would see; keep the login apart`);
}

async function fromNpm(typed: readonly string[], run: RunnerCommand, options: FetchOptions): Promise<Fetched> {
  const { directory, include, progress } = options;
  const asTyped = specOf(run);
  const own = packageOptionOf(run) ? undefined : projectProgram(asTyped, process.cwd());
  if (own) return local([own, ...run.rest.slice(1)], options);
  const file = resolve(asTyped.replace(/^file:/, ''));
  const isTarball = TARBALL.test(file) && statsOf(file)?.isFile() === true;
  // npm runs a directory's or a repository's `prepare` script as it fetches it.
  if (!isTarball && !/^(@[\w.-]+\/)?\w[\w.-]*(@[^/:]*)?$/.test(asTyped)) {
    const way = 'name a package of the registry, a tarball from "npm pack", or the file that starts the server';
    throw new CallwatchError('input', `"${asTyped}" cannot be fetched without running its code; ${way}`);
  }
  const spec = isTarball ? `file:${realPath(file)}` : asTyped;
  const npm = beside(typed, 'npm');
  const passed = ['--registry', '--before', '--tag'].flatMap((name) =>
    run.options.has(name) ? `${name}=${run.options.get(name)}` : [],
  );
  const cache = join(directory, 'npm');
  const common = [...passed, `--cache=${cache}`, '--no-update-notifier', '--install-links=false'];
  // Or npm would take a directory above this one for its project, and obey the settings there.
  writeFileSync(join(directory, 'package.json'), '{}');
  progress(`fetching ${asTyped}`);
  const [settings] = await Promise.all([
    output(npm, ['config', 'list', '--json', ...passed, `--cache=${cache}`], options),
    // With `true` as its shell, npm runs nothing. With `false` as git, it takes no dependency from a repository.
    output(
      npm,
      ['exec', '--yes', '--ignore-scripts', `--script-shell=${program('true')}`, `--git=${program('false')}`].concat(
        common,
        '--no-audit',
        '--no-fund',
        `--package=${spec}`,
        '--call=nothing',
      ),
      options,
    ),
  ]);
  const npmrc = Object.entries<unknown>(JSON.parse(settings)).flatMap(([key, value]) =>
    /^(@[^:]+:)?registry$/.test(key) ? `${key}=${withoutLogin(`${value}`, `npm's ${key}`)}` : [],
  );

  const tree = join(cache, '_npx', namesIn(join(cache, '_npx'))[0] ?? 'none');
  const [name = null] = Object.keys(packageJsonAt(tree).dependencies ?? {});
  if (name === null) throw new CallwatchError('input', `npm fetched nothing for "${asTyped}"`);
  refuseLocalDependencies(cache, tree, isTarball ? file : null);
  const root = join(tree, 'node_modules', name);
  const lock = JSON.parse(readFileSync(join(tree, 'node_modules/.package-lock.json'), 'utf8'));
  const hasScripts = Object.entries<{ hasInstallScript?: boolean }>(lock.packages).some(
    ([place, { hasInstallScript }]) => hasInstallScript || isBuilt(join(tree, place)),
  );
  const base = viewOf(withSpec(typed, asTyped, spec), [...include, ...(isTarball ? [file] : [])]);
  const viewWith = (parts: readonly string[], scripts: boolean): View => ({
    ...{ ...base, npmrc },
    copies: [
      ...base.copies,
      ...parts.map((part) => ({ source: join(cache, part), path: join(base.home, '.npm', part) })),
    ].filter(({ source }) => existsSync(source)),
    variables: {
      ...base.variables,
      ...{ npm_config_offline: 'true', npm_config_yes: 'true', npm_config_update_notifier: 'false' },
      ...{ npm_config_audit: 'false', npm_config_ignore_scripts: `${!scripts}` },
    },
  });
  // Given only its cache, npx installs the package again, and so runs the scripts under watch.
  const unpacked = viewWith(['_cacache', '_npx'], !hasScripts);
  return {
    ...{ name, version: identityAt(root)?.version ?? null, root },
    view: hasScripts ? viewWith(['_cacache'], true) : unpacked,
    withoutScripts: hasScripts ? unpacked : null,
  };
}

/** The registry's word on this is the publisher's, so the files are asked too. */
function isBuilt(root: string): boolean {
  const scripts = Object.keys(packageJsonAt(root).scripts ?? {});
  return scripts.some((name) => /^(pre|post)?install$/.test(name)) || existsSync(join(root, 'binding.gyp'));
}

/** By its whole path, since npm puts the package's own programs first on PATH. */
function program(name: string): string {
  return resolve(findProgram(name, '/') ?? `/bin/${name}`);
}

async function fromPyPi(typed: readonly string[], run: RunnerCommand, options: FetchOptions): Promise<Fetched> {
  const { directory, include, progress } = options;
  const asTyped = specOf(run);
  const isWheel = WHEEL.test(asTyped) && existsSync(asTyped);
  if (!isWheel && /[/:]|^\./.test(asTyped)) {
    const way = 'name a package of the index, a wheel, or the file that starts the server';
    throw new CallwatchError('input', `"${asTyped}" cannot be fetched without running its code; ${way}`);
  }
  const spec = isWheel ? realPath(resolve(asTyped)) : asTyped;
  const uv = beside(typed, 'uv');
  const wanted = run.options.get('--python') ?? run.options.get('-p');
  const [cache, site] = [join(directory, 'uv'), join(directory, 'site')];
  const common = ['--no-config', '--no-python-downloads', `--cache-dir=${cache}`];
  const find = ['python', 'find', '--system', '--no-project', ...common, ...(wanted ? [wanted] : [])];
  const python = realPath((await output(uv, find, options)).trim());
  const indexes = UV_OPTIONS.flatMap((name) => (run.options.has(name) ? [name, run.options.get(name) ?? ''] : []));
  const extra = run.options.get('--with') ?? run.options.get('-w');
  const specs = [spec.replace(/@latest$/, '').replace(/@(?=\d)/, '=='), ...(extra ? [extra] : [])];
  const variables = UV_VARIABLES.flatMap((name) => {
    const value = process.env[name];
    return value ? [[name, withoutLogin(value, name)] as const] : [];
  });
  progress(`fetching ${asTyped}`);
  // A source package is built by running its code, so only wheels will do.
  const install = ['pip', 'install', '--no-build', `--python=${python}`, `--target=${site}`, ...common, ...indexes];
  await output(uv, [...install, '--', ...specs], options);

  const name = packageNameOf(isWheel ? ['uvx', basename(spec).replace(/-.*/, '')] : typed, currentPlaces(), true);
  const module = name?.replace(/[-.]/g, '_') ?? '';
  const about = namesIn(site).find((each) => each.toLowerCase().startsWith(`${module}-`));
  const base = viewOf(withSpec(typed, asTyped, spec), [...include, ...(isWheel ? [spec] : [])], [uv, python]);
  const view = {
    ...base,
    copies: [...base.copies, { source: cache, path: join(base.home, '.cache/uv') }],
    variables: { ...base.variables, ...Object.fromEntries(variables), UV_OFFLINE: '1', UV_PYTHON: python },
  };
  const version = /-(.+)\.dist-info$/.exec(about ?? '')?.[1] ?? null;
  return { view, name, version, root: join(site, module), withoutScripts: null };
}
