// What the forms of attention for inference have in common: layouts, lengths, masks and pages.
#pragma once

#include "plan/planner.h"

namespace foothill {

// Named as in the prototypes.
struct AttentionArguments {
  Tensor query, key, value;
  const aclTensor* pse_shift;
  const aclTensor* atten_mask;
  const aclIntArray* actual_seq_lengths;
  const aclIntArray* actual_seq_lengths_kv;
  int64_t num_heads;
  double scale_value;
  int64_t pre_tokens;
  int64_t next_tokens;
  const char* input_layout;
  int64_t num_key_value_heads;
  int64_t sparse_mode;
  int64_t inner_precise;
  const aclTensor* attention_out;
  const aclTensor* block_table = nullptr;
  int64_t block_size = 0;
  Tensor softmax_lse;
};

void PlanAttention(Planner& planner, const AttentionArguments& arguments);

}  // namespace foothill
