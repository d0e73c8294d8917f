#include "core/thread.h"

#include <hwy/cache_control.h>
#include <pthread.h>

#include <csignal>
#include <utility>

#include "core/machine.h"

namespace foothill {
namespace {

// A new thread inherits its creator's mask. Setting its own would leave a moment in which it takes signals.
class SignalsBlocked {
 public:
  SignalsBlocked() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &saved_);
  }
  ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &saved_, nullptr); }
  SignalsBlocked(const SignalsBlocked&) = delete;
  SignalsBlocked& operator=(const SignalsBlocked&) = delete;

 private:
  sigset_t saved_;
};

void AcceptFaults() {
  sigset_t faults;
  sigemptyset(&faults);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS}) sigaddset(&faults, fault);
  pthread_sigmask(SIG_UNBLOCK, &faults, nullptr);
}

}  // namespace

std::thread StartThread(const char* name, std::function<void()> body) {
  const SignalsBlocked blocked;
  return std::thread([name, body = std::move(body)] {
    pthread_setname_np(pthread_self(), name);
    AcceptFaults();
    body();
  });
}

bool SpinUntil(FunctionRef<bool()> condition, std::chrono::microseconds patience) {
  // Without reading the cgroup files, which allocates: waiting must not throw.
  static const bool has_second_cpu = UsableCpuCount(CgroupLimits()) > 1;
  if (condition()) return true;
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (has_second_cpu && std::chrono::steady_clock::now() < deadline) {
    if (condition()) return true;
    hwy::Pause();
  }
  return false;
}

}  // namespace foothill
