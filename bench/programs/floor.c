// floor FILTER COMMAND...: the least that a seccomp supervisor can do. It continues every call, and reads nothing.
// With CHECKS defined it also makes the syscalls that callwatch's guarantees need for an open, and discards the results.

#define _GNU_SOURCE
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/openat2.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#ifndef SECCOMP_IOCTL_NOTIF_SET_FLAGS
#define SECCOMP_IOCTL_NOTIF_SET_FLAGS SECCOMP_IOW(4, __u64)
#define SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP 1UL
#endif

static void exitAsChild(int signal) {
  int status;
  if (wait(&status) < 0) _exit(128 + signal);
  _exit(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
}

#ifdef CHECKS
static void check(const struct seccomp_notif* call) {
  static int held = -1;
  static ino_t inode;
  if (call->data.nr != SYS_openat) return;
  char path[257] = {0}, entry[64], name[4096];
  const struct iovec local = {path, sizeof path - 1}, remote = {(void*)call->data.args[1], sizeof path - 1};
  struct stat status;
  process_vm_readv(call->pid, &local, 1, &remote, 1, 0);
  if (path[0] == '/') {
    const struct open_how how = {.flags = O_PATH, .resolve = RESOLVE_NO_SYMLINKS};
    const int file = syscall(SYS_openat2, AT_FDCWD, path, &how, sizeof how);
    if (file >= 0) fstat(file, &status), close(file);
  } else {
    const int given = call->data.args[0];
    sprintf(entry, given == AT_FDCWD ? "/proc/%d/cwd" : "/proc/%d/fd/%d", call->pid, given);
    if (stat(entry, &status) == 0 && status.st_ino != inode) {
      inode = status.st_ino;
      close(held);
      sprintf(entry, "/proc/self/fd/%d", held = open(entry, O_PATH));
      if (readlink(entry, name, sizeof name) < 0) inode = 0;
    }
    fstatat(held, path, &status, AT_SYMLINK_NOFOLLOW);
  }
  process_vm_readv(call->pid, &local, 1, &remote, 1, 0);
}
#endif

int main(int argc, char** argv) {
  static struct sock_filter code[BPF_MAXINSNS];
  if (argc < 3) errx(2, "usage: floor FILTER COMMAND...");
  const ssize_t bytes = read(open(argv[1], O_RDONLY | O_CLOEXEC), code, sizeof code);
  int handover[2], listener;
  if (bytes <= 0 || pipe2(handover, O_CLOEXEC) != 0) err(1, "%s", argv[1]);
  const struct sigaction onExit = {.sa_handler = exitAsChild, .sa_flags = SA_NOCLDSTOP};
  if (sigaction(SIGCHLD, &onExit, NULL) != 0) err(1, "sigaction");

  // sendmsg is trapped, so the listener comes back through a descriptor table that is shared until the exec.
  const long child = syscall(SYS_clone, CLONE_FILES | SIGCHLD, 0, 0, 0, 0);
  if (child < 0) err(1, "clone");
  if (child == 0) {
    const struct sock_fprog filter = {bytes / sizeof *code, code};
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0) err(1, "prctl");
    listener = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER, &filter);
    if (listener < 0 || write(handover[1], &listener, sizeof listener) < 0) err(1, "seccomp");
    execvp(argv[2], argv + 2);
    err(127, "%s", argv[2]);
  }

  if (read(handover[0], &listener, sizeof listener) != sizeof listener) err(1, "read");
  if (ioctl(listener, SECCOMP_IOCTL_NOTIF_SET_FLAGS, SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP) != 0) warn("no sync wake-up");
  for (;;) {
    struct seccomp_notif call = {0};
#ifdef CHECKS
    poll(&(struct pollfd){listener, POLLIN, 0}, 1, -1);
#endif
    if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call) == 0) {
#ifdef CHECKS
      check(&call);
#endif
      struct seccomp_notif_resp answer = {.id = call.id, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE};
      if (ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &answer) == 0) continue;
    }
    if (errno != ENOENT && errno != EINTR) err(1, "ioctl");
  }
}
