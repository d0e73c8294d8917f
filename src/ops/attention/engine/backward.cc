#include "ops/attention/engine/backward.h"

#include <cmath>

#include "core/gemm/gemm.h"
#include "core/parallel.h"
#include "ops/attention/engine/bias.h"
#include "ops/attention/engine/running_softmax.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/attention/engine/backward.cc"
#include <hwy/foreach_target.h>

#include "core/simd/fold-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

// Turns a query's products with the keys into the weights that met the values, and its output gradient's
// products with the values into the gradients of those first products. `bias` and `kept` may be null.
void DifferentiateSoftmax(float* weights, float* slopes, int64_t count, Range visible, float scale,
                          const FinishedSoftmax& softmax, const float* bias, const float* kept) {
  for (float* row : {weights, slopes}) {
    std::fill(row, row + visible.begin, 0.0F);
    std::fill(row + visible.end, row + count, 0.0F);
  }
  const Floats shift = Splat(softmax.shift), inverse_sum = Splat(softmax.inverse_sum),
               mean = Splat(softmax.mean_slope);
  ForEachVector(visible.size(), [&](int64_t j, auto lanes) FOOTHILL_INLINE {
    const int64_t i = visible.begin + j;
    const Floats added = bias != nullptr ? Load(bias + i, lanes) : Zeros();
    const Floats score = hn::MulAdd(Load(weights + i, lanes), Splat(scale), added);
    const Floats weight = hn::IfThenZeroElse(added == Splat(kHidden), math::Exp(score - shift) * inverse_sum);
    const Floats factor = kept != nullptr ? Load(kept + i, lanes) : Splat(1);
    Store(weight * factor, weights + i, lanes);
    Store(weight * Splat(scale) * hn::MulSub(Load(slopes + i, lanes), factor, mean), slopes + i, lanes);
  });
}

float Dot(const float* a, const float* b, int64_t count) {
  return Fold<Adding>(
      count, [&](int64_t i, auto lanes) FOOTHILL_INLINE { return Load(a + i, lanes) * Load(b + i, lanes); });
}

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foothill {
namespace {

constexpr int64_t kMostKeyElements = 64 << 10;

// The keys of a sequence and key head are dealt to `hands` tasks. Each sums its own part of the queries'
// gradients, so that no order of additions depends on the threads.
struct Plan : AttentionPlan {
  // Over every batch, head and token.
  int64_t RowOf(int64_t sequence, int64_t head, int64_t query_index) const {
    return (queries.BatchOf(sequence) * heads() + head) * queries.capacity + queries[sequence].begin +
           query_index;
  }
  Matrix PartOf(const Frame& frame, int64_t hand, int64_t row) const {
    return {frame.Get(query_parts) + (hand * rows + row) * key_width, ACL_FLOAT, 1, key_width};
  }
  // body(sequence, head)
  void ForEachHead(FunctionRef<void(int64_t, int64_t)> body) const {
    ParallelRanges(sequences * heads(), kChunkElements / (queries.longest * key_width + 1) + 1,
                   [&](int64_t begin, int64_t end) {
                     for (int64_t i = begin; i < end; ++i) body(i / heads(), i % heads());
                   });
  }

  AttentionGradients gradients;
  int64_t hands;
  int64_t rows;
  Scratch<float> query_parts;
  Scratch<FinishedSoftmax> softmaxes;
};

void ReadSoftmaxes(const Plan& plan, const Frame& frame, int64_t sequence, int64_t head) {
  ThreadScratch scratch;
  const int64_t width = plan.value_width;
  auto* out = scratch.Take<float>(width);
  auto* slope = scratch.Take<float>(width);
  for (int64_t query = 0; query < plan.queries[sequence].size(); ++query) {
    Convert({out, ACL_FLOAT}, plan.QueriesIn(plan.out, frame, sequence, head, query), 1, width);
    Convert({slope, ACL_FLOAT}, plan.QueriesIn(plan.gradients.out, frame, sequence, head, query), 1, width);
    const int64_t at = plan.StatisticOf(sequence, head, query);
    const float sum = frame.Get<float>(plan.statistics.sums)[at];
    frame.Get(plan.softmaxes)[plan.RowOf(sequence, head, query)] = {
        frame.Get<float>(plan.statistics.maxima)[at], sum == 0 ? 0 : 1 / sum,
        FOOTHILL_DISPATCH(Dot)(out, slope, width)};
  }
  for (int64_t hand = 0; hand < plan.hands; ++hand)
    std::fill_n(static_cast<float*>(plan.PartOf(frame, hand, plan.RowOf(sequence, head, 0)).data),
                plan.queries[sequence].size() * plan.key_width, 0.0F);
}

// Some keys of one key head, which meet every query that sees them.
class KeyTile {
 public:
  KeyTile(const Plan& plan, const Frame& frame, int64_t sequence, int64_t key_head, Range keys, int64_t hand)
      : plan_(plan),
        frame_(frame),
        sequence_(sequence),
        key_head_(key_head),
        keys_(keys),
        hand_(hand),
        weights_(scratch_.Take<float>(kMostQueries * kMostKeys)),
        slopes_(scratch_.Take<float>(kMostQueries * kMostKeys)),
        key_sums_(Zeros(plan.key_width)),
        value_sums_(Zeros(plan.value_width)) {}

  void Run() {
    const Partition parts = Partition::AtMost(plan_.queries[sequence_].size(), kMostQueries);
    for (int64_t head = key_head_ * plan_.group; head < (key_head_ + 1) * plan_.group; ++head) {
      for (int64_t part = 0; part < parts.count; ++part) {
        if (const Range queries = Seeing(parts[part]); queries.size() > 0) AddQueries(head, queries);
      }
    }
    Convert(KeysIn(plan_.gradients.key, keys_), key_sums_, keys_.size(), plan_.key_width);
    Convert(KeysIn(plan_.gradients.value, keys_), value_sums_, keys_.size(), plan_.value_width);
  }

 private:
  Matrix Zeros(int64_t width) {
    auto* sums = scratch_.Take<float>(keys_.size() * width);
    std::fill_n(sums, keys_.size() * width, 0.0F);
    return {sums, ACL_FLOAT, 1, width};
  }

  Matrix KeysIn(const Heads& tensor, Range keys) const {
    return plan_.KeysIn(tensor, frame_, sequence_, key_head_, keys.begin);
  }

  // Those whose bands reach these keys.
  Range Seeing(Range queries) const {
    if (plan_.BandOf(sequence_, queries).Within(keys_).size() == 0) return {};
    const auto is_blind = [&](int64_t query) {
      return plan_.BandOf(sequence_, query).Within(keys_).size() == 0;
    };
    while (queries.size() > 0 && is_blind(queries.begin)) ++queries.begin;
    while (queries.size() > 0 && is_blind(queries.end - 1)) --queries.end;
    return queries;
  }

  void AddQueries(int64_t head, Range queries) {
    ThreadScratch scratch;
    Bias bias(plan_, frame_, sequence_, {head, head + 1}, queries, scratch);
    const Range keys = bias.Read(plan_.BandOf(sequence_, queries).Within(keys_));
    if (keys.size() == 0) return;
    const int64_t rows = queries.size(), columns = keys.size(),
                  first_row = plan_.RowOf(sequence_, head, queries.begin);
    const Matrix query = plan_.QueriesIn(plan_.query, frame_, sequence_, head, queries.begin);
    const Matrix upstream = plan_.QueriesIn(plan_.gradients.out, frame_, sequence_, head, queries.begin);
    const Matrix weights{weights_, ACL_FLOAT, 1, kMostKeys}, slopes{slopes_, ACL_FLOAT, 1, kMostKeys};
    Multiply({{rows, columns, plan_.key_width}, query, KeysIn(plan_.key, keys).Transposed(), weights});
    Multiply({{rows, columns, plan_.value_width}, upstream, KeysIn(plan_.value, keys).Transposed(), slopes});

    float* kept = plan_.dropout ? scratch.Take<float>(kMostKeys) : nullptr;
    for (int64_t row = 0; row < rows; ++row) {
      if (kept != nullptr)
        plan_.dropout.Read(frame_, plan_.NumberOfScore(sequence_, head, queries.begin + row, keys.begin),
                           columns, kept);
      const Range band = plan_.BandOf(sequence_, queries.begin + row).Within(keys).Shifted(-keys.begin);
      const auto differentiate = FOOTHILL_DISPATCH(DifferentiateSoftmax);
      differentiate(weights_ + row * kMostKeys, slopes_ + row * kMostKeys, columns, band, plan_.scale,
                    frame_.Get(plan_.softmaxes)[first_row + row], bias.Of(row), kept);
    }

    const auto add = [](const ProductShape& shape, const Matrix& left, const Matrix& right,
                        const Matrix& sums) {
      Multiply({shape, left, right, sums, sums});
    };
    add({columns, plan_.value_width, rows}, weights.Transposed(), upstream,
        value_sums_.From(keys.begin - keys_.begin, 0));
    add({columns, plan_.key_width, rows}, slopes.Transposed(), query,
        key_sums_.From(keys.begin - keys_.begin, 0));
    add({rows, plan_.key_width, columns}, slopes, KeysIn(plan_.key, keys),
        plan_.PartOf(frame_, hand_, first_row));
    if (plan_.gradients.shift)
      Convert(plan_.gradients.shift.At(frame_, sequence_, head, queries.begin).From(0, keys.begin), slopes,
              rows, columns);
  }

  const Plan& plan_;
  const Frame& frame_;
  const int64_t sequence_;
  const int64_t key_head_;
  const Range keys_;
  const int64_t hand_;
  ThreadScratch scratch_;
  float* weights_;
  float* slopes_;
  Matrix key_sums_;
  Matrix value_sums_;
};

void DeliverQueries(const Plan& plan, const Frame& frame, int64_t sequence, int64_t head) {
  const int64_t count = plan.queries[sequence].size();
  if (count == 0) return;
  const auto part = [&](int64_t hand) { return plan.PartOf(frame, hand, plan.RowOf(sequence, head, 0)); };
  auto* total = static_cast<float*>(part(0).data);
  for (int64_t hand = 1; hand < plan.hands; ++hand)
    std::transform(total, total + count * plan.key_width, static_cast<const float*>(part(hand).data), total,
                   std::plus());
  Convert(plan.QueriesIn(plan.gradients.query, frame, sequence, head, 0), part(0), count, plan.key_width);
}

void DeliverSink(const Plan& plan, const Frame& frame, int64_t head) {
  double sink = 0, total = 0;
  plan.sinks.ReadInto(frame, head, 1, &sink);
  for (int64_t sequence = 0; sequence < plan.sequences; ++sequence) {
    for (int64_t query = 0; query < plan.queries[sequence].size(); ++query) {
      const FinishedSoftmax& softmax = frame.Get(plan.softmaxes)[plan.RowOf(sequence, head, query)];
      total -= std::exp(sink - softmax.shift) * softmax.inverse_sum * softmax.mean_slope;
    }
  }
  plan.gradients.sinks.Write(frame, head, 1, &total);
}

void AttendBackward(const Plan& plan, const Frame& frame) {
  plan.FillPadding(frame, plan.gradients.query, plan.queries, plan.heads(), plan.key_width, 0);
  plan.FillPadding(frame, plan.gradients.key, plan.keys, plan.key_heads, plan.key_width, 0);
  plan.FillPadding(frame, plan.gradients.value, plan.keys, plan.key_heads, plan.value_width, 0);
  plan.ForEachHead([&](int64_t sequence, int64_t head) { ReadSoftmaxes(plan, frame, sequence, head); });
  const int64_t most_keys =
      std::min(kMostKeys, kMostKeyElements / std::max(plan.key_width, plan.value_width) / 16 * 16);
  ParallelFor(plan.sequences * plan.key_heads * plan.hands, [&](int64_t task) {
    const int64_t hand = task % plan.hands, sequence = task / plan.hands / plan.key_heads;
    const Partition parts = Partition::AtMost(plan.keys[sequence].size(), most_keys, 16);
    for (int64_t part = hand; part < parts.count; part += plan.hands)
      KeyTile(plan, frame, sequence, task / plan.hands % plan.key_heads, parts[part], hand).Run();
  });
  plan.ForEachHead([&](int64_t sequence, int64_t head) { DeliverQueries(plan, frame, sequence, head); });
  for (int64_t head = 0; plan.gradients.sinks && head < plan.heads(); ++head) DeliverSink(plan, frame, head);
}

}  // namespace

void PlanAttentionBackward(Planner& planner, AttentionPlan forward, const AttentionGradients& gradients) {
  constexpr int64_t kTasksWanted = 16, kMostHands = 4;
  const int64_t hands =
      std::clamp<int64_t>(std::min(kTasksWanted / (forward.sequences * forward.key_heads + 1) + 1,
                                   forward.keys.longest / kMostKeys),
                          1, kMostHands);
  const int64_t rows =
      (forward.queries.are_joined ? 1 : forward.sequences) * forward.heads() * forward.queries.capacity;
  const int64_t elements = hands * rows * forward.key_width;
  planner.Run("attention backward", AttendBackward,
              {std::move(forward), gradients, hands, rows, planner.Book<float>(elements),
               planner.Book<FinishedSoftmax>(rows)});
}

}  // namespace foothill
#endif
