// The agent is a container's entry point, and usually its process 1. It does there what the addon does for a server on
// the host, with the same launcher, loop and queue, and sends the queue out to the monitor. It is linked statically, so
// nothing of the image's runs before it has connected, and nothing of the image's runs unfiltered.
//
// It ends when the monitor tells it to or goes away, and the container ends with it.

#include <poll.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>

#include <cstdio>

#include "../notif/loop.h"
#include "inspector.h"

namespace callwatch {
namespace {

constexpr char kAsLauncher[] = "/proc/self/exe";
// As in src/session/monitor.ts, which takes each batch of ours at once.
constexpr double kBatchMs = 100;
constexpr double kNever = 1e300;
constexpr int kUnreachable = 121;
constexpr int kAbandoned = 137;

[[noreturn]] void abandon() { _exit(kAbandoned); }

bool isForServer(int signal) { return signal != SIGCHLD && signal != SIGPIPE; }

class Agent {
 public:
  Agent(Channel channel, Fd signals) : channel_(std::move(channel)), signals_(std::move(signals)) {}

  [[noreturn]] void serve() {
    // The client's own ends of stdio, if it is to be relayed. So a call does not pass through the engine.
    Message ignored;
    if (!receiveMessage(channel_.fd(), ignored, &input_) || !receiveMessage(channel_.fd(), ignored, &output_)) abandon();
    for (;;) {
      // With one batch under way at a time, the queue's back-pressure and acknowledgements mean what they always do.
      const double left = sent_ == acknowledged_ ? due_ - milliseconds(CLOCK_MONOTONIC) : kNever;
      if (left <= 0) {
        sendBatch();
        continue;
      }
      pollfd watched[] = {{channel_.fd(), POLLIN, 0}, {woken_.get(), POLLIN, 0}, {loop_ ? signals_.get() : -1, POLLIN, 0}};
      if (poll(watched, 3, left > kBatchMs ? -1 : static_cast<int>(left) + 1) < 0) continue;
      if (watched[0].revents != 0) obey();
      if (watched[1].revents != 0) noteWake();
      if (watched[2].revents != 0) forwardSignal();
    }
  }

 private:
  void noteWake() {
    eventfd_t count;
    if (eventfd_read(woken_.get(), &count) != 0) return;
    due_ = urgent_.exchange(false) ? 0 : std::min(due_, milliseconds(CLOCK_MONOTONIC) + kBatchMs);
  }

  void sendBatch() {
    due_ = kNever;
    const size_t length = loop_->queue().take(batch_.get(), kMaxRecord);
    if (length == 0) return;
    sent_++;
    if (!channel_.send(Channel::begin(report_, Report::kRecords).bytes({batch_.get(), length}))) abandon();
  }

  void signalServer(int signal) const { sendMessage(loop_->spawned().control.get(), {Message::kSignal, signal, 0}); }

  // Such as those of `docker stop` and `docker kill`.
  void forwardSignal() const {
    signalfd_siginfo caught;
    if (read(signals_.get(), &caught, sizeof caught) != sizeof caught) return;
    if (isForServer(static_cast<int>(caught.ssi_signo))) signalServer(static_cast<int>(caught.ssi_signo));
  }

  void obey() {
    Order order;
    if (!channel_.receive(order, payload_)) abandon();
    if (order == Order::kExit) _exit(payload_.i32());
    if (order == Order::kPrepare || order >= Order::kFlush) return answer(order);
    if (loop_ == nullptr) return;
    if (order == Order::kStart && !(woken_ && loop_->start())) abandon();
    if (order == Order::kSignal) signalServer(payload_.i32());
    if (order == Order::kStop) loop_->gate().stop();
    if (order == Order::kPass) {
      const auto position = payload_.number<uint64_t>();
      loop_->gate().pass(position, payload_.i32() != 0);
    }
    if (order == Order::kAcknowledge) {
      acknowledged_ += payload_.number<uint32_t>();
      if (acknowledged_ == sent_) loop_->queue().acknowledge();
    }
  }

  void answer(Order question) {
    if (question == Order::kFlush && loop_ != nullptr) {
      do sendBatch();
      while (loop_->queue().leftOver() > 0);
    }
    Channel::begin(report_, Report::kAnswer);
    if (question == Order::kPrepare) prepare();
    if (question == Order::kSyscallsSeen && loop_ != nullptr) {
      for (const int number : loop_->responder().syscallsSeen()) report_.i32(number);
    }
    if (question > Order::kSyscallsSeen) inspector_.answer(question, payload_, report_);
    if (!channel_.send(report_)) abandon();
  }

  // Answers with 0 and the server's pid, or with an errno and the step that failed.
  void prepare() {
    SpawnOptions options;
    options.launcher = kAsLauncher;
    options.command = payload_.strings();
    for (char** variable = environ; *variable != nullptr; variable++) options.environment.emplace_back(*variable);
    options.filter = payload_.items<sock_filter>();
    std::vector<Row> rows = rowsFrom(payload_.items<int32_t>());
    Guarded guarded;
    guarded.paths = payload_.strings();
    guarded.procEntries = payload_.strings();
    options.patienceMs = payload_.i32();
    options.relay = input_ && output_;
    if (options.relay) {
      options.input = input_.get();
      options.output = output_.get();
    }
    try {
      // Never deleted, like any Loop.
      loop_ = new Loop(spawn(options), options, std::move(rows), std::move(guarded), [this](bool urgent) {
        if (urgent) urgent_ = true;
        eventfd_write(woken_.get(), 1);
      });
      report_.i32(0).i32(loop_->spawned().server).u8(loop_->spawned().syncWakeUp);
    } catch (const SpawnError& failure) {
      report_.i32(failure.error != 0 ? failure.error : EINVAL).bytes(nameOfStep(failure.step));
    }
  }

  const Channel channel_;
  const Fd signals_;
  const Fd woken_{eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
  const Inspector inspector_;
  const std::unique_ptr<char[]> batch_{new char[kMaxRecord]};
  Fd input_;
  Fd output_;
  Loop* loop_ = nullptr;
  Payload payload_;
  Record report_;
  std::atomic<bool> urgent_{false};
  double due_ = kNever;
  uint32_t sent_ = 0;
  uint32_t acknowledged_ = 0;
};

int run(const char* path) {
  sigset_t all;
  sigfillset(&all);
  Fd signals(sigprocmask(SIG_SETMASK, &all, nullptr) == 0 ? signalfd(-1, &all, SFD_CLOEXEC | SFD_NONBLOCK) : -1);
  Channel channel;
  if (signals && channel.connect(path)) Agent(std::move(channel), std::move(signals)).serve();
  fprintf(stderr, "callwatch cannot be reached from inside the container: %s\n", strerror(errno));
  return kUnreachable;
}

}  // namespace
}  // namespace callwatch

// The linker's --wrap=main gives these names to this program's main, and to the launcher's.
extern "C" int __real_main(int argc, char** argv);

extern "C" int __wrap_main(int argc, char** argv) {
  if (argc == 2 && strcmp(argv[0], callwatch::kAsLauncher) != 0) return callwatch::run(argv[1]);
  return __real_main(argc, argv);
}
