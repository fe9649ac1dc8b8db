import { chmodSync, chownSync, existsSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { User } from '../support/cli.ts';
import { canManage, manage } from '../support/managed.ts';

/** A user who has had one session, and a way to tell whether the next one took the bytecode or wrote it again. */
async function afterOneSession() {
  const user = new User();
  const file = join(user.state, 'cache', `bytecode-${Number.parseInt(process.versions.node, 10)}`);
  const session = async (...command) => {
    const { status, stdout } = await user.callwatch(['run', '--', ...command, 'echo', 'served']);
    expect([status, stdout]).toEqual([0, 'served\n']);
  };
  await session();
  const isTaken = async (...command) => {
    const before = statSync(file).ctimeMs;
    await session(...command);
    return statSync(file).ctimeMs === before;
  };
  return { user, file, session, isTaken };
}

describe('the bytecode of a session', () => {
  it('is private, and is taken by the next', async () => {
    const { file, isTaken } = await afterOneSession();
    expect(statSync(file).mode & 0o777).toBe(0o600);
    expect(await isTaken()).toBe(true);
  });

  it('is taken after a session that was busy enough to change the flags of V8', async () => {
    const { file, session, isTaken } = await afterOneSession();
    rmSync(file);
    await session('sh', '-c', 'for n in $(seq 7000); do : </dev/null; done; "$@"', 'sh');
    expect(await isTaken()).toBe(true);
  });

  it.for([
    ['a changed byte', (file, bytes) => writeFileSync(file, bytes.with(bytes.length >> 1, ~bytes[bytes.length >> 1]))],
    ['its end missing', (file, bytes) => writeFileSync(file, bytes.subarray(0, 1000))],
    ['nothing in it', (file) => writeFileSync(file, '')],
    ['a mode that lets others write', (file) => chmodSync(file, 0o666)],
  ])('is made again with %s', async ([, spoil]) => {
    const { file, isTaken } = await afterOneSession();
    spoil(file, readFileSync(file));
    expect([await isTaken(), await isTaken()]).toEqual([false, true]);
  });

  it("is not taken if it is another user's", async ({ skip }) => {
    skip(process.getuid() !== 0, 'only root can give a file away');
    const { file, isTaken } = await afterOneSession();
    chmodSync(file, 0o644);
    chownSync(file, 65_534, 65_534);
    expect(await isTaken()).toBe(false);
  });

  it('is not kept under a policy', async ({ skip }) => {
    skip(!canManage, 'only a user namespace can move /etc/callwatch');
    const { user, file, session } = await afterOneSession();
    rmSync(file);
    manage(user, { 'policy.yaml': 'learn: false' });
    await session();
    expect(existsSync(file)).toBe(false);
  });

  it('is not written through a link', async () => {
    const { user, file, session } = await afterOneSession();
    user.write({ notes: 'mine' });
    rmSync(file);
    symlinkSync(user.path('notes'), file);
    await session();
    expect(readFileSync(user.path('notes'), 'utf8')).toBe('mine');
  });

  it('is not kept from a start that failed', async () => {
    const user = new User({ '.callwatch/config.yaml': 'version: 2' });
    expect(await user.callwatch(['run', '--', 'true'])).toMatchObject({ status: 125 });
    expect(existsSync(join(user.state, 'cache'))).toBe(false);
  });

  it('cannot be changed by a server without a critical alert', async () => {
    const { user, file, session } = await afterOneSession();
    await session('sh', '-c', `echo >>${file}; "$@"`, 'sh');
    expect(await user.alerts()).toMatchObject([{ rule: 'tampering', severity: 'critical', target: file }]);
  });
});
