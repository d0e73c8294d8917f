#include "distributed/stand_ins.h"

#include <ATen/ScalarOps.h>

namespace foothill::bridge {

void StandIns::ReplaceBySum(c10d::ReduceOp& operation) {
  averages_ = operation == c10d::ReduceOp::AVG;
  if (operation == c10d::ReduceOp::PREMUL_SUM) {
    const auto* given = static_cast<const c10d::NCCLPreMulSumSupplement*>(operation.supplement_.get());
    TORCH_CHECK(given, "hccl: PREMUL_SUM has no factor");
    factor_ = given->tensor_factor.defined() ? given->tensor_factor.cpu().reshape({})
                                             : c10::scalar_to_tensor(given->double_factor);
  }
  if (averages_ || factor_.defined()) operation = c10d::ReduceOp::SUM;
}

at::Tensor StandIns::For(const at::Tensor& tensor) {
  TORCH_CHECK(!factor_.defined() || tensor.is_floating_point(),
              "hccl: PREMUL_SUM takes only floats, but got ", tensor.scalar_type());
  const at::ScalarType type = tensor.scalar_type();
  const bool lacks = type == at::kShort || c10::isBarebonesUnsignedType(type);
  const bool widens = lacks || (averages_ && c10::isIntegralType(type, true));
  if (!widens && !factor_.defined()) return tensor;
  return copies_.emplace_back(tensor, widens ? tensor.to(at::kLong, false, true) : tensor.mul(factor_))
      .second;
}

void StandIns::Deliver(const TensorVector& outputs) const {
  for (const at::Tensor& output : outputs) {
    const auto copy = std::find_if(copies_.begin(), copies_.end(),
                                   [&](const auto& pair) { return pair.first.is_same(output); });
    const at::Tensor& result = copy != copies_.end() ? copy->second : output;
    if (averages_)
      c10::isIntegralType(result.scalar_type(), true) ? result.div_(ranks_, "trunc") : result.div_(ranks_);
    if (!result.is_same(output)) output.copy_(result);
  }
}

}  // namespace foothill::bridge
