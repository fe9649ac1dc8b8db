#include "capture.h"

#include <signal.h>

namespace callwatch {

Observations Capture::read(const Caller& caller, const seccomp_data& call, const Row& row, Record& record,
                           Fd earlierMemory) {
  caller_ = caller;
  call_ = call;
  memory_.begin(caller.tid, std::move(earlierMemory));
  return readAgain(row, record);
}

Observations Capture::readAgain(const Row& row, Record& record) {
  record_ = &record;
  seen_ = {};
  resolved_.entriesLeft = kMostEntries;
  for (const Field& field : row.fields) {
    switch (field.kind) {
      case Field::kPath:
        path(field);
        break;
      case Field::kOpenPath:
      case Field::kOpenHow:
        open(field);
        break;
      case Field::kLinkText:
        linkText(field);
        break;
      case Field::kArgv:
        argv(field);
        break;
      case Field::kInput:
        input();
        break;
      case Field::kAddress:
        address(field);
        break;
      case Field::kMessages:
        messages(field);
        break;
      case Field::kLocalAddress:
        boundAddress(field);
        break;
      case Field::kAnswer:
        answer(field);
        break;
      case Field::kProcess:
        process(field);
        break;
      case Field::kProcessFd:
        processFd(field);
        break;
      case Field::kHandler:
        handler(field);
        break;
      case Field::kSignal:  // registers only: see verdict.cc
        break;
    }
  }
  // Any call but an open may rename or unmount it.
  const auto opens = [](const Field& field) { return field.kind == Field::kOpenPath || field.kind == Field::kOpenHow; };
  if (row.fields.empty() || !opens(row.fields.front())) directory_.release();
  return seen_;
}

std::optional<bool> Capture::isWatched(pid_t id) const {
  for (int depth = 0; id > 1 && !around_.guard.owns(id); depth++) {
    if (depth == 256) return std::nullopt;
    id = readStat(id).value_or(ProcessStat{}).parent;
    if (around_.guard.owns(id)) return true;
  }
  return false;
}

// Writes whether the process aimed at belongs to this session.
void Capture::process(const Field& field) {
  // A nested pid namespace holds only processes that the server started.
  record_->u8(!sharesNamespace(caller_.tid, "pid") || isWatched(descriptor(field.fd)).value_or(false));
}

void Capture::processFd(const Field& field) {
  const int fd = descriptor(field.fd);
  const auto pid = procField(procPath(caller_.tid, "fdinfo/" + std::to_string(fd)), "Pid");
  // An open /proc/PID directory serves as a pidfd too.
  seen_.guarded = pid ? around_.guard.owns(static_cast<pid_t>(*pid))
                      : around_.guard.ownsProcPath(readLink(descriptorPath(caller_.tid, fd).c_str()));
  constexpr uint64_t kToProcessGroup = 4;  // PIDFD_SIGNAL_PROCESS_GROUP: to the group that the process leads, or led
  if (call_.nr == SYS_pidfd_send_signal && (call_.args[3] & kToProcessGroup) != 0) {
    seen_.guarded = seen_.guarded || around_.guard.isGroupLeader(descriptorPath(caller_.tid, fd));
  }
}

void Capture::handler(const Field& field) {
  struct {
    uint64_t function;
    uint64_t flags;
  } action;
  constexpr uint64_t kIgnore = 1;  // and 0 is the default action
  seen_.interruptingHandler = memory_.readOnce(argument(field.pointer), &action, sizeof action) &&
                              action.function > kIgnore && (action.flags & SA_RESTART) == 0;
}

}  // namespace callwatch
