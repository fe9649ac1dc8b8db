import { SEVERITIES, type Severity } from '../../model/finding.ts';
import type { StoreReader } from '../reader.ts';
import { traitOf } from '../traits.ts';
import { DECISION } from '../views.ts';

/** The open finding that an event or a call is part of. */
export interface Mark {
  readonly finding: string;
  readonly severity: Severity;
  readonly rule: string;
  readonly time: number;
}

/** An event belongs to start-up, to a call (by its `seq`), or to the time between calls. */
export type Part = 'startup' | 'between' | number;

/** Where a session's open findings point. In each map the worst finding wins. */
export interface Marks {
  readonly events: ReadonlyMap<number, Mark>;
  readonly parts: ReadonlyMap<Part, Mark>;
  /** By `repeatKey`. A finding lists only its first events, and later ones are known by being like them. */
  readonly repeats: ReadonlyMap<string, Mark>;
  /** By tool, the call in which it first caused each finding. */
  readonly tools: ReadonlyMap<string, ReadonlySet<number>>;
}

export function repeatKey({ tool, op, target }: { tool: string | null; op: string; target: string }): string {
  return `${tool}\0${op}\0${target}`;
}

export function marksOf(store: StoreReader, session: number): Marks {
  const open = `SELECT t.id, rank, t.rule, t.time, call, events FROM findings t ${DECISION}
    WHERE session = :session AND d.key IS NULL ORDER BY rank DESC LIMIT 500`;
  // The view cannot be the right side of an outer join without being read whole.
  const rows = store.rows(
    `WITH t AS MATERIALIZED (${open})
      SELECT t.*, e.seq, e.traits, e.target, e.call AS event_call, c.tool
        FROM t CROSS JOIN json_each(t.events) j CROSS JOIN events e ON e.session = :session AND e.seq = j.value
        LEFT JOIN calls c ON c.session = :session AND c.seq = e.call
      UNION ALL SELECT t.*, NULL, NULL, NULL, NULL, NULL FROM t ORDER BY 2, 1, 7`,
    { session },
  );
  const marks = { events: new Map<number, Mark>(), parts: new Map<Part, Mark>(), repeats: new Map<string, Mark>() };
  const tools = new Map<string, Set<number>>();
  const seen = new Set<string>();
  for (const { id, rank, rule, time, call, seq, traits, target, event_call, tool } of rows) {
    const mark: Mark = { finding: id, severity: SEVERITIES[rank] ?? 'info', rule, time };
    if (call !== null) marks.parts.set(call, mark);
    if (seq === null) continue;
    const starting = ['launch', 'startup'].includes(traitOf(traits, 'phase'));
    marks.parts.set(event_call ?? (starting ? 'startup' : 'between'), mark);
    marks.events.set(seq, mark);
    marks.repeats.set(repeatKey({ tool, op: traitOf(traits, 'op'), target }), mark);
    if (tool === null || seen.has(id + tool)) continue;
    seen.add(id + tool);
    tools.set(tool, (tools.get(tool) ?? new Set<number>()).add(event_call));
  }
  return { ...marks, tools };
}
