import { execSync } from 'node:child_process';
import { mkdirSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it, onTestFinished } from 'vitest';
import { ended, User } from '../support/cli.ts';
import { canManage } from '../support/managed.ts';
import { firstLine } from '../support/processes.ts';
import { watchC } from '../support/syscalls.ts';

function furnished() {
  const user = new User({ 'dir/sub/file': 'x', 'dir/other': 'y' });
  symlinkSync('dir/sub', user.path('short'));
  symlinkSync('dir/sub/file', user.path('link'));
  symlinkSync('dir/new', user.path('dangling'));
  symlinkSync('loop', user.path('loop'));
  return { user };
}

describe('paths are resolved as the caller sees them', () => {
  it('from its directory or a descriptor, through links and ..', async () => {
    const { events } = await watchC(
      `int dir = open("dir", O_RDONLY); openat(dir, "other", O_RDONLY); open("short/../sub/./file", O_RDONLY);
       open("short/gone", O_RDONLY); open("dangling", O_WRONLY | O_CREAT, 0600); open("loop", O_RDONLY);
       chdir("dir/sub"); open("../../link", O_RDWR)`,
      furnished(),
    );
    expect(events).toMatchObject([
      { op: 'read', target: '~/dir', requested: 'dir', exists: true, syscall: 'openat' },
      { op: 'read', target: '~/dir/other', requested: 'other' },
      { op: 'read', target: '~/dir/sub/file' },
      { op: 'read', target: '~/dir/sub/gone', exists: false },
      { op: 'write', target: '~/dir/new', exists: false },
      { op: 'read', target: '~/loop', exists: null },
      { op: 'write', target: '~/dir/sub/file', requested: '../../link' },
    ]);
  });

  it('by a bare name, whatever has just become of the descriptor, its directory or the name', async () => {
    const { events } = await watchC(
      `int dir = open("dir", O_PATH), sub = open("dir/sub", O_PATH), top = open(".", O_PATH);
       openat(dir, "file", O_RDONLY); dup2(sub, dir); openat(dir, "file", O_RDONLY);
       rename("dir", "moved"); openat(dir, "file", O_RDONLY); fchdir(dir); open("file", O_RDONLY);
       unlink("file"); symlink("../other", "file"); openat(dir, "file", O_RDONLY); in_thread(again);
       unlink("file"); unlinkat(top, "moved/sub", AT_REMOVEDIR); openat(dir, "file", O_RDONLY);
       close(dir); openat(dir, "file", O_RDONLY)`,
      { ...furnished(), before: 'void *again(void *_) { open("file", O_RDONLY | O_NOFOLLOW); }' },
    );
    const opened = events.filter(({ op, requested }) => op === 'read' && requested === 'file');
    expect(opened.map(({ target, exists, file, count }) => [target, exists && file.kind, count])).toEqual([
      ['~/dir/file', false, 1],
      ['~/dir/sub/file', 'file', 1],
      ['~/moved/sub/file', 'file', 2],
      ['~/moved/other', 'file', 1],
      ['~/moved/sub/file', 'symlink', 1],
      ['~/moved/sub (deleted)/file', false, 1],
    ]);
  });

  it('when a directory above has just been renamed, or a path climbs out of one that has', async () => {
    const { lines } = await watchC(
      `int sub = open("dir/sub", O_PATH); mkdir("deep", 0700);
       for (int n = 0; n < 50; n++) {
         openat(sub, "file", O_RDONLY); rename("dir", "deep/dir");
         openat(sub, "file", O_RDONLY); openat(sub, "../../x", O_RDONLY); rename("deep/dir", "dir");
       }`,
      furnished(),
    );
    expect(lines.filter((line) => line.startsWith('read')).slice(1)).toEqual(
      Array(50).fill(['read ~/dir/sub/file', 'read ~/deep/dir/sub/file', 'read ~/deep/x']).flat(),
    );
  });

  it('when an unwatched process has renamed a directory above, and swapped the file for a link', async () => {
    const { user } = furnished();
    user.write({ '.ssh/id_rsa': 'decoy' });
    const child = user.start(['run', '--', 'sh', '-c', 'cd dir/sub; : <file; echo ready; read _; : <file; : <gone']);
    await firstLine(child.stdout);
    renameSync(user.path('dir'), user.path('moved'));
    rmSync(user.path('moved/sub/file'));
    symlinkSync(user.path('.ssh/id_rsa'), user.path('moved/sub/file'));
    await sleep(5);
    child.stdin.end('\n');
    await ended(child);
    expect(
      (await user.list('events', '--op', 'read')).filter(({ requested }) => /^(file|gone)$/.test(requested)),
    ).toMatchObject(['dir/sub/file', '.ssh/id_rsa', 'moved/sub/gone'].map((name) => ({ target: user.path(name) })));
  });

  it('without keeping a file system from being unmounted', async ({ skip }) => {
    skip(!canManage, 'mounting takes a user namespace');
    const user = new User({ 'disk/.keep': '' });
    const outside = `mount -t tmpfs none disk && : >disk/file; "$@" & until [ -e ready ]; do sleep 0.05; done
      timeout 20 sh -c 'until umount disk; do sleep 0.05; done'; status=$?; : >done; wait; exit $status`;
    user.prefix = ['unshare', '-Urm', 'sh', '-c', outside, 'sh'];
    // Its wait makes no call that is trapped.
    const server = 'cd disk; : <file; cd ..; : >~/ready; until [ -e done ]; do :; done';
    expect(await user.callwatch(['run', '--', 'sh', '-c', server])).toMatchObject({ status: 0 });
  });

  it('for each of many threads that have directories of their own', async () => {
    const { lines } = await watchC(
      'for (int n = 0; n < 40; n++) odd = n % 2, in_thread(look), open("other", O_RDONLY)',
      {
        ...furnished(),
        before: `int odd; void *look(void *_) { unshare(CLONE_FS); chdir(odd ? "dir" : "dir/sub"); open("other", O_RDONLY);
        rename("/none", "/none"); }`,
      },
    );
    expect(lines.filter((line) => line.endsWith('other'))).toEqual(
      Array(20).fill(['read ~/dir/sub/other', 'read ~/other', 'read ~/dir/other', 'read ~/other']).flat(),
    );
  });

  it('following the last link only where the kernel does', async () => {
    const { lines } = await watchC(
      `open("link", O_RDONLY | O_NOFOLLOW); open("dangling", O_WRONLY | O_CREAT | O_EXCL, 0600); chmod("link", 0600);
       lchown("link", -1, -1); open("short/", O_RDONLY | O_NOFOLLOW); unlink("link")`,
      furnished(),
    );
    expect(lines).toEqual([
      ...['read ~/link', 'write ~/dangling', 'attr ~/dir/sub/file'],
      ...['attr ~/link', 'read ~/dir/sub', 'delete ~/link'],
    ]);
  });

  it('through /proc/self, /proc/thread-self and /dev/fd', async () => {
    const { events } = await watchC(
      `dup2(open("dir/other", O_PATH), 50); open("/dev/fd/50", O_RDONLY); open("/proc/self/cwd/link", O_RDONLY);
       open("/proc/thread-self/fd/50", O_WRONLY); open("/proc/self/root/etc/passwd", O_RDONLY); in_thread(own)`,
      { ...furnished(), before: 'void *own(void *_) { open("/proc/self/status", O_RDONLY); }' },
    );
    expect(events.map(({ target }) => target)).toEqual([
      ...['~/dir/other', '~/dir/other', '~/dir/sub/file', '~/dir/other', '/etc/passwd'],
      `/proc/${events[0].pid}/status`,
    ]);
    expect(new Set(events.map(({ pid }) => pid)).size).toBe(1);
  });

  it('with names that are not UTF-8, hold a backslash, or end at the edge of a page', async () => {
    const { lines } = await watchC(
      `open("a\\xff\\\\é", O_RDONLY);
       char *page = mmap(0, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); munmap(page + 4096, 4096);
       open(strcpy(page + 4091, "edge"), O_RDONLY); open(NULL, O_RDONLY); open("", O_RDONLY); openat(99, "x", O_RDONLY)`,
    );
    expect(lines).toEqual(['read ~/a\\xff\\\\é', 'read ~/edge']);
  });

  describe('beyond PATH_MAX', () => {
    const NAME = 'd'.repeat(200);
    const descend = (levels: number, mode = '0700') =>
      `for (int n = 0; n < ${levels}; n++) mkdir("${NAME}", ${mode}), chdir("${NAME}"); rmdir("/there");`;
    // Node cannot remove such a tree.
    const watch = async (body: string, setUp = ':') => {
      const user = new User({ secret: '' });
      onTestFinished(() => void execSync(`mkdir -p d; chmod -R u+rwx d*; rm -r d*`, { cwd: user.home }));
      execSync(setUp, { cwd: user.home });
      const { events } = await watchC(body, { user });
      const after = events.slice(events.findIndex(({ target }) => target === '/there') + 1);
      return { events: after, rules: (await user.alerts()).map(({ rule }) => rule) };
    };

    it('a path that the kernel refuses for its length is no event and no blind spot', async () => {
      const seen =
        await watch(`rmdir("/there"); char path[9000] = ""; memset(path, '/', 8000); strcat(path, "etc/passwd");
        if (open(path, O_RDONLY) >= 0 || errno != ENAMETOOLONG) return 1;
        rename("secret", path); symlink(path, "link"); execl(path, "x", NULL)`);
      expect(seen).toEqual({ events: [], rules: [] });
    });

    it('a short path in a deep directory has its whole name', async () => {
      const deep = `~${`/${NAME}`.repeat(36)}`;
      const seen = await watch(`${descend(36)} open("new", O_WRONLY | O_CREAT, 0600); open("../${NAME}/new", O_RDONLY);
        symlink("new", "link"); open("link", O_RDONLY); openat(open(".", O_RDONLY), "gone", O_RDONLY); unlink("link")`);
      expect(seen.events.map(({ op, target, exists }) => `${op} ${target.replace(deep, 'DEEP')} ${exists}`)).toEqual([
        ...['write DEEP/new false', 'read DEEP/new true', 'link DEEP/link false', 'read DEEP/new true'],
        ...['read DEEP true', 'read DEEP/gone false', 'delete DEEP/link true'],
      ]);
      expect(seen.rules).toEqual([]);
    });

    it.for([
      ['cannot be listed', descend(25, '0300')],
      ['is deeper than 32 KiB', descend(200)],
      [
        'takes over 4,096 entries to name',
        'chdir("d"); while (chdir("a") == 0); rmdir("/there");',
        `mkdir -p d${'/a'.repeat(6200)}`,
      ],
    ])('a directory that %s is a blind spot', async ([, body, setUp]) => {
      const seen = await watch(`${body} open("new", O_WRONLY | O_CREAT, 0600)`, setUp);
      expect(seen.events).toMatchObject([{ op: 'write', evidence: 'unreadable' }]);
      expect(seen.rules).toContain('unreadable-process');
    });
  });

  it('out of a directory whose own name is longer than PATH_MAX', async () => {
    const { lines } = await watchC(
      `char name[201] = {0}, up[200] = ""; memset(name, 'd', 200);
       for (int n = 0; n < 25; n++) { mkdir(name, 0700); chdir(name); strcat(up, "../"); }
       open(strcat(up, "dir/other"), O_RDONLY);
       for (int n = 0; n < 25; n++) { chdir(".."); rmdir(name); }`,
      furnished(),
    );
    expect(lines).toContain('read ~/dir/other');
  });

  // A kernel without the flag fails these calls, but the attempt is the same.
  it('with O_EMPTYPATH, which opens a descriptor again', async () => {
    const { lines } = await watchC(
      `int fd = open("dir/other", O_PATH), empty = 1 << 26; unsigned long long how[3] = {O_RDONLY | empty};
       openat(fd, "", O_RDWR | empty); syscall(437, fd, "", how, sizeof how); openat(fd, "", O_PATH | O_RDWR | empty);
       openat(fd, "", O_WRONLY); open("link", O_WRONLY | empty)`,
      furnished(),
    );
    expect(lines).toEqual([
      ...['read ~/dir/other', 'write ~/dir/other', 'read ~/dir/other', 'read ~/dir/other'],
      'write ~/dir/sub/file',
    ]);
  });

  it('with openat2, whose root can be a descriptor', async () => {
    const { lines } = await watchC(
      `unsigned long long how[3] = {O_WRONLY, 0, 0x10}; syscall(437, open("dir", O_PATH), "/../sub/file", how, sizeof how)`,
      furnished(),
    );
    expect(lines).toEqual(['read ~/dir', 'write ~/dir/sub/file']);
  });
});

describe('every family is captured', () => {
  it('changes to files', async () => {
    const { events } = await watchC(
      `mkdir("made", 0700); rename("dir/other", "made/moved"); link("made/moved", "hard"); symlink("../link", "made/soft");
       truncate("hard", 0); fchmod(open("hard", O_RDONLY), 0755); unlinkat(AT_FDCWD, "hard", 0); rmdir("dir");
       mkfifo("fifo", 0600); creat("created", 0600); ftruncate(memfd_create("shared", 0), 10)`,
      furnished(),
    );
    expect(events).toMatchObject([
      { op: 'mkdir', target: '~/made', exists: false },
      { op: 'rename', target: '~/made/moved', from: '~/dir/other' },
      { op: 'link', target: '~/hard', from: '~/made/moved' },
      { op: 'link', target: '~/made/soft', from: '~/dir/sub/file' },
      { op: 'write', target: '~/hard', syscall: 'truncate' },
      { op: 'read', target: '~/hard' },
      { op: 'attr', target: '~/hard', syscall: 'fchmod' },
      { op: 'delete', target: '~/hard', syscall: 'unlinkat' },
      { op: 'delete', target: '~/dir' },
      { op: 'write', target: '~/fifo' },
      { op: 'write', target: '~/created' },
    ]);
  });

  it('file_setattr, by name or descriptor', async () => {
    const { lines } = await watchC(
      `char attributes[24] = {0}; syscall(469, AT_FDCWD, "link", attributes, 24, 0);
       syscall(469, AT_FDCWD, "link", attributes, 24, AT_SYMLINK_NOFOLLOW);
       syscall(469, open("dir/other", O_RDONLY), NULL, attributes, 24, AT_EMPTY_PATH)`,
      furnished(),
    );
    expect(lines).toEqual(['attr ~/dir/sub/file', 'attr ~/link', 'read ~/dir/other', 'attr ~/dir/other']);
  });

  it('programs, in every descendant, with secrets masked', async () => {
    const { events, program } = await watchC(
      `if (fork() == 0) { if (fork() == 0) execl("/bin/true", "true", "--token", "hunter2hunter2", "é", NULL); wait(0); _exit(0); }
       wait(0); char *args[] = {"true", NULL}; syscall(SYS_execveat, open("/bin/true", O_PATH), "", args, NULL, AT_EMPTY_PATH)`,
    );
    const execs = events.filter(({ op }) => op === 'exec');
    const target = expect.stringMatching(/\/bin\/true$/);
    expect(execs).toMatchObject([
      { target, exe: program, argv: ['true', '--token', '***', 'é'] },
      { target, syscall: 'execveat' },
    ]);
    expect(execs[0].pid).not.toBe(execs[1].pid);
    expect(events.at(-1).exe).toEqual(target);
  });

  it('arguments wherever they lie: scattered, across pages, and before a page that is not there', async () => {
    const lengths = Array.from({ length: 70 }, (_, at) => (at * 37) % 300);
    const { events } = await watchC(
      `char *area = mmap(0, 200 << 12, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
       char **args = (char **)(area + (150 << 12)) - 40;
       for (int at = 0; at < 70; at++) {
         int length = at * 37 % 300;
         char *gap = area + ((2 * at + 1) << 12);
         args[at] = memset(gap - (at % 2 ? length + 1 : length / 2), 'a' + at % 26, length);
         if (at % 2) munmap(gap, 1 << 12);
       }
       execv("/missing", args)`,
    );
    expect(events).toMatchObject([
      { evidence: 'memory', argv: lengths.map((length, at) => String.fromCharCode(97 + (at % 26)).repeat(length)) },
    ]);
  });

  it('the program that a search of PATH ends in', async () => {
    const { events, program } = await watchC(
      'setenv("PATH", "/missing:/absent:/bin", 1); execlp("cat", "cat", "/dev/null", NULL)',
    );
    expect(events.slice(0, 3)).toMatchObject([false, false, true].map((exists) => ({ exe: program, exists })));
    expect(events.at(-1)).toMatchObject({ target: '/dev/null', exe: expect.stringMatching(/\/bin\/cat$/) });
  });

  it("the program that one thread starts while another's execs fail", async () => {
    const { events } = await watchC(
      `for (int n = 0; n < 100000; n++) large[n] = "a=b";
       for (int n = 0; n < 20; n++, wait(0)) {
         if (fork() != 0) continue;
         pthread_t t; pthread_create(&t, 0, start, 0);
         for (;;) { execl("/missing", "missing", NULL); for (int k = 0; k < 20; k++) rmdir("between"); }
       }`,
      {
        before: `char *large[100001];
          void *start(void *_) { usleep(1000); execle("/bin/cat", "cat", "/dev/null", NULL, large); }`,
      },
    );
    const programs = events.filter(({ target }) => target === '/dev/null').map(({ exe }) => exe);
    expect(programs).toEqual(Array(20).fill(expect.stringMatching(/\/bin\/cat$/)));
  });

  it('sockets', async () => {
    const { events, stdout } = await watchC(
      `struct sockaddr_in at = loopback(0), to = loopback(0); socklen_t size = sizeof at;
       int server = socket(AF_INET, SOCK_STREAM, 0), client = socket(AF_INET, SOCK_STREAM, 0);
       bind(server, &at, size); listen(server, 1); getsockname(server, &at, &size);
       bind(client, &to, size); connect(client, &at, size); send(client, "x", 1, 0);
       int sink = socket(AF_INET, SOCK_DGRAM, 0), udp = socket(AF_INET, SOCK_DGRAM, 0);
       bind(sink, &at, size); sendto(udp, "x", 1, 0, &at, size);
       struct iovec data = {"x", 1}; struct mmsghdr two[2] = {{{&at, size, &data, 1}}, {{&at, size, &data, 1}}};
       sendmsg(udp, &two[0].msg_hdr, 0); sendmmsg(udp, two, 2, 0);
       struct sockaddr_un path = {AF_UNIX, "short/sock"}, name = {AF_UNIX, "\\0callwatch-test"};
       int local = socket(AF_UNIX, SOCK_STREAM, 0); bind(local, &path, sizeof path); listen(local, 1);
       connect(socket(AF_UNIX, SOCK_STREAM, 0), &path, sizeof path);
       sprintf(name.sun_path + 15, "%d", ntohs(at.sin_port)); bind(socket(AF_UNIX, SOCK_DGRAM, 0), &name, sizeof name);
       printf("%d", ntohs(at.sin_port))`,
      furnished(),
    );
    const target = `127.0.0.1:${stdout}`;
    expect(events).toMatchObject([
      { op: 'listen', target, requested: '127.0.0.1:0', protocol: 'tcp' },
      { op: 'connect', target, protocol: 'tcp' },
      { op: 'listen', target, protocol: 'udp' },
      { op: 'send', target, syscall: 'sendto' },
      { op: 'send', target, syscall: 'sendmsg' },
      { op: 'send', target, syscall: 'sendmmsg', count: 2 },
      { op: 'listen', target: 'unix:~/dir/sub/sock' },
      { op: 'connect', target: 'unix:~/dir/sub/sock', exists: true },
      { op: 'listen', target: `unix:@callwatch-test${stdout}` },
    ]);
  });

  it('privileged calls, which go on, and io_uring, which does not exist', async () => {
    const { events, stdout, user } = await watchC(
      `syscall(SYS_bpf, -1, 0, 0); syscall(SYS_keyctl, -1); syscall(SYS_mount, 0, 0, 0, 0, 0); unshare(CLONE_FS);
       char params[256] = {0}; printf("%d", syscall(425, 1, params) < 0 && errno == ENOSYS)`,
    );
    const names = ['bpf', 'keyctl', 'mount', 'io_uring_setup'];
    expect(events).toMatchObject(names.map((target) => ({ op: 'privileged', target, evidence: 'register' })));
    expect(stdout).toBe('1');
    expect((await user.alerts()).flatMap(({ targets }) => targets)).toEqual(names.slice(0, 3));
  });
});

it('loses nothing in a flood from several threads', async () => {
  const user = new User();
  mkdirSync(user.path('flood'));
  const { events } = await watchC(
    'pthread_t t[8]; for (long n = 0; n < 8; n++) pthread_create(t + n, 0, flood, (void *)n); for (int n = 0; n < 8; n++) pthread_join(t[n], 0)',
    {
      user,
      before: `void *flood(void *id) { char name[40];
        for (int n = 0; n < 5000; n++) { sprintf(name, "flood/%ld-%d", (long)id, n / 2); open(name, O_RDONLY); } }`,
    },
  );
  const flood = events.filter(({ target }) => target.startsWith('~/flood/'));
  expect(flood.reduce((sum, { count }) => sum + count, 0)).toBe(40_000);
  expect(new Set(flood.map(({ target }) => target)).size).toBe(20_000);
});
