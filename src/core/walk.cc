#include "core/walk.h"

namespace foothill {

Walk::Walk(const Layouts& views, const Order& order) {
  for (auto dim = order.rbegin(); dim != order.rend(); ++dim) {
    Axis axis{views[0].sizes[*dim]};
    if (axis.size == 1) continue;
    bool continues_previous = !axes.empty();
    for (size_t view = 0; view < views.size(); ++view) {
      axis.strides[view] = views[view].strides[*dim];
      continues_previous =
          continues_previous && axis.strides[view] == axes.back().strides[view] * axes.back().size;
    }
    if (continues_previous) {
      axes.back().size *= axis.size;
    } else {
      axes.push_back(axis);
    }
  }
}

int64_t Walk::count() const {
  int64_t count = 1;
  for (const Axis& axis : axes) count *= axis.size;
  return count;
}

Offsets Walk::At(int64_t index) const {
  Offsets offsets = {};
  for (const Axis& axis : axes) {
    offsets = axis.Advance(offsets, index % axis.size);
    index /= axis.size;
  }
  return offsets;
}

Axis Walk::TakeInnermost() {
  if (axes.empty()) return {};
  const Axis innermost = axes.front();
  axes.erase(axes.begin());
  return innermost;
}

}  // namespace foothill
