#include "core/block_grid.h"

#include <algorithm>
#include <cstdlib>

#include "core/dtype.h"
#include "core/parallel.h"

namespace foothill {

BlockGrid::BlockGrid(const Layouts& views, bool allow_long_runs) {
  const int64_t count = views[0].numel();
  if (count == 0) return;
  axes_ = Walk(views).axes;
  if (axes_.size() < 2) axes_.resize(2);
  is_transposed_ = BringTransposedAxisSecond();
  const Axis& columns = axes_[0];
  const Axis& rows = axes_[1];

  const bool dense = std::all_of(columns.strides.begin(), columns.strides.begin() + std::ssize(views),
                                 [](int64_t stride) { return stride == 1; });
  // Reading a transposed input in short pieces costs more than writing the output so.
  constexpr int64_t kTransposedRows = 128;
  constexpr int64_t kLongRow = 256;  // Worth a block of its own, which spares it a trip through a tile.
  int64_t longest = dense && allow_long_runs ? ChunkElementsFor(count) : kTileElements;
  if (is_transposed_) longest = kTileElements / std::min(rows.size, kTransposedRows);
  block_columns_ = std::min(columns.size, longest);
  if (is_transposed_ || block_columns_ < kLongRow)
    block_rows_ = std::min(rows.size, kTileElements / block_columns_);

  block_count_ = count / columns.size / rows.size * DivideRoundingUp(columns.size, block_columns_) *
                 DivideRoundingUp(rows.size, block_rows_);
  blocks_per_chunk_ = DivideRoundingUp(ChunkElementsFor(count), block_rows_ * block_columns_);
  chunk_count_ = DivideRoundingUp(block_count_, blocks_per_chunk_);
}

bool BlockGrid::BringTransposedAxisSecond() {
  for (int view = 1; view < kMaxViews; ++view) {
    const auto length = [view](const Axis& axis) {
      return axis.strides[view] == 0 ? kMaxExtent : std::abs(axis.strides[view]);
    };
    const auto densest = std::min_element(
        axes_.begin(), axes_.end(), [&](const Axis& a, const Axis& b) { return length(a) < length(b); });
    if (axes_[0].strides[view] != 0 && densest != axes_.begin()) {
      std::rotate(axes_.begin() + 1, densest, densest + 1);
      return true;
    }
  }
  return false;
}

void BlockGrid::ForEachBlockOf(int64_t chunk, FunctionRef<void(const Block&)> visit) const {
  const int64_t end = std::min(block_count_, (chunk + 1) * blocks_per_chunk_);
  for (int64_t index = chunk * blocks_per_chunk_; index < end; ++index) {
    Block block{};
    int64_t rest = index;
    for (size_t a = 0; a < axes_.size(); ++a) {
      const Axis& axis = axes_[a];
      const int64_t step = a == 0 ? block_columns_ : (a == 1 ? block_rows_ : 1);
      const int64_t steps = DivideRoundingUp(axis.size, step);
      const int64_t position = rest % steps * step;
      rest /= steps;
      if (a < 2) (a == 0 ? block.columns : block.rows) = std::min(step, axis.size - position);
      block.offsets = axis.Advance(block.offsets, position);
    }
    visit(block);
  }
}

Matrix BlockGrid::Locate(const Block& block, int view, void* data, aclDataType dtype) const {
  return {static_cast<char*>(data) + block.offsets[view] * ElementSize(dtype), dtype, axes_[0].strides[view],
          axes_[1].strides[view]};
}

}  // namespace foothill
