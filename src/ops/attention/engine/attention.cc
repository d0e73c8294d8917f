#include "ops/attention/engine/attention.h"

#include <algorithm>
#include <cmath>

#include "core/gemm/gemm.h"
#include "core/parallel.h"
#include "core/thread_scratch.h"
#include "ops/attention/engine/running_softmax.h"

namespace foothill {
namespace {

constexpr int64_t kMostRows = 192;
constexpr int64_t kMostRowElements = 24 << 10;
constexpr int64_t kMostKeys = 256;

Range Spanning(Range a, Range b) {
  if (a.size() <= 0 || b.size() <= 0) return a.size() > 0 ? a : b;
  return {std::min(a.begin, b.begin), std::max(a.end, b.end)};
}

// Some queries of some heads that share a key head. It has a row for each query of each head in turn.
class Tile {
 public:
  Tile(const AttentionPlan& plan, const Frame& frame, int64_t sequence, Range heads, Range queries)
      : plan_(plan),
        frame_(frame),
        sequence_(sequence),
        heads_(heads),
        queries_(queries),
        rows_(heads.size() * queries.size()),
        bias_rows_(plan.shift.head_stride == 0 && plan.mask.head_stride == 0 ? queries.size() : rows_),
        query_(scratch_.Take<float>(rows_ * plan.key_width)),
        scores_(scratch_.Take<float>(rows_ * kMostKeys)),
        bias_(plan.shift || plan.mask ? scratch_.Take<float>(bias_rows_ * kMostKeys) : nullptr),
        piece_(scratch_.Take<float>(rows_ * plan.value_width)),
        total_(scratch_.Take<float>(rows_ * plan.value_width)),
        softmax_(scratch_.Take<RunningSoftmax>(rows_)) {
    std::uninitialized_fill_n(softmax_, rows_, RunningSoftmax());
    std::fill_n(total_, rows_ * plan.value_width, 0.0F);
  }

  void Run() {
    ForEachHead(plan_.query, query_, plan_.key_width, [&](const Matrix& tensor, const Matrix& rows) {
      Convert(rows, tensor, queries_.size(), plan_.key_width);
    });
    const Range keys{BandOf(queries_.begin).begin, BandOf(queries_.end - 1).end};
    for (int64_t first = keys.begin, end = 0; first < keys.end; first = end) {
      end = std::min(first + kMostKeys, keys.end);
      if (plan_.pages.table) end = std::min(end, RoundUp(first + 1, plan_.pages.size));
      const Range needed = ReadBias({first, end});
      if (needed.size() > 0) AddKeys(needed.Shifted(first), needed.begin);
    }
    Deliver();
  }

 private:
  // body(where the head's queries lie in the tensor, and in the dense buffer)
  template <class Body>
  void ForEachHead(const Heads& tensor, float* buffer, int64_t width, const Body& body) const {
    const int64_t token = plan_.queries[sequence_].begin + queries_.begin;
    for (int64_t head = heads_.begin; head < heads_.end; ++head, buffer += queries_.size() * width)
      body(tensor.At(frame_, plan_.queries.BatchOf(sequence_), head, token),
           Matrix{buffer, ACL_FLOAT, 1, width});
  }

  Range BandOf(int64_t query) const {
    const int64_t keys = plan_.keys[sequence_].size();
    const int64_t centre = query + (plan_.band.aligns_ends ? keys - plan_.queries[sequence_].size() : 0);
    return Range{centre - plan_.band.before, centre + plan_.band.after + 1}.Within({0, keys});
  }

  // Merges the shift and the mask. Returns the part of the keys, counted from their first, that any row may
  // see.
  Range ReadBias(Range keys) {
    if (bias_ == nullptr) return {0, keys.size()};
    for (int64_t row = 0, head = heads_.begin; row < bias_rows_; row += queries_.size(), ++head) {
      float* bias = bias_ + row * kMostKeys;
      const auto part_of = [&](const Heads& tensor) {
        return tensor.At(frame_, sequence_, head, queries_.begin).From(0, keys.begin);
      };
      if (plan_.shift) {
        Convert({bias, ACL_FLOAT, 1, kMostKeys}, part_of(plan_.shift), queries_.size(), keys.size());
      } else {
        std::fill_n(bias, queries_.size() * kMostKeys, 0.0F);
      }
      if (plan_.mask) Hide(bias, part_of(plan_.mask), keys.size());
    }
    Range needed{0, 0};
    for (int64_t row = 0; row < bias_rows_; ++row)
      needed = Spanning(needed, NotHidden(bias_ + row * kMostKeys, keys.size()));
    return needed;
  }

  void Hide(float* bias, const Matrix& mask, int64_t keys) const {
    for (int64_t query = 0; query < queries_.size(); ++query, bias += kMostKeys) {
      const auto* hidden = static_cast<const uint8_t*>(mask.data) + query * mask.row_stride;
      for (int64_t i = 0; i < keys; ++i) bias[i] = hidden[i * mask.column_stride] != 0 ? kHidden : bias[i];
    }
  }

  Matrix CacheAt(const Heads& cache, int64_t key) const {
    const int64_t head = heads_.begin / plan_.group;
    const Pages& pages = plan_.pages;
    if (pages.table)
      return cache.At(frame_, *pages.table.At<int32_t>(frame_, sequence_, key / pages.size), head,
                      key % pages.size);
    return cache.At(frame_, plan_.keys.BatchOf(sequence_), head, plan_.keys[sequence_].begin + key);
  }

  void AddKeys(Range keys, int64_t first_bias) {
    const Matrix scores{scores_, ACL_FLOAT, 1, kMostKeys};
    Multiply({{rows_, keys.size(), plan_.key_width},
              {query_, ACL_FLOAT, 1, plan_.key_width},
              CacheAt(plan_.key, keys.begin).Transposed(),
              scores});
    for (int64_t query = 0; query < queries_.size(); ++query) {
      const Range band = BandOf(queries_.begin + query).Within(keys);
      for (int64_t row = query; row < rows_; row += queries_.size()) {
        const float* bias =
            bias_ != nullptr ? bias_ + (row < bias_rows_ ? row : query) * kMostKeys + first_bias : nullptr;
        softmax_[row].Advance(scores_ + row * kMostKeys, keys.size(), band.Shifted(-keys.begin), plan_.scale,
                              bias);
      }
    }
    const int64_t width = plan_.value_width;
    Multiply({{rows_, width, keys.size()},
              scores,
              CacheAt(plan_.value, keys.begin),
              {piece_, ACL_FLOAT, 1, width}});
    for (int64_t row = 0; row < rows_; ++row)
      softmax_[row].Accumulate(total_ + row * width, piece_ + row * width, width);
  }

  void Deliver() {
    const int64_t width = plan_.value_width;
    for (int64_t row = 0; row < rows_; ++row) softmax_[row].Normalize(total_ + row * width, width);
    ForEachHead(plan_.out, total_, width, [&](const Matrix& tensor, const Matrix& rows) {
      Convert(tensor, rows, queries_.size(), width);
    });
    if (!plan_.log_sums) return;
    for (int64_t row = 0; row < rows_; ++row)
      scores_[row] = static_cast<float>(softmax_[row].shift + std::log(softmax_[row].sum));
    ForEachHead(plan_.log_sums, scores_, 1,
                [&](const Matrix& tensor, const Matrix& rows) { Convert(tensor, rows, queries_.size(), 1); });
  }

  const AttentionPlan& plan_;
  const Frame& frame_;
  const int64_t sequence_;
  const Range heads_;
  const Range queries_;
  const int64_t rows_;
  const int64_t bias_rows_;  // Heads that have the same bias share it.
  ThreadScratch scratch_;
  float* query_;
  float* scores_;
  float* bias_;
  float* piece_;
  float* total_;
  RunningSoftmax* softmax_;
};

void CheckPages(const AttentionPlan& plan, const Frame& frame) {
  const Pages& pages = plan.pages;
  for (int64_t sequence = 0; sequence < plan.sequences; ++sequence) {
    for (int64_t i = 0; i < DivideRoundingUp(plan.keys[sequence].size(), pages.size); ++i) {
      const int32_t page = *pages.table.At<int32_t>(frame, sequence, i);
      Require(page >= 0 && page < pages.count, "blockTable[", sequence, ", ", i, "] is ", page,
              ", but key has ", pages.count, " blocks");
    }
  }
}

void FillPadding(const AttentionPlan& plan, const Frame& frame) {
  const Sequences& queries = plan.queries;
  for (int64_t sequence = queries.are_joined ? plan.sequences - 1 : 0; sequence < plan.sequences;
       ++sequence) {
    const int64_t first = queries[sequence].end;
    const auto fill = [&](const Heads& tensor, int64_t width, float value) {
      for (int64_t head = 0; tensor && first < queries.capacity && head < plan.key_heads * plan.group; ++head)
        Convert(tensor.At(frame, queries.BatchOf(sequence), head, first), {&value, ACL_FLOAT, 0, 0},
                queries.capacity - first, width);
    };
    fill(plan.out, plan.value_width, 0);
    fill(plan.log_sums, 1, kHidden);
  }
}

}  // namespace

void Attend(const AttentionPlan& plan, const Frame& frame) {
  if (plan.pages.table) CheckPages(plan, frame);
  FillPadding(plan, frame);
  const int64_t most_rows =
      std::min(kMostRows, kMostRowElements / std::max(plan.key_width, plan.value_width));
  const Partition head_parts = Partition::AtMost(plan.group, most_rows);
  const Partition query_parts = Partition::AtMost(plan.queries.longest, most_rows / head_parts.size);
  const int64_t grain = std::max<int64_t>(
      kChunkElements / (head_parts.size * query_parts.size * plan.key_width) / (plan.keys.longest + 1), 1);
  const int64_t tiles_per_key_head = head_parts.count * query_parts.count;
  ParallelRanges(plan.sequences * plan.key_heads * tiles_per_key_head, grain,
                 [&](int64_t begin, int64_t end) {
                   for (int64_t i = begin; i < end; ++i) {
                     const int64_t sequence = i / tiles_per_key_head / plan.key_heads;
                     const int64_t first_head = i / tiles_per_key_head % plan.key_heads * plan.group;
                     const Range heads = head_parts[i % head_parts.count];
                     // Under a causal mask the last queries take longest, so they go first.
                     const Range queries =
                         query_parts[query_parts.count - 1 - i / head_parts.count % query_parts.count].Within(
                             {0, plan.queries[sequence].size()});
                     if (queries.size() > 0)
                       Tile(plan, frame, sequence, heads.Shifted(first_head), queries).Run();
                   }
                 });
}

}  // namespace foothill
