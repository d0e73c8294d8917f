#pragma once

#include <functional>
#include <memory>

#include "operators/memory_floor.h"
#include "operators/workloads.h"

namespace foothill::bench {

double SecondsFor(const std::function<void()>& work);
double Median(std::vector<double> values);

// A workload with its memory allocated and filled, ready to be timed.
class Prepared {
 public:
  // With `check`, throws unless the operator agrees with its float64 reference.
  Prepared(const Workload& workload, bool check);

  // Both phases and the wait.
  void RunOperator(aclrtStream stream = nullptr);
  // Overwrites the outputs. The first call finds the fastest variant.
  void RunFloor();

  test::Case& call() { return call_; }
  int64_t bytes_moved() const { return bytes_moved_; }
  int64_t workspace_bytes() const { return workspace_->size(); }
  int64_t chunks() const { return chunks_; }

 private:
  void RunFloor(FloorVariant variant) const;

  test::Case call_;
  std::unique_ptr<test::Buffer> workspace_;
  std::vector<Traffic> passes_;
  std::optional<FloorVariant> best_floor_;
  int64_t bytes_moved_ = 0;
  int64_t chunks_ = 0;
};

}  // namespace foothill::bench
