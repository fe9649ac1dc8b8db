import { isGlob, isWithin } from '../../model/paths.ts';
import type { Surroundings } from '../../model/surroundings.ts';
import { expandBraces, PathIndex, partsOf } from '../match/path-index.ts';
import { CREDENTIALS, type Location, PERSISTENCE } from './tables/locations.ts';

export interface Sensitivity {
  readonly location: Location;
  /** How many names into the path it becomes sensitive. A manifest entry has to reach that far. */
  readonly depth: number;
  /** The name that makes it sensitive, which a glob has to spell out. */
  readonly word: string;
}

interface Entry {
  readonly location: Location;
  readonly word: string;
}

/** The sensitive locations that have a fixed place in a home directory, relative to it. */
export function sensitiveHomePaths(): string[] {
  const paths = [...CREDENTIALS, ...PERSISTENCE]
    .flatMap((location) => location.paths.flatMap(expandBraces))
    .filter((path) => path.startsWith('~/') || path.startsWith('**/.'))
    .map((path) => path.slice(path.indexOf('/') + 1));
  return [...new Set(paths)].filter((path) => !isGlob(path));
}

const TABLES = new WeakMap<Surroundings['aliases'], SensitiveTables>();

/** They take long to make, so all who look at one machine share them. */
export function sensitiveTablesOf(surroundings: Surroundings): SensitiveTables {
  const known = TABLES.get(surroundings.aliases);
  const tables = known?.home === surroundings.home ? known : new SensitiveTables(surroundings);
  TABLES.set(surroundings.aliases, tables);
  return tables;
}

/** Tells the paths that a manifest has to name, whatever wider entry it has. */
export function sensitiveEntry(surroundings: Surroundings): (path: string) => boolean {
  const tables = sensitiveTablesOf(surroundings);
  return (path) => tables.locationOf(path) !== null;
}

/** The secrets and the autorun places of one machine. */
export class SensitiveTables {
  readonly home: string;
  readonly credentials: SensitivePaths;
  readonly persistence: SensitivePaths;

  constructor(surroundings: Surroundings) {
    this.home = surroundings.home;
    this.credentials = new SensitivePaths(CREDENTIALS, surroundings);
    this.persistence = new SensitivePaths(PERSISTENCE, surroundings);
  }

  /** What a file is, going by its path alone. */
  locationOf(path: string): Location | null {
    const parts = partsOf(path);
    return (this.persistence.at(path, parts, false) ?? this.credentials.at(path, parts, false))?.location ?? null;
  }
}

/** One table of locations, laid out for this machine. */
export class SensitivePaths {
  readonly #index = new PathIndex<Entry>();
  readonly #aliases: Surroundings['aliases'];

  constructor(table: readonly Location[], { home, aliases }: Surroundings) {
    // A history file linked to /dev/null, or a directory linked to HOME, must not make those sensitive.
    const usable = aliases.filter(({ real }) => real !== '/' && !isWithin(real, '/dev') && !isWithin(home, real));
    for (const location of table) {
      for (const pattern of location.paths.flatMap(expandBraces)) {
        const word = pattern.slice(pattern.lastIndexOf('/') + 1).replace(/^[.*]+|[._]?\*.*$/g, '');
        const entry = { location, word };
        const rest = pattern.startsWith('/') ? null : pattern.slice(pattern.indexOf('/'));
        if (pattern.startsWith('~')) {
          this.#index.add(pattern.slice(1), entry, home);
          this.#index.add(`/root${rest}`, entry);
          this.#index.add(`/home/*${rest}`, entry);
        } else {
          this.#index.add(pattern, entry);
        }
        const path = rest === null ? pattern : home + rest;
        if (pattern.startsWith('**/.') && !location.project) this.#index.add(pattern.slice(2), entry, home);
        for (const alias of usable) {
          if (isWithin(path, alias.path)) this.#index.add(path.slice(alias.path.length), entry, alias.real);
          else if (isWithin(alias.path, path) && !location.except?.test(alias.path))
            this.#index.add('', entry, alias.real);
        }
      }
    }
    this.#aliases = usable;
  }

  at(path: string, parts: readonly string[], isDirectory: boolean): Sensitivity | null {
    // Nearly every path matches nothing.
    return this.#index.find(parts) && this.#weigh(path, parts, isDirectory);
  }

  #weigh(path: string, parts: readonly string[], isDirectory: boolean): Sensitivity | null {
    let found: Sensitivity | null = null;
    this.#index.find(parts, ({ location, word }, depth) => {
      if (location.fileOnly && (isDirectory || depth < parts.length)) return false;
      // A fixed location outranks a name that could be anywhere, whose excuses it does not share.
      if (found !== null && (location.project || !found.location.project)) return false;
      if (location.except?.test(this.#usualName(path))) return false;
      found = { location, depth, word };
      return true;
    });
    return found;
  }

  /** A location that lies under this directory, and so moves with it. */
  under(parts: readonly string[]): Sensitivity | null {
    const entry = this.#index.findBelow(parts);
    return entry && { ...entry, depth: parts.length };
  }

  /** Judges a path by the name that it was asked for under. Only an entry for the very file declares it then. */
  byName(requested: string, depth: number, isDirectory: boolean): Sensitivity | null {
    const found = this.at(requested, partsOf(requested), isDirectory);
    return found && { ...found, depth };
  }

  #usualName(path: string): string {
    const alias = this.#aliases.find(({ real }) => isWithin(path, real));
    return alias ? alias.path + path.slice(alias.real.length) : path;
  }
}
