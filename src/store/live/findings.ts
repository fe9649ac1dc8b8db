import type { FindingState } from '../../model/decision.ts';
import { SEVERITIES, type Severity } from '../../model/finding.ts';
import type { StoredRow } from '../connection.ts';
import type { StoreReader } from '../reader.ts';
import type { FindingRecord } from '../records.ts';
import { IN_FORCE } from '../schema.ts';
import { DECISION, stateOf } from '../views.ts';
import { IN_SCOPE, type Scope } from './scope.ts';

/** One behaviour of one server. Each session that repeats it has a finding of its own. */
export interface Cause {
  readonly key: string;
  /** That of its latest finding. */
  readonly id: string;
  readonly server: string;
  readonly severity: Severity;
  readonly state: FindingState;
  /** Falls from open to decided, then from worst to mildest, then from newest to oldest. */
  readonly order: number;
  readonly sessions: number;
  readonly time: number;
  readonly rule: string;
  readonly tool: string | null;
  readonly message: string;
}

export function causesIn(store: StoreReader, scope: Scope): Cause[] {
  // With max(), SQLite takes the other columns from the row that holds the maximum.
  const rows = store.rows(
    `SELECT max(t.key) AS latest, t.id, s.server, t.rank, d.action, count(*) AS sessions, t.time,
      t.rule, t.tool, t.message, t.target FROM sessions s CROSS JOIN findings t ON t.session = s.key ${DECISION}
      WHERE ${IN_SCOPE} GROUP BY s.server, t.rule, t.rank, t.tool, coalesce(t.target, t.message), d.action`,
    scope,
  );
  return rows.map(({ latest, id, server, rank, action, sessions, time, rule, tool, message, target }: StoredRow) => ({
    id,
    server,
    sessions,
    time,
    rule,
    tool,
    message,
    order: (action ? 0 : 2 ** 50) + rank * 2 ** 44 + latest,
    key: `${server} ${rule} ${rank} ${action} ${tool}\0${target ?? message}`,
    severity: SEVERITIES[rank] ?? 'info',
    state: stateOf(action),
  }));
}

/** Tells whose findings have changed, from indexes alone. */
export class FindingChanges {
  /** The last change number of each server that has findings. */
  readonly #latest = new Map<string, number>();
  #head = 0;
  #last = 0;
  #shrinkings = 0;
  /** Changes when findings are decided, reopened or pruned, none of which takes a change number. */
  #epoch = '';
  /** When the next decision expires, which reopens a finding although nothing is written. */
  nextExpiry = Infinity;

  get servers(): string[] {
    return [...this.#latest.keys()];
  }

  /** It changes with that server's findings, or for null with anyone's. */
  stampOf(server: string | null): string {
    return `${this.#epoch} ${server === null ? this.#head : this.#latest.get(server)}`;
  }

  update(store: StoreReader): void {
    const changed = store.rows(
      `SELECT s.server, max(t.change) AS change FROM findings t CROSS JOIN sessions s ON s.key = t.session
        WHERE t.change > ? GROUP BY s.server`,
      this.#head,
    );
    for (const { server, change } of changed) {
      this.#latest.set(server, change);
      this.#head = Math.max(this.#head, change);
    }
    const [counts] = store.rows(`SELECT (SELECT count(*) FROM findings WHERE decision NOT NULL) AS decided,
      (SELECT max(key) FROM decisions) AS decisions, (SELECT min(until) FROM decisions d WHERE ${IN_FORCE}) AS expiry,
      (SELECT max(key) FROM findings) - (SELECT count(*) FROM findings) AS gaps, (SELECT max(key) FROM findings) AS last`);
    const shrunk = (counts?.last ?? 0) < this.#last;
    this.#last = counts?.last ?? 0;
    this.#shrinkings += Number(shrunk);
    this.nextExpiry = counts?.expiry ?? Infinity;
    this.#epoch = `${counts?.decided} ${counts?.decisions} ${counts?.expiry} ${counts?.gaps} ${this.#shrinkings}`;
  }
}

export function findingById(store: StoreReader, id: string): FindingRecord | null {
  return store.records('findings', 't.id = ?', id)[0] ?? null;
}
