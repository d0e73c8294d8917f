#include "aclnn/aclnn_base.h"
#include "runtime/api_guard.h"
#include "runtime/device.h"
#include "runtime/executor.h"

using namespace foothill;

namespace {

aclnnStatus Rebind(const char* call, aclOpExecutor* executor, const aclTensor* tensor, void* address) {
  return Guard(call, [&] {
    // Some clients bind their tensors before they have planned anything.
    if (executor == nullptr) return handles::Find<TensorDescriptor>("tensor", tensor)->storage.store(address);
    handles::Find<Executor>("executor", executor)->Rebind(tensor, address);
  });
}

}  // namespace

aclnnStatus aclnnInit(const char* /*configPath*/) {
  return Guard(__func__, [] { CheckSettings(); });
}

aclnnStatus aclnnFinalize() { return ACLNN_SUCCESS; }

aclnnStatus aclSetAclOpExecutorRepeatable(aclOpExecutor* executor) {
  return Guard(__func__, [&] { handles::Find<Executor>("executor", executor)->repeatable = true; });
}

aclnnStatus aclDestroyAclOpExecutor(aclOpExecutor* executor) {
  if (executor == nullptr) return ACLNN_SUCCESS;
  return Guard(__func__, [&] { handles::Remove<Executor>("executor", executor); });
}

aclnnStatus aclSetInputTensorAddr(aclOpExecutor* executor, size_t /*index*/, aclTensor* tensor, void* addr) {
  return Rebind(__func__, executor, tensor, addr);
}

aclnnStatus aclSetOutputTensorAddr(aclOpExecutor* executor, size_t /*index*/, aclTensor* tensor, void* addr) {
  return Rebind(__func__, executor, tensor, addr);
}

aclnnStatus aclSetTensorAddr(aclOpExecutor* executor, size_t /*index*/, aclTensor* tensor, void* addr) {
  return Rebind(__func__, executor, tensor, addr);
}

aclnnStatus AclSetTensorAddr(aclOpExecutor* executor, size_t /*index*/, aclTensor* tensor, void* addr) {
  return Rebind(__func__, executor, tensor, addr);
}
