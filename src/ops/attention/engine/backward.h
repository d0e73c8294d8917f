// The gradients of attention. The weights are computed anew from the statistics, a tile at a time.
#pragma once

#include "ops/attention/engine/plan.h"

namespace foothill {

// Views by batch, head, token and width, but for the sinks'. The last two may be absent.
struct AttentionGradients {
  Heads out, query, key, value, shift;
  Strip sinks;
};

// `forward` has the output and statistics as inputs. The shift's gradient must be zero beforehand.
void PlanAttentionBackward(Planner& planner, AttentionPlan forward, const AttentionGradients& gradients);

}  // namespace foothill
