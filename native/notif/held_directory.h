#pragma once

#include <sys/stat.h>

#include <string>

#include "fd.h"

namespace callwatch {

// The directory from which the last relative path started. A walk of a tree starts from one many times in a row, and to
// open and name it costs more than all the rest.
//
// Each use checks that the caller's descriptor leads to this very directory, and files are looked up in it afresh. Only
// its name is remembered, for a millisecond, so a rename above it in that time gives the name that it had before.
class HeldDirectory {
 public:
  // Holds what a link in /proc leads to. False if that is no directory, or has no whole name.
  bool follow(const std::string& link, int ownDescriptors);
  int fd() const { return fd_.get(); }
  const std::string& name() const { return name_; }

  // What is held keeps its file system from being unmounted, so the loop lets go of it once it is stale. That can stall.
  explicit operator bool() const { return static_cast<bool>(fd_); }
  bool isStale() const;
  void release() { fd_.reset(); }

 private:
  Fd fd_;
  std::string name_;
  struct statx place_{};
  double since_ = 0;
};

// A directory and a bind mount of it have one inode, but different parents and names.
bool isSamePlace(int first, int second);

// What the kernel puts after the name of a file that has been removed.
constexpr std::string_view kDeleted = " (deleted)";
bool endsAsDeleted(std::string_view name);

}  // namespace callwatch
