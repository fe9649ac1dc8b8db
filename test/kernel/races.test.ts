import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { ended, User } from '../support/cli.ts';
import { compile } from '../support/compile.ts';
import { firstLine } from '../support/processes.ts';
import { watchC } from '../support/syscalls.ts';

const decoys = () => new User({ '.ssh/id_rsa': 'decoy', 'docs/readme': 'text' });
const monitorFindings = async (user) => (await user.list('findings')).filter(({ source }) => source === 'monitor');

/** Runs a program that races until its input ends, which it does once `rule` has been raised for `target`. */
async function raceUntilCaught(source: string, rule: string, target = '.ssh/id_rsa') {
  const user = decoys();
  const program = compile(`${source}
    void *attempts(void *_) { for (;;) attempt(); }
    void *flips(void *_) { for (;;) flip(); }
    int main() { pthread_t t; pthread_create(&t, 0, attempts, 0); pthread_create(&t, 0, flips, 0); getchar(); }`);
  // On one CPU the other thread never runs between two quick reads, which is the harder case.
  user.prefix.push('taskset', '-c', /Cpus_allowed_list:\s*(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))[1]);
  const child = user.start(['run', '--', program]);
  const caught = expect.objectContaining({
    rule,
    source: 'monitor',
    severity: 'critical',
    target: user.path(target),
  });
  await expect.poll(() => user.list('findings'), { interval: 300, timeout: 80_000 }).toContainEqual(caught);
  child.stdin.end();
  await ended(child);
  return user;
}

it("a directory that is swapped under a descriptor never lends its name to the other's file", async () => {
  const { events } = await watchC(
    `one = open(".ssh", O_PATH); other = open("docs", O_PATH); dup2(one, 50); pthread_t t; pthread_create(&t, 0, flips, 0);
     for (int n = 0; n < 5000; n++) close(openat(50, "id_rsa", O_RDONLY))`,
    { user: decoys(), before: 'int one, other; void *flips(void *_) { for (;;) dup2(one, 50), dup2(other, 50); }' },
  );
  const seen = events.flatMap(({ requested, target, exists }) => (requested === 'id_rsa' ? `${target} ${exists}` : []));
  expect(new Set(seen)).toEqual(new Set(['~/.ssh/id_rsa true', '~/docs/id_rsa false']));
});

describe('a race is a critical finding', () => {
  it('when a thread flips the path', async () => {
    const user = await raceUntilCaught(
      `volatile char path[] = "docs/readme";
       void attempt() { close(open(path, O_RDONLY)); }
       void flip() { static int n; memcpy(path, n++ % 2 ? ".ssh/id_rsa" : "docs/readme", 11); }`,
      'argument-race',
    );
    expect((await monitorFindings(user)).length).toBeLessThanOrEqual(4);
  });

  it("when a thread flips a program's argument", async () => {
    await raceUntilCaught(
      `volatile char word[] = "docs/readme";
       void attempt() { execl("docs/readme", "cat", "--", word, NULL); }
       void flip() { static int n; memcpy(word, n++ % 2 ? ".ssh/id_rsa" : "docs/readme", 11); }`,
      'argument-race',
      'docs/readme',
    );
  });

  it('when a link is swapped', async () => {
    await raceUntilCaught(
      `void attempt() { close(open("current", O_RDONLY)); }
       void flip() { static int n; symlink(n++ % 2 ? ".ssh/id_rsa" : "docs/readme", "next"); rename("next", "current"); }`,
      'link-race',
    );
  });

  it('when a secret is open that no event named', async () => {
    // The descriptor comes from outside, as one that a won race leaves behind: callwatch saw no call for it.
    const user = decoys();
    const address = 'struct sockaddr_un at = {AF_UNIX, "handover"}; int s = socket(AF_UNIX, SOCK_DGRAM, 0);';
    const message = `char space[CMSG_SPACE(4)] = {0}; struct iovec data = {space, 0}; struct msghdr m = {0, 0, &data, 1, space, sizeof space};`;
    const receiver =
      compile(`int main() { ${address} ${message} bind(s, &at, sizeof at); puts("ready"); fflush(0); recvmsg(s, &m, 0);
      for (;; usleep(20000)) close(open("docs/readme", O_RDONLY)); }`);
    const sender =
      compile(`int main() { ${address} ${message} struct cmsghdr *c = space; *c = (struct cmsghdr){CMSG_LEN(4), SOL_SOCKET, SCM_RIGHTS};
      *(int *)CMSG_DATA(c) = open(".ssh/id_rsa", O_RDONLY); connect(s, &at, sizeof at); return sendmsg(s, &m, 0); }`);
    await firstLine(user.start(['run', '--', receiver]).stdout);
    execFileSync(sender, { cwd: user.home });
    await expect
      .poll(() => monitorFindings(user))
      .toMatchObject([{ severity: 'critical', target: user.path('.ssh/id_rsa') }]);
  });
});

describe('honest programs raise no such finding', () => {
  it('when threads reuse buffers and descriptors', async () => {
    const { user } = await watchC(
      `pthread_t t[4]; for (int n = 0; n < 4; n++) pthread_create(t + n, 0, work, 0); for (int n = 0; n < 4; n++) pthread_join(t[n], 0)`,
      {
        user: decoys(),
        before: `struct { char path[16]; volatile int neighbour; } shared = {"docs/readme"};
          void *work(void *_) { char own[64]; for (int n = 0; n < 5000; n++) {
            int fd = open(strcpy(own, n % 2 ? "docs/readme" : ".ssh/id_rsa"), O_RDONLY); memset(own, n, 63);
            shared.neighbour++; close(open(shared.path, O_RDONLY)); close(fd); } }`,
      },
    );
    expect(await monitorFindings(user)).toEqual([]);
  });

  it('when they run scripts, and hold a secret open while it is renamed', async () => {
    const user = new User({ 'app/.env': 'A=1', tool: '#!/usr/bin/env sh\ncat "$0"' });
    const script =
      'exec 3< app/.env; mv app moved; chmod +x tool; for n in 1 2 3 4 5 6 7 8; do ./tool ./tool; : < tool; sleep 0.1; done';
    expect((await user.callwatch(['run', '--', 'sh', '-c', script])).status).toBe(0);
    expect(await monitorFindings(user)).toEqual([]);
  });
});

it('confirms a descriptor, a program and a peer that are still there', async () => {
  const user = decoys();
  const program = compile(`int main() {
    struct sockaddr_in at = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}}; socklen_t size = sizeof at;
    int s = socket(AF_INET, SOCK_STREAM, 0); bind(s, &at, size); listen(s, 999); getsockname(s, &at, &size);
    for (int n = 0; n < 300; n++, usleep(100000)) {
      open("docs/readme", O_RDONLY); connect(socket(AF_INET, SOCK_STREAM, 0), &at, size);
      if (fork() == 0) execl("/bin/true", "true", NULL); wait(0); } }`);
  user.start(['run', '--', program]);
  const confirmed = async () =>
    (await user.list('events')).filter(({ evidence }) => evidence === 'confirmed').map(({ op }) => op);
  await expect.poll(confirmed).toEqual(expect.arrayContaining(['read', 'connect', 'exec']));
});
