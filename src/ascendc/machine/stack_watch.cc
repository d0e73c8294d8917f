#include "ascendc/machine/stack_watch.h"

#include <pthread.h>
#include <ucontext.h>

#include <csignal>
#include <memory>
#include <mutex>

#include "ascendc/machine/core.h"
#include "core/fork_safe_mutex.h"

namespace foothill::ascendc {
namespace {

ForkSafeMutex mutex;
int launches = 0;
// A handler that the application installs over this one may pass faults back to it. Installing this one again
// would then send them round in a circle.
bool displaced = false;
struct sigaction previous;

uintptr_t StackPointerOf(const ucontext_t& context) {
#if defined(__x86_64__)
  return context.uc_mcontext.gregs[REG_RSP];
#elif defined(__aarch64__)
  return context.uc_mcontext.sp;
#else
  return UINTPTR_MAX;
#endif
}

void OnFault(int signal, siginfo_t* info, void* context) {
  const bool was_sent = info->si_code <= 0;
  if (Core* core = Core::Current(); core != nullptr && !was_sent) {
    core->AbandonIfOverrun(reinterpret_cast<uintptr_t>(info->si_addr),
                           StackPointerOf(*static_cast<ucontext_t*>(context)));
  }
  if (previous.sa_handler == SIG_DFL || previous.sa_handler == SIG_IGN ||
      (previous.sa_flags & SA_RESETHAND) != 0) {
    sigaction(signal, &previous, nullptr);  // A fault happens again when this returns.
    if (was_sent) raise(signal);
  } else if ((previous.sa_flags & SA_SIGINFO) != 0) {
    previous.sa_sigaction(signal, info, context);
  } else {
    previous.sa_handler(signal);
  }
}

// Returns whether it was blocked before.
bool MaskFaults(int how) {
  sigset_t faults;
  sigset_t before;
  sigemptyset(&faults);
  sigaddset(&faults, SIGSEGV);
  pthread_sigmask(how, &faults, &before);
  return sigismember(&before, SIGSEGV) == 1;
}

struct SignalStack {
  SignalStack() {
    const stack_t stack{.ss_sp = bytes, .ss_flags = 0, .ss_size = sizeof(bytes)};
    sigaltstack(&stack, nullptr);
  }
  ~SignalStack() {
    stack_t stack{};
    if (sigaltstack(nullptr, &stack) != 0 || stack.ss_sp != bytes) return;
    stack.ss_flags = SS_DISABLE;
    sigaltstack(&stack, nullptr);
  }

  std::byte bytes[256 << 10];  // The application's own handlers may run on it too.
};

}  // namespace

StackWatch::StackWatch() : was_blocked_(MaskFaults(SIG_UNBLOCK)) {
  const std::lock_guard lock(mutex);
  if (launches++ > 0 || displaced) return;
  struct sigaction action {};
  action.sa_sigaction = &OnFault;
  // The handler never returns from an overrun, so it must not change the mask.
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
  sigaction(SIGSEGV, &action, &previous);
}

StackWatch::~StackWatch() {
  if (was_blocked_) MaskFaults(SIG_BLOCK);
  const std::lock_guard lock(mutex);
  if (--launches > 0 || displaced) return;
  struct sigaction removed {};
  sigaction(SIGSEGV, &previous, &removed);
  if (removed.sa_sigaction == &OnFault) return;
  displaced = true;
  sigaction(SIGSEGV, &removed, nullptr);
}

void StackWatch::PrepareThread() {
  thread_local const std::unique_ptr<SignalStack> own = [] {
    stack_t stack{};
    sigaltstack(nullptr, &stack);
    return (stack.ss_flags & SS_DISABLE) != 0 ? std::make_unique<SignalStack>() : nullptr;
  }();
}

}  // namespace foothill::ascendc
