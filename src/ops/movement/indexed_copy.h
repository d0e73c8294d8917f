// The one kernel that copies by indices. It costs what it moves, whatever the size of the table.
#pragma once

#include "plan/planner.h"

namespace foothill {

// Indices are device data, so only a kernel can check them.
struct Indices {
  // They pick among the `limit` slices of `table`.
  static Indices Of(Planner& planner, const Tensor& index, const Tensor& table, int64_t limit);

  // Fails unless each is from `lowest` to limit - 1.
  void Check(const Frame& frame) const;

  int64_t At(const void* data, int64_t i) const {
    return operand.dtype == ACL_INT32 ? static_cast<const int32_t*>(data)[i]
                                      : static_cast<const int64_t*>(data)[i];
  }

  Operand operand;
  int64_t count;
  int64_t limit;
  const char* name;
  const char* table_name;
  int64_t lowest = 0;
};

// For an operator that would otherwise write before its indices are checked.
void PlanCheck(Planner& planner, const Indices& indices);

// out[..., i, ...] = table[..., indices[i], ...], where `out` may spread i over several dimensions. An index
// of -1, if allowed, gives zeros.
void PlanGather(Planner& planner, const Tensor& out, const Tensor& table, int axis, const Indices& indices);

// table[..., indices[i], ...] = source[..., i, ...]. The last of equal indices wins.
void PlanScatter(Planner& planner, const Tensor& table, const Tensor& source, int axis,
                 const Indices& indices);

}  // namespace foothill
