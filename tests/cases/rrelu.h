#pragma once

#include "support/registry.h"

namespace foothill::test {

struct RReluSpec {
  aclDataType dtype;
  Dims shape;
  bool training = true;
  bool in_place = false;
  double lower = 0.125;
  double upper = 1.0 / 3;
  int64_t seed = 42;
  int64_t offset = 0;
  std::optional<Dims> noise_shape;
  aclDataType bound_type = ACL_DOUBLE;
};

// Word `index` of the sequence that the operator's page defines.
uint32_t RandomWord(uint64_t seed, uint64_t index);

void RRelu(Case& c, const RReluSpec& spec);

}  // namespace foothill::test
