#pragma once

#include <sys/socket.h>

#include <optional>

#include "memory.h"
#include "record.h"
#include "resolver.h"
#include "sockets.h"
#include "spot_check.h"
#include "table.h"

namespace callwatch {

// Bits in a syscall record.
enum Mark : uint8_t {
  kGuarded = 1,  // aimed at callwatch
  kRefused = 2,  //
  kRaced = 4,    // its arguments changed while it waited
  kSecond = 8,   // the same call as the record before, as the second look saw it
  kStopped = 16,  // never answered, since the server was stopped
};

// What reading a call's arguments has shown, besides the record.
struct Observations {
  bool worthRecording = true;
  bool guarded = false;
  bool missingFile = false;
  bool blocksOnFile = false;
  bool blocksOnSocket = false;
  bool interruptingHandler = false;
  bool nothingToReceive = false;  // told by the socket and the registers, and by nothing in the caller's memory
};

struct Surroundings {
  const Guard& guard;
  const Resolver& resolver;
  struct stat serverInput;
};

// Writes down what a blocked call is about to do. Each thread has its own.
class Capture {
 public:
  explicit Capture(const Surroundings& surroundings) : around_(surroundings) {}

  // Appends the row's fields to the record.
  Observations read(const Caller& caller, const seccomp_data& call, const Row& row, Record& record,
                    Fd earlierMemory = Fd());
  // Whether the arguments have changed since read(). If so, readAgain() appends their second version.
  bool raced() { return spotCheck_.raced(caller_.tid, memory_); }
  Observations readAgain(const Row& row, Record& record);
  HeldDirectory& directory() { return directory_; }

 private:
  uint64_t argument(int32_t index) const { return index < 0 ? 0 : call_.args[index]; }
  int descriptor(int32_t index) const { return index < 0 ? AT_FDCWD : static_cast<int>(call_.args[index]); }

  // capture_files.cc
  void path(const Field& field);
  void open(const Field& field);
  void linkText(const Field& field);
  void readAndResolve(uint64_t pointer, const Lookup& lookup, bool emptyMeansDescriptor);
  void writePath(Effect effect);
  void argv(const Field& field);
  void input();

  // capture_sockets.cc
  SocketFacts socket(const Field& field);
  void address(const Field& field);
  void messages(const Field& field);
  bool destination(const Field& field, uint64_t pointer, uint64_t length, std::string_view data);
  void boundAddress(const Field& field);
  void answer(const Field& field);
  bool leadsToResolved(const Fd& socket) const;

  // capture.cc
  // No answer for a process with too many ancestors.
  std::optional<bool> isWatched(pid_t id) const;
  void process(const Field& field);
  void processFd(const Field& field);
  void handler(const Field& field);

  const Surroundings& around_;
  Memory memory_;
  SpotCheck spotCheck_;
  HeldDirectory directory_;
  Caller caller_{};
  seccomp_data call_{};
  Record* record_ = nullptr;
  uint64_t udpSocket_ = 0;  // its inode, if the call is on one
  Observations seen_;
  std::string text_;
  Resolved resolved_;
};

}  // namespace callwatch
