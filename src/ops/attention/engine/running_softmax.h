// The vector work of attention, on one row of a tile.
#pragma once

#include <limits>

#include "core/partition.h"

namespace foothill {

constexpr float kHidden = -std::numeric_limits<float>::infinity();

// A softmax whose scores arrive in pieces.
struct RunningSoftmax {
  // Replaces `count` dot products by e^(score - shift), after raising the shift to the largest score yet. A
  // score is scale * product + bias; those outside `visible`, or with a bias of kHidden, give 0. `bias` may
  // be null.
  void Advance(float* products, int64_t count, Range visible, float scale, const float* bias);
  // Adds the piece's weighted values to those of the earlier pieces.
  void Accumulate(float* total, const float* piece, int64_t width) const;
  void Normalize(float* total, int64_t width) const;

  float shift = std::numeric_limits<float>::lowest();
  float decay = 0;  // of what came before the latest piece
  double sum = 0;
};

// What the backward pass needs of one. A weight is e^(score - shift) * inverse_sum.
struct FinishedSoftmax {
  float shift;
  float inverse_sum;
  float mean_slope;  // the weights' gradients, weighted by the weights
};

// A range, in whole vectors, outside which every bias is kHidden.
Range NotHidden(const float* bias, int64_t count);

}  // namespace foothill
