#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>

#include "record.h"

namespace callwatch {

// The one ordered queue from the native threads to JavaScript.
class Queue {
 public:
  // `wake` runs when the queue stops being empty, and with `urgent` when it should be taken without delay.
  explicit Queue(std::function<void(bool urgent)> wake) : wake_(std::move(wake)) {}

  // Never waits. Returns the position after the record.
  uint64_t push(Record& record, bool urgent = false);
  // Has what is there taken without delay.
  void hurry() const { wake_(true); }
  // Held from a call's answer until its record is queued, so that take() misses no call that has gone on.
  std::unique_lock<std::mutex> announceRecord() { return std::unique_lock(announced_); }
  // The back-pressure: while JavaScript is behind, the loop waits here, and so the server waits too.
  void waitForRoom();
  // Waits, for at most a second, until JavaScript has acknowledged everything up to a position.
  void waitUntilStored(uint64_t position);

  // For JavaScript. Moves whole records into `out`, which holds at least kMaxRecord bytes, and returns their length.
  size_t take(char* out, size_t capacity);
  // How many bytes the last take() had no room for.
  size_t leftOver() const { return leftOver_; }
  // Says that everything taken so far is stored.
  void acknowledge();

 private:
  const std::function<void(bool)> wake_;
  std::mutex announced_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::string data_;
  uint64_t taken_ = 0;
  uint64_t stored_ = 0;
  size_t leftOver_ = 0;  // only the taker's thread uses it
};

}  // namespace callwatch
