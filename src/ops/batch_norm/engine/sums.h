// The reduction under every batch norm. With d = x - center[channel], it gives two sums per channel:
//
//   without dy:  sum(d) and sum(d * d)
//   with dy:     sum(dy) and sum(dy * d)
#pragma once

#include "core/function_ref.h"
#include "ops/batch_norm/engine/channels.h"

namespace foothill {

struct ChannelSumsPlan {
  // x must not be empty. `x` and `dy` are dense in shape.order; dy and center may be absent.
  static ChannelSumsPlan Book(Planner& planner, const ChannelShape& shape, Operand x, Operand dy = {},
                              Strip center = {});

  ChannelGrid grid;
  Operand x;
  Operand dy;
  Strip center;
  Scratch<double> partial_sums;  // [splits][2][channels]; absent with one split
};

// Receives the finished sums of some channels, at most kLongestRun. It may be called from several threads at
// once.
using ChannelSumsSink = FunctionRef<void(Range channels, const double* first, const double* second)>;

void SumChannels(const ChannelSumsPlan& plan, const Frame& frame, ChannelSumsSink sink);

}  // namespace foothill
