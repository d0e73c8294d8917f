#include "strict/restrictions.h"

#include <torch/csrc/autograd/graph_task.h>

#include "strict/card_kernels.h"

namespace foothill::bridge {
namespace {

constexpr int64_t kHighestRank = 8;

bool IsCopy(const Call& call) { return call.IsOneOf({"copy_", "_to_copy"}); }

// Of a copy. It leaves the npu or comes to it in one piece, and its type is changed on the host.
bool CrossesToOrFromHost(const Call& call) {
  const c10::IValue device = call.Argument("device");
  return (device.isDevice() && !device.toDevice().is_privateuseone()) ||
         call.HasTensor([](const at::Tensor& tensor) { return !tensor.is_privateuseone(); });
}

bool HasNpuTensorOf(const Call& call, at::ScalarType dtype) {
  return call.HasTensor(
      [=](const at::Tensor& tensor) { return tensor.is_privateuseone() && tensor.scalar_type() == dtype; });
}

std::optional<Finding> ChannelsLast(const Call& call) {
  // PyTorch's own formulas ask for their input's format, which on the card is seldom this one.
  if (!call.is_outermost || torch::autograd::get_current_graph_task_id() != -1 ||
      !call.IsOneOf({"to", "_to_copy", "contiguous", "empty", "resize_", "resize_as_"}))
    return std::nullopt;
  const c10::IValue format = call.Argument("memory_format");
  if (format.isNone() || format.toMemoryFormat() == at::MemoryFormat::Contiguous ||
      format.toMemoryFormat() == at::MemoryFormat::Preserve)
    return std::nullopt;
  return Finding{
      "the card does not support the channels-last memory format (ERR01007); leave memory_format out"};
}

std::optional<Finding> HighRank(const Call& call) {
  const bool is_transfer = IsCopy(call) && CrossesToOrFromHost(call);
  int64_t rank = 0;
  const bool is_too_high = call.HasTensor([&](const at::Tensor& tensor) {
    rank = tensor.dim();
    return rank > kHighestRank && tensor.is_privateuseone() && !(is_transfer && tensor.is_contiguous());
  });
  if (!is_too_high || call.Name().starts_with("foothill") ||
      call.IsOneOf({"empty_like", "new_empty_strided", "resize_", "resize_as_", "set_", "is_set_to",
                    "_local_scalar_dense", "record_stream"}))
    return std::nullopt;
  // A composite operator is judged by its parts, and the CPU takes any rank.
  const bool is_structured =
      call.op.hasKernelForDispatchKey(c10::DispatchKey::CompositeExplicitAutogradNonFunctional);
  if (!CardHasKernel(call.op) && (!is_structured || CpuFallbackOf(call.op))) return std::nullopt;
  const bool copies = IsCopy(call) || call.IsOneOf({"clone", "contiguous"});
  return Finding{c10::str("a tensor has ", rank, " dimensions, but the card ",
                          copies ? "copies" : "computes on", " at most ", kHighestRank,
                          " (error 161002); merge dimensions that stay together, or permute in two steps"),
                 copies ? Certainty::kKnown : Certainty::kDocumented};
}

std::optional<Finding> ComplexIndex(const Call& call) {
  if (!call.IsOneOf({"index"}) || !call.arguments[0].toTensor().is_complex()) return std::nullopt;
  return Finding{
      "the card cannot index a complex tensor with a tensor; use index_select, a slice, or "
      "torch.view_as_real"};
}

std::optional<Finding> Float64(const Call& call) {
  if (!HasNpuTensorOf(call, at::kDouble)) return std::nullopt;
  if (call.IsOneOf({"repeat_interleave", "sort", "matmul", "mm", "bmm", "addmm", "addmm_", "baddbmm",
                    "baddbmm_", "linear"}))
    return Finding{"the card's operator does not take float64; call .float() first, or compute on the CPU"};
  if (call.IsOneOf({"addbmm",
                    "addmv",
                    "mv",
                    "dot",
                    "vdot",
                    "convolution",
                    "batch_norm",
                    "layer_norm",
                    "group_norm",
                    "scaled_dot_product_attention",
                    "gelu",
                    "silu",
                    "mish",
                    "softplus",
                    "hardswish",
                    "hardsigmoid",
                    "avg_pool2d",
                    "adaptive_avg_pool2d",
                    "max_pool2d",
                    "mse_loss",
                    "smooth_l1_loss",
                    "nll_loss_forward",
                    "binary_cross_entropy",
                    "binary_cross_entropy_with_logits",
                    "argsort",
                    "kthvalue",
                    "median"}))
    return Finding{"the card's list of types for this operator lacks float64; call .float() first",
                   Certainty::kDocumented};
  return std::nullopt;
}

std::optional<Finding> Float8Cast(const Call& call) {
  if (!IsCopy(call) || CrossesToOrFromHost(call)) return std::nullopt;
  const at::ScalarType own = call.arguments[0].toTensor().scalar_type();
  const at::ScalarType other = call.IsOneOf({"copy_"})
                                   ? call.arguments[1].toTensor().scalar_type()
                                   : call.Argument("dtype").toOptional<at::ScalarType>().value_or(own);
  if (own == other || (!c10::isFloat8Type(own) && !c10::isFloat8Type(other))) return std::nullopt;
  return Finding{c10::str("the card cannot cast to or from ", c10::isFloat8Type(own) ? own : other,
                          "; cast on the CPU, and move the result")};
}

std::optional<Finding> DynamicQuantOfFloat32(const Call& call) {
  if (call.Name() != "npu::npu_dynamic_quant" || call.arguments[0].toTensor().scalar_type() != at::kFloat)
    return std::nullopt;
  return Finding{"input is float32, but the card takes only float16 and bfloat16; cast it first"};
}

std::optional<Finding> FindOperatorRestriction(const Call& call) {
  for (const auto rule :
       {&ChannelsLast, &ComplexIndex, &Float64, &Float8Cast, &DynamicQuantOfFloat32, &HighRank}) {
    if (std::optional<Finding> finding = rule(call)) return finding;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Finding> FindRestriction(const Call& call) {
  std::optional<Finding> finding =
      call.IsCollective() ? FindCollectiveRestriction(call) : FindOperatorRestriction(call);
  if (finding) finding->message = c10::str(call.Name(), ": strict mode: ", finding->message);
  return finding;
}

}  // namespace foothill::bridge
