#include <limits.h>
#include <linux/openat2.h>

#include "capture.h"

namespace callwatch {
namespace {

constexpr uint64_t kFirstMappableAddress = 4096;
// The longest name of a directory and a path from it. Only the texts of many links, joined, come to more.
constexpr size_t kMaxPathBytes = kLongestPath + 3 * PATH_MAX;
constexpr size_t kMaxArguments = 4096;
constexpr size_t kMaxArgvBytes = 256 << 10;

enum ArgvEnd : uint8_t { kMore, kWhole, kCut, kUnreadableArgv };

}  // namespace

void Capture::readAndResolve(uint64_t pointer, const Lookup& lookup, bool emptyMeansDescriptor) {
  text_.clear();
  resolved_.path.clear();
  resolved_.state = Resolved::kInvalid;
  // Any other address that we cannot read may still be readable to the kernel: a write-only page, say.
  const ReadResult result =
      pointer < kFirstMappableAddress ? ReadResult::kOk : memory_.readString(pointer, PATH_MAX, text_);
  if (result == ReadResult::kUnreadable) {
    text_.clear();
    resolved_.state = Resolved::kUnreadable;
  } else if (result == ReadResult::kOk && (!text_.empty() || emptyMeansDescriptor)) {
    around_.resolver.resolve(caller_, lookup, text_, resolved_);
  }
}

void Capture::writePath(Effect effect) {
  if (resolved_.path.size() > kMaxPathBytes) {
    resolved_.path.resize(kMaxPathBytes);
    resolved_.state = Resolved::kUnknown;
  }
  const struct stat& status = resolved_.status;
  record_->u8(resolved_.state).bytes(resolved_.path).bytes(text_ == resolved_.path ? std::string_view() : text_);
  if (resolved_.state == Resolved::kExists) {
    record_->u32(status.st_mode).u32(static_cast<uint32_t>(status.st_nlink));
    record_->f64(static_cast<double>(status.st_dev)).u64(status.st_ino);
  }
  seen_.missingFile = resolved_.state == Resolved::kMissing;
  if (around_.guard.protects(resolved_.path, effect)) seen_.guarded = true;
}

void Capture::path(const Field& field) {
  const uint64_t flags = argument(field.flags);
  const bool follow = (field.follow != 0) != ((flags & static_cast<uint32_t>(field.followFlip)) != 0);
  const uint64_t pointer = argument(field.pointer);
  const bool itself = field.fd >= 0 && (pointer == 0 || (flags & AT_EMPTY_PATH) != 0);
  readAndResolve(pointer, {descriptor(field.fd), follow, false, &directory_}, itself);
  writePath(field.effect);
}

void Capture::open(const Field& field) {
  open_how how{};
  how.flags = static_cast<uint32_t>(argument(field.flags));
  if (field.kind == Field::kOpenHow && !memory_.read(argument(field.flags), &how, sizeof how)) {
    how = {};
    text_.clear();
    resolved_ = {};
    resolved_.state = argument(field.flags) < kFirstMappableAddress ? Resolved::kInvalid : Resolved::kUnreadable;
  } else {
    // O_PATH makes open and openat ignore the flags that would change a file.
    if ((how.flags & O_PATH) != 0) how.flags &= O_PATH | O_NOFOLLOW | O_EMPTYPATH;
    const bool follow = (how.flags & O_NOFOLLOW) == 0 && (how.flags & (O_CREAT | O_EXCL)) != (O_CREAT | O_EXCL);
    const bool inRoot = (how.resolve & RESOLVE_IN_ROOT) != 0;
    readAndResolve(argument(field.pointer), {descriptor(field.fd), follow, inRoot, &directory_},
                   (how.flags & O_EMPTYPATH) != 0);
  }
  record_->u32(static_cast<uint32_t>(how.flags));
  writePath((how.flags & (O_ACCMODE | O_CREAT | O_TRUNC)) != 0 ? kChanges : kLooks);
  const bool waitsForOtherEnd = (how.flags & (O_NONBLOCK | O_PATH | O_RDWR)) == 0;
  seen_.blocksOnFile = resolved_.state == Resolved::kExists && S_ISFIFO(resolved_.status.st_mode) && waitsForOtherEnd;
}

void Capture::linkText(const Field& field) {
  const std::string directory = resolved_.path.substr(0, resolved_.path.rfind('/') + 1);
  std::string given;
  const ReadResult result = memory_.readString(argument(field.pointer), PATH_MAX, given);
  resolved_ = {};
  if (result == ReadResult::kOk && !given.empty()) {
    text_ = given.front() == '/' ? given : directory + given;
    around_.resolver.resolve(caller_, {}, text_, resolved_);
  } else if (result == ReadResult::kUnreadable) {
    resolved_.state = Resolved::kUnreadable;
  }
  text_ = resolved_.path;
  writePath(kLooks);
}

void Capture::argv(const Field& field) {
  const uint64_t array = argument(field.pointer);
  const size_t start = record_->size();
  ArgvEnd end = kWhole;
  for (size_t index = 0; array != 0; index++) {
    uint64_t pointer = 0;
    const uint64_t place = array + index * sizeof pointer;
    if (index % Memory::kStringsAhead == 0) memory_.expectStrings(place);
    const bool listed = memory_.read(place, &pointer, sizeof pointer);
    if (listed && pointer == 0) break;
    if (index == kMaxArguments || record_->size() - start > kMaxArgvBytes) {
      end = kCut;
      break;
    }
    const ReadResult result = listed ? memory_.readString(pointer, PATH_MAX, text_) : ReadResult::kUnreadable;
    if (result == ReadResult::kUnreadable) {
      end = kUnreadableArgv;
      break;
    }
    if (result == ReadResult::kTooLong) end = kCut;
    record_->u8(kMore).bytes(text_);
  }
  record_->u8(end);
}

void Capture::input() {
  struct stat status;
  record_->u8(stat(descriptorPath(caller_.tid, STDIN_FILENO).c_str(), &status) == 0 &&
              status.st_dev == around_.serverInput.st_dev && status.st_ino == around_.serverInput.st_ino);
}

}  // namespace callwatch
