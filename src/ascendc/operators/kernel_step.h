// Phase two of a project's operator: its kernel, on the addresses of one launch.
#pragma once

#include <cstddef>
#include <vector>

#include "ascendc/detail/operator_abi.h"
#include "ascendc/machine/launch_info.h"
#include "core/layout.h"
#include "runtime/frame.h"

namespace foothill::ascendc {

struct KernelParameter {
  bool is_list = false;
  std::vector<foothill::Operand> tensors;
  std::vector<Dims> shapes;
};

struct KernelPlan {
  KernelEntry entry;
  LaunchInfo launch;
  std::vector<KernelParameter> parameters;
  foothill::Operand workspace;
  std::vector<std::byte> tiling;
};

void RunOperatorKernel(const KernelPlan& plan, const Frame& frame);

}  // namespace foothill::ascendc
