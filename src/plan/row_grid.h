#pragma once

#include <cstdint>

#include "core/parallel.h"
#include "core/partition.h"

namespace foothill {

struct RowChunk {
  Range rows;
  Range columns;
  int64_t run;  // which of a row's runs `columns` is
};

// Cuts a matrix into chunks: several whole rows or, where rows are long, one run of several rows.
struct RowGrid {
  RowGrid(int64_t row_count, int64_t width)
      : runs(IntoRuns(width)),
        bands(Partition::AtMost(row_count, ChunkElementsFor(row_count * width) / runs.size)) {}

  int64_t row_count() const { return bands.total; }
  int64_t width() const { return runs.total; }
  int64_t numel() const { return row_count() * width(); }
  // Such rows need a pass of their own for anything that depends on the whole row.
  bool splits_rows() const { return runs.count > 1; }

  void ForEachChunk(FunctionRef<void(const RowChunk&)> body) const {
    ParallelFor(bands.count * runs.count, [&](int64_t chunk) {
      body({bands[chunk / runs.count], runs[chunk % runs.count], chunk % runs.count});
    });
  }

  Partition runs;
  Partition bands;
};

}  // namespace foothill
