// Foothill serves the large float cases, and sums with a factor at every size. The fallback keeps the rest,
// with PyTorch's rules for promotion, overlap and result layout.
#include "operators/elementwise.h"

#include <ATen/ExpandUtils.h>
#include <ATen/TensorIterator.h>
#include <ATen/ops/add_ops.h>
#include <ATen/ops/leaky_relu_backward_ops.h>
#include <ATen/ops/leaky_relu_ops.h>
#include <ATen/ops/mul_ops.h>
#include <ATen/ops/sub_ops.h>
#include <aclnnop/aclnn_add.h>
#include <aclnnop/aclnn_copy.h>
#include <aclnnop/aclnn_leaky_relu.h>
#include <aclnnop/aclnn_leaky_relu_backward.h>
#include <aclnnop/aclnn_mul.h>

#include "device/fallback.h"
#include "device/install.h"
#include "operators/launch.h"

namespace foothill::bridge {
namespace {

// Below this, planning a call costs more than the kernel can save.
constexpr int64_t kFewestElements = 1 << 16;

bool IsLargeDenseFloat(const at::Tensor& tensor) {
  return tensor.numel() >= kFewestElements && tensor.is_privateuseone() && IsPlainFloat(tensor) &&
         tensor.is_non_overlapping_and_dense() && !tensor.is_neg();
}

bool InSameLayout(const at::Tensor& a, const at::Tensor& b) {
  return a.device() == b.device() && a.sizes() == b.sizes() && a.strides() == b.strides();
}

bool SuitsBinary(const at::Tensor& self, const at::Tensor& other) {
  if (!IsLargeDenseFloat(self) || other.dtype() != self.dtype() || other.device() != self.device())
    return false;
  return InSameLayout(self, other) ||
         (self.is_contiguous() && other.is_contiguous() && at::is_expandable_to(other.sizes(), self.sizes()));
}

bool SuitsInPlace(const at::Tensor& self, const at::Tensor& other) {
  return SuitsBinary(self, other) && !self.is_alias_of(other);
}

bool IsReal(const at::Scalar& scalar) { return !scalar.isComplex() && !scalar.isBoolean(); }

// PyTorch's kernel narrows alpha to 16 bits, and rounds the product in some positions but not in others. So
// these go to Foothill whatever their size and layout, and an element's value depends on neither.
bool IsScaledSum(const at::Tensor& self, const at::Tensor& other, const at::Scalar& alpha,
                 const at::Tensor& out = {}) {
  const auto is_alike = [&](const at::Tensor& tensor) {
    return IsPlainFloat(tensor) && tensor.is_privateuseone() && tensor.dtype() == self.dtype();
  };
  return IsReal(alpha) && std::abs(alpha.toDouble()) != 1 && is_alike(self) && is_alike(other) &&
         (!out.defined() || is_alike(out));
}

at::Tensor ScaledSum(const at::Tensor& self, const at::Tensor& other, const at::Scalar& alpha,
                     const at::Tensor& out = {}) {
  // It applies PyTorch's rules for devices, overlap and the result's shape and strides.
  at::Tensor result = at::TensorIterator::borrowing_binary_op(out, self, other).output();
  const auto apart = [&](const at::Tensor& input) {
    return input.is_alias_of(result) && !input.is_same(result) ? input.clone() : input;
  };
  FOOTHILL_LAUNCH(aclnnAdd, apart(self), apart(other), alpha, result);
  return result;
}

at::Tensor Add(const at::Tensor& self, const at::Tensor& other, const at::Scalar& alpha) {
  if (SuitsBinary(self, other) && IsReal(alpha)) {
    at::Tensor out = NewInSameLayout(self);
    FOOTHILL_LAUNCH(aclnnAdd, self, other, alpha, out);
    return out;
  }
  if (IsScaledSum(self, other, alpha)) return ScaledSum(self, other, alpha);
  return OnCpu<at::_ops::add_Tensor>::call(self, other, alpha);
}

at::Tensor& AddInPlace(at::Tensor& self, const at::Tensor& other, const at::Scalar& alpha) {
  if (SuitsInPlace(self, other) && IsReal(alpha)) {
    FOOTHILL_LAUNCH(aclnnInplaceAdd, self, other, alpha);
    return self;
  }
  if (!IsScaledSum(self, other, alpha)) return OnCpu<at::_ops::add__Tensor>::call(self, other, alpha);
  ScaledSum(self, other, alpha, self);
  return self;
}

at::Tensor& AddOut(const at::Tensor& self, const at::Tensor& other, const at::Scalar& alpha,
                   at::Tensor& out) {
  if (!IsScaledSum(self, other, alpha, out)) return OnCpu<at::_ops::add_out>::call(self, other, alpha, out);
  ScaledSum(self, other, alpha, out);
  return out;
}

at::Tensor Sub(const at::Tensor& self, const at::Tensor& other, const at::Scalar& alpha) {
  if (IsScaledSum(self, other, alpha)) return ScaledSum(self, other, -alpha);
  return OnCpu<at::_ops::sub_Tensor>::call(self, other, alpha);
}

at::Tensor& SubInPlace(at::Tensor& self, const at::Tensor& other, const at::Scalar& alpha) {
  if (IsScaledSum(self, other, alpha)) return AddInPlace(self, other, -alpha);
  return OnCpu<at::_ops::sub__Tensor>::call(self, other, alpha);
}

at::Tensor& SubOut(const at::Tensor& self, const at::Tensor& other, const at::Scalar& alpha,
                   at::Tensor& out) {
  if (IsScaledSum(self, other, alpha, out)) return AddOut(self, other, -alpha, out);
  return OnCpu<at::_ops::sub_out>::call(self, other, alpha, out);
}

at::Tensor ReversedSub(const at::Tensor& self, const at::Tensor& other, const at::Scalar& alpha) {
  return Sub(other, self, alpha);
}

at::Tensor Mul(const at::Tensor& self, const at::Tensor& other) {
  if (!SuitsBinary(self, other)) return OnCpu<at::_ops::mul_Tensor>::call(self, other);
  at::Tensor out = NewInSameLayout(self);
  FOOTHILL_LAUNCH(aclnnMul, self, other, out);
  return out;
}

at::Tensor& MulInPlace(at::Tensor& self, const at::Tensor& other) {
  if (!SuitsInPlace(self, other)) return OnCpu<at::_ops::mul__Tensor>::call(self, other);
  FOOTHILL_LAUNCH(aclnnInplaceMul, self, other);
  return self;
}

at::Tensor LeakyRelu(const at::Tensor& self, const at::Scalar& slope) {
  if (!IsLargeDenseFloat(self)) return OnCpu<at::_ops::leaky_relu>::call(self, slope);
  at::Tensor out = NewInSameLayout(self);
  FOOTHILL_LAUNCH(aclnnLeakyRelu, self, slope, out);
  return out;
}

at::Tensor& LeakyReluInPlace(at::Tensor& self, const at::Scalar& slope) {
  if (!IsLargeDenseFloat(self)) return OnCpu<at::_ops::leaky_relu_>::call(self, slope);
  FOOTHILL_LAUNCH(aclnnInplaceLeakyRelu, self, slope);
  return self;
}

at::Tensor LeakyReluBackward(const at::Tensor& grad, const at::Tensor& self, const at::Scalar& slope,
                             bool self_is_result) {
  if (!SuitsBinary(self, grad) || !InSameLayout(self, grad)) {
    return OnCpu<at::_ops::leaky_relu_backward>::call(grad, self, slope, self_is_result);
  }
  at::Tensor out = NewInSameLayout(self);
  FOOTHILL_LAUNCH(aclnnLeakyReluBackward, grad, self, slope, self_is_result, out);
  return out;
}

const AtenKernels kElementwiseKernels([](torch::Library& aten) {
  aten.impl("add.Tensor", &Add);
  aten.impl("add_.Tensor", &AddInPlace);
  aten.impl("add.out", &AddOut);
  aten.impl("sub.Tensor", &Sub);
  aten.impl("sub_.Tensor", &SubInPlace);
  aten.impl("sub.out", &SubOut);
  aten.impl("rsub.Tensor", &ReversedSub);
  aten.impl("mul.Tensor", &Mul);
  aten.impl("mul_.Tensor", &MulInPlace);
  aten.impl("leaky_relu", &LeakyRelu);
  aten.impl("leaky_relu_", &LeakyReluInPlace);
  aten.impl("leaky_relu_backward", &LeakyReluBackward);
});

}  // namespace

bool TryConvert(const at::Tensor& source, const at::Tensor& target) {
  if (!IsLargeDenseFloat(source) || !IsLargeDenseFloat(target) || !InSameLayout(source, target) ||
      source.dtype() == target.dtype() || source.is_alias_of(target)) {
    return false;
  }
  FOOTHILL_LAUNCH(aclnnInplaceCopy, target, source);
  return true;
}

}  // namespace foothill::bridge
