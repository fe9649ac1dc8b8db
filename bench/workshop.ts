import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const TEXT = 'some text\n'.repeat(100);

/** The temporary directory of one run, and what is made in it. */
export class Workshop {
  readonly #root = realpathSync(mkdtempSync(join(tmpdir(), 'callwatch-bench-')));
  #receiver: Promise<string> | null = null;

  path(name: string): string {
    return join(this.#root, name);
  }

  /** A new, empty directory. */
  directory(prefix: string): string {
    return mkdtempSync(this.path(`${prefix}-`));
  }

  /** Compiles programs/NAME.c, once. */
  program(name: string): string {
    const source = fileURLToPath(new URL(`programs/${name}.c`, import.meta.url));
    const program = this.path(name);
    if (!existsSync(program)) execFileSync(process.env.CC ?? 'cc', ['-O2', '-pthread', source, '-o', program]);
    return program;
  }

  /** A directory of 1 kB text files, named 0, 1, 2 and so on. */
  files(count: number): string {
    const directory = this.path(`files-${count}`);
    if (existsSync(directory)) return directory;
    mkdirSync(directory);
    for (let at = 0; at < count; at += 1) writeFileSync(join(directory, `${at}`), TEXT);
    return directory;
  }

  /** A source tree of 1 kB files: twenty in a folder, and twenty folders in a package. */
  tree(count: number): string {
    const root = this.path(`tree-${count}`);
    if (existsSync(root)) return root;
    for (let at = 0; at < count; at += 1) {
      const folder = join(root, `packages/package-${Math.floor(at / 400)}/src/feature-${Math.floor(at / 20)}`);
      if (at % 20 === 0) mkdirSync(folder, { recursive: true });
      writeFileSync(join(folder, `component-${at}.ts`), TEXT);
    }
    return root;
  }

  /** The URL of an OTLP receiver that accepts everything. */
  receiver(): Promise<string> {
    this.#receiver ??= new Promise((resolve) => {
      const server = createServer((request, response) => request.resume().on('end', () => response.end())).unref();
      server.listen(0, '127.0.0.1', () => resolve(`http://127.0.0.1:${(server.address() as AddressInfo).port}`));
    });
    return this.#receiver;
  }

  remove(): void {
    rmSync(this.#root, { recursive: true, force: true });
  }
}
