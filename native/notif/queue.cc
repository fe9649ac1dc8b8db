#include "queue.h"

#include <chrono>

namespace callwatch {
namespace {

constexpr size_t kHurryAt = 128 << 10;
constexpr size_t kFullAt = 768 << 10;

}  // namespace

uint64_t Queue::push(Record& record, bool urgent) {
  std::unique_lock lock(mutex_);
  const size_t before = data_.size();
  data_.append(record.finish());
  const uint64_t position = taken_ + data_.size();
  urgent = urgent || (before < kHurryAt && data_.size() >= kHurryAt);
  lock.unlock();
  if (urgent || before == 0) wake_(urgent);
  return position;
}

void Queue::waitForRoom() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return data_.size() < kFullAt; });
}

void Queue::waitUntilStored(uint64_t position) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, std::chrono::seconds(1), [&] { return stored_ >= position; });
}

size_t Queue::take(char* out, size_t capacity) {
  announceRecord();
  std::unique_lock lock(mutex_);
  size_t length = data_.size();
  if (length > capacity) {
    length = 0;
    for (uint32_t next; memcpy(&next, data_.data() + length, sizeof next), length + next <= capacity;) length += next;
  }
  memcpy(out, data_.data(), length);
  data_.erase(0, length);
  taken_ += length;
  leftOver_ = data_.size();
  lock.unlock();
  changed_.notify_all();
  if (leftOver_ > 0) wake_(true);
  return length;
}

void Queue::acknowledge() {
  {
    const std::lock_guard lock(mutex_);
    stored_ = taken_;
  }
  changed_.notify_all();
}

}  // namespace callwatch
