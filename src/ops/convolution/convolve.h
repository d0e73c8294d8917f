// Convolutions as matrix products with the windows of an image.
#pragma once

#include "ops/convolution/window.h"

namespace foothill {

// Depth, height and width. An image of fewer dimensions has windows of one tap before its own.
using Windows = std::array<Window, 3>;

// The tensors have been checked, and `out` is not empty.
struct Convolution {
  Tensor input;
  Tensor weight;
  Tensor bias;
  Tensor out;
  Windows windows;  // They slide over the input, or if it is transposed, over the output.
  int64_t groups;
};

void PlanConvolution(Planner& planner, const Convolution& convolution);
void PlanTransposedConvolution(Planner& planner, const Convolution& convolution);

}  // namespace foothill
