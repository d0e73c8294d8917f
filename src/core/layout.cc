#include "core/layout.h"

#include <algorithm>
#include <cstdlib>
#include <numeric>

namespace foothill {

Layout Layout::Contiguous(const Dims& sizes) {
  Layout layout{sizes, Dims(sizes.size())};
  int64_t stride = 1;
  for (int dim = layout.rank() - 1; dim >= 0; --dim) {
    layout.strides[dim] = stride;
    stride *= std::max<int64_t>(sizes[dim], 1);
  }
  return layout;
}

int64_t Layout::LowestOffset() const {
  int64_t offset = 0;
  for (int dim = 0; dim < rank(); ++dim) offset += std::min<int64_t>((sizes[dim] - 1) * strides[dim], 0);
  return offset;
}

int64_t Layout::HighestOffset() const {
  int64_t offset = 0;
  for (int dim = 0; dim < rank(); ++dim) offset += std::max<int64_t>((sizes[dim] - 1) * strides[dim], 0);
  return offset;
}

Layout Layout::Collapsed() const {
  if (numel() == 0) return {{0}, {1}};
  Layout merged;
  for (int dim = 0; dim < rank(); ++dim) {
    if (sizes[dim] == 1) continue;
    if (merged.rank() > 0 && merged.strides.back() == sizes[dim] * strides[dim]) {
      merged.sizes.back() *= sizes[dim];
      merged.strides.back() = strides[dim];
    } else {
      merged.sizes.push_back(sizes[dim]);
      merged.strides.push_back(strides[dim]);
    }
  }
  return merged;
}

std::optional<int64_t> Layout::FlatStride() const {
  if (numel() == 0) return 1;
  int64_t step = 1;
  int64_t inner_count = 1;
  for (int dim = rank() - 1; dim >= 0; --dim) {
    if (sizes[dim] == 1) continue;
    if (inner_count == 1) step = strides[dim];
    if (strides[dim] != step * inner_count) return std::nullopt;
    inner_count *= sizes[dim];
  }
  return step;
}

bool Layout::IsContiguous() const {
  int64_t count = 1;
  bool is_dense = true;
  for (size_t dim = sizes.size(); dim-- > 0; count *= sizes[dim])
    is_dense = is_dense && (strides[dim] == count || sizes[dim] == 1);
  return is_dense || count == 0;
}

Layout Layout::Dimensions(int begin, int end) const {
  return {{sizes.begin() + begin, sizes.begin() + end}, {strides.begin() + begin, strides.begin() + end}};
}

Layout Layout::Without(int dim) const {
  Layout rest = *this;
  rest.sizes.erase(rest.sizes.begin() + dim);
  rest.strides.erase(rest.strides.begin() + dim);
  return rest;
}

Layout Layout::Permuted(const Order& order) const {
  Layout permuted{Dims(order.size()), Dims(order.size())};
  for (size_t i = 0; i < order.size(); ++i) {
    permuted.sizes[i] = sizes[order[i]];
    permuted.strides[i] = strides[order[i]];
  }
  return permuted;
}

Order Layout::MemoryOrder() const {
  Order order(sizes.size());
  std::iota(order.begin(), order.end(), 0);
  // Strides that are never stepped along may hold any value.
  const auto length = [&](int dim) { return sizes[dim] <= 1 ? kMaxExtent : std::abs(strides[dim]); };
  std::sort(order.begin(), order.end(),
            [&](int a, int b) { return length(a) != length(b) ? length(a) > length(b) : a < b; });
  return order;
}

Layout Layout::BroadcastTo(const Dims& shape) const {
  Layout expanded{shape, Dims(shape.size())};
  const int added = expanded.rank() - rank();
  for (int dim = 0; dim < rank(); ++dim) {
    if (sizes[dim] != 1) expanded.strides[added + dim] = strides[dim];
  }
  return expanded;
}

std::optional<Layout> Layout::Reshaped(const Dims& shape) const {
  Layout result = Contiguous(shape);
  if (numel() == 0) return result;
  // Each new dimension takes a factor of the innermost run that is left.
  Layout runs = Collapsed();
  int run = runs.rank() - 1;
  for (int dim = result.rank() - 1; dim >= 0; --dim) {
    if (shape[dim] == 1) continue;
    if (runs.sizes[run] % shape[dim] != 0) return std::nullopt;
    result.strides[dim] = runs.strides[run];
    runs.strides[run] *= shape[dim];
    runs.sizes[run] /= shape[dim];
    if (runs.sizes[run] == 1) --run;
  }
  return result;
}

std::optional<Dims> BroadcastShapes(const Dims& first, const Dims& second) {
  if (first.size() < second.size()) return BroadcastShapes(second, first);
  Dims shape = first;
  const size_t added = first.size() - second.size();
  for (size_t dim = 0; dim < second.size(); ++dim) {
    int64_t& size = shape[added + dim];
    if (size == 1) size = second[dim];
    if (second[dim] != size && second[dim] != 1) return std::nullopt;
  }
  return shape;
}

}  // namespace foothill
