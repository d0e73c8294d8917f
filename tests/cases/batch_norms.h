#pragma once

#include "support/registry.h"

namespace foothill::test {

struct BatchNormSpec {
  aclDataType dtype;
  Dims shape;
  bool float32_parameters = true;
  bool training = true;
  Interval values = {};
  int channel_dim = 1;  // Another one needs a format tag on x.
};

void BatchNormReduce(Case& c, const BatchNormSpec& spec);
void BatchNormStats(Case& c, const BatchNormSpec& spec);
void BatchNorm(Case& c, const BatchNormSpec& spec);
void BatchNormElemt(Case& c, const BatchNormSpec& spec);
void BatchNormBackward(Case& c, const BatchNormSpec& spec);
void BatchNormReduceBackward(Case& c, const BatchNormSpec& spec);
void BatchNormElemtBackward(Case& c, const BatchNormSpec& spec);

void BatchNormGatherStatsWithCounts(Case& c, int64_t ranks, int64_t channels,
                                    aclDataType count_type = ACL_FLOAT);
void SyncBatchNormGatherStats(Case& c, int64_t ranks, int64_t channels, aclDataType count_type = ACL_INT32);

// The strides that put dimension 1 innermost.
Dims ChannelsLastStrides(const Dims& shape);

}  // namespace foothill::test
