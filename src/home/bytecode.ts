import { fstatSync, readFileSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { Script } from 'node:vm';
import { crc32 } from 'node:zlib';
import { writeAtomically } from '../disk/write.ts';
import { entryAt, stampAt, withFile } from '../machine/links.ts';
import { attempt } from '../model/error.ts';
import { POLICY_FILE } from '../model/policy.ts';
import type { Home } from './home.ts';

const SUM_BYTES = 4;
const MAX_BYTES = 8 * 2 ** 20;

/** A bundle, loaded with the bytecode that an earlier process made of it. Node has no call for that before version 22. */
export class CachedBundle<Exports> {
  readonly exports: Exports;
  /** Null under a policy, which nothing in the user's cache may be able to overrule. */
  readonly #file: string | null;
  readonly #stamps: string;
  readonly #script: Script;

  /** `path` is a CommonJS file in ASCII. */
  constructor(path: string, home: Home) {
    const file = entryAt(POLICY_FILE)
      ? null
      : join(home.cache, `bytecode-${Number.parseInt(process.versions.node, 10)}`);
    this.#file = file;
    this.#stamps = [path, process.execPath].map(stampAt).join();
    const cachedData = file ? attempt(() => withFile(file, (opened) => this.#read(opened)), undefined) : undefined;
    const code = `(function (module, require, __filename) {${readFileSync(path, 'latin1')}\n})`;
    this.#script = new Script(code, { filename: path, cachedData });
    const bundle = { exports: {} as Exports };
    this.#script.runInThisContext()(bundle, createRequire(path), path);
    this.exports = bundle.exports;
  }

  /** Keeps all that has been compiled so far, unless there was bytecode. V8's flags must be those of the load. */
  save(): void {
    const file = this.#file;
    if (file === null || this.#script.cachedDataRejected === false) return;
    attempt(() => {
      const bytecode = this.#script.createCachedData();
      // Whatever is in the way goes first: a link here must not be written through.
      rmSync(file, { force: true });
      writeAtomically(file, Buffer.concat([this.#sumOf(bytecode), bytecode]), { durable: false });
    }, undefined);
  }

  #read(descriptor: number): Buffer | undefined {
    const stats = fstatSync(descriptor);
    // It is code, so under sudo, or in a home that is shared, another user's will not do.
    if (!stats.isFile() || stats.uid !== process.geteuid?.() || stats.mode & 0o022 || stats.size > MAX_BYTES) return;
    const bytes = readFileSync(descriptor);
    const bytecode = bytes.subarray(SUM_BYTES);
    return this.#sumOf(bytecode).equals(bytes.subarray(0, SUM_BYTES)) ? bytecode : undefined;
  }

  /** V8 checks little, and would crash on bytecode that is damaged, or is of another source or another Node. */
  #sumOf(bytecode: Buffer): Buffer {
    return Buffer.from(Uint32Array.of(crc32(bytecode, crc32(this.#stamps))).buffer);
  }
}
