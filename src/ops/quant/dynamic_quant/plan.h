#pragma once

#include "plan/planner.h"
#include "plan/row_grid.h"

namespace foothill {

// Both are NaN if any value is.
struct Extremes {
  float lowest;
  float highest;
};

struct DynamicQuantPlan {
  RowGrid grid;
  Rows x;
  Strip smooth;
  Operand group_ends;
  int64_t group_count;
  Rows y;
  Strip scale;
  Strip offset;                    // absent for symmetric quantisation
  Scratch<Extremes> run_extremes;  // [rows][runs], if the grid splits rows
};

void DynamicQuantOnCpu(const DynamicQuantPlan& plan, const Frame& frame);

}  // namespace foothill
