#include "ops/batch_norm/engine/affine.h"

namespace foothill {
namespace {

void Set(const ChannelAffinePlan::Coefficients& to, int64_t i, double center, double gain, double offset,
         double dy_gain) {
  to.center[i] = static_cast<float>(center);
  to.gain[i] = static_cast<float>(gain);
  // What the center lost in rounding matters for data far from zero.
  to.offset[i] =
      static_cast<float>(to.center[i] == center ? offset : offset + (to.center[i] - center) * gain);
  to.dy_gain[i] = static_cast<float>(dy_gain);
}

}  // namespace

ChannelAffinePlan ChannelAffinePlan::Book(Planner& planner, const ChannelShape& shape, Operand out, Operand x,
                                          Operand dy) {
  return {ChannelGrid(shape), out, x, dy, planner.Book<float>(4 * shape.channels)};
}

ChannelAffinePlan::Coefficients ChannelAffinePlan::CoefficientsFrom(const Frame& frame,
                                                                    int64_t channel) const {
  float* first = frame.Get(coefficients) + channel;
  const int64_t count = grid.channels.total;
  return {first, first + count, first + 2 * count, first + 3 * count};
}

void ChannelAffinePlan::SetNormalization(ChannelValues& channels, const double* mean, const double* invstd,
                                         const Strip& weight, const Strip& bias) const {
  const Coefficients to = CoefficientsFrom(channels.frame(), channels.begin());
  const double* weights = channels.Read(weight, 1);
  const double* biases = channels.Read(bias);
  for (int64_t i = 0; i < channels.size(); ++i) Set(to, i, mean[i], invstd[i] * weights[i], biases[i], 0);
}

void ChannelAffinePlan::SetGradient(ChannelValues& channels, const double* mean, const double* invstd,
                                    const Strip& weight, const double* sum_dy, const double* sum_dy_xmu,
                                    double count) const {
  const Coefficients to = CoefficientsFrom(channels.frame(), channels.begin());
  const double* weights = channels.Read(weight, 1);
  for (int64_t i = 0; i < channels.size(); ++i) {
    const double dy_gain = invstd[i] * weights[i];
    Set(to, i, mean[i], -dy_gain * invstd[i] * invstd[i] * sum_dy_xmu[i] / count,
        -dy_gain * sum_dy[i] / count, dy_gain);
  }
}

}  // namespace foothill
