#pragma once

#include <sys/stat.h>

#include <atomic>

#include "fd.h"
#include "guard.h"
#include "held_directory.h"

namespace callwatch {

// One call takes a path of at most PATH_MAX, but it can start from a directory of any depth.
constexpr size_t kLongestPath = 32 << 10;
// Naming such a directory takes listing its ancestors. This bounds that work for all the paths of one call.
constexpr int kMostEntries = 4096;

struct Resolved {
  enum State : uint8_t {
    kExists,
    kMissing,
    kUnknown,     // `path` is right as far as we could follow it
    kUnreadable,  // the caller's memory or directories are closed to us
    kInvalid,     // the call names no file, and the kernel will refuse it
  };
  State state = kInvalid;
  std::string path;
  struct stat status{};  // with kExists
  int entriesLeft = kMostEntries;
};

struct Lookup {
  int directory = AT_FDCWD;  // a descriptor of the caller's
  bool follow = true;        // a link in the last place
  bool inRoot = false;       // openat2's RESOLVE_IN_ROOT: `directory` is the root
  HeldDirectory* held = nullptr;
};

// Finds the file that a path means to a blocked caller, without opening it for more than O_PATH.
class Resolver {
 public:
  explicit Resolver(const Guard& guard);

  // An empty path means the lookup's directory itself.
  void resolve(const Caller& caller, const Lookup& lookup, const std::string& path, Resolved& out) const;
  // From now on a caller's root and mounts may differ from ours, so no lookup starts at our root.
  void expectOtherRoots() { otherRoots_ = true; }

 private:
  bool resolveBelow(HeldDirectory& held, const std::string& link, const std::string& path, bool follow, bool ourRoot,
                    Resolved& out) const;
  bool resolveInOneStep(int start, const std::string& path, bool follow, Resolved& out) const;
  void walk(const Caller& caller, int root, Fd current, std::string path, bool follow, Resolved& out) const;
  std::string nameOf(int fd, int& entriesLeft) const;
  void found(int fd, Resolved& out, int directory = -1, std::string_view name = {}) const;
  void stoppedAt(int directory, std::string_view rest, Resolved::State state, Resolved& out) const;

  const Guard& guard_;
  const Fd ownDescriptors_;
  std::atomic<bool> otherRoots_{false};
};

// Appends `path` to the absolute `base`, applying "." and ".." by their text.
void appendPath(std::string& base, std::string_view path);

}  // namespace callwatch
