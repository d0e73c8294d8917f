#include "device/process.h"

#include <ATen/Parallel.h>
#include <acl/acl.h>
#include <pthread.h>

#include <algorithm>
#include <atomic>

#include "device/streams.h"
#include "strict/observer.h"

namespace foothill::bridge {
namespace {

enum class Use { kNotYet, kUsed, kUsedByParent };

std::atomic<Use> device_use{Use::kNotYet};
std::atomic<bool> has_parent_threads{false};

void NoteFork() {
  has_parent_threads = true;
  if (device_use == Use::kUsed) device_use = Use::kUsedByParent;
}

[[maybe_unused]] const int kForkWatched = pthread_atfork(nullptr, nullptr, &NoteFork);

}  // namespace

c10::DeviceIndex DeviceCount() {
  static const auto count = [] {
    uint32_t found = 0;
    TORCH_CHECK(aclrtGetDeviceCount(&found) == ACL_SUCCESS, aclGetRecentErrMsg());
    return static_cast<c10::DeviceIndex>(std::min<uint32_t>(found, kMaxDevices - 1));
  }();
  return count;
}

c10::DeviceIndex& CurrentDevice() {
  thread_local c10::DeviceIndex current = 0;
  return current;
}

c10::DeviceIndex ResolveDevice(c10::DeviceIndex index) {
  if (index == -1) index = CurrentDevice();
  TORCH_CHECK(index >= 0 && index < DeviceCount(), "there is no device npu:", +index,
              ": the device count is ", +DeviceCount(), " (set FOOTHILL_DEVICE_COUNT for more)");
  return index;
}

void UseDevice() {
  ReportRestriction();
  JoinExternalStream();
  if (device_use.load(std::memory_order_relaxed) == Use::kUsed) return;
  TORCH_CHECK(!ForkedAfterUse(),
              "Cannot re-initialize NPU in forked subprocess: the parent used the device before the fork. "
              "Use the 'spawn' start method, or fork before the first use.");
  ForgetParentThreads();
  device_use = Use::kUsed;
}

bool DeviceWasUsed() { return device_use == Use::kUsed; }

bool ForkedAfterUse() { return device_use == Use::kUsedByParent; }

void ForgetParentThreads() {
  // GNU OpenMP hangs in the first parallel region after a fork; with one thread PyTorch opens none.
  if (has_parent_threads.load(std::memory_order_relaxed) && has_parent_threads.exchange(false)) {
    at::set_num_threads(1);
  }
}

}  // namespace foothill::bridge
