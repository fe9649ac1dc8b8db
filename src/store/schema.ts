/**
 * Entry n takes a store from version n to n + 1. `session` columns hold `sessions.key`; `call`, `process`, `parent`,
 * `first_event` and `last_event` hold a `seq` within that session. Times are ms since the epoch.
 * A released entry never changes, since stores out there were made by it: add another.
 */
export const MIGRATIONS: readonly string[] = [
  `
  -- The last event key and change number given out, which outlive their rows, and how far events have been pruned.
  CREATE TABLE counters (event INTEGER NOT NULL, change INTEGER NOT NULL, pruned INTEGER NOT NULL);
  INSERT INTO counters VALUES (0, 0, 0);

  CREATE TABLE sessions (
    key INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, server TEXT NOT NULL, command TEXT NOT NULL,
    cwd TEXT NOT NULL, mode TEXT NOT NULL, start INTEGER NOT NULL, "end" INTEGER, exit_code INTEGER, manifest TEXT,
    baseline TEXT, protocol_version TEXT, monitor TEXT NOT NULL, lost_events INTEGER NOT NULL,
    events INTEGER NOT NULL DEFAULT 0, calls INTEGER NOT NULL DEFAULT 0, pruned_events INTEGER NOT NULL DEFAULT 0,
    first_key INTEGER, last_key INTEGER, transport TEXT NOT NULL DEFAULT 'stdio'
  );

  -- "kept" marks what a finding needs. A process's last_event counts those of its descendants.
  CREATE TABLE processes (
    key INTEGER PRIMARY KEY, session INTEGER NOT NULL, seq INTEGER NOT NULL, pid INTEGER NOT NULL, parent INTEGER,
    born INTEGER NOT NULL, exe TEXT, argv TEXT, role TEXT NOT NULL, last_event INTEGER,
    kept INTEGER NOT NULL DEFAULT 0, UNIQUE (session, seq)
  );

  CREATE TABLE calls (
    key INTEGER PRIMARY KEY, session INTEGER NOT NULL, seq INTEGER NOT NULL, call_id TEXT NOT NULL,
    method TEXT NOT NULL, tool TEXT NOT NULL, arguments TEXT NOT NULL, traceparent TEXT, start INTEGER NOT NULL,
    "end" INTEGER, outcome TEXT, change INTEGER UNIQUE, events INTEGER NOT NULL DEFAULT 0, first_event INTEGER,
    last_event INTEGER, kept INTEGER NOT NULL DEFAULT 0, UNIQUE (session, seq)
  );

  -- Binding values is most of an insert's cost, so small enumerations share "traits" (see traits.ts), and what most
  -- events lack shares "extra", as JSON.
  CREATE TABLE events (
    key INTEGER PRIMARY KEY, session INTEGER NOT NULL, seq INTEGER NOT NULL, time INTEGER NOT NULL,
    process INTEGER NOT NULL, pid INTEGER NOT NULL, call INTEGER, traits INTEGER NOT NULL, exe TEXT,
    syscall TEXT NOT NULL, target TEXT NOT NULL, device INTEGER, inode INTEGER, extra TEXT
  );
  CREATE INDEX events_by_id ON events (session, seq);

  CREATE TABLE findings (
    key INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, session INTEGER NOT NULL, time INTEGER NOT NULL,
    severity TEXT NOT NULL, rank INTEGER NOT NULL, source TEXT NOT NULL, rule TEXT NOT NULL, message TEXT NOT NULL,
    reasons TEXT NOT NULL, tool TEXT, call INTEGER, op TEXT, target TEXT, count INTEGER NOT NULL,
    events TEXT NOT NULL, revision INTEGER NOT NULL, change INTEGER NOT NULL UNIQUE,
    accepted INTEGER NOT NULL DEFAULT 0, blocked INTEGER NOT NULL DEFAULT 0
  );
  CREATE INDEX findings_by_session ON findings (session, rank);
  CREATE INDEX findings_by_rank ON findings (rank);
  CREATE INDEX findings_accepted ON findings (key) WHERE accepted;

  CREATE TABLE evidence (
    session INTEGER NOT NULL, seq INTEGER NOT NULL, finding INTEGER NOT NULL, PRIMARY KEY (session, seq, finding)
  ) WITHOUT ROWID;

  -- "instance" names this store to a receiver. "configured" is when an exporter last ran.
  CREATE TABLE export (instance TEXT NOT NULL, created INTEGER NOT NULL, configured INTEGER NOT NULL);
  INSERT INTO export VALUES (lower(hex(randomblob(16))), unixepoch() * 1000, 0);

  -- "cursor" is the last change number (for events, key) that was answered. "problem" is why the last try failed.
  CREATE TABLE export_streams (
    stream TEXT PRIMARY KEY, cursor INTEGER NOT NULL DEFAULT 0, delivered INTEGER, problem TEXT,
    refused INTEGER NOT NULL DEFAULT 0
  ) WITHOUT ROWID;
  INSERT INTO export_streams (stream) VALUES ('findings'), ('calls'), ('events'), ('metrics');

  CREATE TABLE export_refusals (key INTEGER PRIMARY KEY, time INTEGER NOT NULL, report TEXT NOT NULL);

  -- Counts that outlive pruning. "sent" is the value that was last acknowledged.
  CREATE TABLE totals (
    key INTEGER PRIMARY KEY, measure TEXT NOT NULL, server TEXT NOT NULL, label TEXT NOT NULL,
    value INTEGER NOT NULL, sent INTEGER NOT NULL DEFAULT 0, UNIQUE (measure, server, label)
  );

  CREATE INDEX open_sessions ON sessions (key) WHERE "end" IS NULL;

  -- What is remembered from one session to the next, and from one server to another.
  CREATE TABLE pins (server TEXT NOT NULL, subject TEXT NOT NULL, value TEXT NOT NULL, UNIQUE (server, subject));

  -- What each finding about a pin saw. "session" is an id here, since these rows outlive their session.
  CREATE TABLE pin_changes (
    key INTEGER PRIMARY KEY, server TEXT NOT NULL, session TEXT NOT NULL, mark TEXT NOT NULL, subject TEXT NOT NULL,
    before TEXT, after TEXT, alerted INTEGER NOT NULL
  );
  CREATE INDEX pin_changes_by_subject ON pin_changes (server, subject);

  -- The first halves of chains: secrets that were read, and files that were written.
  CREATE TABLE traces (
    key INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT NOT NULL, path TEXT NOT NULL, time INTEGER NOT NULL,
    server TEXT NOT NULL, session TEXT NOT NULL, actor TEXT NOT NULL, event INTEGER NOT NULL, UNIQUE (kind, path, server)
  );

  -- What "accept" has let pass for a server where neither a manifest nor a baseline has a place for it.
  CREATE TABLE waivers (server TEXT NOT NULL, rule TEXT NOT NULL, target TEXT NOT NULL, UNIQUE (server, rule, target));

  -- How far the latest recordings have come. "session" is an id here, and "progress" is JSON.
  CREATE TABLE recordings (key INTEGER PRIMARY KEY, session TEXT NOT NULL UNIQUE, progress TEXT NOT NULL);
  `,
  `
  -- JSON. A finding of version 1 has none, and stands for its target.
  ALTER TABLE findings ADD COLUMN targets TEXT;

  -- The files that each server made among the user's, unasked, and may therefore use in later sessions.
  CREATE TABLE made (key INTEGER PRIMARY KEY, server TEXT NOT NULL, path TEXT NOT NULL, UNIQUE (server, path));
  `,
  `
  -- A log, to which an undo is added like any other decision. "ended" is the key of the one that undid, replaced or
  -- forgot this one, and is all that ever changes. "finding" is an id, since a decision outlives its finding.
  -- "changes" and "waivers" are JSON.
  CREATE TABLE decisions (
    key INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, server TEXT NOT NULL, action TEXT NOT NULL,
    user TEXT, time INTEGER, reason TEXT, until INTEGER, finding TEXT, rule TEXT, severity TEXT, message TEXT,
    directory TEXT, changes TEXT, waivers TEXT, ended INTEGER
  );
  CREATE INDEX decisions_with_waivers ON decisions (server) WHERE waivers NOT NULL AND ended IS NULL;
  ALTER TABLE findings ADD COLUMN decision INTEGER;

  -- One accept marked a finding and its repeats. Who made it, when, and what it changed were not kept.
  CREATE TEMP TABLE accepts AS SELECT t.key, s.server,
    max(t.key) OVER (PARTITION BY s.server, t.reasons, t.tool, t.target, t.targets) AS latest
    FROM findings t JOIN sessions s ON s.key = t.session WHERE t.accepted;
  INSERT INTO decisions (key, id, server, action, finding, rule, severity, message)
    SELECT t.key, lower(hex(randomblob(16))), a.server, 'accept', t.id, t.rule, t.severity, t.message
    FROM accepts a JOIN findings t ON t.key = a.key WHERE a.key = a.latest ORDER BY t.key;
  UPDATE findings SET decision = a.latest FROM accepts a WHERE a.key = findings.key;

  -- A waiver goes to each accept that it can have come from. One that has none becomes a decision of its own.
  CREATE TEMP TABLE owners AS SELECT w.rowid AS waiver, w.rule, w.target, d.key AS decision
    FROM waivers w JOIN decisions d ON d.server = w.server JOIN findings t ON t.key = d.key
    WHERE EXISTS (SELECT 1 FROM json_each(t.reasons) WHERE value ->> 'rule' = w.rule)
    AND (w.target IN ('*', coalesce(t.target, '')) OR w.target IN (SELECT value FROM json_each(t.targets))
      OR (w.target LIKE '*.%' AND substr('.' || t.target, 1 - length(w.target)) = substr(w.target, 2))
      OR EXISTS (SELECT 1 FROM json_each(t.events) j JOIN events e ON e.session = t.session AND e.seq = j.value
        WHERE w.target IN (e.target, e.extra ->> 'host')));
  UPDATE decisions SET waivers = (SELECT json_group_array(json_object('rule', o.rule, 'target', o.target))
    FROM owners o WHERE o.decision = decisions.key) WHERE key IN (SELECT decision FROM owners);
  INSERT INTO decisions (id, server, action, rule, message, changes, waivers)
    SELECT lower(hex(randomblob(16))), server, 'accept', rule, 'A waiver of ' || trim(rule || ' ' || target) || '.', '[]',
      json_array(json_object('rule', rule, 'target', target))
    FROM waivers WHERE rowid NOT IN (SELECT waiver FROM owners) ORDER BY rowid;

  DROP TABLE accepts;
  DROP TABLE owners;
  DROP TABLE waivers;
  DROP INDEX findings_accepted;
  ALTER TABLE findings DROP COLUMN accepted;
  CREATE INDEX findings_decided ON findings (key) WHERE decision NOT NULL;

  -- A decision is about what the finding said at the time. A running session may make it worse, or add to it.
  CREATE TRIGGER reopen AFTER UPDATE OF rank, reasons, targets ON findings
  WHEN old.decision NOT NULL AND (new.rank > old.rank OR json_array_length(new.reasons) > json_array_length(old.reasons)
    OR json_array_length(new.targets) > json_array_length(old.targets))
  BEGIN UPDATE findings SET decision = NULL WHERE key = new.key; END;
  `,
  `
  ALTER TABLE sessions ADD COLUMN package TEXT;
  ALTER TABLE sessions ADD COLUMN version TEXT;
  `,
  `
  -- Whether a baseline may be learned from it unasked, and as JSON what a replay has to know of where it ran.
  ALTER TABLE sessions ADD COLUMN learning INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE sessions ADD COLUMN surroundings TEXT;
  `,
  `
  -- Of the server's own code.
  ALTER TABLE sessions ADD COLUMN digest TEXT;

  -- The order in which decisions and their expiries are exported.
  CREATE TABLE audit (
    key INTEGER PRIMARY KEY AUTOINCREMENT, decision INTEGER NOT NULL, expiry INTEGER NOT NULL, UNIQUE (decision, expiry)
  );
  INSERT INTO audit (decision, expiry) SELECT key, 0 FROM decisions ORDER BY key;
  CREATE TRIGGER audited AFTER INSERT ON decisions BEGIN INSERT INTO audit (decision, expiry) VALUES (new.key, 0); END;

  -- The last inventory, and earlier ones that wait to be exported. "item" is JSON.
  CREATE TABLE inventory (key INTEGER PRIMARY KEY AUTOINCREMENT, time INTEGER NOT NULL, item TEXT NOT NULL);
  ALTER TABLE export ADD COLUMN inventory_digest TEXT;
  ALTER TABLE export ADD COLUMN inventory_time INTEGER NOT NULL DEFAULT 0;
  INSERT INTO export_streams (stream) VALUES ('decisions'), ('inventory');
  `,
  `
  -- What the client called itself, and as JSON the names of the secrets in the server's environment.
  ALTER TABLE sessions ADD COLUMN client TEXT;
  ALTER TABLE sessions ADD COLUMN secret_variables TEXT;
  `,
  `
  -- Calls that wait for approval. "session" is an id, and "address" the socket at which its monitor takes the answer.
  CREATE TABLE pending (
    id TEXT PRIMARY KEY, session TEXT NOT NULL, server TEXT NOT NULL, tool TEXT NOT NULL, arguments TEXT NOT NULL,
    time INTEGER NOT NULL, until INTEGER NOT NULL, address TEXT NOT NULL, monitor TEXT NOT NULL
  );

  -- The calls that still count against a rate.
  CREATE TABLE admitted (server TEXT NOT NULL, tool TEXT NOT NULL, time INTEGER NOT NULL);
  CREATE INDEX admitted_by_tool ON admitted (server, tool, time);
  `,
  `
  -- JSON.
  ALTER TABLE sessions ADD COLUMN container TEXT;
  `,
  `
  -- What similar events of one batch have in common: see runs.ts. "key" and "time" are those of the first, and "size"
  -- counts those that are left. With "relative", each was asked for by the part of its target after "directory".
  CREATE TABLE runs (
    key INTEGER PRIMARY KEY, size INTEGER NOT NULL, time INTEGER NOT NULL, pid INTEGER NOT NULL,
    traits INTEGER NOT NULL, exe TEXT, syscall TEXT NOT NULL, device INTEGER, directory TEXT NOT NULL,
    relative INTEGER NOT NULL
  );

  -- A row whose run is "back" keys before it holds only what it adds to that. An earlier row has none, and is whole.
  -- So nothing is rewritten, and a store of any size is upgraded at once.
  ALTER TABLE events RENAME TO event_rows;
  ALTER TABLE event_rows ADD COLUMN back INTEGER;

  CREATE VIEW events AS SELECT event_rows.key, session, seq, event_rows.time + coalesce(runs.time, 0) AS time, process,
    coalesce(runs.pid, event_rows.pid) AS pid, call, coalesce(runs.traits, event_rows.traits) AS traits,
    coalesce(runs.exe, event_rows.exe) AS exe, coalesce(runs.syscall, event_rows.syscall) AS syscall,
    coalesce(directory || target, target) AS target, coalesce(runs.device, event_rows.device) AS device, inode, extra,
    iif(relative, target, NULL) AS requested
    FROM event_rows LEFT JOIN runs ON runs.key = event_rows.key - back;

  CREATE TRIGGER run_shrinks AFTER DELETE ON event_rows WHEN old.back NOT NULL BEGIN
    DELETE FROM runs WHERE key = old.key - old.back AND size = 1;
    UPDATE runs SET size = size - 1 WHERE key = old.key - old.back;
  END;
  `,
];

/** Whether the decision `d` has neither ended nor expired. */
export const IN_FORCE = `(d.ended IS NULL AND coalesce(d.until, 1e18) > unixepoch('subsec') * 1000)`;

export const STORE_VERSION = MIGRATIONS.length;
