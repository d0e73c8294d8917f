// Gloo lacks int16, the wider unsigned types, averages of integers and sums with a factor. Such calls run on
// copies that it can take.
#pragma once

#include <torch/csrc/distributed/c10d/Types.hpp>

#include "distributed/work.h"

namespace foothill::bridge {

class StandIns {
 public:
  template <class Options>
  StandIns(Options& options, int ranks) : ranks_(ranks) {
    if constexpr (requires { options.reduceOp; }) ReplaceBySum(options.reduceOp);
  }

  // An argument for Gloo.
  at::Tensor For(const at::Tensor& tensor);
  template <class Member>
  std::vector<Member> For(std::vector<Member> list) {
    for (Member& member : list) member = For(member);
    return list;
  }

  // Once Gloo has finished.
  void Deliver(const TensorVector& outputs) const;

 private:
  void ReplaceBySum(c10d::ReduceOp& operation);

  int ranks_;
  bool averages_ = false;
  at::Tensor factor_;
  std::vector<std::pair<at::Tensor, at::Tensor>> copies_;  // after their originals
};

}  // namespace foothill::bridge
