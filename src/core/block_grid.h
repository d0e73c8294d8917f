#pragma once

#include <cstdint>

#include "core/convert.h"
#include "core/function_ref.h"
#include "core/walk.h"

namespace foothill {

// Solves strides once for element-wise work. It cuts a walk over several views of one shape into
// two-dimensional blocks that suit the cache even when one view is transposed.
class BlockGrid {
 public:
  struct Block {
    int64_t rows;
    int64_t columns;
    Offsets offsets;  // of each view's first element in the block
  };

  // The first view is the output, whose memory order the walk follows. Blocks hold at most kTileElements,
  // except that with `allow_long_runs` a single row that is dense in every view may be longer.
  BlockGrid(const Layouts& views, bool allow_long_runs);

  int64_t chunk_count() const { return chunk_count_; }
  // Whether some input is denser along the rows of a block than along its columns.
  bool is_transposed() const { return is_transposed_; }
  void ForEachBlockOf(int64_t chunk, FunctionRef<void(const Block&)> visit) const;

  // The part of a view that lies in the block.
  Matrix Locate(const Block& block, int view, void* data, aclDataType dtype) const;

 private:
  bool BringTransposedAxisSecond();

  decltype(Walk::axes) axes_;  // innermost first: columns, rows, then the rest
  bool is_transposed_ = false;
  int64_t block_rows_ = 1;
  int64_t block_columns_ = 1;
  int64_t block_count_ = 0;
  int64_t blocks_per_chunk_ = 1;
  int64_t chunk_count_ = 0;
};

}  // namespace foothill
