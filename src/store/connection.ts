import { chmodSync, existsSync, mkdirSync, rmSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import type Sqlite from 'better-sqlite3';
import { withLock } from '../disk/lock.ts';
import { createIfAbsent } from '../disk/write.ts';
import type { Home } from '../home/home.ts';
import { attempt, messageOf } from '../model/error.ts';
import { getOrMake } from '../model/maps.ts';
import { lostPages } from '../supervisor/addon.ts';
import { storeError } from './faults.ts';
import { MIGRATIONS, STORE_VERSION } from './schema.ts';

/** Loaded on first use, so that a driver built for another Node is a fault of the store and not of the program. */
export function loadDriver(): typeof Sqlite {
  try {
    const Driver: typeof Sqlite = createRequire(import.meta.url)('better-sqlite3');
    // The native part loads with the first database.
    new Driver(':memory:').close();
    return Driver;
  } catch (error) {
    throw storeError('STORE_DRIVER', messageOf(error));
  }
}

// biome-ignore lint/suspicious/noExplicitAny: the schema fixes each column's type, and the records declare it.
export type StoredRow = Record<string, any>;

/** An open store, and the statements prepared on it. */
export class Connection {
  static readonly #open = new Set<Connection>();
  readonly db: Sqlite.Database;
  readonly #statements = new Map<string, Sqlite.Statement>();
  readonly #queries = new Map<string, { statement: Sqlite.Statement; names: string[]; blank: StoredRow }>();
  readonly #lostPages = lostPages();
  readonly #inode: bigint | undefined;
  /** Unknown until the store has been opened in full. */
  #logInodes: (bigint | undefined)[] = [];

  private constructor(path: string, waitMs: number) {
    // Otherwise the new connection would share their broken index.
    for (const other of Connection.#open) if (other.#hasBrokenLog) other.close();
    this.#inode = inodeAt(path);
    this.db = new (loadDriver())(path, { fileMustExist: true, timeout: waitMs });
    Connection.#open.add(this);
  }

  static forWriting(home: Home, waitMs: number): Connection {
    mkdirSync(home.directory, { recursive: true, mode: 0o700 });
    removeOrphanedLog(home.store);
    // SQLite gives the -wal and -shm files the mode of this one.
    if (!createIfAbsent(home.store)) makePrivate(home.store);
    const connection = new Connection(home.store, waitMs);
    connection.#orClose(() => {
      const version = connection.#version();
      // A power cut may lose the last transactions, but cannot damage a store in WAL mode.
      connection.db.exec('PRAGMA synchronous = NORMAL; PRAGMA cache_size = -2000');
      if (version === 0) connection.db.pragma('auto_vacuum = INCREMENTAL');
      connection.db.pragma('journal_mode = WAL');
      if (version < STORE_VERSION) connection.#migrate();
      connection.#noteLog();
    });
    return connection;
  }

  /** Null when there is no store yet. */
  static forReading(home: Home, waitMs = 5000): Connection | null {
    if (!statSync(home.store, { throwIfNoEntry: false })?.size) return null;
    const connection = new Connection(home.store, waitMs);
    return connection.#orClose(() => {
      const version = connection.#version();
      if (version === 0) {
        connection.close();
        return null;
      }
      if (version < STORE_VERSION) connection.#migrate();
      connection.db.pragma('cache_size = -2000');
      connection.#noteLog();
      return connection;
    });
  }

  sql(text: string): Sqlite.Statement {
    return getOrMake(this.#statements, text, () => this.db.prepare(text));
  }

  /** The driver is slow to make an object of each row, as it looks every column's name up again. */
  rows(text: string, ...values: unknown[]): StoredRow[] {
    const { statement, names, blank } = getOrMake(this.#queries, text, () => {
      const statement = this.db.prepare(text).raw();
      const names = statement.columns().map(({ name }) => name);
      return { statement, names, blank: Object.fromEntries(names.map((name) => [name, null])) };
    });
    return (statement.all(...values) as unknown[][]).map((cells: unknown[]) => {
      const row = { ...blank };
      for (let at = 0; at < names.length; at += 1) row[names[at] as string] = cells[at];
      return row;
    });
  }

  /** The first column of the first row, or 0 without one. */
  number(text: string, ...values: unknown[]): number {
    return Number(
      this.sql(text)
        .pluck()
        .get(...values) ?? 0,
    );
  }

  transaction(work: () => void): void {
    this.sql('BEGIN IMMEDIATE').run();
    try {
      // A newer callwatch may have migrated the store since it was opened.
      this.#version();
      this.#requireIndex();
      work();
      this.#requireIndex();
      this.sql('COMMIT').run();
    } finally {
      if (this.db.inTransaction) this.db.exec('ROLLBACK');
    }
  }

  /** Whether the store was deleted or moved aside, as a repair does. */
  get removed(): boolean {
    return inodeAt(this.db.name) !== this.#inode;
  }

  /** Whether it has to be opened again, because of something that was done to its files. */
  get replaced(): boolean {
    return !this.db.open || this.removed || this.#hasBrokenLog;
  }

  close(): void {
    if (this.db.open && !this.removed && this.#hasBrokenLog) this.#abandonLog();
    this.#close();
  }

  #close(): void {
    this.db.close();
    Connection.#open.delete(this);
  }

  /** The log is the -wal file, and its index the -shm file, which SQLite maps once for all connections of a process. */
  get #hasBrokenLog(): boolean {
    const files = logFiles(this.db.name);
    return this.#lostPages !== lostPages() || this.#logInodes.some((inode, at) => inodeAt(files[at] ?? '') !== inode);
  }

  #noteLog(): void {
    // SQLite opens the log at the first read.
    this.#version();
    this.#logInodes = logFiles(this.db.name).map(inodeAt);
  }

  /** To write by an index that other processes do not see would destroy what they write. */
  #requireIndex(): void {
    if (this.#lostPages !== lostPages()) throw storeError('STORE_DAMAGED', 'its -shm file was cut short');
  }

  /**
   * The last connection to close copies the log into the store by its index, and deletes it. With a stale index that
   * would undo what others have written since. A read-only connection does neither, so one is made to be the last.
   */
  #abandonLog(): void {
    const path = this.db.name;
    const log = attempt(() => statSync(`${path}-wal`, { bigint: true }), null);
    // What a deleted log holds can still be saved through our descriptor, unless another has been begun.
    const isDeleted = log?.ino !== this.#logInodes[0] && !log?.size;
    if (isDeleted && this.#lostPages === lostPages()) attempt(() => this.db.pragma('wal_checkpoint(TRUNCATE)'), null);
    const last = attempt(() => new (loadDriver())(path, { readonly: true, timeout: 0 }), null);
    attempt(() => last?.pragma('user_version'), null);
    for (const other of Connection.#open) if (other.db.name === path) other.#close();
    last?.close();
  }

  #version(): number {
    const version = this.number('PRAGMA user_version');
    if (version > STORE_VERSION)
      throw storeError('STORE_NEWER', `its version is ${version}, and this one knows ${STORE_VERSION}`);
    const foreign = 'SELECT count(*) FROM sqlite_schema, pragma_user_version WHERE user_version = 0';
    if (version === 0 && this.number(foreign) > 0)
      throw storeError('STORE_DAMAGED', "it is another program's database");
    return version;
  }

  #migrate(): void {
    this.transaction(() => {
      for (const migration of MIGRATIONS.slice(this.#version())) this.db.exec(migration);
      this.db.pragma(`user_version = ${STORE_VERSION}`);
    });
  }

  #orClose<Result>(work: () => Result): Result {
    try {
      return work();
    } catch (error) {
      this.close();
      throw error;
    }
  }
}

export function storeFiles(store: string): string[] {
  return [store, ...logFiles(store)];
}

function logFiles(store: string): string[] {
  return [`${store}-wal`, `${store}-shm`];
}

function inodeAt(path: string): bigint | undefined {
  return attempt(() => statSync(path, { bigint: true, throwIfNoEntry: false })?.ino, undefined);
}

/** A wrapper that still has a deleted store open keeps its log alive, and a new store would take that for its own. */
function removeOrphanedLog(store: string): void {
  const isOrphaned = (): boolean => existsSync(`${store}-shm`) && !existsSync(store);
  if (!isOrphaned()) return;
  withLock(store, () => {
    if (isOrphaned()) for (const file of logFiles(store)) rmSync(file, { force: true });
  });
}

function makePrivate(store: string): void {
  for (const file of storeFiles(store)) {
    const stats = statSync(file, { throwIfNoEntry: false });
    if (stats?.isFile() && stats.mode & 0o077 && stats.uid === process.getuid?.()) chmodSync(file, stats.mode & 0o600);
  }
}

/** Null when there is no store yet. */
export function withConnection<Result>(
  home: Home,
  work: (connection: Connection) => Result,
  waitMs?: number,
): Result | null {
  const connection = Connection.forReading(home, waitMs);
  try {
    return connection && work(connection);
  } finally {
    connection?.close();
  }
}
