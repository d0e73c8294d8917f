#pragma once

#include "support/registry.h"

namespace foothill::test {

void DequantBias(Case& c, aclDataType out_type, aclDataType bias_type, int64_t rows, int64_t columns);

void DynamicQuant(Case& c, aclDataType dtype, const Dims& shape);
// With no groups, groupIndexOptional is null.
void DynamicQuantV2(Case& c, aclDataType dtype, const Dims& shape,
                    const std::vector<double>& group_ends = {});

}  // namespace foothill::test
