// Runs the four core operators at realistic sizes, checks every result against double precision, and times
// them. With --small it takes a moment and the timings mean nothing.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <random>
#include <string>

#include "aclnnop/aclnn_ada_layer_norm_backward.h"
#include "aclnnop/aclnn_batch_norm_reduce.h"
#include "aclnnop/aclnn_dequant_bias.h"
#include "aclnnop/aclnn_rrelu_with_noise.h"
#include "device.h"
#include "foothill/foothill.h"

namespace {

using Floats = Tensor<float>;

auto Uniform(float lowest, float highest) {
  static std::minstd_rand engine;
  return [distribution = std::uniform_real_distribution<float>(lowest, highest)]() mutable {
    return distribution(engine);
  };
}

void Expect(const char* what, double actual, double expected, double tolerance) {
  if (std::abs(actual - expected) <= tolerance) return;
  throw std::runtime_error(std::string(what) + " is " + std::to_string(actual) + ", not " +
                           std::to_string(expected));
}

struct Result {
  std::string input;
  size_t bytes;  // of the large tensors, read or written
  double seconds;
};

std::string Describe(const char* type, const std::vector<int64_t>& shape) {
  std::string text = std::string(type) + " [";
  for (const int64_t size : shape) text += std::to_string(size) + ",";
  text.back() = ']';
  return text;
}

double MedianSeconds(const Operator& op, aclrtStream stream) {
  std::vector<double> seconds(15);
  for (double& taken : seconds) {
    const auto start = std::chrono::steady_clock::now();
    op.Run(stream);
    taken = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
  std::sort(seconds.begin(), seconds.end());
  return seconds[seconds.size() / 2];
}

// One sequence of image tokens in a diffusion transformer.
Result AdaLayerNormBackward(aclrtStream stream, int64_t tokens) {
  const int64_t width = 3072;
  const std::vector<int64_t> shape = {1, tokens, width};
  const Floats dy(ACL_FLOAT, shape, Uniform(-1, 1)), x(ACL_FLOAT, shape, Uniform(-1, 1));
  const Floats mean(ACL_FLOAT, {1, tokens, 1}, Uniform(-0.1F, 0.1F)),
      rstd(ACL_FLOAT, {1, tokens, 1}, Uniform(1, 2));
  const Floats scale(ACL_FLOAT, {1, width}, Uniform(-0.5F, 0.5F)),
      shift(ACL_FLOAT, {1, width}, Uniform(-1, 1));
  Floats dx(ACL_FLOAT, shape), d_scale(ACL_FLOAT, {1, width}), d_shift(ACL_FLOAT, {1, width});
  aclIntArray* normalized = aclCreateIntArray(&width, 1);
  const Operator op(aclnnAdaLayerNormBackwardGetWorkspaceSize, aclnnAdaLayerNormBackward, dy.get(), x.get(),
                    normalized, rstd.get(), mean.get(), scale.get(), shift.get(), nullptr, nullptr, dx.get(),
                    d_scale.get(), d_shift.get(), nullptr, nullptr);
  aclDestroyIntArray(normalized);
  const double seconds = MedianSeconds(op, stream);

  for (Floats* output : {&dx, &d_scale, &d_shift}) output->Download();
  std::vector<double> scale_sums(width), shift_sums(width), g(width), z(width);
  for (int64_t row = 0; row < tokens; ++row) {
    double average_g = 0, average_g_z = 0;
    for (int64_t h = 0; h < width; ++h) {
      const double grad = dy[row * width + h];
      z[h] = (x[row * width + h] - double{mean[row]}) * rstd[row];
      g[h] = grad * (1.0 + scale[h]);
      average_g += g[h] / width;
      average_g_z += g[h] * z[h] / width;
      scale_sums[h] += grad * z[h];
      shift_sums[h] += grad;
    }
    for (int64_t h = 0; h < width; ++h)
      Expect("gradInput", dx[row * width + h], (g[h] - average_g - z[h] * average_g_z) * rstd[row], 1e-5);
  }
  for (int64_t h = 0; h < width; ++h) {
    Expect("gradScale", d_scale[h], scale_sums[h], 1e-3);
    Expect("gradShift", d_shift[h], shift_sums[h], 1e-3);
  }
  return {Describe("f32", shape), dy.bytes() + x.bytes() + dx.bytes(), seconds};
}

// The result of an int8 matrix product in a language model.
Result DequantBias(aclrtStream stream, int64_t rows) {
  const int64_t columns = 4096;
  const Tensor<int32_t> x(ACL_INT32, {rows, columns},
                          [next = Uniform(-1e5, 1e5)]() mutable { return static_cast<int32_t>(next()); });
  const Floats weight_scale(ACL_FLOAT, {columns}, Uniform(1e-3F, 1e-2F)),
      bias(ACL_FLOAT, {columns}, Uniform(-1, 1));
  const Floats activate_scale(ACL_FLOAT, {rows}, Uniform(1e-3F, 1e-2F));
  Tensor<aclFloat16> out(ACL_FLOAT16, {rows, columns});
  const Operator op(aclnnDequantBiasGetWorkspaceSize, aclnnDequantBias, x.get(), weight_scale.get(),
                    activate_scale.get(), bias.get(), ACL_FLOAT16, out.get());
  const double seconds = MedianSeconds(op, stream);

  out.Download();
  for (int64_t i = 0; i < rows * columns; ++i) {
    const double expected =
        x[i] * double{weight_scale[i % columns]} * activate_scale[i / columns] + bias[i % columns];
    Expect("out", aclFloat16ToFloat(out[i]), expected, std::abs(expected) / 2048 + 1e-5);
  }
  return {Describe("i32", {rows, columns}), x.bytes() + out.bytes(), seconds};
}

Result RReluWithNoise(aclrtStream stream, int64_t rows) {
  const std::vector<int64_t> shape = {rows, 4096};
  float lower = 0.125F, upper = 0.375F;
  const Floats x(ACL_FLOAT, shape, Uniform(-1, 1));
  Floats noise(ACL_FLOAT, shape), out(ACL_FLOAT, shape);
  aclScalar* lower_scalar = aclCreateScalar(&lower, ACL_FLOAT);
  aclScalar* upper_scalar = aclCreateScalar(&upper, ACL_FLOAT);
  const Operator op(aclnnRReluWithNoiseGetWorkspaceSize, aclnnRReluWithNoise, x.get(), noise.get(),
                    lower_scalar, upper_scalar, true, 42, 0, out.get());
  aclDestroyScalar(lower_scalar);
  aclDestroyScalar(upper_scalar);
  const double seconds = MedianSeconds(op, stream);

  noise.Download();
  out.Download();
  double slopes = 0, deviations = 0, drawn = 0;
  for (int64_t i = 0; i < rows * shape[1]; ++i) {
    Expect("out", out[i], double{x[i]} * noise[i], 1e-7);
    Expect("noise", noise[i], x[i] > 0 ? 1 : 0.25, x[i] > 0 ? 0 : 0.125);
    if (x[i] > 0) continue;
    slopes += noise[i];
    deviations += std::abs(noise[i] - 0.25);
    ++drawn;
  }
  Expect("the average slope", slopes / drawn, 0.25, 1e-3);
  Expect("the slopes' average deviation", deviations / drawn, 0.0625, 1e-3);
  return {Describe("f32", shape), 3 * x.bytes(), seconds};
}

// The first activation of a ResNet.
Result BatchNormReduce(aclrtStream stream, int64_t images) {
  const int64_t channels = 64, side = 112, plane = side * side;
  const std::vector<int64_t> shape = {images, channels, side, side};
  const Floats x(ACL_FLOAT, shape, Uniform(0, 1));
  Floats sum(ACL_FLOAT, {channels}), square_sum(ACL_FLOAT, {channels});
  const Operator op(aclnnBatchNormReduceGetWorkspaceSize, aclnnBatchNormReduce, x.get(), sum.get(),
                    square_sum.get());
  const double seconds = MedianSeconds(op, stream);

  sum.Download();
  square_sum.Download();
  std::vector<double> sums(channels), square_sums(channels);
  for (int64_t i = 0; i < images * channels * plane; ++i) {
    sums[i / plane % channels] += x[i];
    square_sums[i / plane % channels] += double{x[i]} * x[i];
  }
  for (int64_t c = 0; c < channels; ++c) {
    Expect("sum", sum[c], sums[c], 1e-5 * sums[c]);
    Expect("squareSum", square_sum[c], square_sums[c], 1e-5 * square_sums[c]);
  }
  return {Describe("f32", shape), x.bytes(), seconds};
}

void Print(const char* name, const Result& result) {
  std::printf("%-26s %-22s %8.2f %7.1f  correct\n", name, result.input.c_str(), result.seconds * 1e3,
              static_cast<double>(result.bytes) / result.seconds / 1e9);
  std::fflush(stdout);
}

}  // namespace

int main(int argc, char** argv) try {
  const bool small = argc == 2 && std::string(argv[1]) == "--small";
  if (argc > 1 && !small) throw std::runtime_error("usage: foothill_demo [--small]");
  const int64_t divisor = small ? 32 : 1;

  aclrtStream stream = nullptr;
  Check(aclInit(nullptr));
  Check(aclrtSetDevice(0));
  Check(aclrtCreateStream(&stream));
  std::printf("Foothill %s as %s: instruction set %s, %d threads\n\n", foothillGetVersion(),
              aclrtGetSocName(), foothillGetInstructionSet(), foothillGetNumThreads());
  std::printf("%-26s %-22s %8s %7s  %s\n", "operator", "input", "ms", "GB/s", "check");
  Print("aclnnAdaLayerNormBackward", AdaLayerNormBackward(stream, 4096 / divisor));
  Print("aclnnDequantBias", DequantBias(stream, 4096 / divisor));
  Print("aclnnRReluWithNoise", RReluWithNoise(stream, 4096 / divisor));
  Print("aclnnBatchNormReduce", BatchNormReduce(stream, 32 / divisor));

  Check(aclrtDestroyStream(stream));
  Check(aclrtResetDevice(0));
  Check(aclFinalize());
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
