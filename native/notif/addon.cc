// The JavaScript face of the supervisor. src/supervisor/addon.ts types it, and is the only caller.

#include <napi.h>

#include "loop.h"
#include "lost_pages.h"

namespace callwatch {
namespace {

std::vector<std::string> strings(const Napi::Value& value) {
  const auto array = value.As<Napi::Array>();
  std::vector<std::string> result;
  for (uint32_t index = 0; index < array.Length(); index++) {
    const auto bytes = array.Get(index).As<Napi::Buffer<char>>();
    result.emplace_back(bytes.Data(), bytes.Length());
  }
  return result;
}

template <typename Item>
std::vector<Item> items(const Napi::Value& value) {
  const auto array = value.As<Napi::TypedArray>();
  std::vector<Item> result(array.ByteLength() / sizeof(Item));
  const char* data = static_cast<const char*>(array.ArrayBuffer().Data()) + array.ByteOffset();
  if (!result.empty()) memcpy(result.data(), data, result.size() * sizeof(Item));
  return result;
}

int32_t integer(const Napi::Value& value) { return value.As<Napi::Number>().Int32Value(); }

Napi::Error startError(Napi::Env env, const SpawnError& failure) {
  Napi::Error error = Napi::Error::New(env, strerror(failure.error));
  error.Set("errno", Napi::Number::New(env, failure.error));
  error.Set("step", nameOfStep(failure.step));
  return error;
}

Napi::Object handleOf(Napi::Env env, Loop* loop, Napi::ThreadSafeFunction wake) {
  using Info = const Napi::CallbackInfo&;
  Napi::Object handle = Napi::Object::New(env);
  handle.Set("pid", loop->spawned().server);
  handle.Set("syncWakeUp", loop->spawned().syncWakeUp);
  handle.Set("take", Napi::Function::New(env, [loop](Info info) {
               const auto buffer = info[0].As<Napi::Buffer<char>>();
               return Napi::Number::New(info.Env(),
                                        static_cast<double>(loop->queue().take(buffer.Data(), buffer.Length())));
             }));
  handle.Set("leftOver", Napi::Function::New(env, [loop](Info info) {
               return Napi::Number::New(info.Env(), static_cast<double>(loop->queue().leftOver()));
             }));
  handle.Set("acknowledge", Napi::Function::New(env, [loop](Info) { loop->queue().acknowledge(); }));
  handle.Set("pass", Napi::Function::New(env, [loop](Info info) {
               const auto position = static_cast<uint64_t>(info[0].As<Napi::Number>().Int64Value());
               loop->gate().pass(position, info[1].As<Napi::Boolean>());
             }));
  handle.Set("stop", Napi::Function::New(env, [loop](Info) { loop->gate().stop(); }));
  handle.Set("signal", Napi::Function::New(env, [loop](Info info) {
               // This fails only when the launcher, and so the server, is gone.
               sendMessage(loop->spawned().control.get(), {Message::kSignal, integer(info[0]), 0});
             }));
  handle.Set("endLeftovers", Napi::Function::New(env, [loop](Info) {
               sendMessage(loop->spawned().control.get(), {Message::kEndLeftovers, 0, 0});
             }));
  handle.Set("syscallsSeen", Napi::Function::New(env, [loop](Info info) {
               Napi::Array numbers = Napi::Array::New(info.Env());
               for (const int number : loop->responder().syscallsSeen()) numbers.Set(numbers.Length(), number);
               return numbers;
             }));
  handle.Set("release", Napi::Function::New(env, [wake](Info info) { wake.Unref(info.Env()); }));
  return handle;
}

Napi::Value start(const Napi::CallbackInfo& info) {
  Napi::Env env = info.Env();
  const auto given = info[0].As<Napi::Object>();
  SpawnOptions options{given.Get("launcher").As<Napi::String>(),
                             strings(given.Get("command")),
                             strings(given.Get("environment")),
                             items<sock_filter>(given.Get("filter")),
                             integer(given.Get("ruleset")),
                             given.Get("relay").As<Napi::Boolean>(),
                             integer(given.Get("input")),
                             integer(given.Get("output")),
                             integer(given.Get("client")),
                             given.Get("keepsLeftovers").As<Napi::Boolean>()};
  options.patienceMs = integer(given.Get("patienceMs"));
  Guarded guarded{strings(given.Get("guardedPaths")), strings(given.Get("guardedProcEntries"))};
  std::vector<Row> table = rowsFrom(items<int32_t>(given.Get("rows")));
  Spawned spawned;
  try {
    spawned = spawn(options);
  } catch (const SpawnError& failure) {
    throw startError(env, failure);
  }

  // A stalled thread may call this at any time, even while Node shuts down and frees it.
  struct Waker {
    std::mutex mutex;
    bool usable = true;
  };
  auto* waker = new Waker;
  const auto wake = Napi::ThreadSafeFunction::New(env, info[1].As<Napi::Function>(), "callwatch", 0, 1);
  env.AddCleanupHook([waker] {
    const std::lock_guard lock(waker->mutex);
    waker->usable = false;
  });
  auto* loop = new Loop(std::move(spawned), options, std::move(table), std::move(guarded), [wake, waker](bool urgent) {
    const std::lock_guard lock(waker->mutex);
    if (!waker->usable) return;
    wake.NonBlockingCall([urgent](Napi::Env js, Napi::Function call) { call({Napi::Boolean::New(js, urgent)}); });
  });
  if (!loop->start()) {
    wake.Unref(env);
    killDescendants();
    throw startError(env, {Message::kSetupFailed, EAGAIN});
  }
  Napi::Object handle = handleOf(env, loop, wake);
  handle.Set("relays", options.relay);
  return handle;
}

// (fd, bytes) → how many were written without waiting, or -1 if the file takes no more.
Napi::Value writeNow(const Napi::CallbackInfo& info) {
  const auto bytes = info[1].As<Napi::Buffer<char>>();
  const ssize_t written = Endpoint::inherited(integer(info[0])).write({bytes.Data(), bytes.Length()});
  return Napi::Number::New(info.Env(), written < 0 && errno == EAGAIN ? 0 : static_cast<double>(written));
}

// (pid, fd, inode) → the socket's peer as a raw sockaddr, which is empty if the socket is gone or has none.
Napi::Value peerOf(const Napi::CallbackInfo& info) {
  const auto inode = static_cast<uint64_t>(info[2].As<Napi::Number>().Int64Value());
  const std::string peer = peerAddress(borrowSocket(integer(info[0]), integer(info[1]), inode));
  return Napi::Buffer<char>::Copy(info.Env(), peer.data(), peer.size());
}

// () → the two ends of a stream socket, for when the monitor is the server's client itself.
Napi::Value socketPair(const Napi::CallbackInfo& info) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    throw Napi::Error::New(info.Env(), strerror(errno));
  Napi::Array pair = Napi::Array::New(info.Env());
  for (const int end : ends) pair.Set(pair.Length(), end);
  return pair;
}

// (fd) → the [pid, uid] that connected to this Unix socket. The pid is 0 if it is unknown, or may be another's by now.
Napi::Value callerOf(const Napi::CallbackInfo& info) {
  constexpr int kPeerPidfd = 77;  // SO_PEERPIDFD, from Linux 6.5
  const int socket = integer(info[0]);
  ucred peer{};
  socklen_t size = sizeof peer;
  if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0) peer.pid = 0;
  int number = -1;
  size = sizeof number;
  if (getsockopt(socket, SOL_SOCKET, kPeerPidfd, &number, &size) == 0) {
    // A pidfd becomes readable when its process ends.
    if (readableWithin(Fd(number).get(), 0)) peer.pid = 0;
  } else if (errno != ENOPROTOOPT) {
    peer.pid = 0;
  }
  Napi::Array caller = Napi::Array::New(info.Env());
  caller.Set(0u, peer.pid);
  caller.Set(1u, peer.uid);
  return caller;
}

// (socket, fd) → whether one Message went out, with the descriptor unless that is -1.
Napi::Value passDescriptor(const Napi::CallbackInfo& info) {
  return Napi::Boolean::New(info.Env(), sendMessage(integer(info[0]), {}, integer(info[1])));
}

// (fd, ms) → whether it became readable in that time.
Napi::Value isReadable(const Napi::CallbackInfo& info) {
  return Napi::Boolean::New(info.Env(), readableWithin(integer(info[0]), integer(info[1])));
}

Napi::Value isTerminal(const Napi::CallbackInfo& info) {
  return Napi::Boolean::New(info.Env(), isatty(integer(info[0])) == 1);
}

// (fd) → nothing. It leads to /dev/null from now on.
void letGo(const Napi::CallbackInfo& info) { Endpoint::inherited(integer(info[0])).close(); }

Napi::Value countLostPages(const Napi::CallbackInfo& info) { return Napi::Number::New(info.Env(), lostPages()); }

Napi::Object init(Napi::Env env, Napi::Object exports) {
  exports.Set("start", Napi::Function::New(env, start));
  exports.Set("writeNow", Napi::Function::New(env, writeNow));
  exports.Set("peerOf", Napi::Function::New(env, peerOf));
  exports.Set("socketPair", Napi::Function::New(env, socketPair));
  exports.Set("callerOf", Napi::Function::New(env, callerOf));
  exports.Set("passDescriptor", Napi::Function::New(env, passDescriptor));
  exports.Set("isReadable", Napi::Function::New(env, isReadable));
  exports.Set("isTerminal", Napi::Function::New(env, isTerminal));
  exports.Set("letGo", Napi::Function::New(env, letGo));
  exports.Set("lostPages", Napi::Function::New(env, countLostPages));
  return exports;
}

}  // namespace
}  // namespace callwatch

static Napi::Object initialise(Napi::Env env, Napi::Object exports) { return callwatch::init(env, exports); }

NODE_API_MODULE(callwatch, initialise)
