#include "ops/convolution/convolve.h"

#include <algorithm>

#include "core/gemm/gemm.h"
#include "core/parallel.h"
#include "core/thread_scratch.h"
#include "plan/matrix.h"

namespace foothill {
namespace {

// The matrix that has a row for each tap of each channel, and a column for each window.
class Unfolding {
 public:
  explicit Unfolding(const Windows& windows) : windows_(windows) {
    for (int64_t tap = 0; tap < windows[2].taps; ++tap) inside_.push_back(windows[2].OutputsInside(tap));
  }

  int64_t taps() const { return windows_[0].taps * windows_[1].taps * windows_[2].taps; }
  int64_t columns() const { return windows_[0].outputs * windows_[1].outputs * windows_[2].outputs; }
  int64_t plane() const { return windows_[0].size * windows_[1].size * windows_[2].size; }
  int64_t step() const { return windows_[2].stride; }
  bool IsImageItself() const {
    return std::ranges::all_of(windows_, [](const Window& w) {
      return w.taps == 1 && w.stride == 1 && w.outputs == w.size && w.pad_before == 0;
    });
  }

  // Calls visit(row, column, count, pixel) for each run of elements that are not padding. Rows and columns
  // count from the part's start; the run's pixels are step() apart in a dense image.
  template <class Visit>
  void ForEachRun(Range rows, Range columns, const Visit& visit) const {
    const auto& [deep, down, across] = windows_;
    for (int64_t line = columns.begin / across.outputs; line * across.outputs < columns.end; ++line) {
      const int64_t skipped = columns.begin - line * across.outputs;
      const Range outputs = Range{skipped, skipped + columns.size()}.Within({0, across.outputs});
      const int64_t front = deep.Start(line / down.outputs);
      const int64_t top = down.Start(line % down.outputs);
      int64_t channel = rows.begin / taps();
      int64_t z_tap = rows.begin / across.taps / down.taps % deep.taps;
      int64_t y_tap = rows.begin / across.taps % down.taps;
      int64_t x_tap = rows.begin % across.taps;
      for (int64_t row = 0; row < rows.size(); ++row) {
        const int64_t z = front + z_tap * deep.dilation;
        const int64_t y = top + y_tap * down.dilation;
        const Range run = inside_[x_tap].Within(outputs);
        if (z >= 0 && z < deep.size && y >= 0 && y < down.size && run.size() > 0) {
          visit(row, run.begin - skipped, run.size(),
                ((channel * deep.size + z) * down.size + y) * across.size + across.Start(run.begin) +
                    x_tap * across.dilation);
        }
        if (Wraps(x_tap, across.taps) && Wraps(y_tap, down.taps) && Wraps(z_tap, deep.taps)) ++channel;
      }
    }
  }

 private:
  static bool Wraps(int64_t& counter, int64_t limit) {
    counter = counter + 1 < limit ? counter + 1 : 0;
    return counter == 0;
  }

  Windows windows_;
  std::vector<Range> inside_;  // for each tap along the width
};

struct Plan {
  Unfolding unfolding;
  int64_t images;
  int64_t groups;
  int64_t in_channels;  // of one group, as the next is
  int64_t out_channels;
  Operand input;  // dense, like the weight
  Operand weight;
  MatrixOperand bias;
  MatrixOperand out;  // channels by positions
  int64_t image_stride;
};

void Convolve(const Plan& plan, const Frame& frame) {
  const Unfolding& unfolding = plan.unfolding;
  const ProductShape shape{plan.out_channels, unfolding.columns(), plan.in_channels * unfolding.taps()};
  ParallelTiles(plan.images * plan.groups, shape, [&](int64_t i, Range channels, Range positions) {
    const Matrix image =
        frame.MatrixAt(plan.input, i * plan.in_channels * unfolding.plane(), 1, unfolding.plane());
    const auto unfold = [&, step = unfolding.step()](float* to, int64_t stride, Range rows, Range columns) {
      std::fill_n(to, rows.size() * stride, 0.0F);
      unfolding.ForEachRun(rows, columns, [&](int64_t row, int64_t column, int64_t count, int64_t pixel) {
        const float* from = static_cast<const float*>(image.data) + pixel;
        for (int64_t j = 0; j < count; ++j) to[row * stride + column + j] = from[j * step];
      });
    };
    const int64_t first = i % plan.groups * plan.out_channels;
    MultiplyTile({shape, frame.MatrixAt(plan.weight, first * shape.depth, 1, shape.depth),
                  unfolding.IsImageItself() ? Factor(image) : Factor(GeneratedMatrix(unfold)),
                  plan.out.At(frame, i / plan.groups * plan.image_stride + first * plan.out.row_stride),
                  plan.bias.At(frame, first * plan.bias.row_stride)},
                 channels, positions);
  });
}

// Adds to dense sums in double. Each channel belongs to one chunk, which adds to it in a fixed order.
void ConvolveTransposed(const Plan& plan, const Frame& frame) {
  constexpr int64_t kTileRows = 240;
  constexpr int64_t kTileColumns = 256;
  const Unfolding& unfolding = plan.unfolding;
  const int64_t taps = unfolding.taps();
  const Partition channel_parts = Partition::AtMost(plan.out_channels, DivideRoundingUp(kTileRows, taps));
  const Partition position_parts = Partition::AtMost(unfolding.columns(), kTileColumns, 32);
  ParallelFor(plan.images * plan.groups * channel_parts.count, [&](int64_t chunk) {
    const int64_t i = chunk / channel_parts.count;
    const Range channels = channel_parts[chunk % channel_parts.count];
    const int64_t all_rows = plan.out_channels * taps;
    const Matrix weight =
        frame.MatrixAt(plan.weight, i % plan.groups * plan.in_channels * all_rows, all_rows, 1);
    const Matrix image =
        frame.MatrixAt(plan.input, i * plan.in_channels * unfolding.columns(), 1, unfolding.columns());
    double* sums = frame.Get<double>(plan.out.operand) + i * plan.out_channels * unfolding.plane();
    ThreadScratch scratch;
    auto* tile = scratch.Take<float>(kTileRows * kTileColumns);
    for (int64_t part = 0; part < position_parts.count; ++part) {
      const Range positions = position_parts[part];
      for (int64_t first = channels.begin * taps; first < channels.end * taps; first += kTileRows) {
        const Range rows{first, std::min(first + kTileRows, channels.end * taps)};
        Multiply({{rows.size(), positions.size(), plan.in_channels},
                  weight.From(first, 0),
                  image.From(0, positions.begin),
                  {tile, ACL_FLOAT, 1, kTileColumns}});
        unfolding.ForEachRun(
            rows, positions,
            [&, step = unfolding.step()](int64_t row, int64_t column, int64_t count, int64_t pixel) {
              for (int64_t j = 0; j < count; ++j)
                sums[pixel + j * step] += tile[row * kTileColumns + column + j];
            });
      }
    }
  });
}

Plan PlanWith(Planner& planner, const Convolution& convolution, const Tensor& input, const Tensor& bias,
              const Tensor& out) {
  const int64_t groups = convolution.groups;
  const Dims shape{out.size(0), out.size(1), out.numel() / out.size(0) / out.size(1)};
  const View result = planner.AsView(out, shape);
  return {Unfolding(convolution.windows),
          shape[0],
          groups,
          input.size(1) / groups,
          shape[1] / groups,
          planner.AsDense(input),
          planner.AsDense(convolution.weight),
          MatrixOperand(planner.AsView(bias ? bias.Repeated(1, shape[2]) : bias)),
          MatrixOperand(result),
          result.layout.strides[0]};
}

}  // namespace

void PlanConvolution(Planner& planner, const Convolution& convolution) {
  Tensor input = convolution.input;
  // Each pixel is read once for every tap, so it is widened beforehand.
  if (input.dtype() != ACL_FLOAT) {
    input = planner.Temporary("input", ACL_FLOAT, input.shape());
    planner.Copy(input, convolution.input);
  }
  planner.Run("convolution", Convolve,
              PlanWith(planner, convolution, input, convolution.bias, convolution.out));
}

void PlanTransposedConvolution(Planner& planner, const Convolution& convolution) {
  const Tensor sums = planner.Temporary("sums", ACL_DOUBLE, convolution.out.shape());
  Tensor bias = convolution.bias;
  while (bias && bias.rank() < sums.rank() - 1) bias = bias.Repeated(1, 1);
  bias ? planner.Copy(sums, bias) : planner.Fill({sums}, 0);
  planner.Run("transposed convolution", ConvolveTransposed,
              PlanWith(planner, convolution, convolution.input, {}, sums));
  planner.Copy(convolution.out, sums);
}

}  // namespace foothill
