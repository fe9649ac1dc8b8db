import { posix } from 'node:path';
import { directoryOf, extensionOf, isShared, nameOf, startsAt } from '../../model/paths.ts';
import type { FileFact } from '../facts/fact.ts';
import type { Place } from '../facts/zones.ts';
import { partsOf } from '../match/path-index.ts';
import type { Context } from '../rules/rule.ts';
import type { Naming } from '../warrant/named.ts';
import { literal, PROJECT, spell } from '../warrant/template.ts';
import { type Anchor, isGiven } from '../warrant/variables.ts';
import { CALENDAR_WORD, shapeOf } from './shape.ts';
import type { Step } from './tree.ts';

const PROCESS = /^\/proc\/(?!1\/)\d+(\/task\/\d+)?/;
const SHORTEST_SLUG = 3;

/** A path as a baseline holds it: once from each variable that may be what the server went by. */
export function spellingsOf(
  path: string,
  fact: FileFact | null,
  exact: boolean,
  context: Context,
  anchors: readonly Anchor[] = anchorsOf(path, fact, context),
): Iterable<Step>[] {
  const place = fact?.place ?? context.facts.zones.of(path);
  return anchors.map((anchor) => stepsOf(path, anchor, place, exact ? null : fact, exact, context));
}

export function anchorsOf(path: string, fact: FileFact | null, { surroundings, warrants, facts }: Context): Anchor[] {
  const place = fact?.place ?? facts.zones.of(path);
  const requested = fact?.event.requested;
  const relative =
    requested === nameOf(path)
      ? directoryOf(path) === surroundings.cwd
      : !!requested && !requested.startsWith('/') && posix.resolve(surroundings.cwd, requested) === path;
  const anchors = warrants.variables.around(path, relative);
  // A project has no path of its own in a baseline, so the plain path is kept too, for what is granted from it.
  if (place.origin === 'call' && path !== place.root) anchors.push({ variable: PROJECT, path: place.root });
  return anchors;
}

/** From no variable that stands for another directory in another project. */
export function spellingInPlace({ path, place }: FileFact, context: Context): Iterable<Step> {
  const { home } = context.surroundings;
  const installed = context.warrants.variables.around(path).find(({ variable }) => /^(PKG|DEPS)$/.test(variable ?? ''));
  const fixed = home !== '/' && startsAt(path, home) ? { variable: 'HOME', path: home } : { variable: null, path: '' };
  return stepsOf(path, installed ?? fixed, place, null, true, context);
}

export function entryOf(steps: Iterable<Step>): string {
  return Array.from(steps, ({ name }) => name).join('/') || '/';
}

/** The directories that stand for where an argument pointed. */
export function rangesOf({ relation, named, base }: Naming, fact: FileFact, context: Context): string[] {
  const { surroundings, warrants } = context;
  const { place } = fact;
  const directory = base ?? (relation === 'under' || fact.act === 'list' ? named : directoryOf(named));
  // Nothing says how far a workspace reaches but its root.
  const root =
    place.zone === 'workspace' && place.origin !== 'call' && !isShared(place.root, surroundings)
      ? place.root
      : directory;
  const anchors = warrants.variables.around(root, base === surroundings.cwd);
  const told = anchors.filter(({ variable }) => variable === 'argv');
  return (told.length > 0 ? told : anchors).map(({ variable, path }) => {
    const rest = literal(root.slice(path.length));
    const shaped =
      variable === 'TMP' ? rest.replace(/^\/([^/]+)/, (_, name: string) => `/${shapeOf(name, true)}`) : rest;
    return `${variable ? spell(variable) : ''}${shaped}` || '/';
  });
}

/** One at a time, since a search is known to be covered after the first few. */
function* stepsOf(
  path: string,
  anchor: Anchor,
  place: Place,
  fact: FileFact | null,
  exact: boolean,
  context: Context,
): Generator<Step> {
  const { surroundings, facts } = context;
  const rest = path.slice(anchor.path.length);
  // A file that the server was given may have others named after it.
  const suffix = rest.startsWith('/') || rest === '' ? '' : `.${shapeOf(`x${rest}`).slice(2)}`;
  const start = `${anchor.variable ? spell(anchor.variable) : ''}${suffix}`;
  let step = {
    name: start,
    shared: isShared(anchor.path || '/', surroundings) && !isGiven(anchor.variable),
    whole: false,
  };
  yield step;
  if (suffix !== '') return;
  const names = partsOf(rest.replace(PROCESS, (_, task) => (task ? '/proc/\0/task/\0' : '/proc/\0')));
  let directory = anchor.path;
  for (const [at, name] of names.entries()) {
    const inShared = isShared(directory || '/', surroundings);
    const isAtTop = (inShared && place.zone !== 'scratch') || (directory === place.root && place.zone === 'workspace');
    directory += `/${name}`;
    const isLast = at === names.length - 1;
    const isTemporary = inShared && place.zone === 'scratch';
    const created = isLast && fact?.act === 'create';
    const dated = step.name === '*' && CALENDAR_WORD.test(name);
    const shape = exact
      ? literal(name)
      : dated
        ? '*'
        : (isLast && fact && namedShapeOf(fact, context)) ||
          shapeOf(name, isTemporary && (!isLast || created), created);
    const isState = directory === place.root && (place.zone === 'settings' || place.zone === 'own');
    step = {
      // At the top of HOME or of a workspace, a name such as "2031" must not come to stand for all the others.
      name: name === '\0' ? '*' : isAtTop && (inShared ? shape.startsWith('*') : shape === '*') ? literal(name) : shape,
      shared:
        name === '\0' ||
        isShared(directory, surroundings) ||
        (facts.zones.leadsToWorkspace(directory) && directory !== place.root),
      whole: !exact && (name.endsWith('.git') || (isState && fact?.act !== 'read' && fact?.act !== 'list')),
    };
    yield step;
  }
}

/** For a name such as `note-shopping.md` or `my-note.md`, made from the argument "shopping" or "My Note". */
function namedShapeOf({ path, event }: FileFact, context: Context): string | null {
  const name = nameOf(path);
  const extension = extensionOf(name);
  const slug = (text: string): string => `-${text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '-')}-`.replace(/-+/g, '-');
  const stem = slug(name.slice(0, name.length - extension.length));
  const fits = (text: string): boolean =>
    text.length >= SHORTEST_SLUG && text.length <= name.length + 16 && slug(text) !== '-' && stem.includes(slug(text));
  const value = event.call && context.arguments.of(event.call).all.find(({ text }) => fits(text));
  if (!value) return null;
  const at = Math.max(0, name.toLowerCase().indexOf(value.text.toLowerCase()));
  return `${literal(name.slice(0, at))}*${literal(extension)}`;
}
