/** Whether `path` is `directory` or lies under it. */
export function isWithin(path: string, directory: string): boolean {
  return directory === '/' || startsAt(path, directory);
}

/** Whether what follows `base` in `path` is nothing, or a slash and more. So the root, as a base, is `''`. */
export function startsAt(path: string, base: string): boolean {
  return path.startsWith(base) && (path.length === base.length || path[base.length] === '/');
}

export function isGlob(text: string): boolean {
  return /[*?[{]/.test(text);
}

const SLASH = 0x2f;

/** Where the last name starts. Every event asks several times, and `lastIndexOf` is a call out of compiled code. */
export function nameStart(path: string): number {
  let at = path.length;
  while (at > 0 && path.charCodeAt(at - 1) !== SLASH) at -= 1;
  return at;
}

export function nameOf(path: string): string {
  return path.slice(nameStart(path));
}

export function directoryOf(path: string): string {
  return path.slice(0, Math.max(1, nameStart(path) - 1));
}

/** With its dot, or empty. */
export function extensionOf(path: string): string {
  return /(?<=[^/])\.[a-z][a-z\d]{0,5}$/i.exec(path)?.[0] ?? '';
}

/** The nearest of a path and the directories above it for which `find` has an answer. */
export function nearest<Found>(path: string, find: (path: string) => Found | undefined): Found | undefined {
  for (let end = path.length; end > 0; end = path.lastIndexOf('/', end - 1)) {
    const found = find(path.slice(0, end));
    if (found !== undefined) return found;
  }
  return undefined;
}

const SHARED_IN_HOME = /^\/(\.config|\.cache|\.local(\/(share|state|lib))?|snap|\.var(\/app)?)$/;
const SHARED_SYSTEM =
  /^\/(etc|usr(\/(local|lib|share))?|opt|srv|mnt|media|root|tmp|proc|sys|var(\/(lib|tmp|log|cache))?|dev(\/shm)?|run(\/user(\/\d+)?)?|home(\/[^/]+)?)$/;

/** Whether a directory holds the files of many programs, so that using one of them says nothing about the others. */
export function isShared(directory: string, { home, tmp }: { readonly home: string; readonly tmp: string }): boolean {
  if (isWithin(home, directory) || isWithin(tmp, directory)) return true;
  return startsAt(directory, home) ? SHARED_IN_HOME.test(directory.slice(home.length)) : SHARED_SYSTEM.test(directory);
}

export function isScript(path: string): boolean {
  return /\.([cm]?[jt]s|py|(ba)?sh)$/.test(path);
}
