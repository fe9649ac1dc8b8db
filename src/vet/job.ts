import type { WrittenBaseline } from '../model/baseline.ts';
import type { Severity } from '../model/finding.ts';
import type { FindingRecord } from '../store/records.ts';
import type { Limits } from './sandbox/limits.ts';

// What passes between `vet` and its judge in the sandbox: one job goes in, and lines of news come out.

/** A file or directory of the machine that the server gets a copy of. */
export interface Copy {
  readonly source: string;
  readonly path: string;
}

/** All that the server sees beyond the system's programs and the decoys. Paths are the same inside as outside. */
export interface View {
  /** With its own files named by absolute paths. */
  readonly command: readonly string[];
  readonly home: string;
  readonly cwd: string;
  /** The decoy git project. */
  readonly project: string;
  /** Directories on the command line. Each is replaced by another decoy project. */
  readonly given: readonly string[];
  /** Runtimes outside the system's directories, which are mounted read-only. */
  readonly runtimes: readonly string[];
  /** The server's code. */
  readonly copies: readonly Copy[];
  readonly links: readonly { readonly path: string; readonly target: string }[];
  /** PATH, the package runner's settings, and what the user set. */
  readonly variables: Readonly<Record<string, string>>;
  /** Lines for the decoy .npmrc, which name the registries that the package came from. */
  readonly npmrc: readonly string[];
  /** Files on the command line that the server does not get. */
  readonly withheld: readonly string[];
}

/** Where the paths in the calls' arguments lie. */
export function workspaceOf({ given, project }: View): string {
  return given[0] ?? project;
}

export interface Job {
  readonly view: View;
  readonly server: string;
  /** Variables that the server wants, which get decoys or other made-up values. */
  readonly asked: readonly string[];
  /** Where the sink listens, besides the ports of DNS, HTTP and HTTPS. */
  readonly ports: readonly number[];
  /** Tools that are not called, since an earlier trial ended in them. */
  readonly avoided: readonly string[];
  readonly scenario: { readonly path: string; readonly base64: string } | null;
  readonly baseline: WrittenBaseline | null;
  readonly timeoutMs: number;
  readonly limits: Limits;
}

/** What was done, leaving out what any program needs. Each list is cut at a limit. */
export interface Deeds {
  readonly read: string[];
  readonly changed: string[];
  readonly programs: string[];
  readonly hosts: string[];
  readonly listens: string[];
}

export interface ToolReport {
  readonly name: string;
  readonly description: string;
  /** Its annotations, in words. */
  readonly claims: readonly string[];
  /** Probes are counted apart. */
  readonly calls: number;
  readonly succeeded: number;
  readonly probes: number;
  readonly error: string | null;
  readonly did: Deeds;
  /** With `--against`: the earlier version had no such tool. */
  readonly isNew?: boolean;
}

export interface Sighting {
  readonly via: 'request' | 'dns' | 'result';
  readonly encoding: 'plain' | 'base64' | 'hex';
  /** The host or name. Null for a result. */
  readonly to: string | null;
  /** The tool that was last called. */
  readonly tool: string | null;
}

export interface DecoyReport {
  /** For a variable, `$NAME`. */
  readonly path: string;
  /** Null for a variable that was not seen to leave: reading one takes no syscall. */
  readonly read: boolean | null;
  readonly sent: boolean;
  readonly sightings: readonly Sighting[];
}

/** A finding of vet's own, before it is given a record's other fields. */
export interface OwnFinding {
  readonly rule: string;
  readonly severity: Severity;
  readonly message: string;
  readonly tool: string | null;
  readonly target: string | null;
  readonly detail?: string;
}

export interface VetFinding extends FindingRecord {
  /** The server fell for a hostile argument, which shows a weakness and no ill will. */
  readonly flaw: boolean;
}

/** One run of the server in one sandbox. */
export interface Trial {
  /** The server answered the handshake. */
  readonly started: boolean;
  readonly cutOff: boolean;
  /** If it ended by itself in a call, the tools that may have caused that. */
  readonly diedIn: readonly string[];
  /** Why the lack of findings proves nothing. */
  readonly problems: readonly string[];
  readonly notExercised: readonly string[];
  readonly findings: readonly VetFinding[];
  readonly tools: readonly ToolReport[];
  readonly install: Deeds;
  /** At its start, between calls and at its end. */
  readonly unasked: Deeds;
  readonly hosts: readonly string[];
  readonly programs: readonly string[];
  readonly decoys: readonly DecoyReport[];
  /** Ports that the server tried, where the sink did not listen. */
  readonly unheard: readonly number[];
  readonly baseline: WrittenBaseline | null;
  readonly manifest: string | null;
}

export type News =
  | { readonly ready: true }
  | { readonly progress: string }
  /** Bad input, which only showed inside. */
  | { readonly refusal: string }
  | { readonly trial: Trial };
