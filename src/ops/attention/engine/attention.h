// softmax(scale * query @ key^T + shift) @ value, a tile at a time, in memory that does not grow with the
// sequences.
#pragma once

#include <vector>

#include "core/partition.h"
#include "plan/matrix.h"

namespace foothill {

// A [batch, head, token, width] view.
struct Heads {
  Heads() = default;
  explicit Heads(const View& view) : matrix(view) {
    if (view.operand && view.layout.sizes[0] > 1) batch_stride = view.layout.strides[0];
    if (view.operand && view.layout.sizes[1] > 1) head_stride = view.layout.strides[1];
  }

  explicit operator bool() const { return static_cast<bool>(matrix); }

  Matrix At(const Frame& frame, int64_t batch, int64_t head, int64_t token) const {
    return matrix.At(frame, batch * batch_stride + head * head_stride + token * matrix.row_stride);
  }

  MatrixOperand matrix;
  int64_t batch_stride = 0;
  int64_t head_stride = 0;
};

// Where the tokens of each sequence lie: in a batch of their own, or one after another in a single batch.
struct Sequences {
  int64_t BatchOf(int64_t sequence) const { return are_joined ? 0 : sequence; }
  Range operator[](int64_t sequence) const {
    if (lengths.empty()) return {0, capacity};
    if (are_joined) return {sequence > 0 ? lengths[sequence - 1] : 0, lengths[sequence]};
    return {0, lengths[lengths.size() > 1 ? sequence : 0]};
  }

  int64_t capacity = 0;  // the tokens of a batch
  bool are_joined = false;
  Dims lengths;  // None, one for all, or one each. Those of joined sequences are running totals.
  int64_t longest = 0;
};

// Query i sees keys i - before to i + after.
struct Band {
  int64_t before = kMaxExtent;
  int64_t after = kMaxExtent;
  bool aligns_ends = false;  // Then i is first shifted, so that the last query meets the last key.
};

// Key j of a sequence is token j % size of batch table[sequence, j / size].
struct Pages {
  Rows table;
  int64_t size = 0;
  int64_t count = 0;
};

// Queries that belong to no sequence, or see no key, get zeros and a log sum of -infinity.
struct AttentionPlan {
  Heads query, key, value, out;
  Heads log_sums;     // optional, of width 1
  Heads shift, mask;  // optional, by sequence, head, query and key; non-zero in the mask hides
  Pages pages;        // optional
  int64_t sequences;
  Sequences queries, keys;
  int64_t key_heads;
  int64_t group;  // the query heads for each key head
  int64_t key_width;
  int64_t value_width;
  Band band;
  float scale;
};

// A tile of wider heads would not fit the thread's scratch.
constexpr int64_t kWidestHead = 4096;

void Attend(const AttentionPlan& plan, const Frame& frame);

}  // namespace foothill
