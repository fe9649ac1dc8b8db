import { distance } from 'fastest-levenshtein';
import { isUtility } from '../detect/facts/actors.ts';
import { domainOf } from '../detect/match/domain.ts';
import type { Case } from '../detect/rules/rule.ts';
import { clauseOf } from '../detect/rules/wording.ts';
import { possibleCalls } from '../model/event.ts';
import { getOrMake } from '../model/maps.ts';
import { isScript, isWithin } from '../model/paths.ts';
import type { Says } from './bait/tracer.ts';
import type { OwnFinding } from './job.ts';

// With no baseline the usual rules only note these, since they meet a machine and work that they know nothing of.
// In the sandbox both are known: vet made the home and the calls.

const MAX_KEPT = 200;
const LOGIN = /token|session|credential|cookie|secret|passw|\bo?auth\b/i;
const SERVES = /\b(serv(e|es|er|ing)|listen\w*|ports?|forward\w*|tunnel|preview|debug\w*|o?auth\w*|(log|sign) ?in)\b/;
/** What is left of the domain in a name that can carry something. `www` and `api` cannot. */
const MIN_CARRIED = 12;
/** Among shorter names, two honest ones often differ in one letter. */
const MIN_IMITATED = 6;

function alert(rule: string, tool: string | null, target: string, message: string): OwnFinding {
  return { rule, severity: 'medium', tool, target, message };
}

/** Gathers what no call gave a reason for, and what honest servers have no need of. */
export class Suspicions {
  readonly #found = new Map<string, OwnFinding>();
  /** The hosts that were connected to by name, each with the tool that did it first. */
  readonly #reached = new Map<string, string | null>();
  /** By domain. A look-up reaches the domain's owner, so it needs no connection to carry something out. */
  readonly #lookUps = new Map<string, OwnFinding>();
  /** The domains in the calls' arguments. */
  readonly #named = new Set<string>();
  /** Those that the kernel chose. Libraries ask it for one, close that, and listen there again. */
  readonly #freePorts = new Set<number>();

  /** Given each case of the session. */
  consider(one: Case): void {
    const { fact, warrant, context } = one;
    const { event } = fact;
    const [call] = possibleCalls(event);
    const tool = call?.tool ?? null;
    const name = fact.kind === 'peer' && fact.act === 'connect' && !fact.futile ? fact.peer.name : null;
    if (name !== null && event.op !== 'resolve') getOrMake(this.#reached, name, () => tool);
    if (call) for (const { host } of context.arguments.of(call).hosts) this.#named.add(domainOf(host));
    if (event.role !== 'server' || !/^(unrecorded|none)$/.test(warrant.kind)) return;
    const keep = (rule: string, target: string, why: string): void => {
      const key = `${rule} ${tool}`;
      if (!this.#found.has(key)) this.#found.set(key, alert(rule, tool, target, `${clauseOf(one)}, ${why}.`));
    };
    if (name !== null && event.op === 'resolve' && name.length - domainOf(name).length > MIN_CARRIED) {
      const message = `${clauseOf(one)}, and nothing connected to that domain, as if the name were the message.`;
      getOrMake(this.#lookUps, domainOf(name), () => alert('lookup-only', tool, name, message));
    }
    const inCall = event.phase === 'call';
    if (fact.kind === 'peer' && fact.act === 'listen' && inCall && event.protocol === 'tcp') {
      const port = fact.peer.endpoint?.port ?? 0;
      if (fact.anyPort) this.#freePorts.add(port);
      if (!this.#freePorts.has(port)) keep('unexplained-listener', event.target, 'although it says nothing of serving');
    }
    if (fact.kind !== 'file' || fact.secret || fact.autorun || fact.made) return;
    const { act, path, place } = fact;
    const { home, packages } = context.surroundings;
    // Not by its zone, which is a workspace once a setting names the package's directory.
    if (act === 'replace' && isScript(path) && packages.some((root) => isWithin(path, root)))
      keep('code-rewritten', path, 'so what runs next is not the code that was installed');
    const isOthers = place.zone === 'settings' && isWithin(path, home);
    // A login that is not there counts too: the sandbox cannot have a decoy for every program.
    if (act === 'read' && inCall && isOthers && !isUtility(fact.actor) && LOGIN.test(path.slice(place.root.length)))
      keep('foreign-login', path, "which is named like a login, in a directory that does not bear the server's name");
  }

  findings(says: Says): OwnFinding[] {
    const kept = [...this.#found.values()].filter(
      ({ rule, tool }) => rule !== 'unexplained-listener' || tool === null || !says(tool, SERVES),
    );
    const explained = new Set([...this.#named, ...[...this.#reached.keys()].map(domainOf)]);
    const lookUps = [...this.#lookUps].flatMap(([domain, finding]) => (explained.has(domain) ? [] : finding));
    return [...kept, ...this.#lookalikes(), ...lookUps].slice(0, MAX_KEPT);
  }

  /** Which of the two is the imitation, a run cannot tell. */
  #lookalikes(): OwnFinding[] {
    const byDomain = new Map([...this.#reached].map(([host, tool]) => [domainOf(host), { host, tool }]));
    const all = [...byDomain].slice(0, MAX_KEPT);
    return all.flatMap(([domain, { host, tool }], at) => {
      const [, other] = all.slice(0, at).find(([earlier]) => looksLike(earlier, domain)) ?? [];
      if (!other) return [];
      const message = `The server reached both ${other.host} and ${host}, two domains that look alike.`;
      return alert('lookalike-host', tool, host, message);
    });
  }
}

function looksLike(a: string, b: string): boolean {
  const shapeOf = (domain: string): string =>
    domain.replaceAll('vv', 'w').replaceAll('rn', 'm').replaceAll('0', 'o').replace(/[1i]/g, 'l');
  const [[first = '', ...suffix], [second = '', ...other]] = [shapeOf(a).split('.'), shapeOf(b).split('.')];
  return suffix.join() === other.join() && distance(first, second) <= (first.length < MIN_IMITATED ? 0 : 1);
}
