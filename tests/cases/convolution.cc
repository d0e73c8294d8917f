#include <algorithm>
#include <array>

#include "aclnnop/aclnn_avgpool2d.h"
#include "aclnnop/aclnn_im2col.h"
#include "aclnnop/aclnn_max_pool.h"
#include "aclnnop/aclnn_resize.h"
#include "aclnnop/aclnn_upsample_nearest_2d.h"
#include "support/registry.h"

namespace foothill::test {
namespace {

// A window over the subject's planes. Each array is for the height and then the width.
struct Windows {
  Windows(Case& c, bool dilates, bool may_round_up, bool pads_unevenly)
      : rounds_up(may_round_up && c.Vary({false, true})),
        sizes(c.shape().end() - 2, c.shape().end()),
        padding(4) {
    for (int i = 0; i < 2; ++i) {
      dilation.push_back(dilates ? c.Vary({1, 1, 2}) : 1);
      kernel.push_back(c.Vary<int64_t>({3, 1, 2, may_round_up && Count(c.shape()) <= 6000 ? 70 : 3}));
      stride.push_back(c.Setting("stride", c.Vary({2, 1, 3, 20})));
      padding[i] = c.Vary<int64_t>({1, 0, kernel[i] / 2});
      padding[i + 2] = pads_unevenly ? c.Draw(0, 2) : padding[i];
      kernel[i] = std::min(kernel[i], (sizes[i] + padding[i] + padding[i + 2] - 1) / dilation[i] + 1);
      // Counted one by one. Rounding up adds a window if the last falls short of the end, and the next starts
      // before the image ends.
      const auto end_of = [&](int64_t n) {
        return n * stride[i] - padding[i] + (kernel[i] - 1) * dilation[i] + 1;
      };
      int64_t count = 0;
      while (end_of(count) <= sizes[i] + padding[i + 2]) ++count;
      if (rounds_up && end_of(count - 1) < sizes[i] + padding[i + 2]) ++count;
      if (rounds_up && count > 1 && (count - 1) * stride[i] - padding[i] >= sizes[i]) --count;
      outputs.push_back(count);
    }
    if (!pads_unevenly) padding.resize(2);
  }

  int64_t Position(int i, int64_t output, int64_t tap) const {
    return output * stride[i] - padding[i] + tap * dilation[i];
  }
  // The row-major index of a window's element in x, or -1 in the padding.
  int64_t IndexOf(int64_t plane, int64_t window, int64_t tap) const {
    const int64_t row = Position(0, window / outputs[1], tap / kernel[1]);
    const int64_t column = Position(1, window % outputs[1], tap % kernel[1]);
    return row < 0 || row >= sizes[0] || column < 0 || column >= sizes[1]
               ? -1
               : (plane * sizes[0] + row) * sizes[1] + column;
  }
  bool IsBeyondPadding(int64_t window, int64_t tap) const {
    return Position(0, window / outputs[1], tap / kernel[1]) >= sizes[0] + padding[0] ||
           Position(1, window % outputs[1], tap % kernel[1]) >= sizes[1] + padding[1];
  }

  bool rounds_up;
  Dims sizes, padding, kernel, stride, dilation, outputs;
};

Dims WithPlanes(Dims shape, const Dims& plane) {
  std::copy(plane.begin(), plane.end(), shape.end() - 2);
  return shape;
}

// Only the batch may be empty.
Argument& Images(Case& c, Interval values) {
  if (Count(c.shape()) == 0) c.SetSubject({c.phases(), c.dtype(), {0, 2, 5, 6}});
  return c.Input("self", c.dtype(), c.shape(), values);
}

void Im2col(Case& c) {
  Argument& x = Images(c, kAnyBits);
  const Windows w(c, true, false, false);
  const int64_t taps = Count(w.kernel), windows = Count(w.outputs);
  Dims shape(c.shape().begin(), c.shape().end() - 2);
  shape.back() *= taps;
  shape.push_back(windows);
  Argument& out = c.Output("out", c.dtype(), shape);
  c.Call({x, c.IntArray("kernelSize", w.kernel), c.IntArray("dilation", w.dilation),
          c.IntArray("padding", w.padding), c.IntArray("stride", w.stride), out});
  c.Reference([=, &x, &out] {
    for (int64_t i = 0; i < out.count(); ++i) {
      const int64_t source = w.IndexOf(i / windows / taps, i % windows, i / windows % taps);
      out.ExpectBits(i, source < 0 ? 0 : x.tensor->GetBits(source));
    }
  });
}

void AvgPool(Case& c) {
  Argument& x = Images(c, {});
  const Windows w(c, false, true, false);
  const bool counts_padding = c.Vary({true, false});
  const int64_t divisor = c.Vary({0, 0, 5});
  Argument& out = c.Output("out", c.dtype(), WithPlanes(c.shape(), w.outputs));
  c.Call({x, c.IntArray("kernelSize", w.kernel), c.IntArray("strides", w.stride),
          c.IntArray("paddings", w.padding), w.rounds_up, counts_padding,
          c.Integer("divisorOverride", divisor), c.Integer("cubeMathType", c.Draw(0, 3)), out});
  c.Reference([=, &x, &out, taps = Count(w.kernel), windows = Count(w.outputs)] {
    for (int64_t i = 0; i < out.count(); ++i) {
      Real sum;
      int64_t count = 0;
      for (int64_t tap = 0; tap < taps; ++tap) {
        const int64_t source = w.IndexOf(i / windows, i % windows, tap);
        if (source >= 0) sum += x[source];
        count += source >= 0 || (counts_padding && !w.IsBeyondPadding(i % windows, tap)) ? 1 : 0;
      }
      out.Expect(i, sum / static_cast<double>(divisor != 0 ? divisor : count));
    }
  });
}

void MaxPool(Case& c) {
  Argument& x = Images(c, {});
  if (x.count() > 0 && c.OnceIn(3)) x.tensor->Set(c.Draw(0, x.count() - 1), NAN);
  const Windows w(c, true, true, c.OnceIn(2));
  Argument& out = c.Output("out", c.dtype(), WithPlanes(c.shape(), w.outputs));
  c.Call({x, c.IntArray("kernelShape", w.kernel), c.IntArray("strides", w.stride), c.Integer("autoPad", 0),
          c.IntArray("pads", w.padding), c.IntArray("dilations", w.dilation),
          c.Integer("ceilMode", w.rounds_up), out});
  c.Reference([=, &x, &out, taps = Count(w.kernel), windows = Count(w.outputs)] {
    for (int64_t i = 0; i < out.count(); ++i) {
      double largest = -HUGE_VAL;
      for (int64_t tap = 0; tap < taps; ++tap) {
        const int64_t source = w.IndexOf(i / windows, i % windows, tap);
        if (source >= 0 && (x[source] > largest || std::isnan(x[source]))) largest = x[source];
      }
      out.Expect(i, Exactly(largest));
    }
  });
}

// The share of input pixel j in output pixel i: a tent around the output's centre, held inside the image.
std::array<std::pair<int64_t, double>, 2> Shares(int64_t i, int64_t from, int64_t to) {
  const double centre = std::clamp(static_cast<double>((2 * i + 1) * from - to) / static_cast<double>(2 * to),
                                   0.0, static_cast<double>(from - 1));
  const double below = std::floor(centre);
  return {{{std::llrint(below), 1 - (centre - below)}, {std::llrint(std::ceil(centre)), centre - below}}};
}

void Resize(Case& c) {
  const bool takes_scales = c.phases().name == "Resize";
  const bool is_bilinear = takes_scales && c.Vary({true, false});
  Argument& x = Images(c, is_bilinear ? Interval{} : kAnyBits);
  const Dims from(c.shape().end() - 2, c.shape().end());
  Dims to;
  std::vector<float> scales(c.rank() - 2, 1);
  for (const int64_t size : from) {
    to.push_back(c.Vary({2 * size, c.Draw(1, 2 * size + 3)}));
    scales.push_back(static_cast<float>(to.back()) / static_cast<float>(size));
  }
  Argument& out = c.Output("out", c.dtype(), WithPlanes(c.shape(), to));
  takes_scales
      ? c.Call({x, c.FloatArray("scales", scales), c.Text("mode", is_bilinear ? "bilinear" : "nearest"), out})
      : c.Call({x, c.IntArray("outputSize", to), out});
  c.Reference([=, &x, &out] {
    for (int64_t i = 0; i < out.count(); ++i) {
      const int64_t row = i / to[1] % to[0], column = i % to[1];
      const auto pixel = [&](int64_t r, int64_t k) {
        return (i / to[1] / to[0] * from[0] + r) * from[1] + k;
      };
      if (!is_bilinear) {
        out.ExpectBits(i, x.tensor->GetBits(pixel(row * from[0] / to[0], column * from[1] / to[1])));
        continue;
      }
      Real sum;
      for (const auto& [r, row_share] : Shares(row, from[0], to[0])) {
        for (const auto& [k, column_share] : Shares(column, from[1], to[1]))
          sum += Real(x[pixel(r, k)] * row_share * column_share, std::abs(x[pixel(r, k)]));
      }
      out.Expect(i, sum);
    }
  });
}

// Its output is 50 MB.
const Dims kSmallImages = {4, 256, 56, 56};

const bool kRegistered = Register({
    {.phases = PHASES(aclnnIm2col),
     .describe = Im2col,
     .benchmarks = {{"F.unfold(self, 3, padding=1)", kSmallImages, {{"stride", {1}}}}},
     .types = kMovableTypes,
     .ranks = {3, 4}},
    {.phases = PHASES(aclnnAvgPool2d),
     .describe = AvgPool,
     .benchmarks = {{"F.avg_pool2d(self, 3, 2, 1)", kLargeImages}},
     .ranks = {3, 4}},
    {.phases = PHASES(aclnnMaxPool),
     .describe = MaxPool,
     .benchmarks = {{"F.max_pool2d(self, 3, 2, 1)", kLargeImages}},
     .ranks = {3, 4}},
    {.phases = PHASES(aclnnUpsampleNearest2d),
     .describe = Resize,
     .benchmarks = {{"F.interpolate(self, scale_factor=2)", kSmallImages}},
     .types = kMovableTypes,
     .ranks = {3, 4},
     .any_shape = {"self"}},
    {.phases = PHASES(aclnnResize),
     .describe = Resize,
     .benchmarks = {{"F.interpolate(self, scale_factor=2, mode='bilinear')", kSmallImages}},
     .ranks = {3, 4}},
});

}  // namespace
}  // namespace foothill::test
