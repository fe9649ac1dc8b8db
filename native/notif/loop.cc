#include "loop.h"

#include <pthread.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <system_error>
#include <thread>

namespace callwatch {
namespace {

// Until a held directory is let go. A timer that is due before the next tick would be set in the hardware at each call.
constexpr int kIdleMs = 20;

// Signals are for Node's own threads to take.
bool startThread(const char* name, std::function<void()> work) {
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  bool started = true;
  try {
    std::thread([name, work = std::move(work)] {
      pthread_setname_np(pthread_self(), name);
      work();
    }).detach();
  } catch (const std::system_error&) {
    started = false;
  }
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return started;
}

Endpoint clientEnd(const SpawnOptions& options, int fd) { return options.relay ? Endpoint::inherited(fd) : Endpoint(); }

}  // namespace

Loop::Loop(Spawned spawned, const SpawnOptions& options, std::vector<Row> rows, Guarded guarded,
           std::function<void(bool)> wake)
    : spawned_(std::move(spawned)),
      queue_(std::move(wake)),
      // The launcher kills everything once it hears no more from us.
      gate_(queue_, options.patienceMs, [this] { shutdown(spawned_.control.get(), SHUT_WR); }),
      fromClient_(Stream::kFromClient, clientEnd(options, options.input), Endpoint::owned(std::move(spawned_.toServer)),
                  queue_, gate_),
      fromServer_(Stream::kFromServer, Endpoint::owned(std::move(spawned_.fromServer)),
                  clientEnd(options, options.output), queue_, gate_),
      responder_(spawned_, std::move(rows), std::move(guarded), queue_, gate_) {}

bool Loop::start() {
  const auto takeOver = [this] { return startThread("callwatch-loop", [this] { serve(); }); };
  return startThread("callwatch-dog", [this, takeOver] { watchdog_.watch(takeOver); }) && takeOver();
}

void Loop::serve() {
  Responder::Workspace workspace(responder_);
  HeldDirectory& directory = workspace.capture.directory();
  // poll looks at its entries in order. With the listener before the server's output, whatever a caller wrote
  // before its call is seen in the same round. It is poll, because epoll loses the sync wake-up.
  enum { kListener, kFromServer, kFromClient = kFromServer + 2, kLauncher = kFromClient + 2, kEntries };
  while (launcherAlive_ || !fromServer_.delivered()) {
    if (gate_.isStopped()) cutOff();
    if (directory.isStale()) {
      const uint64_t ticket = watchdog_.enter();
      directory.release();
      if (!watchdog_.leave(ticket)) return;
    }
    queue_.waitForRoom();
    pollfd entries[kEntries];
    entries[kListener] = {listening_ ? spawned_.listener.get() : -1, POLLIN, 0};
    fromServer_.wanted(entries + kFromServer);
    fromClient_.wanted(entries + kFromClient);
    entries[kLauncher] = {launcherAlive_ ? spawned_.control.get() : -1, POLLIN, 0};
    if (poll(entries, kEntries, directory ? kIdleMs : -1) <= 0) continue;

    fromServer_.serve(entries + kFromServer);
    if ((entries[kListener].revents & POLLIN) != 0) {
      // Before the client's side: this call was made before the server could have seen what waits there.
      fromServer_.catchUp();
      fromClient_.noticeFirstRead();
      if (!serveNotification(workspace)) return;
    } else if ((entries[kListener].revents & POLLHUP) != 0) {
      listening_ = false;
    }
    fromClient_.serve(entries + kFromClient);
    if (entries[kLauncher].revents != 0) serveLauncher();
  }
  Record record;
  if (gate_.isStopped()) queue_.push(record.begin(RecordKind::kStopped).u8(fromServer_.withheld()));
  queue_.push(record.begin(RecordKind::kDone), true);
}

// Callers that still wait are never answered, and so die with their calls unmade.
void Loop::cutOff() {
  listening_ = false;
  gate_.kill();
  fromServer_.cut();
  fromClient_.cut();
}

// False if this thread has lost the loop meanwhile.
bool Loop::serveNotification(Responder::Workspace& workspace) {
  uint64_t ticket = watchdog_.enter();
  seccomp_notif notification{};
  // ENOENT is ordinary: the caller was killed or interrupted after poll saw it.
  if (ioctl(spawned_.listener.get(), SECCOMP_IOCTL_NOTIF_RECV, &notification) != 0) return watchdog_.leave(ticket);
  // Before its arguments are read, or the wait would be time in which to change them.
  if (gate_.holds() && responder_.reachesOut(notification.data)) {
    workspace.capture.directory().release();
    const bool hadLoop = watchdog_.leave(ticket);
    gate_.wait();
    if (hadLoop) ticket = watchdog_.enter();
  }
  const Responder::Examined examined = responder_.examine(notification, workspace);
  const bool hasLoop = watchdog_.leave(ticket);
  responder_.finish(examined, workspace, hasLoop);
  return hasLoop;
}

void Loop::serveLauncher() {
  Message message;
  Record record;
  if (receiveMessage(spawned_.control.get(), message)) {
    fromServer_.catchUp();
    const RecordKind kind = message.kind == Message::kExited     ? RecordKind::kExited
                            : message.kind == Message::kOutlived ? RecordKind::kOutlived
                                                                 : RecordKind::kExecFailed;
    queue_.push(record.begin(kind).i32(message.value).i32(message.count));
    return;
  }
  // Usually the launcher has left nothing behind. If it was killed, its orphans are now ours.
  launcherAlive_ = false;
  listening_ = false;
  siginfo_t end{};
  waitid(P_PID, static_cast<id_t>(spawned_.launcher), &end, WEXITED);
  if (end.si_code != CLD_EXITED) killDescendants();
  fromServer_.finish();
}

}  // namespace callwatch
