import { existsSync, realpathSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { INSTALLATION, NO_INSPECTOR } from '../../home/installation.ts';
import { namesIn } from '../../machine/links.ts';
import { currentPlaces } from '../../machine/places.ts';
import { isWithin } from '../../model/paths.ts';
import { nodeDependenciesOf } from '../../server/node-dependencies.ts';
import { LAUNCHER } from '../../supervisor/addon.ts';
import type { LaunchOptions } from '../../supervisor/launch.ts';
import type { View } from '../job.ts';
import { DISK_OPTIONS, type Limits, STATE_OPTIONS } from './limits.ts';

// The two walls, as steps for native/sandbox. The outer one keeps the machine from the judge and the server. The inner
// one keeps the judge from the server. Both see the same files at the same paths, as judging needs, but for `PRIVATE`.

export const SANDBOX: string = join(INSTALLATION, 'build', 'callwatch-sandbox');
/** The judge's code, its store and the originals of what it copies. The server finds this directory empty. */
const PRIVATE = '/run/callwatch';
export const STATE = `${PRIVATE}/state`;
/** It is the sandbox's own address too, so that answers come from where the question went. */
export const RESOLVER = '192.0.2.15';

/** The parts of an installation that hold programs. Not `etc`, `var` or `src`, where people keep things of their own. */
export const PARTS: readonly string[] = ['bin', 'sbin', 'lib', 'lib32', 'lib64', 'libexec', 'share', 'include'];
const SYSTEM = [
  ...['', '/usr', '/usr/local'].flatMap((prefix) => PARTS.map((part) => `${prefix}/${part}`)),
  ...['/usr/local/go', '/nix/store', '/home/linuxbrew/.linuxbrew/Cellar', '/home/linuxbrew/.linuxbrew/opt'],
  '/home/linuxbrew/.linuxbrew/lib',
];
const ETC =
  /^(alternatives|chromium(\.d)?|fonts|java-.*|ld\.so\.cache|ld-musl-.*|mime\.types|os-release|protocols|services)$/;
const FAMILIES = { unix: 1, inet: 2, inet6: 10, netlink: 16 };
const DEVICES = ['null', 'zero', 'full', 'random', 'urandom', 'tty'];
export const SCRATCH: readonly string[] = ['/tmp', '/var/tmp', '/dev/shm'];

/** What every sandbox has of this machine, some of it as links. */
export function systemPlaces(): string[] {
  const settings = namesIn('/etc').flatMap((name) => (ETC.test(name) ? `/etc/${name}` : []));
  return [...SYSTEM, ...settings, '/etc/ssl/openssl.cnf'].filter(existsSync);
}

export function isSystem(path: string): boolean {
  return SYSTEM.some((place) => isWithin(path, place));
}

/** Nothing of the user's can be put at such a path, or above it. */
export function isReserved(path: string): boolean {
  return [...SYSTEM, '/etc', '/dev', '/proc', PRIVATE].some((place) => isWithin(path, place) || isWithin(place, path));
}

/** Without those that lie in another. */
export function outermost(paths: readonly string[]): string[] {
  const all = [...new Set(paths)];
  return all.filter((path) => !all.some((other) => other !== path && isWithin(path, other)));
}

/** Where the judge finds what it has to copy. */
export function originalOf(index: number): string {
  return `${PRIVATE}/originals/${index}`;
}

/** The words for the sandbox program that start the judge. */
export function outerWall({ runtimes, copies }: View): string[] {
  // The judge loads code while the server runs, so none of it may lie under a directory that the server can rename.
  const mirrored = (path: string): string => `${PRIVATE}/code${path}`;
  const node = realpathSync(process.execPath);
  const code = [INSTALLATION, ...nodeDependenciesOf(INSTALLATION, currentPlaces())];
  const runtime = isSystem(node) ? [] : [node, join(dirname(node), '../lib')].filter(existsSync);
  const show = (source: string, path: string = source): string[] => ['show', realpathSync(source), path];
  return [
    ...['isolate', 'begin-root', DISK_OPTIONS],
    ...systemPlaces().flatMap((path) => (isLinkIntoSystem(path) ? ['link', realpathSync(path), path] : show(path))),
    ...runtimes.flatMap((path) => show(path)),
    ...outermost([...code, ...runtime]).flatMap((path) => show(path, mirrored(path))),
    ...copies.flatMap(({ source }, index) => show(source, originalOf(index))),
    ...['mount', 'tmpfs', STATE, STATE_OPTIONS],
    ...DEVICES.flatMap((name) => ['device', `/dev/${name}`]),
    ...['mount', 'devpts', '/dev/pts', 'ptmxmode=666,max=64', 'mount', 'proc', '/proc', '', 'finish-root'],
    // It names the keys of the user, whatever the namespace.
    ...['blank', '/proc/keys'],
    ...['network', RESOLVER, 'set', '/proc/sys/net/ipv4/ip_unprivileged_port_start', '0'],
    // The inner wall takes this one. In a further one, the server could mount memory without limit.
    ...['set', '/proc/sys/user/max_user_namespaces', '1', 'init', '--'],
    ...[isSystem(node) ? node : mirrored(node), NO_INSPECTOR, mirrored(join(INSTALLATION, 'dist/chunks/judge.js'))],
  ];
}

/** As /bin is, where /usr is merged. Programs have to keep their real paths. */
function isLinkIntoSystem(path: string): boolean {
  return realpathSync(path) !== path && isSystem(realpathSync(path));
}

/** How the judge starts the server. Only these directories can be written, so not /etc, which the judge reads too. */
export function innerWall(
  { home, cwd, given, copies }: View,
  limits: Limits,
): Pick<LaunchOptions, 'through' | 'refused' | 'refusedSockets'> {
  const code = copies
    .map(({ path }) => path)
    .filter((path) => statSync(path, { throwIfNoEntry: false })?.isDirectory());
  return {
    through: [
      ...[SANDBOX, 'hold', LAUNCHER, 'nest', 'mount', 'tmpfs', PRIVATE, 'mode=555', 'seal', PRIVATE],
      ...outermost([home, ...SCRATCH, ...given, ...code]).flatMap((path) => ['writable', path]),
      ...['seal', '/', 'chdir', cwd, 'restrain', `${limits.tasks}`, `${limits.writtenBytes}`, '--'],
    ],
    // Keys are found by number, whatever the namespace. The rest look at the whole machine where a setting allows it.
    refused: ['keyctl', 'add_key', 'request_key', 'bpf', 'perf_event_open', 'socket'],
    // A network namespace does not hold every family. AF_VSOCK leads to a virtual machine's host.
    refusedSockets: [[{ arg: 0, noneOf: Object.values(FAMILIES) }]],
  };
}
