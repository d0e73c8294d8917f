// Caches of keys or values, which keep tokens in blocks. Slot s is token s % block_size of block s /
// block_size.
#pragma once

#include "ops/movement/indexed_copy.h"
#include "plan/matrix.h"

namespace foothill {

// Where each token goes. A negative index sends it nowhere.
struct SlotMap {
  enum class Kind {
    kSlots,
    kWithinBatch,  // Each batch has the block of its own number, and the index counts within that.
    kBlocks,  // An index is for a whole block's worth of a batch's tokens, and is any slot of that block.
  };

  int64_t SlotOf(const Frame& frame, int64_t token) const;

  Indices indices;
  Kind kind = Kind::kSlots;
  int64_t block_size = 1;
  int64_t tokens_per_batch = 1;
};

// `cache` as [blocks, block size, pieces, the width of a piece]. A plain one has that shape, and a tiled one
// has its pieces before its tokens.
Tensor AsPieces(const Tensor& cache, bool is_tiled);

// `cache` is such a view, and `tokens` has a row of that many elements for each token. The last of equal
// slots wins. The caller has planned to check them.
void PlanCacheWrite(Planner& planner, const Tensor& cache, const Tensor& tokens, int64_t count,
                    const SlotMap& slots);

}  // namespace foothill
