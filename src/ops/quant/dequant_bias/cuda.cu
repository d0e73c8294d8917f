// A thread keeps the scales and biases of eight columns, and takes them down a band of rows.
#include "cuda/launch.cuh"
#include "cuda/side.cuh"
#include "ops/quant/dequant_bias/plan.h"

namespace foothill::cuda {
namespace {

constexpr int kThreads = 256;
constexpr int kColumns = 8;
constexpr int kRowsInFlight = 4;

struct DequantArgs {
  const int32_t* x;
  Side weight_scale, bias;
  const float* activate_scale;
  void* out;
  int64_t width;
  Partition bands;
};

using Integers = std::array<uint32_t, kColumns>;

__device__ __forceinline__ Integers LoadIntegers(const int32_t* data, int count) {
  const uint4 low = LoadPack(data, count);
  const uint4 high = LoadPack(data + 4, count - 4);
  return {low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w};
}

template <class Out>
__global__ void __launch_bounds__(kThreads, 2) Dequantize(const DequantArgs a) {
  const int64_t threads_per_row = DivideRoundingUp(a.width, kColumns);
  const int64_t band = ThreadInGrid() / threads_per_row;
  if (band >= a.bands.count) return;
  const int64_t column = (ThreadInGrid() - band * threads_per_row) * kColumns;
  const int count = CountOf(a.width - column);
  const Range rows = PartOf(a.bands, band);

  const auto weight_scale = a.weight_scale.Read<kColumns, float, BFloat16>(column, count);
  // Adding -0 changes nothing, not even the sign of a zero.
  const auto bias_after = a.bias.Read<kColumns, float, Half, BFloat16>(column, count, -0.0F);
  const Integers bias_before =
      a.bias.dtype == ACL_INT32 ? LoadIntegers(a.bias.At<int32_t>(column), count) : Integers{};

  for (int64_t first = rows.begin; first < rows.end; first += kRowsInFlight) {
    std::array<Integers, kRowsInFlight> x{};
    std::array<float, kRowsInFlight> row_scale{};
#pragma unroll
    for (int row = 0; row < kRowsInFlight; ++row) {
      if (first + row >= rows.end) break;
      x[row] = LoadIntegers(a.x + (first + row) * a.width + column, count);
      row_scale[row] = a.activate_scale != nullptr ? a.activate_scale[first + row] : 1;
    }
#pragma unroll
    for (int row = 0; row < kRowsInFlight; ++row) {
      if (first + row >= rows.end) break;
      std::array<float, kColumns> values;
#pragma unroll
      for (int i = 0; i < kColumns; ++i) {
        const int64_t sum = int64_t{static_cast<int32_t>(x[row][i])} + static_cast<int32_t>(bias_before[i]);
        values[i] = static_cast<float>(sum) * weight_scale[i] * row_scale[row] + bias_after[i];
      }
      StoreFloats<kColumns>(values.data(), static_cast<Out*>(a.out) + (first + row) * a.width + column,
                            count);
    }
  }
}

Step Prepare(const DequantBiasPlan& plan, const Workspace& /*workspace*/) {
  const int64_t width = plan.grid.width();
  const int64_t threads_per_row = DivideRoundingUp(width, kColumns);
  const int64_t rows = plan.grid.row_count();
  const int64_t resident = kMultiprocessors * 2 * kThreads;
  const Partition bands =
      Partition::AtMost(rows, ItemsPerWorker(rows * threads_per_row, resident, 4 * kRowsInFlight));
  return [plan, bands, width, threads_per_row](const Frame& frame) {
    const DequantArgs args{.x = frame.Get<int32_t>(plan.x),
                           .weight_scale = Side::Of(plan.weight_scale, frame),
                           .bias = Side::Of(plan.bias, frame),
                           .activate_scale = frame.Get<float>(plan.activate_scale),
                           .out = frame.Get(plan.out),
                           .width = width,
                           .bands = bands};
    Visit(DequantBiasPlan::OutTypes{}, plan.out.dtype, [&]<class Out>() {
      Launch(Dequantize<Out>, Grid::Covering(bands.count * threads_per_row, kThreads), args);
    });
  };
}

const bool kIsRegistered = Register<DequantBiasPlan, Prepare>({"aclnnDequantBias"});

}  // namespace
}  // namespace foothill::cuda
