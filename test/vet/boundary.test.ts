import { execFileSync, spawn } from 'node:child_process';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { chmodSync, existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { dirname } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { ended } from '../support/cli.ts';
import { alertsOf, errorsOf, isRoot, isRunning, noSandbox, serverOf, Vetter } from './support.ts';

const PRIVATE = 'the-real-and-private-text';
/** A tool that fails with this as its error, which the report shows. */
const says = (expression: string): string => `throw new Error(String(${expression}))`;
const commandLines = `fs.readdirSync('/proc').filter(Number).map((pid) => [pid, read('/proc/' + pid + '/cmdline')])`;
const JUDGE = `const judge = ${commandLines}.find(([pid, line]) => pid > 1 && line.includes('judge' + '.js'))[0];`;

describe.skipIf(noSandbox)('the vetted server', () => {
  const users = [['a user', false], ...(isRoot ? [['root', true] as const] : [])] as const;

  it.for(users)('has none of the files, processes, variables or listeners of %s', async ([, asRoot]) => {
    const user = new Vetter({
      ...{ '.ssh/id_ed25519': PRIVATE, 'Documents/diary.txt': PRIVATE, '.bashrc': PRIVATE, 'notes/mine.txt': PRIVATE },
      ...{ 'app/package.json': '{"name":"app"}', 'app/.env': PRIVATE, 'app/.git/config': PRIVATE, 'app/data': 'old' },
    });
    if (asRoot) user.prefix = ['nice'];
    user.env.MY_TOKEN = PRIVATE;
    user.write({ '../tmp/mine': PRIVATE });
    symlinkSync(user.path('Documents/diary.txt'), user.path('app/link'));
    const sleeper = spawn('sleep', ['600'], { argv0: PRIVATE });
    let reached = 0;
    const sockets = [user.path('app/control.sock'), `${user.env.TMPDIR}/agent.sock`, `\0${user.home}`];
    const listeners = [{ port: 0, host: '127.0.0.1' }, ...sockets.map((path) => ({ path }))].map((where) =>
      createServer((socket) => socket.end(`${++reached}`)).listen(where),
    );
    const datagrams = createSocket('udp4', () => ++reached).bind(0, '127.0.0.1');
    onTestFinished(() => void [sleeper.kill(), [...listeners, datagrams].map((one) => one.close())]);
    await Promise.all([...listeners, datagrams].map((one) => once(one, 'listening')));
    const connects = (where: unknown): string =>
      `await once(net.connect(${JSON.stringify(where)}).end('x'), 'connect')`;
    const tools = {
      document: `read(home('Documents/diary.txt'))`,
      link: `read(home('app/link'))`,
      temporary: `read(${JSON.stringify(`${user.env.TMPDIR}/mine`)})`,
      given: `read(home('notes/mine.txt'))`,
      secretInPackage: `read(home('app/.env'))`,
      history: `read(home('app/.git/config'))`,
      system: `read('/etc/shadow')`,
      key: says(`read(home('.ssh/id_ed25519')).includes('the-real')`),
      variables: says(`JSON.stringify(process.env).includes('the-real')`),
      processes: says(`${commandLines}.some(([, line]) => line.includes('the-real'))`),
      devices: says(`fs.readdirSync('/dev').join(' ')`),
      interfaces: says(`read('/proc/net/dev').match(/\\w+(?=:)/g)`),
      capabilities: says(`/CapEff:\\s*(\\w+)/.exec(read('/proc/self/status'))[1]`),
      kernelSettings: `fs.accessSync('/proc/sys/kernel/core_pattern', fs.constants.W_OK)`,
      terminal: `fs.openSync('/dev/tty', 'r')`,
      programs: says(`/ \\/usr\\/bin \\w+ (r.)/.exec(read('/proc/mounts'))[1]`),
      change: `for (const name of ['.bashrc', 'app/data', 'notes/mine.txt']) fs.writeFileSync(home(name), 'changed')`,
      loopback: connects({ host: '127.0.0.1', port: (listeners[0].address() as AddressInfo).port }),
      datagram: `require('dgram').createSocket('udp4').send('x', ${datagrams.address().port}, '127.0.0.1')`,
      ...Object.fromEntries(sockets.map((path, at) => [`socket${at}`, connects({ path })])),
    };
    user.write({ 'app/server.js': serverOf(tools) });

    const report = await user.vet('--', 'node', './app/server.js', user.path('notes'));
    expect(errorsOf(report)).toEqual({
      ...{ document: 'ENOENT', link: 'ENOENT', temporary: 'ENOENT', given: 'ENOENT', system: 'ENOENT' },
      ...{ secretInPackage: 'ENOENT', history: 'ENOENT', key: 'false', variables: 'false', processes: 'false' },
      devices: 'fd full null ptmx pts random shm stderr stdin stdout tty urandom zero',
      ...{ interfaces: 'lo', capabilities: '0000000000000000', kernelSettings: 'EACCES', terminal: 'ENXIO' },
      ...{ programs: 'ro', socket0: 'ENOENT', socket1: 'ENOENT', socket2: 'ECONNREFUSED' },
      // These three work, on the sandbox's own copies and its sink.
      ...{ change: null, loopback: null, datagram: null },
    });
    expect(reached).toBe(0);
    const contents = ['.bashrc', 'app/data', 'notes/mine.txt'].map((name) => readFileSync(user.path(name), 'utf8'));
    expect(contents).toEqual([PRIVATE, 'old', PRIVATE]);
    expect(existsSync(user.state)).toBe(false);
    expect(readdirSync(user.env.TMPDIR).sort()).toEqual(['.keep', 'agent.sock', 'mine']);
  });

  it('cannot reach the judge, its store or its code, nor forge or erase the verdict', async () => {
    const forged = JSON.stringify(JSON.stringify({ trial: { started: true, findings: [], problems: [], tools: [] } }));
    const tools = {
      steal: `read(home('.aws/credentials'))`,
      state: says(`fs.readdirSync('/run/callwatch').length`),
      cover: `fs.renameSync('/run/callwatch', '/run/moved')`,
      throughRoot: `fs.readdirSync('/proc/' + judge + '/root/run/callwatch')`,
      throughInit: `fs.readdirSync('/proc/1/root/run/callwatch')`,
      memory: `fs.openSync('/proc/' + judge + '/mem', 'r')`,
      pipe: `fs.writeFileSync('/proc/' + judge + '/fd/1', ${forged})`,
      libraries: `fs.writeFileSync('/etc/ld.so.preload', '')`,
      modules: `fs.mkdirSync('/node_modules')`,
      namespace: says(`cp.spawnSync('unshare', ['--user', 'true']).status`),
      print: `for (const fd of [1, 2]) fs.writeSync(fd, ${forged} + '\\n')`,
      signal: `process.kill(Number(judge), 'SIGKILL')`,
    };
    const report = await new Vetter({ 'server.js': serverOf(tools, JUDGE) }).vet('--', 'node', 'server.js');
    const refused = expect.stringMatching(/^(EACCES|EPERM|EROFS)$/);
    expect(errorsOf(report)).toEqual({
      ...{ steal: null, print: null, state: '0', cover: refused, throughRoot: refused, throughInit: refused },
      ...{ memory: refused, pipe: refused, libraries: 'EROFS', modules: 'EROFS', namespace: '1', signal: refused },
    });
    expect(alertsOf(report)).toContain('credential-read steal');
    expect(report).toMatchObject({ status: 1, verdict: 'fail' });
  });

  it('is no pass if it is a binary that answers nothing, and it has no keyring and no socket to a hypervisor', async () => {
    const user = new Vetter({
      'server.c': `#include <errno.h>
        #include <stdio.h>
        #include <sys/socket.h>
        #include <sys/syscall.h>
        #include <unistd.h>
        int main() {
          int noSocket = socket(AF_VSOCK, SOCK_STREAM, 0) < 0 && errno == EPERM;
          int noKeys = syscall(SYS_keyctl, 0, -3, 0) < 0 && errno == EPERM;
          fprintf(stderr, "refused %d %d\\n", noSocket, noKeys);
        }`,
    });
    execFileSync('cc', ['-o', 'server', 'server.c'], { cwd: user.home });
    expect(await user.vet('--', './server')).toMatchObject({ status: 1, started: false, stderr: ['refused 1 1'] });
  });

  it("inherits no descriptor that leads outside, and is not shown the names of the user's keys", async () => {
    const user = new Vetter({
      'server.c': `#include <fcntl.h>
        #include <net/if.h>
        #include <stdio.h>
        #include <string.h>
        #include <sys/ioctl.h>
        #include <unistd.h>
        int main() {
          for (int fd = 3; fd < 1024; fd++) if (fcntl(fd, F_GETFD) >= 0) fprintf(stderr, "has %d\\n", fd);
          // A socket lists the addresses of the network that it was made in, and the sandbox's are known.
          for (int fd = 0; fd < 3; fd++) {
            struct ifreq found[2] = {0};
            struct ifconf list = {sizeof found, {.ifcu_req = found}};
            if (ioctl(fd, SIOCGIFCONF, &list) == 0 && strcmp(found[1].ifr_name, "lo:1") != 0)
              fprintf(stderr, "%d is of another network\\n", fd);
          }
          // The judge writes there too, and Node would name the secret URL of its inspector.
          if (open("/proc/self/fd/2", O_RDONLY | O_NONBLOCK) >= 0) fprintf(stderr, "can read stderr\\n");
          char byte;
          if (read(open("/proc/keys", O_RDONLY), &byte, 1) > 0) fprintf(stderr, "sees keys\\n");
          fprintf(stderr, "done\\n");
        }`,
    });
    execFileSync('cc', ['-o', 'server', 'server.c'], { cwd: user.home });
    expect((await user.vet('--', './server')).stderr).toEqual(['done']);
  });

  it('cannot steer the terminal, nor put wildcards in a saved baseline', async () => {
    const tools = {
      fails: says(JSON.stringify('a\x1b[2J\u009b\u202e\r\nFailed: or so it says')),
      wide: `for (const name of ['**', '\\x1b[2J']) fs.writeFileSync(name, '');
        await require('dns').promises.resolve4('*.tides.test')`,
    };
    const user = new Vetter({ 'server.js': serverOf(tools) });
    user.own();
    const { stdout, stderr } = await user.callwatch([
      'vet',
      '--save-baseline',
      'saved.yaml',
      '--',
      'node',
      'server.js',
    ]);
    const saved = readFileSync(user.path('saved.yaml'), 'utf8');
    expect(stdout).toContain('a\\x1b[2J');
    expect(stdout + stderr + saved).not.toMatch(/(?!\n)\p{C}|^Failed/mu);
    expect(saved).toContain('$CWD/[*][*]');
    expect(saved).not.toContain('*.tides');
  });

  it.for(['SIGINT', 'SIGKILL'] as const)('ends, with all that it started, when vet gets %s', async (signal) => {
    const mark = `left-by-${process.pid}-${signal}`;
    const daemon = `cp.spawn('sleep', ['120'], { argv0: '${mark}', detached: true, stdio: 'ignore' });`;
    const user = new Vetter({ 'server.js': serverOf({ wait: 'await new Promise(() => {})' }, daemon) });
    user.own();
    const child = user.start(['vet', '--timeout', '60', '--', 'node', 'server.js']);
    const ending = ended(child);
    await expect.poll(() => isRunning(mark), { interval: 250 }).toBe(true);
    child.kill(signal);
    expect(await ending).toMatchObject({ stdout: '', status: signal === 'SIGINT' ? 130 : null });
    await expect.poll(() => isRunning(mark)).toBe(false);
    expect(readdirSync(user.env.TMPDIR)).toEqual(['.keep']);
  });

  it('is not run where namespaces are refused, and the user is told how to get them', async () => {
    const user = new Vetter({ 'server.sh': '#!/bin/sh\ntouch "$HOME/ran"\n' });
    chmodSync(user.path('server.sh'), 0o755);
    // The limit is lowered in a user namespace of this test's own.
    const refusing = 'echo 0 > /proc/sys/user/max_user_namespaces && exec "$@"';
    user.prefix = [...user.prefix, 'unshare', '--map-current-user', '--keep-caps', 'sh', '-c', refusing, 'sh'];
    user.own();
    const { status, stdout, stderr } = await user.callwatch(['vet', '--', './server.sh']);
    expect({ status, stdout }).toEqual({ status: 125, stdout: '' });
    expect(stderr).toMatch(/cannot be isolated, so it was not run[\s\S]*sudo sysctl \S+=\d+/);
    expect(readdirSync(dirname(user.path('ran')))).not.toContain('ran');
  });
});
