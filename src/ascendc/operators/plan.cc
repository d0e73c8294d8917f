// Phase one of a project's operator: its arguments, its tiling function, and the step that runs its kernel.
#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstring>
#include <deque>

#include "ascendc/operators/arguments.h"
#include "ascendc/operators/kernel_step.h"
#include "runtime/stream_registry.h"

namespace foothill::ascendc {
namespace {

const OperatorSpec& DefinitionOf(const GeneratedOperator& generated) {
  for (const OperatorSpec& op : generated.describe()->operators) {
    if (std::strcmp(op.name, generated.name) == 0) return op;
  }
  Fail(ACLNN_ERR_INNER, "the package no longer defines ", generated.name);
}

bool WritesNothing(const OperatorArguments& given) {
  bool has_output = false;
  for (const GivenOperand& operand : given.operands) {
    for (const Tensor& tensor : operand.tensors) {
      if (operand.is_output && tensor.numel() > 0) return false;
      has_output |= operand.is_output;
    }
  }
  return has_output;
}

// The tiling function reads these values now, so work that is still queued must have made them.
const void* ValuesOf(const Planner& planner, const Tensor& tensor) {
  RequireContiguous({tensor});
  if (tensor.numel() == 0) return nullptr;
  DrainStreams();
  return planner.CurrentAddress(tensor);
}

struct Tiling {
  std::vector<std::byte> data;
  uint64_t key;
  int64_t block_dim;
  int64_t workspace_size;
};

Tiling Tile(const Planner& planner, const OperatorSpec& op, const OperatorArguments& given,
            size_t combination) {
  std::deque<std::vector<TensorFacts>> facts;
  std::vector<List<TensorFacts>> operands;
  for (const GivenOperand& operand : given.operands) {
    std::vector<TensorFacts>& members = facts.emplace_back();
    for (const Tensor& tensor : operand.tensors) {
      members.push_back({tensor.dtype(),
                         FormatIn(*operand.spec, combination),
                         {tensor.shape().data(), tensor.shape().size()},
                         operand.spec->is_read_by_tiling ? ValuesOf(planner, tensor) : nullptr});
    }
    operands.push_back({members.data(), members.size()});
  }
  std::vector<AttributeValue> attributes(given.attributes.size());
  std::transform(given.attributes.begin(), given.attributes.end(), attributes.begin(),
                 [](const auto& attribute) { return attribute.value(); });
  std::vector<std::byte> data(kTilingCapacity);
  TilingCall call{{operands.data(), op.inputs.count},
                  {operands.data() + op.inputs.count, op.outputs.count},
                  {attributes.data(), attributes.size()},
                  data.data()};

  const auto refuse = [&](const std::string& problem) {
    Fail(ACLNN_ERR_INNER_TILING_ERROR, "the tiling function of ", op.name, " (defined at ", op.file, ":",
         op.line, ") ", problem, ", given ", given.DescribeTensors());
  };
  uint32_t status = 0;
  try {
    status = op.tile(op.definition, &call);
  } catch (...) {
    refuse(Concat("threw an exception: ", CurrentError().what()));
  }
  if (status != 0)
    refuse(status == UINT32_MAX ? "returned GRAPH_FAILED" : Concat("returned status ", status));
  if (call.block_dim < 1 || call.block_dim > kMostBlocks)
    refuse(Concat("left blockDim at ", call.block_dim, ", but SetBlockDim must make it from 1 to ",
                  kMostBlocks));
  if (call.data_size > kTilingCapacity)
    refuse(Concat("set the data size to ", call.data_size, ", but the capacity is ", kTilingCapacity));
  if (call.workspace_size > kMaxExtent)
    refuse(Concat("asked for a workspace of ", call.workspace_size, " bytes"));
  return {{data.begin(), data.begin() + static_cast<int64_t>(call.data_size)},
          call.key,
          static_cast<int64_t>(call.block_dim),
          static_cast<int64_t>(call.workspace_size)};
}

// The card would hand the kernel a strided tensor's memory as it lies.
void WarnOfStrides(const char* call, const Tensor& tensor) {
  const std::string problem =
      Concat(tensor.name(), " has shape ", tensor.shape(), " and strides ", tensor.layout().strides,
             ", but must be contiguous unless its definition says AutoContiguous()");
  InStrictMode([&] { Reject(problem); });
  static std::atomic<bool> warned = false;
  if (!warned.exchange(true)) std::fprintf(stderr, "foothill: warning: %s: %s\n", call, problem.c_str());
}

KernelParameter Place(Planner& planner, const char* call, const GivenOperand& operand) {
  const OperandSpec& spec = *operand.spec;
  KernelParameter parameter{spec.presence == Presence::kList};
  for (const Tensor& given : operand.tensors) {
    const Tensor tensor = operand.is_output ? Planner::Updated(given.Untiled()) : given.Untiled();
    if (spec.strides == Strides::kMustBeDense && !tensor.layout().IsContiguous()) WarnOfStrides(call, tensor);
    parameter.tensors.push_back(spec.strides == Strides::kIgnored ? planner.AsView(tensor).operand
                                                                  : planner.AsDense(tensor));
    parameter.shapes.push_back(tensor.shape());
  }
  return parameter;
}

void Plan(Planner& planner, const GeneratedOperator& generated, const CallArgument* arguments) {
  const OperatorSpec& op = DefinitionOf(generated);
  const OperatorArguments given(planner, op, arguments);
  const size_t combination = given.ChooseCombination();
  if (WritesNothing(given)) return;
  Tiling tiling = Tile(planner, op, given, combination);
  const KernelEntry entry = generated.kernels[combination];
  Check(entry(nullptr, tiling.key), ACLNN_ERR_INNER_TILING_ERROR, "the tiling function of ", op.name,
        " (defined at ", op.file, ":", op.line,
        ") chose template arguments that no ASCENDC_TPL_SEL allows, given ", given.DescribeTensors());

  KernelPlan plan{entry,
                  DescribeLaunch(generated.kernel_name, tiling.block_dim, tiling.key),
                  {},
                  planner.WorkspaceOfForeignKernel(tiling.workspace_size),
                  std::move(tiling.data)};
  for (const GivenOperand& operand : given.operands) {
    if (!operand.spec->is_filled) continue;
    for (const Tensor& tensor : operand.tensors) planner.Fill({tensor}, operand.spec->fill);
  }
  for (const GivenOperand& operand : given.operands) {
    plan.parameters.push_back(operand.same_as >= 0 ? plan.parameters[operand.same_as]
                                                   : Place(planner, generated.call, operand));
  }
  planner.Run(generated.kernel_name, RunOperatorKernel, std::move(plan));
}

}  // namespace

aclnnStatus PlanProjectOperator(const GeneratedOperator& op, const CallArgument* arguments,
                                uint64_t* workspace_size, aclOpExecutor** executor) noexcept {
  return PlanOperator(op.call, workspace_size, executor,
                      [&](Planner& planner) { Plan(planner, op, arguments); });
}

aclnnStatus LaunchProjectOperator(const GeneratedOperator& op, void* workspace, uint64_t workspace_size,
                                  aclOpExecutor* executor, aclrtStream stream) noexcept {
  return foothill::Launch(op.call, workspace, workspace_size, executor, stream);
}

}  // namespace foothill::ascendc
