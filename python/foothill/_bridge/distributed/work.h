// What the "hccl" backend returns for its calls.
#pragma once

#include <torch/csrc/distributed/c10d/Work.hpp>

#include <functional>
#include <mutex>
#include <vector>

namespace foothill::bridge {

using TensorVector = std::vector<at::Tensor>;
using WorkPointer = c10::intrusive_ptr<c10d::Work>;

// Work that another thread will finish.
class PromisedWork final : public c10d::Work {
 public:
  PromisedWork(int rank, c10d::OpType type, TensorVector outputs)
      : Work(rank, type), outputs_(std::move(outputs)) {}

  void Succeed() {
    future_->markCompleted(c10::IValue(outputs_));
    finish();
  }
  void Fail(const std::exception_ptr& error) {
    future_->setError(error);
    finish(error);
  }

  TensorVector result() override { return outputs_; }
  c10::intrusive_ptr<c10::ivalue::Future> getFuture() override { return future_; }

 private:
  TensorVector outputs_;
  c10::intrusive_ptr<c10::ivalue::Future> future_ =
      c10::make_intrusive<c10::ivalue::Future>(c10::ListType::ofTensors());
};

// Work that the first waiter finishes, as Gloo's sends and receives are.
class LazyWork final : public c10d::Work {
 public:
  // Returns the rank that data came from, or -1.
  using Complete = std::function<int(std::chrono::milliseconds timeout)>;

  LazyWork(int rank, c10d::OpType type, Complete complete)
      : Work(rank, type), complete_(std::move(complete)) {}

  int sourceRank() const override { return source_; }
  bool wait(std::chrono::milliseconds timeout) override {
    std::call_once(once_, [&] {
      try {
        source_ = complete_(timeout);
        finish();
      } catch (...) {
        finish(std::current_exception());
      }
    });
    return Work::wait(timeout);
  }

 private:
  Complete complete_;
  std::once_flag once_;
  int source_ = -1;
};

}  // namespace foothill::bridge
