import { posix } from 'node:path';
import type { Call } from '../../model/call.ts';
import { judgedPath } from '../../model/container.ts';
import { getOrMake } from '../../model/maps.ts';
import { directoryOf, isShared, isWithin, nameOf, startsAt } from '../../model/paths.ts';
import type { Surroundings } from '../../model/surroundings.ts';
import type { Arguments, Value, Values } from '../facts/arguments.ts';
import { changes, type FileFact, type PeerFact } from '../facts/fact.ts';
import type { Zones } from '../facts/zones.ts';
import { isHost } from '../match/destination-set.ts';
import { partsOf } from '../match/path-index.ts';
import { isCommand } from './commands.ts';

/** How an argument names a file. */
export interface Naming {
  readonly call: Call;
  readonly value: Value;
  /**
   * `exact` is the file, or one beside it under the same name, as `a.md.tmp` and `a.png` are to `a.md`. `beside` is
   * anything new in the same directory, and `above` a directory on the way.
   */
  readonly relation: 'exact' | 'under' | 'beside' | 'above';
  /** The real path that the value stands for. */
  readonly named: string;
  /** What a relative value was taken to start from. */
  readonly base: string | null;
  /** The path as it was spelled, if a link led elsewhere from there. */
  readonly link: string | null;
}

/** How an argument names a destination: with its host, or by its port alone. */
export interface PeerNaming {
  readonly call: Call;
  readonly parameter: string;
  readonly portOnly: boolean;
}

/** A value that is a path, with the directory that it lies in, and as much of that as it spells out. */
interface Located {
  readonly value: Value;
  readonly within: string;
  readonly ending: string;
}

const MAX_SUFFIXES = 4;
const MAX_RESOLVED = 32;
/** A bare host with no port leaves the port to its protocol, which is one of these. */
const FIRST_FREE_PORT = 1024;

/** Whether `path` is `original`, or a journal, lock or staging file that is named after it. */
export function isCompanion(path: string, original: string): boolean {
  if (path === original) return true;
  if (directoryOf(path) !== directoryOf(original)) return false;
  const [name, stem] = [nameOf(path).replace(/^\./, ''), nameOf(original).replace(/^\./, '')];
  return (
    name.startsWith(stem) &&
    (/^[.~]/.test(name.slice(stem.length)) || /^-(journal|wal|shm)$/.test(name.slice(stem.length)))
  );
}

function stemOf(path: string): string {
  return nameOf(path).replace(/(?<=.)\..*/s, '');
}

/** Finds the argument that names a file or a destination. */
export class Named {
  readonly #arguments: Arguments;
  readonly #zones: Zones;
  readonly #resolve: (path: string) => string;
  readonly #links = new WeakMap<Values, readonly (readonly [Value, string])[]>();
  readonly #places = new WeakMap<Values, readonly Located[]>();

  constructor(named: Arguments, zones: Zones, resolve: (path: string) => string) {
    this.#arguments = named;
    this.#zones = zones;
    this.#resolve = resolve;
  }

  file(fact: FileFact, call: Call): Naming | null {
    const values = this.#arguments.of(call);
    if (values.all.length === 0) return null;
    const { path, isSource } = fact;
    const requested = isSource ? path : this.#spellingOf(fact);
    const spelled = this.#spelled(fact, path, call, values);
    // A name alone may fit a file wherever a link has led, and then it is the link that tells the story.
    if (spelled && (spelled.base === null || requested === path)) return spelled;
    const linked = requested === path ? null : this.#spelled(fact, requested, call, values);
    if (linked) return { ...linked, named: linked.relation === 'exact' ? path : linked.named, link: requested };
    return (
      spelled ??
      this.#resolved(fact, call, values) ??
      this.#nearby(fact, call, values) ??
      this.#inWords(fact, call, values)
    );
  }

  peer({ peer }: PeerFact, call: Call): PeerNaming | null {
    const values = this.#arguments.of(call);
    const port = peer.endpoint?.port;
    const byPort = values.all.find(({ text, parameter }) => text === String(port) && /port/i.test(parameter));
    const bySocket = values.all.find(({ path }) => path === peer.socket);
    const fits = (named: number | null): boolean =>
      port === undefined || named === port || (named === null && (port < FIRST_FREE_PORT || byPort !== undefined));
    const whole = bySocket ?? values.hosts.find((named) => isHost(named.host, peer) && fits(named.port));
    if (whole) return { call, parameter: whole.parameter, portOnly: false };
    return byPort ? { call, parameter: byPort.parameter, portOnly: true } : null;
  }

  get #surroundings(): Surroundings {
    return this.#arguments.surroundings;
  }

  /** The path before links were followed. Only the server's own working directory is known. */
  #spellingOf({ path, actor, event: { requested } }: FileFact): string {
    if (requested === null) return path;
    if (requested.startsWith('/')) return judgedPath(this.#surroundings.mounts ?? [], posix.normalize(requested));
    if (actor.exec?.phase === 'call') return path;
    const isPlain = path.endsWith(`/${posix.normalize(requested).replace(/^(\.\.?\/)+|\/$/g, '')}`);
    return isPlain ? path : posix.resolve(this.#surroundings.cwd, requested);
  }

  /** By the file's name, that name without its extensions, or the name of a directory above it. */
  #spelled(fact: FileFact, path: string, call: Call, values: Values): Naming | null {
    const parts = path === fact.path ? fact.parts : partsOf(path);
    const file = path.endsWith('/') ? '' : (parts.at(-1) ?? '');
    const start = path.length - file.length;
    let found: Naming | null = null;
    for (let end = file.length, tries = 0; !found && end > 0 && tries <= MAX_SUFFIXES; tries += 1) {
      const candidates = values.endingIn(file.slice(0, end));
      if (candidates) found = this.#best(candidates, path.slice(0, start + end), 'exact', fact, call);
      end = file.lastIndexOf('.', end - 1);
    }
    for (let at = parts.length - (file === '' ? 1 : 2), end = start - 1; !found && at >= 0; at -= 1) {
      const name = parts[at] as string;
      const candidates = values.endingIn(name);
      if (candidates) found = this.#best(candidates, path.slice(0, end), 'under', fact, call);
      end -= name.length + 1;
    }
    return found;
  }

  /** Of the values that end as `named` does, the one that best stands for it. */
  #best(
    candidates: readonly Value[],
    named: string,
    relation: Naming['relation'],
    fact: FileFact,
    call: Call,
  ): Naming | null {
    let found: Naming | null = null;
    for (const value of candidates) {
      // Servers join even an absolute path to their root.
      const tail = value.path.startsWith('/') ? value.path : `/${value.path}`;
      const isWhole = value.absolute === named && (value.path === '' || value.path === named);
      if (!isWhole && (value.path === '' || !named.endsWith(tail))) continue;
      const base = isWhole ? null : named.slice(0, -tail.length) || '/';
      const naming = { call, value, relation, named, base, link: null };
      if (relation === 'under' && !this.#reachesUnder(naming, fact, this.#arguments.of(call))) continue;
      if (isWhole) return naming;
      if (!found || (value.isPath && !found.value.isPath)) found = naming;
    }
    return found;
  }

  /** A word such as "Documents" or "/" must not explain all that is under a directory of that name. */
  #reachesUnder(
    { value, named, base }: Pick<Naming, 'value' | 'named' | 'base'>,
    fact: FileFact,
    values: Values,
  ): boolean {
    const { home, cwd } = this.#surroundings;
    if (isShared(named, this.#surroundings)) {
      return value.isPath && (fact.act === 'list' || (named === home ? fact.act === 'read' : fact.act === 'create'));
    }
    if (base === null || value.climbs || this.#zones.of(base).zone === 'workspace') return true;
    return value.isPath && (base === cwd || values.all.some(({ path }) => path === base));
  }

  /** The server may have resolved a link before it opened the file. */
  #resolved(fact: FileFact, call: Call, values: Values): Naming | null {
    const links = getOrMake(this.#links, values, () => {
      const paths = values.all.filter(({ isPath }) => isPath).slice(0, MAX_RESOLVED);
      return paths
        .map((value) => [value, this.#resolve(value.absolute)] as const)
        .filter(([{ absolute }, real]) => real !== absolute);
    });
    for (const [value, named] of links) {
      const naming = { call, value, named, base: null, link: value.absolute };
      if (isCompanion(fact.path, named)) return { ...naming, relation: 'exact' };
      if (startsAt(fact.path, named) && this.#reachesUnder(naming, fact, values))
        return { ...naming, relation: 'under' };
    }
    return null;
  }

  #placesOf(values: Values): readonly Located[] {
    return getOrMake(this.#places, values, () =>
      values.all
        .slice(0, MAX_RESOLVED)
        .filter(({ isPath, path }) => isPath && path !== '')
        .map((value) => {
          const parent = directoryOf(value.path.startsWith('/') ? value.path : `/${value.path}`);
          return { value, within: directoryOf(value.absolute), ending: parent === '/' ? '' : parent };
        }),
    );
  }

  #nearby(fact: FileFact, call: Call, values: Values): Naming | null {
    const { path, act, event } = fact;
    const directory = directoryOf(path);
    const walks = act === 'list' || event.op === 'mkdir';
    for (const { value, within, ending } of this.#placesOf(values)) {
      // A relative value may start from any directory, and then its own directories have to match.
      const isNear =
        directory === within || (fact.place.zone === 'workspace' && directory.endsWith(ending || fact.place.root));
      if (!isNear && !walks) continue;
      const named = `${directory}/${nameOf(value.path)}`;
      const naming = { call, value, named, base: null, link: null };
      // Another format of the same file is replaced only if the call asks for that format.
      const isFormat =
        (act !== 'replace' && act !== 'delete') ||
        values.all.some(({ text }) => path.endsWith(`.${text.toLowerCase()}`));
      if (isNear && (isCompanion(path, named) || (stemOf(path) === stemOf(named) && isFormat)))
        return { ...naming, relation: 'exact' };
      const isStep = isWithin(value.absolute, path) || `/${value.path}`.includes(`/${nameOf(path)}/`);
      if (walks && isStep) return { ...naming, named: path, relation: 'above' };
      if (isNear && act === 'create' && !isShared(directory, this.#surroundings))
        return { ...naming, relation: 'beside' };
    }
    return null;
  }

  /**
   * A query or a text names the files that it spells out, for the server's own code to read. Where a program is handed
   * such words, they may be an injection, unless they are the client's command.
   */
  #inWords(fact: FileFact, call: Call, values: Values): Naming | null {
    const { path, actor } = fact;
    for (const value of values.words) {
      const named = value.absolute;
      const commands = isCommand(value, call);
      if (!commands && (actor.exec?.phase === 'call' || (changes(fact) && fact.act !== 'create'))) continue;
      const naming = { call, value, named, base: null, link: null };
      if (path === named) return { ...naming, relation: 'exact' };
      if (commands && startsAt(path, named) && this.#reachesUnder(naming, fact, values))
        return { ...naming, relation: 'under' };
    }
    return null;
  }
}
