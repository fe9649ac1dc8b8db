import { startersOf } from '../detect/facts/actors.ts';
import { isSensitive } from '../detect/facts/fact.ts';
import { joined, merged, taught } from '../detect/learn/merge.ts';
import type { Case } from '../detect/rules/rule.ts';
import { isLeftToRules } from '../detect/warrant/recorded.ts';
import type { Home } from '../home/home.ts';
import { EMPTY_BASELINE, growsUnasked, isRecorded, STAGES, toolKey, type WrittenBaseline } from '../model/baseline.ts';
import { possibleCalls } from '../model/event.ts';
import { readBaseline, updateBaseline } from '../policy/baseline/write.ts';
import type { StoreReader } from '../store/reader.ts';
import type { SessionRecord } from '../store/records.ts';
import { usageOf } from '../store/usage.ts';
import { learnFrom, type Verdicts } from './learning.ts';
import { standingOf } from './maturity.ts';

/** What was added to a server's baseline. */
export interface Growth {
  /** The latest session that it was learned from. */
  readonly session: SessionRecord;
  readonly before: WrittenBaseline;
  readonly added: WrittenBaseline;
}

/** Learns what has matured: at first the server's phases and the tools that are ready, and later only further tools. */
export function learnUnasked(home: Home, reader: StoreReader, server: string, verdicts: () => Verdicts): Growth | null {
  const path = home.baseline(server);
  const { ripe, isMature } = standingOf(usageOf(reader, server), readBaseline(path));
  const session = ripe?.sessions.at(-1);
  if (!ripe || !session) return null;
  const [tools, decided] = [new Set(ripe.tools), verdicts()];
  const admits = (one: Case): boolean => mayBeLearned(one) && (!isMature || isDoingOf(tools, one));
  const learned = ripe.sessions
    .map((one) => learnFrom(home, reader, one, decided, { admits }).baseline)
    .reduce((sum, one) => merged(sum, one));
  let growth: Growth | null = null;
  updateBaseline(path, (current) => {
    const before = current ?? EMPTY_BASELINE;
    // Another wrapper, or a recording, may have come first.
    const fresh = ripe.tools.filter((tool) => isRecorded(learned, tool) && !isRecorded(before, tool));
    if (!growsUnasked(current) || before.sessions > 0 !== isMature || (isMature && fresh.length === 0)) return before;
    const added = taught(before, isMature ? laterPart(learned, fresh) : firstPart(learned, fresh));
    growth = { session, before, added };
    return { ...merged(before, added, Math.max), learning: true };
  });
  return growth;
}

/** That a tool takes a path as its argument may be learned, wherever the path led. */
function mayBeLearned({ fact, warrant }: Case): boolean {
  const isNamedDocument = warrant.kind === 'named' && fact.kind === 'file' && !isSensitive(fact);
  return isNamedDocument || !isLeftToRules(fact);
}

function isDoingOf(tools: ReadonlySet<string>, { fact }: Case): boolean {
  const calls = [...(fact.event.phase === 'call' ? possibleCalls(fact.event) : []), ...startersOf(fact.actor)];
  return calls.some(({ tool }) => tools.has(toolKey(tool)));
}

function firstPart(learned: WrittenBaseline, tools: readonly string[]): WrittenBaseline {
  const own = Object.entries(learned.tools).filter(([name]) => tools.includes(name));
  return { ...learned, tools: Object.fromEntries(own) };
}

/** What a phase holds is expected of every tool, so what these did once or in the background stays their own. */
function laterPart(learned: WrittenBaseline, tools: readonly string[]): WrittenBaseline {
  const background = STAGES.flatMap((stage) => learned[stage] ?? []);
  const own = Object.entries(firstPart(learned, tools).tools).map(([name, tool]) => [
    name,
    background.reduce((sum, one) => joined(sum, one), tool),
  ]);
  return { sessions: learned.sessions, tools: Object.fromEntries(own) };
}
