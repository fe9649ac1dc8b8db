#include "held_directory.h"

#include <cstring>

#include "kernel.h"
#include "procfs.h"

namespace callwatch {
namespace {

constexpr int kTrustNameMs = 1;

// An empty path means the directory itself.
bool placeOf(int directory, const char* path, struct statx& place) {
  constexpr unsigned kMountId = 0x1000;
  return statx(directory, path, AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_INO | STATX_CTIME | kMountId, &place) == 0;
}

bool areSame(const struct statx& a, const struct statx& b) {
  // The mount id follows the device numbers, in a field that older C libraries do not name.
  const size_t at = offsetof(struct statx, stx_dev_major);
  return a.stx_ino == b.stx_ino &&
         memcmp(reinterpret_cast<const char*>(&a) + at, reinterpret_cast<const char*>(&b) + at, 16) == 0;
}

}  // namespace

bool isSamePlace(int first, int second) {
  struct statx a, b;
  return placeOf(first, "", a) && placeOf(second, "", b) && areSame(a, b);
}

bool endsAsDeleted(std::string_view name) {
  return name.size() >= kDeleted.size() && name.substr(name.size() - kDeleted.size()) == kDeleted;
}

bool HeldDirectory::isStale() const { return fd_ && milliseconds(CLOCK_MONOTONIC) - since_ >= kTrustNameMs; }

bool HeldDirectory::follow(const std::string& link, int ownDescriptors) {
  if (isStale()) release();
  struct statx now;
  // The time tells of its own rename, and tells directories apart where a file system's inode numbers do not.
  if (fd_ && placeOf(AT_FDCWD, link.c_str(), now) && areSame(now, place_) &&
      now.stx_ctime.tv_sec == place_.stx_ctime.tv_sec && now.stx_ctime.tv_nsec == place_.stx_ctime.tv_nsec) {
    return true;
  }
  since_ = milliseconds(CLOCK_MONOTONIC);
  fd_.reset(open(link.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  name_ = fd_ && placeOf(fd(), "", place_) ? readLink(std::to_string(fd()).c_str(), ownDescriptors) : "";
  if (name_.empty() || name_.front() != '/' || endsAsDeleted(name_)) release();
  return static_cast<bool>(fd_);
}

}  // namespace callwatch
