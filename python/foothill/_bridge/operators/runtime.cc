#include "operators/runtime.h"

#include <ATen/EmptyTensor.h>
#include <ATen/Parallel.h>
#include <ATen/TensorIterator.h>
#include <acl/acl.h>
#include <foothill/foothill.h>

#include "device/process.h"
#include "device/streams.h"
#include "strict/observer.h"

namespace foothill::bridge {
namespace {

int32_t TorchThreadCount() { return at::in_parallel_region() ? 1 : at::get_num_threads(); }

// at::parallel_for is inline, and would bind this library to the compiler's OpenMP runtime instead of
// PyTorch's. An iterator's loop is compiled inside PyTorch, so hand it one element for each worker.
void RunOnTorchThreads(int32_t workers, void (*work)(void*), void* context) {
  const at::TensorBase slots = at::detail::empty_cpu({workers}, c10::kByte);
  at::TensorIterator iterator = at::TensorIteratorConfig().add_const_input(slots).build();
  iterator.for_each([&](char** /*data*/, const int64_t* /*strides*/, int64_t /*count*/) { work(context); },
                    /*grain_size=*/1);
}

}  // namespace

void EnterRuntime() {
  static constexpr foothillThreadPool kTorchThreads{&TorchThreadCount, &RunOnTorchThreads};
  [[maybe_unused]] static const bool configured = [] {
    CheckAcl(foothillSetThreadPool(&kTorchThreads));
    CheckAcl(foothillAcceptHostMemory());
    return true;
  }();
  ReportRestriction();
  ForgetParentThreads();
  JoinExternalStream();
}

void EnterDevice() {
  // Work goes to the null stream, where any device will do; keep one that the application has chosen.
  int32_t device = 0;
  if (aclrtGetDevice(&device) != ACL_SUCCESS) CheckAcl(aclrtSetDevice(0));
}

void CheckAcl(int status) {
  TORCH_CHECK(status == ACL_SUCCESS, aclGetRecentErrMsg(), " (error ", status, ")");
}

}  // namespace foothill::bridge
