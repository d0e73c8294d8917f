#include "ops/batch_norm/engine/channels.h"

#include <algorithm>
#include <limits>

#include "core/parallel.h"

namespace foothill {

ChannelShape ChannelShape::Of(const Tensor& x) {
  RequireDType({x}, FloatTypes{});
  RequireRank({x}, 2, std::numeric_limits<int>::max());
  const bool tagged_last = x.format() == ACL_FORMAT_NHWC || x.format() == ACL_FORMAT_NDHWC;
  const int channel_dim = tagged_last ? x.rank() - 1 : 1;

  ChannelShape shape{1, x.size(channel_dim), 1, x.layout().MemoryOrder()};
  int64_t* side = shape.channels == 1 ? &shape.inner : &shape.outer;
  for (const int dim : shape.order) {
    if (dim == channel_dim) {
      side = &shape.inner;
    } else {
      *side *= x.size(dim);
    }
  }
  return shape;
}

void ChannelShape::RequirePerChannel(Tensors tensors, const Tensor& x) const {
  RequireSameDTypeOrFloat32(tensors, x);
  RequireRank(tensors, 1, 1);
  RequireOnePer(tensors, x, channels, "channels");
}

ChannelGrid::ChannelGrid(const ChannelShape& shape) : inner(IntoRuns(shape.inner)) {
  constexpr int64_t kMostColumns = 2048;
  constexpr int64_t kShortRow = 128;
  by_columns = shape.inner < (shape.outer >= 8 ? 256 : 32);
  const int64_t budget = ChunkElementsFor(shape.numel());

  int64_t rows = 1;
  if (by_columns) {
    // With few rows most of the work follows the reading, and only a small chunk lets memory go on meanwhile.
    const int64_t columns = shape.outer >= 8 ? kMostColumns : kMostColumns / 4;
    // Where they fit, so many channels fill whole cache lines.
    const int64_t multiple = 32 * shape.inner <= columns ? 32 : 8;
    channels = Partition::AtMost(shape.channels, columns / shape.inner / multiple * multiple, multiple);
    if (row_length() < kShortRow) rows_joined = 16 * DivideRoundingUp(2 * kShortRow, 16 * row_length());
    // Enough rows to repay setting the columns up and to keep the partial sums under a tenth of the input;
    // few enough to add in float.
    const int64_t fewest = shape.inner == 1 ? 96 : 48;
    rows =
        rows_joined * std::clamp<int64_t>(budget / (rows_joined * channels.size * shape.inner), fewest, 1024);
  } else {
    channels = Partition::AtMost(shape.channels, std::min(budget / inner.size, kMostColumns));
    rows = std::max<int64_t>(1, budget / (channels.size * inner.size));
    // Planes this small mean few rows. One chunk takes them all, and needs no partial sums.
    if (shape.inner < 256) rows = shape.outer;
  }
  outer = Partition::AtLeast(shape.outer, rows);
  chunks_per_task = std::max<int64_t>(1, budget / (outer.size * channels.size * inner.size));
}

ChannelChunk ChannelGrid::operator[](int64_t index) const {
  const int64_t run = index % inner.count;
  const int64_t tile = index / inner.count % channels.count;
  const int64_t band = index / inner.count / channels.count;
  return {outer[band], channels[tile], inner[run], band * inner.count + run};
}

void SpreadOverColumns(const ChannelGrid& grid, int64_t channel_count, const float* per_channel,
                       float* columns) {
  const int64_t inner = grid.inner.total;
  const int64_t width = channel_count * inner;
  if (inner == 1) {
    std::copy_n(per_channel, width, columns);
  } else {
    for (int64_t channel = 0; channel < channel_count; ++channel)
      std::fill_n(columns + channel * inner, inner, per_channel[channel]);
  }
  for (int64_t row = 1; row < grid.rows_joined; ++row) std::copy_n(columns, width, columns + row * width);
}

}  // namespace foothill
