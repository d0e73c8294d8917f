#include <algorithm>

#include "aclnnop/aclnn_convolution.h"
#include "support/registry.h"

namespace foothill::test {
namespace {

struct Geometry {
  Geometry(Case& c, bool transposed) {
    for (int dim = 2; dim < c.rank(); ++dim) {
      const int64_t size = std::max<int64_t>(c.shape()[dim], 1);
      const bool is_small = Count(c.shape()) <= 6000;
      stride.push_back(c.Setting("stride", c.Vary({1, 1, 2, is_small && c.rank() == 3 ? 5 : 1})));
      dilation.push_back(c.Vary({1, 1, 2}));
      padding.push_back(c.Setting("padding", c.Vary({1, 0, 0, 2})));
      taps.push_back(c.Setting("taps", c.Vary({3, 1, 1, 2, is_small && c.rank() == 3 ? 31 : 1})));
      const auto reach = [&] { return (taps.back() - 1) * dilation.back() + 1; };
      extra.push_back(transposed ? c.Draw(0, stride.back() - 1) : 0);
      if (transposed) {
        const int64_t full = (size - 1) * stride.back() + reach() + extra.back();
        padding.back() = std::min(padding.back(), (full - 1) / 2);
        outputs.push_back(full - 2 * padding.back());
      } else {
        while (reach() > size + 2 * padding.back()) --taps.back();
        outputs.push_back((size + 2 * padding.back() - reach()) / stride.back() + 1);
      }
      inputs.push_back(size);
    }
  }

  // Each window's position, a tap, and the position in the image under that tap.
  std::vector<std::array<int64_t, 3>> Contacts(const Dims& windows, const Dims& image) const {
    std::vector<std::array<int64_t, 3>> contacts;
    ForEachIndex(windows, [&](const Dims& window, int64_t window_index) {
      ForEachIndex(taps, [&](const Dims& tap, int64_t tap_index) {
        int64_t pixel = 0;
        for (size_t dim = 0; dim < image.size(); ++dim) {
          const int64_t at = window[dim] * stride[dim] - padding[dim] + tap[dim] * dilation[dim];
          if (at < 0 || at >= image[dim]) return;
          pixel = pixel * image[dim] + at;
        }
        contacts.push_back({window_index, tap_index, pixel});
      });
    });
    return contacts;
  }

  Dims stride, dilation, padding, extra, taps, inputs, outputs;
};

Dims Before(Dims rest, int64_t first, int64_t second) {
  rest.insert(rest.begin(), {first, second});
  return rest;
}

void Convolution(Case& c) {
  const bool transposed = c.Setting("transposed", c.Vary({0, 1})) == 1;
  const Geometry g(c, transposed);
  const int64_t images = c.shape()[0], channels = std::max<int64_t>(c.shape()[1], 1);
  int64_t groups = c.Vary<int64_t>({1, 1, 2, 3, channels});
  if (channels % groups != 0) groups = 1;
  const int64_t ins = channels / groups;
  const int64_t work =
      std::max<int64_t>(images, 1) * channels * std::max(Count(g.outputs), Count(g.inputs)) * Count(g.taps);
  const int64_t outs =
      c.Setting("channels", std::min(c.Vary<int64_t>({4, 1, 14, 40}), std::max<int64_t>(300000 / work, 1)));
  Argument& x = c.Input("input", c.dtype(), Before(g.inputs, images, channels));
  Argument& weight = c.Input(
      "weight", c.dtype(), transposed ? Before(g.taps, channels, outs) : Before(g.taps, groups * outs, ins));
  Argument& bias = c.Optional(c.Input("bias", c.Vary({c.dtype(), ACL_FLOAT}), {groups * outs}));
  Argument& out = c.Output("output", c.dtype(), Before(g.outputs, images, groups * outs));
  Argument& extra = c.IntArray("outputPadding", g.extra);
  extra.required = transposed;
  c.Call({x, weight, bias, c.IntArray("stride", g.stride), c.IntArray("padding", g.padding),
          c.IntArray("dilation", g.dilation), transposed, extra, c.Integer("groups", groups), out,
          c.Integer("cubeMathType", c.Draw(0, 3))});
  c.Reference([=, &x, &weight, &bias, &out] {
    const std::vector<double> pixels = x.tensor->Values(), weights = weight.tensor->Values();
    const auto contacts = transposed ? g.Contacts(g.inputs, g.outputs) : g.Contacts(g.outputs, g.inputs);
    const int64_t plane = Count(g.outputs);
    for (int64_t i = 0; i < out.count(); ++i) out.Expect(i, bias.Or(0, i / plane % (groups * outs)));
    ForEachIndex({images, groups, outs, ins}, [&](const Dims& at, int64_t) {
      const int64_t group = at[1], o = at[2], i = at[3];
      const double* from = &pixels[((at[0] * groups + group) * ins + i) * Count(g.inputs)];
      const double* kernel =
          &weights[(transposed ? (group * ins + i) * outs + o : (group * outs + o) * ins + i) *
                   Count(g.taps)];
      Real* to = &out.expected[((at[0] * groups + group) * outs + o) * plane];
      for (const auto& [window, tap, pixel] : contacts)
        to[transposed ? pixel : window] += from[transposed ? window : pixel] * kernel[tap];
    });
  });
}

const bool kRegistered =
    Register({{.phases = PHASES(aclnnConvolution), .describe = Convolution, .ranks = {3, 5}}});

}  // namespace
}  // namespace foothill::test
