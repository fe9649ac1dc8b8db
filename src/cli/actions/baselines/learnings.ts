import type { Home } from '../../../home/home.ts';
import { type Learning, learnFrom, type Verdicts } from '../../../learning/learning.ts';
import type { StoreReader } from '../../../store/reader.ts';
import type { SessionRecord } from '../../../store/records.ts';
import { counted } from '../../../text/phrases.ts';
import { Progress } from '../../output/progress.ts';

export function learnShowingProgress(
  home: Home,
  reader: StoreReader,
  sessions: readonly SessionRecord[],
  verdicts: Verdicts,
): Learning[] {
  const total = sessions.reduce((sum, { events }) => sum + events, 0);
  const progress = new Progress(`learning from ${counted(total, 'event')}`, total);
  let done = 0;
  const learnings = sessions.map((session) => {
    const learning = learnFrom(home, reader, session, verdicts, { reached: (seq) => progress.reach(done + seq) });
    done += session.events;
    return learning;
  });
  progress.end();
  return learnings;
}
