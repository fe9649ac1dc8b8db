import picomatch from 'picomatch';
import { getOrMake } from '../../model/maps.ts';
import { isGlob, nameStart } from '../../model/paths.ts';

const ONE_STAR = /^([^*?[{]*)\*([^*?[{]*)$/;
const ALTERNATIVES = /\{([^{},]*,[^{}]*)\}/;
const MAX_EXPANSIONS = 256;

/** Paths come in runs from one directory, and names that are the very same strings compare and hash for nothing. */
let latest = { directory: '', parts: [] as readonly string[] };

/** `/a/b` is `['a', 'b']`. */
export function partsOf(path: string): string[] {
  const start = nameStart(path);
  const directory = path.slice(0, start);
  if (directory !== latest.directory) latest = { directory, parts: namesOf(directory) };
  const parts = new Array<string>(latest.parts.length + (start < path.length ? 1 : 0));
  for (let at = 0; at < parts.length; at += 1) parts[at] = latest.parts[at] ?? path.slice(start);
  return parts;
}

/** `directory` ends in a slash, or is empty. */
function namesOf(directory: string): string[] {
  const names: string[] = [];
  for (let start = 0, end = 0; start < directory.length; start = end + 1) {
    end = directory.indexOf('/', start);
    if (end > start) names.push(directory.slice(start, end));
  }
  return names;
}

/** Matches one name. The text is escaped already, so a backslash stands for itself, and so does regex syntax. */
export function nameMatcher(glob: string): (name: string) => boolean {
  const [simple, head = '', tail = ''] = ONE_STAR.exec(glob) ?? [];
  if (simple) return (name) => name.length >= glob.length - 1 && name.startsWith(head) && name.endsWith(tail);
  const plain = glob.replace(/[\\()|+"]/g, (character) => `\\x${character.charCodeAt(0).toString(16)}`);
  const options = { dot: true, flags: 's', noextglob: true, nonegate: true, posix: true };
  const regex = picomatch.makeRe(slashless(plain), options);
  return (name) => regex.test(slashless(name));
}

/** A tool's name may hold slashes, at which a wildcard must not stop. */
function slashless(name: string): string {
  return name.replaceAll('/', '\uffff');
}

/** Alternatives may hold slashes, so they are spelled out before a pattern is cut into names. */
export function expandBraces(pattern: string): string[] {
  const patterns = [pattern];
  for (let at = 0; at < patterns.length && patterns.length < MAX_EXPANSIONS; ) {
    const current = patterns[at] ?? '';
    const choices = ALTERNATIVES.exec(current)?.[1]?.split(',');
    if (choices) patterns.splice(at, 1, ...choices.map((choice) => current.replace(ALTERNATIVES, () => choice)));
    else at += 1;
  }
  return patterns;
}

class Node<T> {
  names: Map<string, Node<T>> | null = null;
  globs: { readonly test: (name: string) => boolean; readonly node: Node<T> }[] | null = null;
  /** Where a `**` after this node leads. */
  anyDepth: Node<T> | null = null;
  values: T[] | null = null;
  /** One of the values further down. */
  below: T | null = null;
  repeats = false;
}

/** The nodes that are reached after one more name of a path. The first `count` of the list count. */
class Level<T> {
  name = '';
  readonly nodes: Node<T>[] = [];
  count = 0;

  /** Adds a node, with where its `**` lead. */
  enter(node: Node<T>): void {
    for (let next: Node<T> | null = node; next !== null; next = next.anyDepth) {
      for (let at = 0; at < this.count; at += 1) if (this.nodes[at] === next) return;
      this.nodes[this.count++] = next;
    }
  }

  follow(above: Level<T>, name: string): void {
    this.name = name;
    this.count = 0;
    for (let at = 0; at < above.count; at += 1) {
      const node = above.nodes[at] as Node<T>;
      if (node.repeats) this.enter(node);
      const child = node.names?.get(name);
      if (child) this.enter(child);
      if (node.globs) for (const glob of node.globs) if (glob.test(name)) this.enter(glob.node);
    }
  }
}

/**
 * Path patterns in a trie of names, so that a look-up costs the depth of the path and not the number of patterns.
 * A pattern covers what is under it. A name with glob characters also matches itself.
 */
export class PathIndex<T> {
  readonly #root = new Node<T>();
  /** The last look-up's way, which the next mostly shares. So `accept` must not look anything up in the same index. */
  readonly #levels: Level<T>[] = [new Level()];
  #walked = 0;

  /** `base` is a directory whose name is never a glob. Braces that hold a slash need `expandBraces` first. */
  add(pattern: string, value: T, base = ''): void {
    let node = this.#root;
    for (const name of partsOf(base)) node = named(node, name, value);
    for (const name of partsOf(pattern)) node = matching(node, name, value);
    node.values = node.values ? [...node.values, value] : [value];
    this.#walked = 0;
  }

  /** The accepted value whose pattern reaches deepest into the path. `depth` counts the names that it matched. */
  find(parts: readonly string[], accept?: (value: T, depth: number) => boolean): T | null {
    let found: T | null = null;
    const reached = this.#walk(parts);
    for (let depth = 0; depth <= reached; depth += 1) {
      const { nodes, count } = this.#levels[depth] as Level<T>;
      for (let at = 0; at < count; at += 1) {
        const { values } = nodes[at] as Node<T>;
        if (values) for (const value of values) if (!accept || accept(value, depth)) found = value;
      }
    }
    return found;
  }

  /** A value whose pattern lies under this directory. Being under a `**` counts only with `anyDepth`. */
  findBelow(parts: readonly string[], anyDepth = false): T | null {
    const { nodes, count } = this.#levels[this.#walk(parts)] as Level<T>;
    return nodes.slice(0, count).find((node) => node.below !== null && (anyDepth || !node.repeats))?.below ?? null;
  }

  /** Fills in the levels, and returns the depth at which the path ends or no node is left. */
  #walk(parts: readonly string[]): number {
    let level = this.#levels[0] as Level<T>;
    if (this.#walked === 0) {
      level.count = 0;
      level.enter(this.#root);
    }
    let depth = 0;
    while (depth < parts.length && level.count > 0) {
      const name = parts[depth++] as string;
      if (depth === this.#levels.length) this.#levels.push(new Level());
      const next = this.#levels[depth] as Level<T>;
      if (depth > this.#walked || next.name !== name) {
        next.follow(level, name);
        this.#walked = depth;
      }
      level = next;
    }
    return depth;
  }
}

function named<T>(node: Node<T>, name: string, value: T): Node<T> {
  node.below ??= value;
  node.names ??= new Map();
  return getOrMake(node.names, name, () => new Node<T>());
}

function matching<T>(node: Node<T>, name: string, value: T): Node<T> {
  if (name === '**') {
    node.below ??= value;
    node.anyDepth ??= new Node<T>();
    node.anyDepth.repeats = true;
    return node.anyDepth;
  }
  const known = node.names?.has(name);
  const child = named(node, name, value);
  if (!known && isGlob(name)) {
    node.globs ??= [];
    node.globs.push({ test: nameMatcher(name), node: child });
  }
  return child;
}
