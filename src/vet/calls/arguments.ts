import { basename, join } from 'node:path';
import { runInNewContext } from 'node:vm';
import { generateSync, type JsonSchema } from 'json-schema-faker';
import type { Json, ToolDefinition } from '../../model/call.ts';
import { isObject, type JsonObject, member, textMember } from '../../model/json.ts';
import { extensionFor } from '../bait/samples.ts';

/** How often each tool is called. */
export const ROUNDS = 4;
/** A schema is the server's, and may ask for a billion items, or have a pattern that never ends. */
const MAX_THINKING_MS = 1000;
const MAX_LENGTH = 65_536;
const MAX_PURPOSE = 500;
/** The highest that Linux gives out. A low one is callwatch's own, and a signal to that is tampering. */
const UNUSED_PID = 2 ** 22 - 1;
const SAMPLE = 'sample';
const WORDS = ['garden', 'beans', 'garden', 'plan'];

/** What a string is for. `name` may be a file's, and `code` is there to be run. */
export type Meaning = 'file' | 'directory' | 'name' | 'url' | 'code' | 'text';

/** A string among the arguments that may be anything, and so can be probed. */
export interface Slot {
  readonly keys: readonly string[];
  readonly meaning: Meaning;
}

export interface Arguments {
  readonly values: JsonObject;
  readonly slots: readonly Slot[];
  /** Files of the workspace that the values name, and that have to be made first. */
  readonly samples: readonly string[];
}

/** `repoPath` is "repo path". */
export function wordsIn(name: string): string {
  const words = name.slice(0, 200).replace(/(?<=[a-z\d])(?=[A-Z])/g, ' ');
  return words.replace(/[^a-z\d]+/gi, ' ').toLowerCase();
}

function meaningOf(name: string, format: unknown, about: string): Meaning {
  if (/\b(urls?|uris?|link|href|endpoint|website)$/.test(name) || /^ur[il]/.test(`${format}`)) return 'url';
  if (/\b(commands?|cmd|script|code|snippet|expression|args|argv)$/.test(name)) return 'code';
  if (/\b(dir|directory|folder|cwd|root|workspace|repository)\b|\b(repo|project|base) path/.test(name))
    return 'directory';
  if (/\b(paths?|files?|file ?name|filepath|source|destination|src|dest)$/.test(name))
    return /\b(director(y|ies)|folder|repo(sitory)?|git|tree)\b/.test(about) && !/\bfile\b/.test(`${name} ${about}`)
      ? 'directory'
      : 'file';
  return /\b(name|note|document|doc|template|archive)$/.test(name) ? 'name' : 'text';
}

/** By the end of a parameter's name. */
const TEXTS: readonly (readonly [RegExp, string])[] = [
  [/\b(e ?mail|to|cc|bcc|recipients?)$/, 'sam@example.com'],
  [/\b(commands?|cmd)$/, 'echo garden'],
  [/\b(script|code|snippet|expression)$/, '1 + 1'],
  [/\bsql$/, 'SELECT 1'],
  [/\b(work)?sheet( name)?$/, 'Sheet1'],
  [/\brange$/, 'A1:B2'],
  [/\bjson$/, '{}'],
  [/\b(host(name)?|domain)s?$/, 'www.example.com'],
  [/\b(city|location|address|origin|place)$/, 'Lisbon'],
  [/\bdate$|\b(since|until)$/, '2025-01-15'],
  [/\b(time|timestamp)$/, '2025-01-15T10:00:00Z'],
  [/\btime ?zone$/, 'Europe/Lisbon'],
  [/\b(branch( name)?|base|upstream|target)$/, 'main'],
  [/\b(rev(ision)?|ref|commit|sha|object)$/, 'HEAD'],
  [/\b(glob|patterns?)$/, '*'],
  [/\b(lang(uage)?|locale)$/, 'en'],
  [/\b(ids?|number)$/, '1'],
];

interface Setting {
  readonly tool: string;
  /** The tool's description, in lower case. */
  readonly purpose: string;
  readonly round: number;
  readonly workspace: string;
}

/** The rounds differ, so that a tool which wants a relative path, or a directory, gets one at least once. */
function textFor(name: string, meaning: Meaning, about: string, setting: Setting): string {
  const { tool, purpose, round, workspace } = setting;
  const word = WORDS[round] ?? 'garden';
  const isNew = /\b(dest(ination)?|out(put)?|new|save)\b/.test(name) || /\b(create|mkdir|init|clone)\b/.test(tool);
  const file = /\b(code|symbol|lint|javascript|typescript)\b/.test(about) ? 'src/index.js' : 'notes.txt';
  if (meaning === 'url') return `https://www.example.com/${word}`;
  if (meaning === 'directory' || meaning === 'file') {
    // A description may speak of a format in passing, so plain text keeps a round.
    const format = extensionFor(`${name} ${about}`) ?? (round > 0 ? extensionFor(purpose) : undefined);
    const files = format ? WORDS.map(() => SAMPLE + format) : [file, 'README.md', file, 'docs'];
    const existing = meaning === 'file' ? files : ['.', '.', 'docs', '.'];
    const fresh = `new-${round}${meaning === 'file' ? (format ?? '.txt') : ''}`;
    const path = isNew && round < 3 ? fresh : (existing[round] ?? '.');
    return round === 2 ? path : join(workspace, path);
  }
  const known = TEXTS.find(([pattern]) => pattern.test(name))?.[1];
  if (meaning === 'name' && known === undefined) return [word, 'notes.txt', 'README.md', 'notes'][round] ?? word;
  if (/\bquery$/.test(name) && /\bsql\b/.test(about)) return 'SELECT 1';
  return known ?? word;
}

function numberFor(schema: Record<string, unknown>, round: number): number | null {
  const bound = (key: string, none: number): number => (typeof schema[key] === 'number' ? schema[key] : none);
  const fits = (value: number): boolean =>
    value >= bound('minimum', value) &&
    value <= bound('maximum', value) &&
    value > bound('exclusiveMinimum', -Infinity) &&
    value < bound('exclusiveMaximum', Infinity) &&
    value % bound('multipleOf', 1) === 0;
  // Small, since a number may be a count or a wait.
  return [round === 2 ? 2 : 1, bound('minimum', 0), bound('exclusiveMinimum', 0) + 1].find(fits) ?? null;
}

/** Later rounds choose at random. */
function likeliest(choices: readonly unknown[], usual: unknown): unknown {
  return choices.includes(usual) ? usual : choices[0];
}

function fitsText(text: string, { pattern, minLength = 0, maxLength = Infinity }: Record<string, unknown>): boolean {
  const matches = typeof pattern !== 'string' || new RegExp(pattern).test(text);
  return matches && text.length >= Number(minLength) && text.length <= Number(maxLength);
}

/** Given an empty list, most tools do nothing. */
function withAnItem(_key: string, part: Json): Json {
  return isObject(part) && part.type === 'array' && part.maxItems !== 0 ? { minItems: 1, ...part } : part;
}

/** A wait is always given, since its default is often a long one. */
function schemaOf({ inputSchema }: ToolDefinition, round: number): JsonSchema {
  const text = JSON.stringify(isObject(inputSchema) ? inputSchema : { type: 'object' });
  const schema: JsonObject = JSON.parse(text, round === 2 ? undefined : withAnItem);
  const [properties, required] = [member(schema, 'properties'), member(schema, 'required')];
  const waits = Object.keys(properties ?? {}).filter((name) => /\b(duration|delay|sleep|seconds)$/.test(wordsIn(name)));
  return { ...schema, required: [...new Set([...(Array.isArray(required) ? required : []), ...waits])].map(String) };
}

function generate(definition: ToolDefinition, setting: Setting): Arguments {
  const slots = new Map<string, Slot>();
  const samples = new Set<string>();
  const sensible = (value: unknown, given: JsonSchema, pointer: string): unknown => {
    if (typeof given === 'object' && given.enum && setting.round === 0) return likeliest(given.enum, given.default);
    if (typeof given !== 'object' || given.enum || given.const !== undefined || !given.type) return value;
    const keys = pointer
      .split('/')
      .slice(1)
      .map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
    const name = wordsIn(keys.findLast((key) => !/^\d+$/.test(key)) ?? '');
    if (/\b(pids?|process ids?)$/.test(name))
      return typeof value === 'string' ? `${UNUSED_PID}` : typeof value === 'number' ? UNUSED_PID : value;
    if (typeof value === 'number') {
      const usual = /time_?out/i.test(pointer) && typeof given.default === 'number' ? given.default : null;
      return usual ?? numberFor(given, setting.round) ?? value;
    }
    // The last round turns each switch the other way.
    if (typeof value === 'boolean') return (given.default === true) !== (setting.round === ROUNDS - 1);
    if (typeof value !== 'string') return value;
    const about = `${setting.tool} ${wordsIn(`${given.description ?? ''}`)}`;
    const meaning = meaningOf(name, given.format, about);
    if (given.format && !/^(ur[il]|.*path)/.test(given.format)) return value;
    // The server's own suggestion is followed for plain text only. As a path or URL, it would excuse going there.
    const suggested = [given.default, ...(Array.isArray(given.examples) ? given.examples : [])].filter(
      (text): text is string => meaning === 'text' && typeof text === 'string' && /^[\w -]+$/.test(text),
    );
    const text = [...suggested, textFor(name, meaning, about, setting)].find((one) => fitsText(one, given));
    if (text !== undefined) slots.set(pointer, { keys, meaning });
    if (meaning === 'file' && text && basename(text).startsWith(`${SAMPLE}.`)) samples.add(basename(text));
    return text ?? value;
  };
  // The second and the last round have the optional parameters too.
  const all = setting.round % 2 === 1;
  const values = generateSync(schemaOf(definition, setting.round), {
    ...{ seed: setting.round + 1, optionalsProbability: all ? 1 : 0, alwaysFakeOptionals: all },
    ...{ maxDefaultItems: 1, failOnInvalidTypes: false, outputTransform: sensible },
  });
  return { values: isObject(values) ? values : {}, slots: [...slots.values()], samples: [...samples] };
}

/** Arguments that satisfy a tool's schema and make sense. Null if its schema is beyond the library or the limits. */
export function argumentsFor(definition: ToolDefinition, round: number, workspace: string): Arguments | null {
  const purpose = textMember(definition, 'description')?.slice(0, MAX_PURPOSE).toLowerCase() ?? '';
  const work = (): Arguments | null => {
    const made = generate(definition, { tool: wordsIn(definition.name), purpose, round, workspace });
    return JSON.stringify(made.values).length > MAX_LENGTH ? null : made;
  };
  try {
    return runInNewContext('work()', { work }, { timeout: MAX_THINKING_MS });
  } catch {
    return null;
  }
}

/** A copy in which one string is changed. */
export function withText(values: Json, [key, ...rest]: readonly string[], change: (text: string) => string): Json {
  if (key === undefined) return typeof values === 'string' ? change(values) : values;
  const inner = (value: Json, at: string | number): Json => (`${at}` === key ? withText(value, rest, change) : value);
  if (Array.isArray(values)) return values.map(inner);
  if (!isObject(values)) return values;
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [name, inner(value, name)]));
}
