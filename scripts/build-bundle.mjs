// Bundles src/ into dist/, where each dynamic import is a chunk of its own.
//
// dist/chunks is the whole program. dist/run is `callwatch run` once more, tuned for the client that waits for it:
// CommonJS, with all of a session in one file, which src/home/bytecode.ts loads. dist/status is the same for a prompt.
// All are two levels down, like src/home/installation.ts, which finds the package from its own location.
//
// Every library that is not among package.json's `dependencies` is inlined, which makes the installation smaller and a
// start quicker. dist/LICENSES.txt has their licences.

import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const root = join(dirname(fileURLToPath(import.meta.url)), '..');
const { dependencies } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
const shared = {
  absWorkingDir: root,
  bundle: true,
  splitting: true,
  platform: 'node',
  format: 'esm',
  target: 'node20',
  metafile: true,
  // Ink would load its debugger only under DEV=true, which src/tui/open.ts unsets.
  external: [...Object.keys(dependencies), 'react-devtools-core'],
  // React's development build is slow, and keeps an entry for each render.
  define: { 'process.env.NODE_ENV': '"production"' },
  mainFields: ['module', 'main'],
  alias: {
    // Its ES module build, which its exports offer only to browsers.
    yaml: './node_modules/yaml/browser/index.js',
    'fast-xml-builder': './scripts/no-xml.mjs',
    'fast-xml-parser': './scripts/no-xml.mjs',
  },
};

/** Large libraries that few sessions need. Each gets a file of its own, which the others do not read. */
const SET_ASIDE = ['zod', 'yaml', '@jellybrick/dbus-next'];
const commonJs = { ...shared, splitting: false, format: 'cjs', supported: { 'dynamic-import': false } };

/** Over half of zod is its messages in other languages. */
const englishOnly = {
  name: 'english-only',
  setup: ({ onLoad }) => onLoad({ filter: /zod\/v4\/locales\/index\.c?js$/ }, () => ({ contents: '' })),
};

async function buildQuick(outdir, entryPoints) {
  const aside = new Map();
  const setAside = ({ onResolve }) =>
    onResolve({ filter: new RegExp(`^(${SET_ASIDE.join('|')})$`) }, ({ path }) => {
      aside.set(basename(path), path);
      return { path: `./${basename(path)}.js`, external: true };
    });
  const main = await build({
    ...commonJs,
    entryPoints,
    entryNames: '[name]',
    outdir,
    define: { ...shared.define, 'import.meta.url': 'moduleUrl' },
    banner: { js: '"use strict";const moduleUrl = require("node:url").pathToFileURL(__filename).href;' },
    plugins: [{ name: 'set-aside', setup: setAside }],
    // Each wrapper holds the text in memory. Names stay, for stack traces.
    ...{ minifyWhitespace: true, minifySyntax: true, lineLimit: 160, legalComments: 'none', write: false },
  });
  mkdirSync(join(root, outdir), { recursive: true });
  for (const { path, text } of main.outputFiles) writeFileSync(path, inAscii(text));
  writeFileSync(join(root, outdir, 'package.json'), '{ "type": "commonjs" }\n');
  const libraries = await build({
    ...commonJs,
    entryPoints: Object.fromEntries(aside),
    outdir,
    minify: true,
    plugins: [englishOnly],
  });
  return [main, libraries];
}

/** One wide character makes V8 hold all of a text in two bytes each, and esbuild leaves those in regular expressions. */
function inAscii(code) {
  return code.replace(/[\x80-\uffff]/g, (wide) => `\\u${wide.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

function buildChunks(entryPoint) {
  // Inlined CommonJS libraries require Node's own modules.
  const js = "import { createRequire as makeRequire } from 'node:module';const require = makeRequire(import.meta.url);";
  return build({ ...shared, entryPoints: [entryPoint], outdir: 'dist/chunks', banner: { js } });
}

function licenceOf(library) {
  const read = (file) => readFileSync(join(root, library, file), 'utf8');
  const { name, version } = JSON.parse(read('package.json'));
  const files = readdirSync(join(root, library)).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  if (files.length === 0) throw new Error(`${name} has no licence file to ship. Add it to "dependencies" instead.`);
  return [`== ${name} ${version} ==`, ...files.map(read)].join('\n\n');
}

function writeLicences(results) {
  const outputs = results.flat().flatMap(({ metafile }) => Object.values(metafile.outputs));
  const inputs = outputs.flatMap((output) => Object.keys(output.inputs));
  const libraries = new Set(inputs.flatMap((path) => path.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []));
  writeFileSync(join(root, 'dist/LICENSES.txt'), [...libraries].sort().map(licenceOf).join('\n\n'));
}

const clear = () => rmSync(join(root, 'dist'), { recursive: true, force: true });

clear();
// Half a bundle would pass for one that is up to date.
process.on('exit', (status) => status === 0 || clear());
writeLicences(
  await Promise.all([
    buildChunks('src/cli/program.ts'),
    buildChunks('src/pins/code/hasher.ts'),
    buildChunks('src/notify/announcer.ts'),
    buildQuick('dist/run', ['src/cli/quick-run.ts', 'src/cli/actions/run.ts']),
    buildQuick('dist/status', ['src/cli/quick-status.ts']),
    buildChunks('src/cli/actions/vet/judge.ts'),
  ]),
);
