// torch.ops.example.soft_clip, and its gradient, on the project's two operators.
#include <torch/library.h>

#include "npu_cpp_extension.h"

namespace {

at::Tensor SoftClip(const at::Tensor& x, double limit) {
  at::Tensor y = at::empty(x.sizes(), x.options());
  EXEC_NPU_CMD_EXT(aclnnSoftClip, x, limit, y);
  return y;
}

at::Tensor SoftClipGrad(const at::Tensor& dy, const at::Tensor& x, double limit) {
  at::Tensor dx = at::empty(x.sizes(), x.options());
  EXEC_NPU_CMD_EXT(aclnnSoftClipGrad, dy, x, limit, dx);
  return dx;
}

}  // namespace

TORCH_LIBRARY(example, library) {
  library.def("soft_clip(Tensor x, float limit) -> Tensor");
  library.def("soft_clip_grad(Tensor dy, Tensor x, float limit) -> Tensor");
}

TORCH_LIBRARY_IMPL(example, PrivateUse1, library) {
  library.impl("soft_clip", &SoftClip);
  library.impl("soft_clip_grad", &SoftClipGrad);
}
