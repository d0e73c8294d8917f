// Which operators the card computes itself, and which it hands to the CPU.
#pragma once

#include <ATen/core/dispatch/Dispatcher.h>

#include <optional>
#include <string>
#include <vector>

namespace foothill::bridge {

// The aten operators, as "aten::add.Tensor".
void SetCardKernels(const std::vector<std::string>& names);

bool CardHasKernel(const c10::OperatorHandle& op);

// The operator that the card would run on the CPU for a call of `op`, if any.
std::optional<std::string> CpuFallbackOf(const c10::OperatorHandle& op);

}  // namespace foothill::bridge
