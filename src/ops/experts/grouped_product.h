// One product for each group. The groups' sizes may be device data.
#pragma once

#include <vector>

#include "core/gemm/gemm.h"
#include "plan/matrix.h"

namespace foothill {

// A matrix for each group, or one that they share: stacked, or cut where the groups are. Absent if there are
// no members.
struct PerGroup {
  // `first` is where the group starts along what the groups divide.
  MatrixOperand Of(int64_t group, int64_t first) const {
    if (members.empty()) return {};
    return members.size() > 1 ? members[group]
                              : members[0].Advanced(group * group_stride + first * cut_stride);
  }

  std::vector<MatrixOperand> members;
  int64_t group_stride = 0;
  int64_t cut_stride = 0;
};

enum class GroupList { kEnds, kSizes, kNumberedSizes };

struct GroupedProduct {
  PerGroup left, right, out, bias;
  PerGroup scales, offsets;  // of the weights if `left` is float, and else of the sums
  PerGroup row_scales;
  // For each group. What the groups divide has the size that the tensors fix, or else -1.
  std::vector<ProductShape> shapes;
  std::vector<int64_t> weight_group_sizes;
  bool divides_depth;
  int64_t total;  // of what they divide
  Operand list;   // dense INT64; absent if the tensors fix every size
  GroupList list_kind;
};

struct Group {
  int64_t number;
  int64_t first;
  ProductShape shape;
};

// Fails if the list does not fit the tensors.
std::vector<Group> ListGroups(const GroupedProduct& plan, const int64_t* list);

// Rows beyond the last group become zero.
void MultiplyGroups(const GroupedProduct& plan, const Frame& frame);

}  // namespace foothill
