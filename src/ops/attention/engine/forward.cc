#include <algorithm>
#include <cmath>

#include "core/gemm/gemm.h"
#include "core/parallel.h"
#include "ops/attention/engine/bias.h"
#include "ops/attention/engine/running_softmax.h"

namespace foothill {
namespace {

constexpr int64_t kMostRowElements = 24 << 10;
constexpr int64_t kMostJoinedElements = 64 << 10;

int64_t WidestOf(const AttentionPlan& plan) {
  return std::max({plan.key_width, plan.value_width, plan.rope_width});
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
        bias_(plan, frame, sequence, heads, queries, scratch_),
        query_(ReadQueries(plan.query, plan.key_width)),
        query_rope_(plan.query_rope ? ReadQueries(plan.query_rope, plan.rope_width) : Matrix{}),
        scores_(scratch_.Take<float>(rows_ * kMostKeys)),
        piece_(scratch_.Take<float>(rows_ * plan.value_width)),
        total_(scratch_.Take<float>(rows_ * plan.value_width)),
        softmax_(scratch_.Take<RunningSoftmax>(rows_)) {
    std::uninitialized_fill_n(softmax_, rows_, RunningSoftmax());
    std::fill_n(total_, rows_ * plan.value_width, 0.0F);
  }

  void Run() {
    if (plan_.sinks) StartFromSinks();
    const bool is_tiled = plan_.key.piece_width > 0;
    const int64_t step = is_tiled ? std::min(kMostKeys, kMostJoinedElements / WidestOf(plan_)) : kMostKeys;
    const Range keys = plan_.BandOf(sequence_, queries_);
    for (int64_t first = keys.begin, end = 0; first < keys.end; first = end) {
      end = std::min(first + step, keys.end);
      if (plan_.pages.table) end = std::min(end, RoundUp(first + 1, plan_.pages.size));
      if (const Range seen = bias_.Read({first, end}); seen.size() > 0) AddKeys(seen);
    }
    Deliver();
  }

 private:
  int64_t HeadOf(int64_t row) const { return heads_.begin + row / queries_.size(); }
  int64_t QueryOf(int64_t row) const { return queries_.begin + row % queries_.size(); }

  // body(where the head's queries lie in the tensor, and in the dense buffer)
  template <class Body>
  void ForEachHead(const Heads& tensor, float* buffer, int64_t width, const Body& body) const {
    for (int64_t head = heads_.begin; head < heads_.end; ++head, buffer += queries_.size() * width)
      body(plan_.QueriesIn(tensor, frame_, sequence_, head, queries_.begin),
           Matrix{buffer, ACL_FLOAT, 1, width});
  }

  Matrix ReadQueries(const Heads& source, int64_t width) {
    auto* buffer = scratch_.Take<float>(rows_ * width);
    ForEachHead(source, buffer, width, [&](const Matrix& tensor, const Matrix& rows) {
      Convert(rows, tensor, queries_.size(), width);
    });
    return {buffer, ACL_FLOAT, 1, width};
  }

  void WriteQueries(const Heads& target, float* buffer, int64_t width) const {
    ForEachHead(target, buffer, width, [&](const Matrix& tensor, const Matrix& rows) {
      Convert(tensor, rows, queries_.size(), width);
    });
  }

  void StartFromSinks() {
    for (int64_t row = 0; row < rows_; ++row) {
      float copy = 0;
      const float sink = *plan_.sinks.Read(frame_, HeadOf(row), 1, &copy);
      if (sink != kHidden) softmax_[row] = {.shift = sink, .sum = 1};
    }
  }

  // The pieces of a tiled cache are first joined, in `scratch`.
  Matrix ReadKeys(const Heads& cache, Range keys, int64_t width, ThreadScratch& scratch) const {
    const Matrix stored = plan_.KeysIn(cache, frame_, sequence_, heads_.begin / plan_.group, keys.begin);
    if (cache.piece_width == 0) return stored;
    const Matrix joined{scratch.Take<float>(keys.size() * width), stored.dtype, 1, width};
    const Matrix pieces{stored.data, stored.dtype, cache.piece_stride};
    for (int64_t i = 0; i < width / cache.piece_width; ++i)
      Convert(joined.From(0, i * cache.piece_width),
              {pieces.From(0, i).data, stored.dtype, stored.column_stride, stored.row_stride}, keys.size(),
              cache.piece_width);
    return joined;
  }

  void AddKeys(Range keys) {
    const Matrix scores{scores_, ACL_FLOAT, 1, kMostKeys};
    const auto multiply = [&](const Matrix& queries, const Heads& cache, int64_t width,
                              const Matrix& addend) {
      ThreadScratch scratch;
      Multiply({{rows_, keys.size(), width},
                queries,
                ReadKeys(cache, keys, width, scratch).Transposed(),
                scores,
                addend});
    };
    multiply(query_, plan_.key, plan_.key_width, {});
    if (plan_.key_rope) multiply(query_rope_, plan_.key_rope, plan_.rope_width, scores);
    for (int64_t query = 0; query < queries_.size(); ++query) {
      const Range band = plan_.BandOf(sequence_, queries_.begin + query).Within(keys).Shifted(-keys.begin);
      for (int64_t row = query; row < rows_; row += queries_.size())
        softmax_[row].Advance(scores_ + row * kMostKeys, keys.size(), band, plan_.scale, bias_.Of(row));
    }
    if (plan_.dropout) Drop(keys);
    ThreadScratch scratch;
    const int64_t width = plan_.value_width;
    Multiply({{rows_, width, keys.size()},
              scores,
              ReadKeys(plan_.value, keys, width, scratch),
              {piece_, ACL_FLOAT, 1, width}});
    for (int64_t row = 0; row < rows_; ++row)
      softmax_[row].Accumulate(total_ + row * width, piece_ + row * width, width);
  }

  void Drop(Range keys) {
    std::array<float, kMostKeys> factors;
    for (int64_t row = 0; row < rows_; ++row) {
      plan_.dropout.Read(frame_, plan_.NumberOfScore(sequence_, HeadOf(row), QueryOf(row), keys.begin),
                         keys.size(), factors.data());
      for (int64_t i = 0; i < keys.size(); ++i) scores_[row * kMostKeys + i] *= factors[i];
    }
  }

  void Deliver() {
    const int64_t width = plan_.value_width;
    for (int64_t row = 0; row < rows_; ++row) softmax_[row].Normalize(total_ + row * width, width);
    WriteQueries(plan_.out, total_, width);
    for (int64_t row = 0; row < rows_ && plan_.statistics.sums; ++row) {
      const int64_t at = plan_.StatisticOf(sequence_, HeadOf(row), QueryOf(row));
      std::fill_n(frame_.Get<float>(plan_.statistics.maxima) + at, Statistics::kCopies, softmax_[row].shift);
      std::fill_n(frame_.Get<float>(plan_.statistics.sums) + at, Statistics::kCopies,
                  static_cast<float>(softmax_[row].sum));
    }
    if (!plan_.log_sums) return;
    for (int64_t row = 0; row < rows_; ++row)
      scores_[row] = static_cast<float>(softmax_[row].shift + std::log(softmax_[row].sum));
    WriteQueries(plan_.log_sums, scores_, 1);
  }

  const AttentionPlan& plan_;
  const Frame& frame_;
  const int64_t sequence_;
  const Range heads_;
  const Range queries_;
  const int64_t rows_;
  ThreadScratch scratch_;
  Bias bias_;
  Matrix query_;
  Matrix query_rope_;
  float* scores_;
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
  plan.FillPadding(frame, plan.out, plan.queries, plan.heads(), plan.value_width, 0);
  plan.FillPadding(frame, plan.log_sums, plan.queries, plan.heads(), 1, kHidden);
  if (!plan.statistics.sums || !plan.queries.are_joined) return;
  const int64_t per_token = plan.heads() * Statistics::kCopies;
  const int64_t first = plan.queries.lengths.back() * per_token, end = plan.queries.capacity * per_token;
  std::fill_n(frame.Get<float>(plan.statistics.maxima) + first, end - first, RunningSoftmax().shift);
  std::fill_n(frame.Get<float>(plan.statistics.sums) + first, end - first, 0.0F);
}

}  // namespace

void Attend(const AttentionPlan& plan, const Frame& frame) {
  if (plan.pages.table) CheckPages(plan, frame);
  FillPadding(plan, frame);
  const int64_t most_rows = std::min(kMostQueries, kMostRowElements / WidestOf(plan));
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
