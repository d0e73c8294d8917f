#pragma once

#include <array>
#include <cstdint>

#include "core/layout.h"

namespace foothill {

constexpr int kMaxViews = 4;

using Layouts = boost::container::small_vector<Layout, kMaxViews>;
// One for each view, in elements.
using Offsets = std::array<int64_t, kMaxViews>;

struct Axis {
  Offsets Advance(Offsets offsets, int64_t steps) const {
    for (int view = 0; view < kMaxViews; ++view) offsets[view] += steps * strides[view];
    return offsets;
  }

  int64_t size = 1;
  Offsets strides = {};
};

// Visits the elements of several views in step: in the memory order of the first view, whose sizes it takes,
// and along as few axes as the strides allow.
struct Walk {
  Walk() = default;
  explicit Walk(const Layouts& views) : Walk(views, views[0].MemoryOrder()) {}
  // Covers only the dimensions in `order`, of which the last is innermost.
  Walk(const Layouts& views, const Order& order);

  int64_t count() const;
  Offsets At(int64_t index) const;
  // Leaves that axis to the caller. It has size 1 if there is none.
  Axis TakeInnermost();

  boost::container::small_vector<Axis, 4> axes;  // innermost first; none has size 1
};

}  // namespace foothill
