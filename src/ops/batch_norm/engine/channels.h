// How the batch norms see a tensor, whatever its memory format, and how they cut it into chunks.
#pragma once

#include <cstdint>

#include "core/partition.h"
#include "plan/planner.h"

namespace foothill {

// x in memory order is [outer, channels, inner]. Channels-last data has an inner of 1.
struct ChannelShape {
  // Checks x's type and rank.
  static ChannelShape Of(const Tensor& x);

  // Each tensor must be [channels], in FLOAT32 or x's type.
  void RequirePerChannel(Tensors tensors, const Tensor& x) const;

  int64_t per_channel() const { return outer * inner; }
  int64_t numel() const { return per_channel() * channels; }

  int64_t outer;
  int64_t channels;
  int64_t inner;
  Order order;  // for Planner::AsDense, so that other tensors line up with x
};

struct ChannelChunk {
  Range outer;
  Range channels;
  Range inner;
  int64_t split;  // which of the chunks that share these channels
};

struct ChannelGrid {
  explicit ChannelGrid(const ChannelShape& shape);

  int64_t splits() const { return outer.count * inner.count; }
  int64_t chunk_count() const { return splits() * channels.count; }
  ChannelChunk operator[](int64_t index) const;

  int64_t per_channel() const { return outer.total * inner.total; }
  int64_t row_length() const { return channels.total * inner.total; }
  int64_t OffsetOf(int64_t outer_index, int64_t channel) const {
    return outer_index * row_length() + channel * inner.total;
  }

  // Large planes are walked one by one. Small ones would leave vectors half empty and need a sum across lanes
  // each, so a row of them is treated as plain columns, each of which knows its channel.
  bool by_columns;
  // With columns, how many short rows are joined into one.
  int64_t rows_joined = 1;
  // A chunk of few rows is too small to hand to a thread by itself.
  int64_t chunks_per_task = 1;
  Partition outer;
  Partition channels;
  Partition inner;
};

// Gives each column of a chunk its channel's value. `columns` has room for rows_joined rows.
void SpreadOverColumns(const ChannelGrid& grid, int64_t channel_count, const float* per_channel,
                       float* columns);

}  // namespace foothill
