#pragma once

#include "support/registry.h"

namespace foothill::test {

struct RowNormSpec {
  aclDataType dtype;
  Dims shape;
  bool float32_weights = false;
  int row_rank = 1;                  // for the norms that are not adaptive
  bool scale_keeps_row_dim = false;  // for the adaptive ones: [B, 1, H] and not [B, H]
  Interval values = {};
};

void AdaLayerNorm(Case& c, const RowNormSpec& spec);
void AdaLayerNormV2(Case& c, const RowNormSpec& spec);
void LayerNorm(Case& c, const RowNormSpec& spec);
void RmsNorm(Case& c, const RowNormSpec& spec);
void AddRmsNorm(Case& c, const RowNormSpec& spec);

void AdaLayerNormBackward(Case& c, const RowNormSpec& spec);
void LayerNormBackward(Case& c, const RowNormSpec& spec);
void RmsNormGrad(Case& c, const RowNormSpec& spec);

}  // namespace foothill::test
