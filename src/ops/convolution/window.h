// A window that slides along one dimension of an image, for convolutions, pools and Im2col.
#pragma once

#include <array>

#include "core/partition.h"
#include "plan/planner.h"

namespace foothill {

struct Window {
  // Where tap 0 of an output's window lies, perhaps in the padding.
  int64_t Start(int64_t output) const { return output * stride - pad_before; }
  // The taps of that window that lie in the image.
  Range TapsInside(int64_t output) const;
  // The outputs for which that tap lies in the image.
  Range OutputsInside(int64_t tap) const;

  int64_t size;  // of the image
  int64_t taps;
  int64_t stride;
  int64_t dilation;
  int64_t pad_before;
  int64_t pad_after;
  int64_t outputs;
};

struct NamedArray {
  NamedArray(const char* array_name, const aclIntArray* handle)
      : name(array_name), values(Planner::IntArrayInput(name, handle)) {}
  NamedArray(const char* array_name, const Dims& given) : name(array_name), values(given) {}

  // The entries repeat. Fails for one below `lowest`.
  int64_t At(size_t index, int64_t lowest) const;

  const char* name;
  Dims values;
};

// For the height and the width of x. Each array has an entry for both, or one for each. Padding may also have
// four: top, left, bottom, right. An empty stride means the kernel's size.
std::array<Window, 2> WindowsOver(const Tensor& x, const NamedArray& kernel, const NamedArray& stride,
                                  const NamedArray& padding, const NamedArray& dilation, bool rounds_up);

}  // namespace foothill
