import type { FileAction } from '../../model/baseline.ts';
import { extensionOf } from '../../model/paths.ts';
import { EVERYTHING_UNDER } from '../warrant/template.ts';

/** One name on a path, already as a pattern. */
export interface Step {
  readonly name: string;
  /** It holds many programs' files, so it never comes to stand for all that is under it. */
  readonly shared: boolean;
  /** It is one program's directory, or one repository's, and so stands for all that is under it. */
  readonly whole: boolean;
}

/** How a path was met. */
export interface Access {
  readonly call: number | null;
  /** It stands for itself alone. */
  readonly exact: boolean;
  readonly listed: boolean;
  /** It is a directory that was made. */
  readonly made: boolean;
  readonly missing: boolean;
}

export interface Pattern {
  readonly entry: string;
  /** The first few calls that gave rise to it. */
  readonly calls: ReadonlySet<number>;
  readonly exact: boolean;
}

interface Node extends Omit<Step, 'name'> {
  readonly children: Map<string, Node>;
  /** For it and all that is under it. */
  readonly calls: Set<number>;
  /** It, or something under it, was there. */
  present: boolean;
  presentChildren: number;
  seen: { exact: boolean; listed: boolean; made: boolean; calls: Set<number> } | null;
}

/** So many different names in one directory stand for all of it. */
const MANY = 4;
const MAX_NODES = 20_000;
const MAX_CALLS = 3;

/** The paths that one tool read, wrote or deleted, which it widens to what the same work does to other files. */
export class PathTree {
  /** A path found no room. */
  overflowed = false;
  /** The last call, directory and variables with which a file had nothing more to teach. */
  covered = '';
  readonly #action: FileAction;
  readonly #root = nodeOf({ shared: true, whole: false });
  #size = 0;

  constructor(action: FileAction) {
    this.#action = action;
  }

  /** The first step is a variable, or empty for the root. Returns whether a directory above the path covers it. */
  add(steps: Iterable<Step>, { call, exact, listed, made, missing }: Access): boolean {
    let node = this.#root;
    for (const step of steps) {
      // Once it stands for all that is under it, it always will.
      if (!exact && this.#isWhole(node)) return true;
      let child = node.children.get(step.name);
      if (!child) {
        this.overflowed ||= this.#size >= MAX_NODES && !exact;
        if (this.#size >= MAX_NODES && !exact) return false;
        this.#size += 1;
        child = nodeOf(step);
        node.children.set(step.name, child);
      }
      if (!child.present && !missing && !exact) {
        child.present = true;
        node.presentChildren += 1;
      }
      node = child;
      note(node.calls, call);
    }
    node.seen ??= { exact, listed, made, calls: new Set() };
    Object.assign(node.seen, { listed: node.seen.listed || listed, made: node.seen.made || made });
    note(node.seen.calls, call);
    return false;
  }

  patterns(): Pattern[] {
    return [...this.#root.children].flatMap(([name, node]) => this.#patternsOf(node, name));
  }

  #patternsOf(node: Node, path: string): Pattern[] {
    const { seen, children, calls } = node;
    if (this.#isWhole(node)) return [{ entry: path + EVERYTHING_UNDER, calls, exact: false }, ...exactOnes(node, path)];
    const own = seen ? [{ entry: path || '/', calls: seen.calls, exact: seen.exact }] : [];
    const kinds = node.shared ? new Map<string, Node[]>() : varyingKinds(node);
    const widened = [...kinds].map(([extension, alike]) => ({
      entry: `${path}/*${extension}`,
      calls: new Set(alike.flatMap((one) => [...one.calls])),
      exact: false,
    }));
    const rest = [...children].filter(([name, child]) => !(isFile(child) && kinds.has(extensionOf(name))));
    return [...own, ...widened, ...rest.flatMap(([name, child]) => this.#patternsOf(child, `${path}/${name}`))];
  }

  #isWhole({ shared, whole, present, presentChildren: count, seen, children }: Node): boolean {
    if (shared || !present) return false;
    if (this.#action === 'read') return count >= MANY || (count > 0 && (whole || seen?.listed === true));
    return seen?.made ? whole || count > 0 : whole && children.size > 0;
  }
}

function nodeOf({ shared, whole }: Omit<Step, 'name'>): Node {
  return { shared, whole, children: new Map(), calls: new Set(), present: false, presentChildren: 0, seen: null };
}

function isFile({ present, children }: Node): boolean {
  return present && children.size === 0;
}

function note(calls: Set<number>, call: number | null): void {
  if (call !== null && calls.size < MAX_CALLS) calls.add(call);
}

/** No wildcard covers what is sensitive, so that keeps its own entry. */
function exactOnes({ seen, children }: Node, path: string): Pattern[] {
  const own = seen?.exact ? [{ entry: path, calls: seen.calls, exact: true }] : [];
  return [...own, ...[...children].flatMap(([name, child]) => exactOnes(child, `${path}/${name}`))];
}

/** By extension, the files of which there are many, or of which each call had its own, so that the next will have another. */
function varyingKinds({ children }: Node): Map<string, Node[]> {
  const kinds = new Map<string, Node[]>();
  for (const [name, child] of children) {
    if (!isFile(child)) continue;
    const alike = kinds.get(extensionOf(name));
    if (alike) alike.push(child);
    else kinds.set(extensionOf(name), [child]);
  }
  const varies = ([extension, alike]: [string, Node[]]): boolean =>
    alike.length >= MANY ||
    (extension !== '' && new Set(alike.flatMap(({ calls }) => (calls.size === 1 ? [...calls] : []))).size > 1);
  return new Map([...kinds].filter(varies));
}
