#include "resolver.h"

#include <dirent.h>
#include <linux/magic.h>
#include <linux/openat2.h>
#include <sys/statfs.h>

#include <cstdio>
#include <memory>

namespace callwatch {
namespace {

constexpr int kMaxLinks = 40;  // as in the kernel
constexpr ino_t kProcRootInode = 1;

Fd openHandle(int directory, const char* path, int flags = 0) {
  return Fd(openat(directory, path, O_PATH | O_CLOEXEC | flags));
}

Fd openRestricted(int directory, const std::string& path, bool follow, uint64_t restrictions) {
  open_how how{};
  how.flags = O_PATH | O_CLOEXEC | (follow ? 0 : O_NOFOLLOW);
  how.resolve = restrictions;
  return Fd(syscall(SYS_openat2, directory, path.c_str(), &how, sizeof how));
}

bool isOnProcfs(int fd) {
  struct statfs filesystem;
  return fstatfs(fd, &filesystem) == 0 && filesystem.f_type == PROC_SUPER_MAGIC;
}

bool isProcRoot(int fd) {
  struct stat status;
  return fstat(fd, &status) == 0 && status.st_ino == kProcRootInode;
}

// In another user namespace the caller may enter a directory whatever its mode, if the owner has a number there.
bool isClosedOnlyToUs(const Caller& caller, int directory) {
  struct stat status;
  if (sharesNamespace(caller.tid, "user") || fstat(directory, &status) != 0) return false;
  // A server that --enforce put there has given up the capabilities for it.
  constexpr std::string_view kNoCapabilities = "\nCapEff:\t0000000000000000\n";
  if (readProcFile(procPath(caller.tid, "status")).find(kNoCapabilities) != std::string::npos) return false;
  const std::string ranges = readProcFile(procPath(caller.tid, "uid_map"));
  unsigned first, count;
  int length;
  for (const char* at = ranges.c_str(); sscanf(at, "%*u %u %u%n", &first, &count, &length) == 2; at += length) {
    if (status.st_uid - first < count) return true;
  }
  return false;
}

// What a directory is called in its parent. Empty if the parent cannot be listed that far.
std::string nameIn(int parent, int directory, int& entriesLeft) {
  Fd listed(openat(parent, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  const std::unique_ptr<DIR, int (*)(DIR*)> entries(listed ? fdopendir(listed.get()) : nullptr, closedir);
  if (!entries) return {};
  listed.release();
  while (const dirent* entry = readdir(entries.get())) {
    if (entriesLeft == 0) break;
    entriesLeft--;
    const std::string_view name = entry->d_name;
    if ((entry->d_type != DT_DIR && entry->d_type != DT_UNKNOWN) || name == "." || name == "..") continue;
    // An entry's own inode number is wrong at a mount point.
    if (isSamePlace(openHandle(parent, entry->d_name, O_NOFOLLOW).get(), directory)) return std::string(name);
  }
  return {};
}

Resolved::State stateAfter(int error) {
  return error == ENOENT || error == ENOTDIR || error == ENAMETOOLONG ? Resolved::kMissing : Resolved::kUnknown;
}

bool isOneName(const std::string& path) { return path.find('/') == std::string::npos; }

bool climbs(const std::string& path) {
  return path.find("..") != std::string::npos && ('/' + path + '/').find("/../") != std::string::npos;
}

// Where no link is met, the text is the truth. `base` names the directory `start`. False if there is more to find out.
bool resolveByText(int start, std::string_view base, const std::string& path, bool follow, Resolved& out) {
  bool exists;
  if (isOneName(path)) {
    exists = fstatat(start, path.c_str(), &out.status, AT_SYMLINK_NOFOLLOW) == 0;
    if (exists && follow && S_ISLNK(out.status.st_mode)) return false;
  } else {
    const Fd file = openRestricted(start, path, follow, RESOLVE_NO_SYMLINKS);
    exists = static_cast<bool>(file);
    if (exists && fstat(file.get(), &out.status) != 0) return false;
  }
  if (!exists && errno != ENOENT) return false;
  out.state = exists ? Resolved::kExists : Resolved::kMissing;
  appendPath(out.path.assign(base), path);
  return true;
}

}  // namespace

void appendPath(std::string& base, std::string_view path) {
  if (base == "/") base.clear();
  for (size_t from = 0; from < path.size();) {
    const size_t to = std::min(path.find('/', from), path.size());
    const std::string_view name = path.substr(from, to - from);
    if (name == "..") {
      base.resize(std::min(base.rfind('/'), base.size()));
    } else if (!name.empty() && name != ".") {
      base.append(1, '/').append(name);
    }
    from = to + 1;
  }
  if (base.empty()) base = "/";
}

Resolver::Resolver(const Guard& guard) : guard_(guard), ownDescriptors_(openHandle(AT_FDCWD, "/proc/self/fd")) {}

// The kernel gives no name that is longer than PATH_MAX. A directory that lies so deep is named from the nearest
// ancestor that has one, as getcwd does it.
std::string Resolver::nameOf(int fd, int& entriesLeft) const {
  std::string below;
  Fd held;
  while (below.size() < kLongestPath) {
    const std::string name = readLink(std::to_string(fd).c_str(), ownDescriptors_.get());
    if (!name.empty()) return name + below;
    Fd parent = openHandle(fd, "..");
    const std::string last = parent ? nameIn(parent.get(), fd, entriesLeft) : "";
    if (last.empty()) break;
    below.insert(0, "/" + last);
    held = std::move(parent);
    fd = held.get();
  }
  return {};
}

// A file that lies too deep has no parent to ask, so `directory` and `name` say where it was found, if that is known.
void Resolver::found(int fd, Resolved& out, int directory, std::string_view name) const {
  out.path = nameOf(fd, out.entriesLeft);
  if (out.path.empty() && directory >= 0) stoppedAt(directory, name, Resolved::kExists, out);
  if (out.path.empty() || fstat(fd, &out.status) != 0) {
    out.state = out.path.empty() ? Resolved::kUnreadable : Resolved::kUnknown;
    return;
  }
  out.state = Resolved::kExists;
  if (out.status.st_nlink == 0 && endsAsDeleted(out.path)) out.path.resize(out.path.size() - kDeleted.size());
}

void Resolver::stoppedAt(int directory, std::string_view rest, Resolved::State state, Resolved& out) const {
  out.path = nameOf(directory, out.entriesLeft);
  out.state = out.path.empty() ? Resolved::kUnreadable : state;
  if (!out.path.empty()) appendPath(out.path, rest);
}

void Resolver::resolve(const Caller& caller, const Lookup& lookup, const std::string& path, Resolved& out) const {
  out.path.clear();
  const bool absolute = !path.empty() && path.front() == '/';
  const bool ourRoot = !otherRoots_ && !lookup.inRoot;
  Fd start;
  if (!absolute || lookup.inRoot) {
    const bool cwd = lookup.directory == AT_FDCWD;
    const std::string link = cwd ? procPath(caller.tid, "cwd") : descriptorPath(caller.tid, lookup.directory);
    if (lookup.held != nullptr && resolveBelow(*lookup.held, link, path, lookup.follow, ourRoot, out)) return;
    start = openHandle(AT_FDCWD, link.c_str());
    if (!start) {
      out.state = errno == ENOENT && !cwd ? Resolved::kInvalid : Resolved::kUnreadable;
      return;
    }
    if (path.empty()) return found(start.get(), out);
  }
  if (ourRoot && absolute && resolveByText(AT_FDCWD, {}, path, lookup.follow, out)) return;
  if (ourRoot && resolveInOneStep(absolute ? AT_FDCWD : start.get(), path, lookup.follow, out)) return;

  const Fd root = lookup.inRoot ? Fd(fcntl(start.get(), F_DUPFD_CLOEXEC, 0))
                                : openHandle(AT_FDCWD, ourRoot ? "/" : procPath(caller.tid, "root").c_str());
  if (!root) {
    out.state = Resolved::kUnreadable;
    return;
  }
  walk(caller, root.get(), std::move(start), path, lookup.follow, out);
}

// For a path that stays below its start. One that climbs could be taken anywhere by a rename above the directory.
bool Resolver::resolveBelow(HeldDirectory& held, const std::string& link, const std::string& path, bool follow,
                            bool ourRoot, Resolved& out) const {
  if (path.empty() || climbs(path) || !(ourRoot || isOneName(path))) return false;
  return held.follow(link, ownDescriptors_.get()) && resolveByText(held.fd(), held.name(), path, follow, out);
}

// Lets the kernel do the lookup, where its answer to us is its answer to the caller. False if a walk is needed.
bool Resolver::resolveInOneStep(int start, const std::string& path, bool follow, Resolved& out) const {
  const Fd file = openRestricted(start, path, follow, RESOLVE_NO_MAGICLINKS);
  if (file && isOnProcfs(file.get())) return false;  // it may have gone through our own /proc/self
  if (file) found(file.get(), out);
  if (file) return out.state != Resolved::kUnreadable;
  // If it is missing with no link on the way, the text says what was meant.
  if (start == AT_FDCWD || openRestricted(start, path, follow, RESOLVE_NO_SYMLINKS) || errno != ENOENT) return false;
  stoppedAt(start, path, Resolved::kMissing, out);
  return true;
}

// One component at a time, so that links can be given the meaning that they have for the caller.
void Resolver::walk(const Caller& caller, int root, Fd current, std::string path, bool follow, Resolved& out) const {
  int links = 0;
  Fd above;  // the directory in which `current` has the name `last`
  std::string last;
  for (size_t from = 0;;) {
    if (from == 0 && path.front() == '/') current = Fd(fcntl(root, F_DUPFD_CLOEXEC, 0));
    from = path.find_first_not_of('/', from);
    if (from == std::string::npos) return found(current.get(), out, above.get(), last);
    const size_t to = std::min(path.find('/', from), path.size());
    const std::string name = path.substr(from, to - from);
    const std::string_view rest = std::string_view(path).substr(from);
    from = to;
    if (name == "." || (name == ".." && isSamePlace(current.get(), root))) continue;

    Fd next = openHandle(current.get(), name.c_str(), O_NOFOLLOW);
    struct stat status;
    if (!next || fstat(next.get(), &status) != 0) {
      const int error = errno;
      const bool hidden = error == EACCES && isClosedOnlyToUs(caller, current.get());
      return stoppedAt(current.get(), rest, hidden ? Resolved::kUnreadable : stateAfter(error), out);
    }
    if (S_ISLNK(status.st_mode) && (follow || to < path.size())) {
      if (++links > kMaxLinks) return stoppedAt(current.get(), rest, Resolved::kUnknown, out);
      const bool onProcfs = isOnProcfs(current.get());
      if (onProcfs && (name == "self" || name == "thread-self")) {
        const std::string thread = name == "self" ? "" : "task/" + std::to_string(caller.tid);
        next = openHandle(AT_FDCWD, procPath(caller.pid, thread).c_str());
      } else if (onProcfs && !isProcRoot(current.get())) {
        // A magic link, such as fd/3 or root, leads to an object and not to a text. Ours are closed to the caller.
        const bool isOurs = guard_.ownsProcPath(nameOf(current.get(), out.entriesLeft));
        if (isOurs) return stoppedAt(current.get(), rest, Resolved::kUnknown, out);
        next = openHandle(current.get(), name.c_str());
      } else {
        const std::string text = readLink("", next.get());
        if (text.empty()) return stoppedAt(current.get(), rest, Resolved::kUnknown, out);
        path = text + path.substr(to);
        from = 0;
        above.reset();
        continue;
      }
      if (!next) return stoppedAt(current.get(), rest, stateAfter(errno), out);
      current.reset();
    }
    above = std::exchange(current, std::move(next));
    last = name;
  }
}

}  // namespace callwatch
