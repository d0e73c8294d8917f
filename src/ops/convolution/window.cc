#include "ops/convolution/window.h"

#include <algorithm>

namespace foothill {
namespace {

// Those i below `count` for which 0 <= start + i * step < size.
Range Inside(int64_t start, int64_t step, int64_t count, int64_t size) {
  const auto steps_to = [&](int64_t position) {
    return position <= start ? 0 : std::min(count, DivideRoundingUp(position - start, step));
  };
  return {steps_to(0), steps_to(size)};
}

int64_t EntryOf(const NamedArray& array, size_t index, int64_t lowest, size_t most_entries = 2) {
  const size_t count = array.values.size();
  Require(count == 1 || count == 2 || count == most_entries, array.name, " is ", array.values,
          ", but must have ", most_entries == 2 ? "1 or 2" : "1, 2 or 4", " entries");
  return array.At(index, lowest);
}

}  // namespace

int64_t NamedArray::At(size_t index, int64_t lowest) const {
  const int64_t entry = values[index % values.size()];
  Require(entry >= lowest && entry <= INT32_MAX, name, " is ", values, ", but its entries must be from ",
          lowest, " to ", INT32_MAX);
  return entry;
}

Range Window::TapsInside(int64_t output) const { return Inside(Start(output), dilation, taps, size); }

Range Window::OutputsInside(int64_t tap) const {
  return Inside(tap * dilation - pad_before, stride, outputs, size);
}

std::array<Window, 2> WindowsOver(const Tensor& x, const NamedArray& kernel, const NamedArray& stride,
                                  const NamedArray& padding, const NamedArray& dilation, bool rounds_up) {
  std::array<Window, 2> windows{};
  for (int i = 0; i < 2; ++i) {
    Window& w = windows[i];
    w = {x.size(i - 2),
         EntryOf(kernel, i, 1),
         EntryOf(stride.values.empty() ? kernel : stride, i, 1),
         EntryOf(dilation, i, 1),
         EntryOf(padding, i, 0, 4),
         EntryOf(padding, i + 2, 0, 4)};
    const int64_t room =
        w.size + w.pad_before + w.pad_after - (w.taps - 1) * w.dilation - 1 + (rounds_up ? w.stride - 1 : 0);
    Require(room >= 0, kernel.name, " is ", kernel.values, ", which does not fit ", x.name(), ", of shape ",
            x.shape(), ", with ", padding.name, " ", padding.values, " and ", dilation.name, " ",
            dilation.values);
    w.outputs = room / w.stride + 1;
    // A window that rounding adds must start in the image, or before it.
    if (rounds_up && w.outputs > 1 && w.Start(w.outputs - 1) >= w.size) --w.outputs;
  }
  return windows;
}

}  // namespace foothill
