#include "ops/reduce/engine/axes.h"

#include <algorithm>
#include <cstdlib>

#include "core/parallel.h"

namespace foothill {
namespace {

// A shorter axis leaves too much of its vectors empty.
constexpr int64_t kLongAxis = 16;

// The innermost axis that is long, or else the innermost.
Axis TakeMainAxis(Walk& walk) {
  const auto main = std::find_if(walk.axes.begin(), walk.axes.end(),
                                 [](const Axis& axis) { return axis.size >= kLongAxis; });
  if (main != walk.axes.end()) std::rotate(walk.axes.begin(), main, main + 1);
  return walk.TakeInnermost();
}

}  // namespace

DimensionSet DimensionsOf(const Tensor& x, const Dims& dims) {
  RequireRank({x}, 0, kMaxRank);
  DimensionSet set;
  for (const int64_t entry : dims) {
    const int dim = DimensionOf(x, entry, "an entry of dims");
    Require(!set[dim], "dims is ", dims, ", which names dimension ", dim, " twice");
    set.set(dim);
  }
  return dims.empty() ? set.set() : set;
}

Axes::Axes(const Layouts& views, DimensionSet reduced) {
  Order reduced_order, kept_order;
  for (const int dim : views[0].MemoryOrder()) (reduced[dim] ? reduced_order : kept_order).push_back(dim);
  further_ = Walk(views, reduced_order);
  along_ = TakeMainAxis(further_);
  outer_ = Walk(views, kept_order);
  beside_ = TakeMainAxis(outer_);
  is_across_ = along_.size < 2 * kLongAxis ? beside_.size > along_.size
                                           : beside_.size >= kLongAxis && lines_are_interleaved();
  LimitBundlesTo(1);
}

bool Axes::lines_are_interleaved() const {
  return beside_.strides[0] != 0 && std::abs(beside_.strides[0]) < std::abs(along_.strides[0]);
}

void Axes::LimitBundlesTo(int64_t lines) {
  // Whole cache lines, where there are that many.
  const int64_t multiple = lines >= 32 ? 32 : 1;
  bundles_ = Partition::AtMost(beside_.size, std::max<int64_t>(lines / multiple * multiple, 1), multiple);
}

void Axes::ForEachBundle(int64_t parts, FunctionRef<void(const Bundle&, int64_t)> visit) const {
  const int64_t grain =
      std::max<int64_t>(ChunkElementsFor(numel()) / (bundles_.size * DivideRoundingUp(length(), parts)), 1);
  const int64_t outer_count = outer_.count();
  ParallelRanges(bundle_count() * parts, grain, [&](int64_t begin, int64_t end) {
    for (int64_t index = begin; index < end; ++index) {
      const int64_t outer = index / parts % outer_count;
      const Range lines = bundles_[index / parts / outer_count];
      visit(
          {beside_.Advance(outer_.At(outer), lines.begin), outer * beside_.size + lines.begin, lines.size()},
          index % parts);
    }
  });
}

Matrix Axes::Locate(const Bundle& bundle, int view, const Frame& frame, const Operand& operand,
                    int64_t position) const {
  const int64_t within =
      position == 0 ? 0 : along_.Advance(further_.At(position / along_.size), position % along_.size)[view];
  return frame.MatrixAt(operand, bundle.offsets[view] + within, along_.strides[view], beside_.strides[view]);
}

}  // namespace foothill
