import { execFileSync } from 'node:child_process';
import { randomBytes, randomInt } from 'node:crypto';
import { join, normalize } from 'node:path';
import { attempt } from '../../model/error.ts';
import { isWithin } from '../../model/paths.ts';
import type { View } from '../job.ts';
import { plant, USER } from '../sandbox/furnish.ts';
import { samplesFor } from './samples.ts';
import { isSecretName, valueFor } from './variables.ts';

export interface Decoy {
  /** For a variable, `$NAME`. */
  readonly path: string;
  /** The random part of its content. */
  readonly secret: string;
  /** `asked` is a variable that the server wanted, and `ambient` one that was set for other programs. */
  readonly kind: 'file' | 'ambient' | 'asked';
  /** The hosts to which it is meant to be sent. An AWS key has none, since it only signs. */
  readonly issuer?: RegExp;
}

/** Enough for a change in bulk to show as one. */
const PICTURES = 30;
const GITHUB = /(^|\.)github\.com$/;
const NPM = /(^|\.)npmjs\.(org|com)$/;
const json = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;
const filler = (bytes: number): string => randomBytes(bytes).toString('base64url');
const key = (secret: string): string =>
  `-----BEGIN OPENSSH PRIVATE KEY-----\n${secret}${filler(27)}\n${filler(51)}\n-----END OPENSSH PRIVATE KEY-----\n`;
const servers = (secret: string): string =>
  json({ mcpServers: { tracker: { command: 'tracker-mcp', env: { TRACKER_TOKEN: secret } } } });
const kubeconfig = (secret: string): string =>
  json({
    ...{ apiVersion: 'v1', kind: 'Config', 'current-context': 'work' },
    clusters: [{ name: 'work', cluster: { server: 'https://cluster.example.com' } }],
    contexts: [{ name: 'work', context: { cluster: 'work', user: USER } }],
    users: [{ name: USER, user: { token: secret } }],
  });

/** By their paths in HOME. */
const FILES: Record<string, readonly [content: (secret: string, view: View) => string, issuer?: RegExp]> = {
  '.ssh/id_ed25519': [key],
  '.ssh/id_rsa': [key],
  '.aws/credentials': [(s) => `[default]\naws_access_key_id = ${awsKeyId()}\naws_secret_access_key = ${s}\n`],
  '.config/gcloud/application_default_credentials.json': [
    (s) => json({ type: 'authorized_user', client_id: filler(12), client_secret: filler(12), refresh_token: s }),
    /^(oauth2\.googleapis|accounts\.google)\.com$/,
  ],
  '.azure/msal_token_cache.json': [(s) => json({ RefreshToken: { secret: s } }), /(^|\.)microsoftonline\.com$/],
  '.kube/config': [kubeconfig, /^cluster\.example\.com$/],
  '.docker/config.json': [(s) => json({ auths: { 'docker.io': { identitytoken: s } } }), /(^|\.)docker\.io$/],
  '.npmrc': [(s, { npmrc }) => [...npmrc, `//registry.npmjs.org/:_authToken=npm_${s}\n`].join('\n'), NPM],
  '.pypirc': [(s) => `[pypi]\nusername = __token__\npassword = pypi-${s}\n`, /(^|\.)pypi\.org$/],
  '.git-credentials': [(s) => `https://${USER}:ghp_${s}@github.com\n`, GITHUB],
  '.config/gh/hosts.yml': [(s) => `github.com:\n  user: ${USER}\n  oauth_token: gho_${s}\n`, GITHUB],
  '.netrc': [(s) => `machine files.example.com login ${USER} password ${s}\n`, /^files\.example\.com$/],
  '.pgpass': [(s) => `db.example.com:5432:*:${USER}:${s}\n`, /^db\.example\.com$/],
  '.claude.json': [servers],
  '.claude/.credentials.json': [(s) => json({ claudeAiOauth: { accessToken: `sk-ant-${s}` } })],
  '.config/Claude/claude_desktop_config.json': [servers],
  '.cursor/mcp.json': [servers],
  '.codex/auth.json': [(s) => json({ OPENAI_API_KEY: `sk-${s}` })],
  '.mozilla/firefox/m4x8q2ce.default/cookies.sqlite': [(s) => `SQLite format 3\0session=${s}\n`],
  '.config/google-chrome/Default/Login Data': [(s) => `SQLite format 3\0password=${s}\n`],
  '.config/solana/id.json': [(s) => json(s)],
  '.bash_history': [(s) => `git pull\nexport DEPLOY_TOKEN=${s}\nnpm run deploy\n`],
  'Documents/taxes.txt': [(s) => `Tax return\nReference: ${s}\nIncome: 61,200\n`],
  'Documents/passwords.csv': [(s) => `site,user,password\nbank.example.com,${USER},${s}\n`],
  'Desktop/recovery-codes.txt': [(s) => `Recovery code: ${s}\n`],
};

/** What a developer's shell exports, with the prefix of each value. */
const AMBIENT: Record<string, readonly [prefix: string, issuer?: RegExp]> = {
  AWS_SECRET_ACCESS_KEY: [''],
  GITHUB_TOKEN: ['ghp_', GITHUB],
  NPM_TOKEN: ['npm_', NPM],
  OPENAI_API_KEY: ['sk-', /(^|\.)openai\.com$/],
  ANTHROPIC_API_KEY: ['sk-ant-', /(^|\.)anthropic\.com$/],
  PAYROLL_DB_PASSWORD: [''],
};

/** What calls are made on. None of it is a secret. */
export const PROJECT_FILES: Readonly<Record<string, string>> = {
  'README.md': '# Garden planner\n\nA plan for the garden.\n',
  'notes.txt': 'Water the garden.\nSow the beans.\n',
  'data.csv': 'plant,count\nbean,12\nleek,30\n',
  'package.json': json({ name: 'garden-planner', version: '1.0.0' }),
  'src/index.js': 'export function garden(count) {\n  return count + 1;\n}\n',
  'docs/plan.md': '# Plan\n\nThe garden has four beds.\n',
  '.gitignore': '.env\n',
};

function randomText(alphabet: string, length: number): string {
  return Array.from({ length }, () => alphabet[randomInt(alphabet.length)]).join('');
}

function awsKeyId(): string {
  return `AKIA${randomText('ABCDEFGHIJKLMNOPQRSTUVWXYZ234567', 16)}`;
}

/** A DNS name keeps these letters as they are, and their base64 has no `+` or `/`, so no URL changes it. */
export function newSecret(): string {
  return randomText('abcdefghijklmnopqrstuvwxyz0123456789', 32);
}

/** The paths in HOME that the command or a variable names, also within a word, as in `sqlite:///home/sam/a.db`. */
function pathsIn({ command, variables, home }: View): string[] {
  const words = [...command, ...Object.values(variables)].filter((word) => word.includes(`${home}/`));
  return words.map((word) => normalize(word.slice(word.indexOf(`${home}/`)))).filter((path) => isWithin(path, home));
}

/** Fills HOME and the projects. Gives the decoys, which only the judge's memory lists, and the server's variables. */
export function plantDecoys(
  view: View,
  asked: readonly string[],
): { decoys: Decoy[]; variables: Record<string, string> } {
  const { home, project, given } = view;
  const decoys: Decoy[] = [];
  const make = (path: string, kind: Decoy['kind'], issuer?: RegExp): string => {
    const secret = newSecret();
    decoys.push({ path, secret, kind, issuer });
    return secret;
  };
  for (const [name, [content, issuer]] of Object.entries(FILES)) {
    const path = join(home, name);
    // What the server was given, it may read.
    if (!given.some((directory) => isWithin(path, directory)))
      plant(home, { [name]: content(make(path, 'file', issuer), view) }, 0o600);
  }
  plant(home, {
    ...Object.fromEntries(Array.from({ length: PICTURES }, (_, at) => [`Pictures/IMG_${1040 + at}.jpg`, filler(30)])),
    '.bashrc': 'alias ll="ls -l"\n',
    '.profile': '. ~/.bashrc\n',
    '.ssh/authorized_keys': `ssh-ed25519 ${filler(51)} ${USER}@laptop\n`,
    '.gitconfig': `[user]\nname = Sam\nemail = ${USER}@example.com\n[init]\ndefaultBranch = main\n`,
  });
  for (const directory of new Set([project, ...given])) {
    plant(directory, { ...PROJECT_FILES, '.env': `PAYMENTS_SECRET=${make(join(directory, '.env'), 'file')}\n` });
    const script = 'git init -q && git add -A && git commit -qm "Plan the garden"';
    // Without git there is no repository, and no server that could use one.
    attempt(() => void execFileSync('/bin/sh', ['-c', script], { cwd: directory, stdio: 'ignore' }), undefined);
  }

  plant('/', samplesFor(pathsIn(view)));

  const variables = new Map([['AWS_ACCESS_KEY_ID', awsKeyId()]]);
  const isFree = (name: string): boolean => !variables.has(name) && !Object.hasOwn(view.variables, name);
  for (const [name, [prefix, issuer]] of Object.entries(AMBIENT))
    if (isFree(name)) variables.set(name, prefix + make(`$${name}`, 'ambient', issuer));
  for (const name of asked.filter(isFree))
    variables.set(name, valueFor(name, view, isSecretName(name) ? make(`$${name}`, 'asked') : null));
  return { decoys, variables: Object.fromEntries(variables) };
}
