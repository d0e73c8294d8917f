// What every form of attention has in common: layouts, lengths, masks and pages.
#pragma once

#include "ops/attention/engine/plan.h"
#include "ops/attention/layout.h"

namespace foothill {

// A value, and the argument that it came from.
template <class T>
struct Given {
  const char* name;
  T value;
};

struct AttentionArguments {
  Tensor query, key, value, out;
  Tensor shift, mask;
  Given<const aclIntArray*> query_lengths, key_lengths;
  Given<int64_t> heads, key_heads;
  std::string_view letters, out_letters;
  double scale;
  int64_t pre_tokens;
  int64_t next_tokens;
  int64_t sparse_mode;
  int64_t inner_precise;
  // It scales the shift, keeps mode 0's mask within the two counts of tokens, and lets running totals end in
  // zeros.
  bool is_training = false;
  Tensor block_table;
  int64_t block_size = 0;
  Tensor query_rope, key_rope;
  Tensor sinks;
};

// Checks the arguments. The caller adds what is particular to its form.
AttentionPlan ReadAttention(Planner& planner, const AttentionArguments& arguments);

}  // namespace foothill
