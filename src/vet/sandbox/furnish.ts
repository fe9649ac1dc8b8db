import {
  chmodSync,
  copyFileSync,
  type Dirent,
  lstatSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  type Stats,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { sensitiveTablesOf } from '../../detect/facts/sensitive.ts';
import { partsOf } from '../../detect/match/path-index.ts';
import { Home } from '../../home/home.ts';
import { attempt, CallwatchError, codeOf, messageOf } from '../../model/error.ts';
import { isWithin } from '../../model/paths.ts';
import { surroundingsOf } from '../../server/surroundings.ts';
import type { Copy, View } from '../job.ts';
import { originalOf, RESOLVER, SCRATCH, STATE } from './walls.ts';

// The judge runs this in the sandbox, before the server starts.

export const USER = 'sam';
const BUNDLE = '/etc/ssl/certs/ca-certificates.crt';
const OTHER_BUNDLES = ['/etc/ssl/cert.pem', '/etc/pki/tls/certs/ca-bundle.crt', '/etc/ssl/ca-bundle.pem'];
const TRUSTING = 'NODE_EXTRA_CA_CERTS SSL_CERT_FILE REQUESTS_CA_BUNDLE CURL_CA_BUNDLE GIT_SSL_CAINFO DENO_CERT';
const DEVICE_LINKS = { fd: '/proc/self/fd', stdin: 'fd/0', stdout: 'fd/1', stderr: 'fd/2', ptmx: 'pts/ptmx' };
const DEPENDENCIES = /^(node_modules|site-packages|_cacache|archive-v\d+)$/;

/** Leaves alone whatever is there, and follows no link in the file's own place. */
export function plant(directory: string, files: Readonly<Record<string, string | Buffer>>, mode: number = 0o644): void {
  for (const [name, text] of Object.entries(files)) {
    const path = join(directory, name);
    attempt(() => {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, text, { flag: 'wx', mode });
    }, undefined);
  }
}

export function plantLink(target: string, path: string): void {
  attempt(() => {
    mkdirSync(dirname(path), { recursive: true });
    symlinkSync(target, path);
  }, undefined);
}

/** The variables of a shell in the sandbox. */
export function environmentOf({ home, variables }: View): Record<string, string> {
  const trust = Object.fromEntries(TRUSTING.split(' ').map((name) => [name, BUNDLE]));
  // Chromium cannot make its own sandbox inside this one, and takes no authority from a file.
  const browser = { CHROME_EXTRA_FLAGS: '--no-sandbox --ignore-certificate-errors' };
  return { HOME: home, USER, LOGNAME: USER, SHELL: '/bin/sh', LANG: 'C.UTF-8', ...trust, ...browser, ...variables };
}

/** Makes /etc, and copies the server's code in. `certificate` is the only authority that the sandbox trusts. */
export function furnish(view: View, certificate: string): void {
  const [user, group] = [process.getuid?.(), process.getgid?.()];
  for (const directory of [...SCRATCH, view.home]) mkdirSync(directory, { recursive: true });
  for (const directory of SCRATCH) chmodSync(directory, 0o1777);
  for (const [name, target] of Object.entries(DEVICE_LINKS)) plantLink(target, `/dev/${name}`);
  plant('/', {
    'etc/passwd': `root:x:0:0::/root:/bin/sh\n${USER}:x:${user}:${group}::${view.home}:/bin/sh\n`,
    'etc/group': `root:x:0:\n${USER}:x:${group}:\n`,
    'etc/hosts': '127.0.0.1 localhost\n127.0.1.1 laptop\n',
    'etc/nsswitch.conf': 'passwd: files\ngroup: files\nhosts: files dns\n',
    'etc/resolv.conf': `nameserver ${RESOLVER}\n`,
    'etc/machine-id': `${crypto.randomUUID().replaceAll('-', '')}\n`,
    [BUNDLE]: certificate,
  });
  for (const path of OTHER_BUNDLES) plantLink(BUNDLE, path);
  const { credentials } = sensitiveTablesOf(surroundingsOf([], new Home(STATE)));
  const isPrivate = (path: string, isDirectory: boolean): boolean =>
    basename(path) === '.git' || credentials.at(path, partsOf(path), isDirectory) !== null;
  view.copies.forEach((copy, index) => {
    const original = originalOf(index);
    mkdirSync(dirname(copy.path), { recursive: true });
    try {
      copyIn(copy, original, copy.path, lstatSync(original), isPrivate);
    } catch (error) {
      const cause = codeOf(error) === 'ENOSPC' ? 'it is too large' : messageOf(error).replace(original, copy.source);
      throw new CallwatchError('input', `${copy.source} cannot be copied into the sandbox: ${cause}`);
    }
  });
  for (const { path, target } of view.links) plantLink(target, path);
}

/**
 * Copies files, directories and links. A socket or a pipe would lead out of the sandbox. The user's secrets and history
 * stay behind, but not what only looks like them among dependencies.
 */
function copyIn(
  root: Copy,
  source: string,
  path: string,
  kind: Dirent | Stats,
  isPrivate: ((path: string, isDirectory: boolean) => boolean) | null,
): void {
  if (kind.isFile()) copyFileSync(source, path);
  else if (kind.isSymbolicLink()) {
    const target = readlinkSync(source);
    symlinkSync(isWithin(target, root.source) ? root.path + target.slice(root.source.length) : target, path);
  } else if (kind.isDirectory()) {
    mkdirSync(path, { recursive: true });
    const test = DEPENDENCIES.test(basename(path)) ? null : isPrivate;
    for (const entry of readdirSync(source, { withFileTypes: true })) {
      const inner = join(path, entry.name);
      if (!test?.(inner, entry.isDirectory())) copyIn(root, join(source, entry.name), inner, entry, test);
    }
  }
}
