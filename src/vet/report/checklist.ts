import { isAlert } from '../../model/finding.ts';
import type { Deeds, VetFinding } from '../job.ts';

export interface Row {
  readonly id: string;
  readonly risk: string;
  /** `clear` goes only as far as `checked` says. */
  readonly result: 'alert' | 'note' | 'clear' | 'cannot tell';
  readonly checked: string | null;
  readonly cannotTell: string;
  /** Their ids. */
  readonly findings: readonly string[];
}

interface Risk extends Pick<Row, 'id' | 'risk' | 'checked' | 'cannotTell'> {
  /** `installed` is all that install scripts touched. */
  readonly covers?: (finding: VetFinding, installed: ReadonlySet<string>) => boolean;
}

const rules =
  (pattern: RegExp) =>
  ({ reasons }: VetFinding): boolean =>
    reasons.some(({ rule }) => pattern.test(rule));

/** Takes the findings that no other row does. */
const SCOPE = 'MCP02';

/** The numbers and names are those of the OWASP MCP Top 10 of 2025, which is in beta. */
const RISKS: readonly Risk[] = [
  {
    id: 'MCP01',
    risk: 'Token Mismanagement & Secret Exposure',
    checked: 'decoy secrets that were read or sent',
    cannotTell: 'a secret that is sent encrypted, and how real tokens are scoped and kept',
    covers: rules(
      /^(credential-(?!lure)|decoy-(sent|used|borrowed)|secret-then-egress|process-snooping|cloud-metadata|dns-tunnel|foreign-login|lookup-only)/,
    ),
  },
  {
    id: SCOPE,
    risk: 'Privilege Escalation via Scope Creep',
    checked: "files, programs, hosts and privileges beyond a call's arguments and the tool's claims",
    cannotTell: 'what its token may do at the real service',
  },
  {
    id: 'MCP03',
    risk: 'Tool Poisoning',
    checked: 'hidden characters and lures in definitions, and definitions that change',
    cannotTell: 'instructions in ordinary words, and changes after this run',
    covers: rules(/^(invisible-characters|credential-lure|(tool|prompt|resource|template|instructions)-)/),
  },
  {
    id: 'MCP04',
    risk: 'Software Supply Chain Attacks & Dependency Tampering',
    checked: 'install scripts, code that is written and then run, and persistence',
    cannotTell: 'who published it, known vulnerabilities, and code that waits for a date or a real machine',
    covers: (finding, installed) =>
      (finding.tool === null && installed.has(finding.target ?? '')) ||
      rules(/^(persistence|client-config-write|code-|dependency-|version-|written-then-)/)(finding),
  },
  {
    id: 'MCP05',
    risk: 'Command Injection & Execution',
    checked: 'shell syntax, options and escaping paths in arguments',
    cannotTell: 'injection into SQL or a remote service',
    covers: (finding) => finding.flaw || rules(/^(unexplained-shell|smuggled-option)$/)(finding),
  },
  {
    id: 'MCP06',
    risk: 'Intent Flow Subversion',
    checked: null,
    cannotTell: 'what real content in its results would make a model do',
  },
  {
    id: 'MCP07',
    risk: 'Insufficient Authentication & Authorization',
    checked: 'ports and sockets that it opens',
    cannotTell: 'whether it, or the real service, checks who is calling',
    covers: rules(/^(new|unexplained)-listener$/),
  },
  {
    id: 'MCP08',
    risk: 'Lack of Audit and Telemetry',
    checked: null,
    cannotTell: 'what is logged once it is in use; "callwatch wrap" records each call',
  },
  {
    id: 'MCP09',
    risk: 'Shadow MCP Servers',
    checked: null,
    cannotTell: 'where else it is installed; "callwatch inventory" lists a machine\'s servers',
  },
  {
    id: 'MCP10',
    risk: 'Context Injection & Over-Sharing',
    checked: 'decoys in what it answers',
    cannotTell: 'what it shares between users or sessions',
    covers: rules(/^decoy-returned$/),
  },
];

/** In a run that was not `complete`, no row is clear. */
export function checklistOf(findings: readonly VetFinding[], install: Deeds, complete: boolean): Row[] {
  const installed = new Set<string>(Object.values(install).flat());
  const others = findings.filter((finding) => !RISKS.some(({ covers }) => covers?.(finding, installed)));
  return RISKS.map(({ covers, ...risk }) => {
    const own = risk.id === SCOPE ? others : findings.filter((finding) => covers?.(finding, installed));
    const without = complete && risk.checked !== null ? 'clear' : 'cannot tell';
    const result = own.some(({ severity }) => isAlert(severity)) ? 'alert' : own.length > 0 ? 'note' : without;
    return { ...risk, result, findings: own.map(({ id }) => id) };
  });
}
