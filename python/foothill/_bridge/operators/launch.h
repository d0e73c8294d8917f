// Calls an aclnn operator on tensors' own memory. It has finished when the call returns.
#pragma once

#include <ATen/core/Tensor.h>
#include <aclnn/aclnn_base.h>
#include <c10/util/SmallVector.h>

#include <array>
#include <memory>
#include <optional>
#include <tuple>
#include <type_traits>
#include <vector>

#include "operators/runtime.h"

// FOOTHILL_LAUNCH(aclnnMul, self, other, out), with the arguments of aclnnMulGetWorkspaceSize.
#define FOOTHILL_LAUNCH(name, ...) \
  ::foothill::bridge::Launch(#name, name##GetWorkspaceSize, name, __VA_ARGS__)

namespace foothill::bridge {

using OptionalTensor = std::optional<at::Tensor>;
using TwoTensors = std::tuple<at::Tensor, at::Tensor>;
using ThreeTensors = std::tuple<at::Tensor, at::Tensor, at::Tensor>;
using OutputMask = std::array<bool, 3>;

inline constexpr int64_t kMaxRank = 8;

inline bool IsPresent(const OptionalTensor& tensor) { return tensor && tensor->defined(); }

// Whether the tensor has one of the three float types, and a rank that every operator takes.
bool IsPlainFloat(const at::Tensor& tensor);

// Whether an optional parameter is absent, or has this shape and either float32 or the input's dtype.
bool FitsAsParameter(const OptionalTensor& parameter, const at::Tensor& input, c10::IntArrayRef shape);

aclDataType AclDtype(at::ScalarType dtype);

// Uninitialised results on the device of `like`, which is an npu or the CPU.
at::Tensor NewTensor(const at::Tensor& like, c10::IntArrayRef sizes, at::ScalarType dtype);
at::Tensor NewContiguous(const at::Tensor& like);
at::Tensor NewInSameLayout(const at::Tensor& like);
inline at::Tensor NewFloatsIf(bool wanted, const at::Tensor& like, c10::IntArrayRef sizes) {
  return wanted ? NewTensor(like, sizes, at::kFloat) : at::Tensor();
}

// Turns PyTorch's arguments into descriptors, which it owns.
class Descriptors {
 public:
  explicit Descriptors(const char* call) : call_(call) {}

  aclTensor* operator()(const at::Tensor& tensor);  // null if undefined
  aclTensor* operator()(const OptionalTensor& tensor) { return tensor ? (*this)(*tensor) : nullptr; }
  aclTensorList* operator()(const std::vector<at::Tensor>& tensors);
  aclScalar* operator()(const at::Scalar& scalar);
  aclIntArray* operator()(c10::IntArrayRef values);
  aclBoolArray* operator()(const OutputMask& mask);
  template <class Plain, class = std::enable_if_t<std::is_scalar_v<Plain>>>
  Plain operator()(Plain value) {
    return value;
  }

  bool are_on_npu() const { return device_ && !device_->is_cpu(); }

 private:
  template <auto kDestroy, class Descriptor>
  Descriptor* Own(Descriptor* descriptor);

  const char* call_;
  std::optional<c10::Device> device_;
  c10::SmallVector<std::unique_ptr<void, void (*)(void*)>, 16> owned_;
};

using AclnnRun = aclnnStatus (*)(void*, uint64_t, aclOpExecutor*, aclrtStream);

void RunPlanned(AclnnRun run, uint64_t workspace_size, aclOpExecutor* executor, bool on_npu);

template <class Plan, class... Arguments>
void Launch(const char* call, Plan plan, AclnnRun run, const Arguments&... arguments) {
  EnterRuntime();
  Descriptors describe(call);
  uint64_t workspace_size = 0;
  aclOpExecutor* executor = nullptr;
  CheckAcl(plan(describe(arguments)..., &workspace_size, &executor));
  RunPlanned(run, workspace_size, executor, describe.are_on_npu());
}

}  // namespace foothill::bridge
