// A collective on its way through the threads of the "hccl" backend.
#pragma once

#include <ATen/ThreadLocalState.h>

#include <atomic>

#include "distributed/work.h"

namespace foothill::bridge {

struct Job {
  struct Counted {
    Counted() { ++live; }
    Counted(const Counted&) = delete;
    ~Counted() { --live; }

    static inline std::atomic<int64_t> live{0};
  };

  // As the caller's thread would, keeping any error for Finish.
  template <class Step>
  void Attempt(const Step& step) {
    const at::ThreadLocalStateGuard as_caller(state);
    try {
      step();
    } catch (...) {
      error = std::current_exception();
    }
  }

  void Finish() {
    if (started) {
      Attempt([&] {
        started->wait();
        deliver();
      });
    }
    const at::ThreadLocalStateGuard as_caller(state);
    error ? work->Fail(error) : work->Succeed();
  }

  Counted counted;  // first, so that it lasts until the Python objects that the others hold are released
  at::ThreadLocalState state;
  c10::intrusive_ptr<PromisedWork> work;
  std::function<WorkPointer()> transfer;
  std::function<void()> deliver;
  WorkPointer started;
  std::exception_ptr error;
};

}  // namespace foothill::bridge
