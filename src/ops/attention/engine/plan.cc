#include "ops/attention/engine/plan.h"

namespace foothill {

void Dropout::Read(const Frame& frame, uint64_t first, int64_t count, float* factors) const {
  const auto kept = static_cast<float>(1 / keep);
  if (!mask) return drawn.Draw(first, count, kept, factors);
  const auto* bits = frame.Get<uint8_t>(mask);
  for (int64_t i = 0; i < count; ++i)
    factors[i] = static_cast<float>(bits[(first + i) / 8] >> (first + i) % 8 & 1) * kept;
}

Range AttentionPlan::BandOf(int64_t sequence, int64_t query_index) const {
  const int64_t count = keys[sequence].size();
  const int64_t centre = query_index + (band.aligns_ends ? count - queries[sequence].size() : 0);
  return Range{centre - band.before, centre + band.after + 1}.Within({0, count});
}

uint64_t AttentionPlan::NumberOfScore(int64_t sequence, int64_t head, int64_t query_index,
                                      int64_t key_index) const {
  const uint64_t rows = queries[sequence].size(), columns = keys[sequence].size();
  const uint64_t first =
      queries.are_joined ? dropout.first_scores[sequence] : sequence * heads() * rows * columns;
  return first + (head * rows + query_index) * columns + key_index;
}

int64_t AttentionPlan::StatisticOf(int64_t sequence, int64_t head, int64_t query_index) const {
  const Range tokens = queries[sequence];
  const int64_t first = (queries.BatchOf(sequence) * queries.capacity + tokens.begin) * heads();
  return Statistics::kCopies * (first + (statistics.are_by_token ? query_index * heads() + head
                                                                 : head * tokens.size() + query_index));
}

Matrix AttentionPlan::KeysIn(const Heads& tensor, const Frame& frame, int64_t sequence, int64_t key_head,
                             int64_t first) const {
  if (!pages.table) return tensor.At(frame, keys.BatchOf(sequence), key_head, keys[sequence].begin + first);
  return tensor.At(frame, *pages.table.At<int32_t>(frame, sequence, first / pages.size), key_head,
                   first % pages.size);
}

void AttentionPlan::FillPadding(const Frame& frame, const Heads& tensor, const Sequences& tokens,
                                int64_t head_count, int64_t width, float filler) const {
  for (int64_t sequence = tokens.are_joined ? sequences - 1 : 0; tensor && sequence < sequences; ++sequence) {
    const int64_t first = tokens[sequence].end;
    for (int64_t head = 0; first < tokens.capacity && head < head_count; ++head)
      Convert(tensor.At(frame, tokens.BatchOf(sequence), head, first), {&filler, ACL_FLOAT, 0, 0},
              tokens.capacity - first, width);
  }
}

}  // namespace foothill
