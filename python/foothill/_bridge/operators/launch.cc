#include "operators/launch.h"

#include <ATen/EmptyTensor.h>
#include <acl/acl.h>
#include <c10/core/DeviceGuard.h>
#include <foothill/foothill.h>

#include "device/host_blocks.h"
#include "device/memory.h"
#include "device/process.h"

namespace foothill::bridge {
namespace {

template <class Make>
at::Tensor AllocateBeside(const at::Tensor& like, Make make) {
  if (like.is_cpu()) return make(&HostBlocks(), c10::DispatchKeySet(c10::DispatchKey::CPU));
  const c10::DeviceGuard guard(like.device());
  return make(&NpuAllocator(), c10::DispatchKeySet(c10::DispatchKey::PrivateUse1));
}

}  // namespace

bool IsPlainFloat(const at::Tensor& tensor) {
  const at::ScalarType dtype = tensor.scalar_type();
  return (dtype == at::kFloat || dtype == at::kHalf || dtype == at::kBFloat16) && tensor.dim() <= kMaxRank;
}

bool FitsAsParameter(const OptionalTensor& parameter, const at::Tensor& input, c10::IntArrayRef shape) {
  if (!IsPresent(parameter)) return true;
  return parameter->sizes() == shape &&
         (parameter->dtype() == input.dtype() || parameter->dtype() == at::kFloat);
}

aclDataType AclDtype(at::ScalarType dtype) {
  static constexpr std::pair<at::ScalarType, aclDataType> kDtypes[] = {
      {at::kFloat, ACL_FLOAT}, {at::kHalf, ACL_FLOAT16}, {at::kBFloat16, ACL_BF16}, {at::kDouble, ACL_DOUBLE},
      {at::kChar, ACL_INT8},   {at::kShort, ACL_INT16},  {at::kInt, ACL_INT32},     {at::kLong, ACL_INT64},
      {at::kByte, ACL_UINT8},  {at::kBool, ACL_BOOL},
  };
  for (const auto& [torch_dtype, acl_dtype] : kDtypes) {
    if (torch_dtype == dtype) return acl_dtype;
  }
  TORCH_CHECK(false, "Foothill's operators take no tensors of dtype ", dtype);
}

at::Tensor NewTensor(const at::Tensor& like, c10::IntArrayRef sizes, at::ScalarType dtype) {
  return AllocateBeside(like, [&](c10::Allocator* allocator, c10::DispatchKeySet keys) {
    return at::detail::empty_generic(sizes, allocator, keys, dtype, std::nullopt);
  });
}

at::Tensor NewContiguous(const at::Tensor& like) { return NewTensor(like, like.sizes(), like.scalar_type()); }

at::Tensor NewInSameLayout(const at::Tensor& like) {
  return AllocateBeside(like, [&](c10::Allocator* allocator, c10::DispatchKeySet keys) {
    return like.is_non_overlapping_and_dense()
               ? at::detail::empty_strided_generic(like.sizes(), like.strides(), allocator, keys,
                                                   like.scalar_type())
               : at::detail::empty_generic(like.sizes(), allocator, keys, like.scalar_type(),
                                           like.suggest_memory_format());
  });
}

template <auto kDestroy, class Descriptor>
Descriptor* Descriptors::Own(Descriptor* descriptor) {
  TORCH_CHECK(descriptor, call_, ": ", aclGetRecentErrMsg());
  owned_.emplace_back(descriptor, [](void* owned) { kDestroy(static_cast<Descriptor*>(owned)); });
  return descriptor;
}

aclTensor* Descriptors::operator()(const at::Tensor& tensor) {
  if (!tensor.defined()) return nullptr;
  if (!device_) device_ = tensor.device();
  TORCH_CHECK(tensor.device() == *device_,
              "Expected all tensors to be on the same device, but found at least two devices, ", *device_,
              " and ", tensor.device(), "! (in ", call_, ")");
  return Own<aclDestroyTensor>(aclCreateTensor(
      tensor.sizes().data(), tensor.dim(), AclDtype(tensor.scalar_type()), tensor.strides().data(), 0,
      ACL_FORMAT_ND, tensor.sizes().data(), tensor.dim(), tensor.data_ptr()));
}

aclTensorList* Descriptors::operator()(const std::vector<at::Tensor>& tensors) {
  const auto first = std::ssize(owned_);
  std::vector<aclTensor*> members(tensors.size());
  std::transform(tensors.begin(), tensors.end(), members.begin(),
                 [&](const at::Tensor& tensor) { return (*this)(tensor); });
  aclTensorList* list = Own<aclDestroyTensorList>(aclCreateTensorList(members.data(), members.size()));
  // The list owns its members.
  std::for_each(owned_.begin() + first, owned_.end() - 1,
                [](auto& member) { std::ignore = member.release(); });
  return list;
}

aclScalar* Descriptors::operator()(const at::Scalar& scalar) {
  double value = scalar.toDouble();
  return Own<aclDestroyScalar>(aclCreateScalar(&value, ACL_DOUBLE));
}

aclIntArray* Descriptors::operator()(c10::IntArrayRef values) {
  return Own<aclDestroyIntArray>(aclCreateIntArray(values.data(), values.size()));
}

aclBoolArray* Descriptors::operator()(const OutputMask& mask) {
  return Own<aclDestroyBoolArray>(aclCreateBoolArray(mask.data(), mask.size()));
}

void RunPlanned(AclnnRun run, uint64_t workspace_size, aclOpExecutor* executor, bool on_npu) {
  std::unique_ptr<aclOpExecutor, decltype(&aclDestroyAclOpExecutor)> unused(executor,
                                                                            &aclDestroyAclOpExecutor);
  if (on_npu) EnterDevice();
  const c10::DataPtr workspace = HostBlocks().allocate(workspace_size);
  CheckAcl(
      run(workspace.get(), workspace_size, unused.release(), on_npu ? nullptr : foothillGetHostStream()));
}

}  // namespace foothill::bridge
