#pragma once

#include <torch/csrc/distributed/c10d/Backend.hpp>

#include "distributed/work.h"

namespace foothill::bridge {

// Sends in[r] to rank r, and fills out[r] from it, whatever their sizes. It has finished when it returns.
// Every rank throws if any is sent another number of bytes than it expects.
void Exchange(c10d::Backend& gloo, const TensorVector& out, const TensorVector& in);

// The parts of a tensor for each rank: of these sizes along its first dimension, or equal if there are none.
TensorVector PartsOf(const at::Tensor& tensor, const std::vector<int64_t>& sizes, int ranks);

}  // namespace foothill::bridge
