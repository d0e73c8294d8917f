// The element-wise pass of every batch norm, forward or backward. With four coefficients per channel:
//
//   out = (x - center) * gain + offset + dy * dy_gain
#pragma once

#include "ops/batch_norm/engine/channel_values.h"
#include "ops/batch_norm/engine/channels.h"

namespace foothill {

struct ChannelAffinePlan {
  struct Coefficients {
    float* center;
    float* gain;
    float* offset;
    float* dy_gain;
  };

  // The operands are dense in shape.order, and not empty. dy may be absent.
  static ChannelAffinePlan Book(Planner& planner, const ChannelShape& shape, Operand out, Operand x,
                                Operand dy = {});

  // out = (x - mean) * invstd * weight + bias
  void SetNormalization(ChannelValues& channels, const double* mean, const double* invstd,
                        const Strip& weight, const Strip& bias) const;
  // out = (dy - sum_dy / count - (x - mean) * invstd^2 * sum_dy_xmu / count) * invstd * weight
  void SetGradient(ChannelValues& channels, const double* mean, const double* invstd, const Strip& weight,
                   const double* sum_dy, const double* sum_dy_xmu, double count) const;

  Coefficients CoefficientsFrom(const Frame& frame, int64_t channel) const;

  ChannelGrid grid;
  Operand out;
  Operand x;
  Operand dy;
  Scratch<float> coefficients;
};

// Once every channel's coefficients are set.
void ApplyChannelAffine(const ChannelAffinePlan& plan, const Frame& frame);

}  // namespace foothill
