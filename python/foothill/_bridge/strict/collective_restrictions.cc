#include <torch/csrc/distributed/c10d/ProcessGroup.hpp>

#include "device/process.h"
#include "strict/restrictions.h"

namespace foothill::bridge {
namespace {

// Empty if the group has none.
std::string BackendName(c10d::ProcessGroup& group, c10::DeviceType device) {
  const std::vector<c10::Device> devices = group.getDeviceTypes();
  const bool is_served = std::ranges::find(devices, device, &c10::Device::type) != devices.end();
  return is_served ? group.getBackend(device)->getBackendName() : "";
}

std::optional<Finding> Reduction(const Call& call) {
  const c10::IValue reduce_op = call.Argument("reduce_op");
  if (reduce_op.isNone()) return std::nullopt;
  using Op = c10d::ReduceOp;
  const Op::RedOpType kind = *reduce_op.toCustomClass<Op>();
  if (kind == Op::BAND || kind == Op::BOR || kind == Op::BXOR)
    return Finding{c10::str("Cannot use ReduceOp.",
                            kind == Op::BAND  ? "BAND"
                            : kind == Op::BOR ? "BOR"
                                              : "BXOR",
                            " with HCCL; for flags of 0 and 1 use MIN, MAX or SUM, or else all_gather them")};
  at::ScalarType dtype{};
  const bool is_refused = call.HasTensor([&](const at::Tensor& tensor) {
    dtype = tensor.scalar_type();
    constexpr std::array kReduced{at::kBool, at::kByte, at::kChar,     at::kShort, at::kInt,
                                  at::kLong, at::kHalf, at::kBFloat16, at::kFloat};
    return std::ranges::find(kReduced, dtype) == kReduced.end();
  });
  if (!is_refused) return std::nullopt;
  return Finding{c10::str("Unsupported data type for a reduction with HCCL: ", dtype,
                          "; reduce in float32, or all_gather and reduce on the CPU")};
}

std::optional<Finding> Layout(const Call& call) {
  const bool is_coalesced = call.Name().find("coalesced") != std::string::npos;
  for (const c10::IValue& argument : call.arguments) {
    // A list for each rank is copied through a buffer.
    const bool may_be_permuted = is_coalesced || (argument.isList() && !argument.isTensorList());
    const auto is_refused = [&](const at::Tensor& tensor) {
      return may_be_permuted ? !tensor.is_non_overlapping_and_dense()
                             : !tensor.is_contiguous(tensor.suggest_memory_format());
    };
    if (AnyTensor(argument, is_refused))
      return Finding{c10::str("Tensors must be ",
                              may_be_permuted ? "non-overlapping and dense" : "contiguous",
                              " for HCCL; pass tensor.contiguous(), and copy a result back")};
  }
  return std::nullopt;
}

}  // namespace

std::optional<Finding> FindCollectiveRestriction(const Call& call) {
  const c10::IValue argument = call.Argument("process_group");
  if (argument.isNone() || call.IsOneOf({"barrier", "monitored_barrier_"})) return std::nullopt;
  const auto group = argument.toCustomClass<c10d::ProcessGroup>();
  if (!call.Npu()) {
    if (BackendName(*group, c10::kCPU) != "hccl") return std::nullopt;
    return Finding{
        "No backend type associated with device type cpu: HCCL takes only npu tensors; move the tensor, or "
        "make the group with \"cpu:gloo,npu:hccl\""};
  }
  const std::string backend = BackendName(*group, kNpu);
  if (backend.empty() || backend == "gloo")
    return Finding{
        "No backend type associated with device type npu: Gloo takes no npu tensors; move the tensor, or "
        "make the group with \"hccl\" or \"cpu:gloo,npu:hccl\""};
  if (backend != "hccl") return std::nullopt;
  if (std::optional<Finding> finding = Reduction(call)) return finding;
  return Layout(call);
}

}  // namespace foothill::bridge
