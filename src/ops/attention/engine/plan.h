// softmax(scale * query @ key^T + shift_scale * shift) @ value, as the kernels get it.
#pragma once

#include <vector>

#include "core/partition.h"
#include "ops/random/dropout.h"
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
  // A tiled cache cuts each head into pieces of this width, which lie `piece_stride` apart. 0 if it is whole.
  int64_t piece_width = 0;
  int64_t piece_stride = 0;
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

// Scores are numbered by sequence, head, query and key, in that order.
struct Dropout {
  explicit operator bool() const { return keep < 1; }
  // Gives 1 / keep or 0 for each of the scores from `first` on.
  void Read(const Frame& frame, uint64_t first, int64_t count, float* factors) const;

  double keep = 1;
  Operand mask;  // A bit for each score, set if it is kept. Without it they are drawn.
  RandomDrops drawn;
  std::vector<uint64_t> first_scores;  // of each joined sequence
};

// Each softmax's largest score, and its sum of exponentials, for the backward pass.
struct Statistics {
  static constexpr int64_t kCopies = 8;  // The card repeats each to fill a vector.

  Operand maxima, sums;
  bool are_by_token = false;  // Otherwise each sequence has them head by head.
};

// Queries that belong to no sequence, or see no key, get zeros and a log sum of -infinity.
struct AttentionPlan {
  int64_t heads() const { return key_heads * group; }
  // The keys that a query may see, whatever the mask says.
  Range BandOf(int64_t sequence, int64_t query_index) const;
  Range BandOf(int64_t sequence, Range some_queries) const {
    return {BandOf(sequence, some_queries.begin).begin, BandOf(sequence, some_queries.end - 1).end};
  }
  uint64_t NumberOfScore(int64_t sequence, int64_t head, int64_t query_index, int64_t key_index) const;
  // Where the first copy of a query's statistic lies.
  int64_t StatisticOf(int64_t sequence, int64_t head, int64_t query_index) const;
  Matrix QueriesIn(const Heads& tensor, const Frame& frame, int64_t sequence, int64_t head,
                   int64_t first) const {
    return tensor.At(frame, queries.BatchOf(sequence), head, queries[sequence].begin + first);
  }
  Matrix KeysIn(const Heads& tensor, const Frame& frame, int64_t sequence, int64_t key_head,
                int64_t first) const;
  // Fills the tokens of a tensor that belong to none of its sequences.
  void FillPadding(const Frame& frame, const Heads& tensor, const Sequences& tokens, int64_t head_count,
                   int64_t width, float filler) const;

  Heads query, key, value, out;
  Heads query_rope, key_rope;  // optional; their product is added to that of query and key
  Heads log_sums;              // optional, of width 1
  Heads shift, mask;           // optional, by sequence, head, query and key; non-zero in the mask hides
  Pages pages;                 // optional
  Strip sinks;                 // optional: one more score for each head, which has no value
  Statistics statistics;       // optional
  Dropout dropout;
  int64_t sequences;
  Sequences queries, keys;
  int64_t key_heads;
  int64_t group;  // the query heads for each key head
  int64_t key_width;
  int64_t value_width;
  int64_t rope_width;
  Band band;
  float scale;
  float shift_scale;
};

// Of a tile.
constexpr int64_t kMostQueries = 192;
constexpr int64_t kMostKeys = 256;

// A tile of wider heads would not fit the thread's scratch.
constexpr int64_t kWidestHead = 4096;

// A tile at a time, in memory that does not grow with the sequences.
void Attend(const AttentionPlan& plan, const Frame& frame);

}  // namespace foothill
