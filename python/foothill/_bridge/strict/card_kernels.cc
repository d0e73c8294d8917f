#include "strict/card_kernels.h"

#include <torch/csrc/jit/runtime/operator.h>

#include <algorithm>
#include <unordered_set>

namespace foothill::bridge {
namespace {

std::unordered_set<c10::OperatorName>& CardKernels() {
  static auto* const names = new std::unordered_set<c10::OperatorName>;  // operators still run at exit
  return *names;
}

// PyTorch derives the plain and in-place forms of a structured operator from its out form.
c10::OperatorName OutFormOf(const c10::FunctionSchema& schema) {
  std::string name = schema.name();
  if (name.ends_with('_')) name.pop_back();
  const auto is_same = [](const c10::Argument& left, const c10::Argument& right) {
    return *left.type() == *right.type();
  };
  for (const auto& overload : torch::jit::getAllOperatorsFor(c10::Symbol::fromQualString(name))) {
    const std::vector<c10::Argument>& arguments = overload->schema().arguments();
    const auto first_out = std::ranges::find_if(arguments, &c10::Argument::is_out);
    if (first_out != arguments.end() && std::equal(arguments.begin(), first_out, schema.arguments().begin(),
                                                   schema.arguments().end(), is_same))
      return overload->schema().operator_name();
  }
  return schema.operator_name();
}

}  // namespace

void SetCardKernels(const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    const size_t dot = std::min(name.find('.'), name.size());
    CardKernels().emplace(name.substr(0, dot), name.substr(std::min(dot + 1, name.size())));
  }
}

bool CardHasKernel(const c10::OperatorHandle& op) {
  const std::string_view space = op.operator_name().getNamespace().value_or("");
  return space == "npu" || space == "atb" || space == "c10d" || space.starts_with("foothill") ||
         CardKernels().contains(op.operator_name());
}

std::optional<std::string> CpuFallbackOf(const c10::OperatorHandle& op) {
  using enum c10::DispatchKey;
  if (CardHasKernel(op) || op.hasKernelForDispatchKey(CompositeImplicitAutograd) ||
      op.hasKernelForDispatchKey(CompositeExplicitAutograd))
    return std::nullopt;
  const c10::OperatorName computed_by = op.hasKernelForDispatchKey(CompositeExplicitAutogradNonFunctional)
                                            ? OutFormOf(op.schema())
                                            : op.operator_name();
  if (CardKernels().contains(computed_by)) return std::nullopt;
  return c10::toString(computed_by);
}

}  // namespace foothill::bridge
