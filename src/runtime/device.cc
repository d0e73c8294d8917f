#include "runtime/device.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <charconv>
#include <mutex>
#include <numeric>
#include <sstream>
#include <utility>
#include <vector>

#include "core/error.h"
#include "core/instruction_set.h"
#include "core/machine.h"
#include "core/parallel.h"
#include "runtime/accelerator.h"
#include "runtime/diagnostics/ordering.h"
#include "runtime/diagnostics/settings.h"
#include "runtime/fork.h"
#include "runtime/stream_registry.h"

namespace foothill {
namespace {

constexpr int kMaxDevices = 64;

struct Device {
  std::atomic<aclrtContext> default_context = nullptr;
  std::atomic<int64_t> sets = 0;  // aclrtSetDevice calls that no reset has undone
};

std::mutex devices_mutex;
std::array<Device, kMaxDevices> devices;

// A handle and not a shared_ptr, which would be destroyed before the main thread's static destructors run.
thread_local aclrtContext current_context = nullptr;
thread_local bool runs_kernel = false;

// As with CUDA, the list ends at the first entry that is not a further device.
std::vector<int> ParseVisible(const std::string& list, int installed) {
  std::vector<int> visible;
  std::istringstream entries(list);
  for (std::string entry; std::getline(entries >> std::ws, entry, ',');) {
    int id = -1;
    std::from_chars(entry.data(), entry.data() + entry.size(), id);
    if (id < 0 || id >= installed || std::count(visible.begin(), visible.end(), id) > 0) break;
    visible.push_back(id);
  }
  return visible;
}

const std::vector<int>& VisibleDevices() {
  // Never destroyed: calls may come from static destructors.
  static const auto* visible = new std::vector<int>([] {
    const Accelerator* accelerator = CurrentAccelerator();
    const int installed = accelerator != nullptr
                              ? std::min(accelerator->GpuCount(), kMaxDevices)
                              : EnvironmentInteger("FOOTHILL_DEVICE_COUNT", 0, kMaxDevices).value_or(1);
    if (const auto list = EnvironmentText("ASCEND_RT_VISIBLE_DEVICES")) return ParseVisible(*list, installed);
    std::vector<int> all(installed);
    std::iota(all.begin(), all.end(), 0);
    return all;
  }());
  return *visible;
}

aclrtContext NewContext(int32_t device, bool is_default) {
  const auto context = std::make_shared<Context>(Context{device, is_default, NewNullStream(device)});
  return context->handle = handles::Add(context);
}

}  // namespace

int32_t DeviceCount() { return static_cast<int32_t>(VisibleDevices().size()); }

int32_t GpuOf(int32_t device) { return VisibleDevices()[device]; }

void CheckDeviceId(const char* name, int32_t device) {
  Check(device >= 0 && device < DeviceCount(), ACL_ERROR_RT_INVALID_DEVICEID, name, " is ", device,
        ", but the device count is ", DeviceCount(),
        UsesCuda() ? "; the NVIDIA driver" : "; FOOTHILL_DEVICE_COUNT",
        " sets it and ASCEND_RT_VISIBLE_DEVICES narrows it");
}

void CheckSettings() {
  DeviceCount();
  CurrentInstructionSet();
  ThreadCount();
  OpenTrace();
}

void SetDevice(int32_t device) {
  CheckDeviceId("deviceId", device);
  ClaimDevices();
  const std::lock_guard lock(devices_mutex);
  Device& state = devices[device];
  if (state.default_context == nullptr) {
    CheckSettings();
    state.default_context = NewContext(device, true);
  }
  ++state.sets;
  current_context = state.default_context;
}

void ResetDevice(int32_t device) {
  CheckDeviceId("deviceId", device);
  RequireOwnDevices();
  const Streams streams = AwaitStreams(device);
  {
    const std::lock_guard lock(devices_mutex);
    if (devices[device].sets > 0) --devices[device].sets;
  }
  ReportFailures(streams);
}

aclrtContext CreateContext(int32_t device) {
  CheckDeviceId("deviceId", device);
  ClaimDevices();
  CheckSettings();
  return current_context = NewContext(device, false);
}

void DestroyContext(aclrtContext handle) {
  const auto context = handles::Find<Context>("context", handle);
  Check(!context->is_default, ACL_ERROR_RT_PARAM_INVALID, "context is the default context of device ",
        context->device, "; only aclrtResetDevice releases it");
  if (runs_kernel) return;
  const Streams streams = RetireStreamsOf(handle);
  handles::Remove<Context>("context", handle);
  const Device& state = devices[context->device];
  if (current_context == handle) current_context = state.sets > 0 ? state.default_context.load() : nullptr;
  ordering::ForgetStream(context->null_stream->identity().number);
  ReportFailures(streams);
  context->null_stream->ReportFailure();
}

void SetCurrentContext(aclrtContext handle) {
  RequireNotReleased(handles::Find<Context>("context", handle)->device, handle);
  current_context = handle;
}

void RequireNotReleased(int32_t device, aclrtContext context) {
  const Device& state = devices[device];
  Check(state.sets > 0 || state.default_context != context || !Diagnostics::Get().strict,
        ACL_ERROR_RT_CONTEXT_NULL, "strict mode: device ", device,
        " has been reset, which releases its default context; call aclrtSetDevice");
}

bool IsAlive(aclrtContext handle) {
  try {
    return handles::Find<Context>("context", handle) != nullptr;
  } catch (const Error&) {
    return false;
  }
}

std::shared_ptr<const Context> CurrentOrResetContext() {
  RequireOwnDevices();
  Check(current_context != nullptr, ACL_ERROR_RT_CONTEXT_NULL,
        "this thread has no context; call aclrtSetDevice or aclrtSetCurrentContext on it first");
  try {
    return handles::Find<Context>("this thread's context", current_context);
  } catch (const Error& error) {
    throw Error(ACL_ERROR_RT_CONTEXT_NULL, error.what());
  }
}

std::shared_ptr<const Context> CurrentContext() {
  auto context = CurrentOrResetContext();
  RequireNotReleased(context->device, context->handle);
  return context;
}

bool IsContextLeftToOtherThreads() {
  RequireOwnDevices();
  return current_context == nullptr &&
         std::ranges::any_of(devices, [](const Device& device) { return device.default_context != nullptr; });
}

bool KernelScope::IsActive() { return runs_kernel; }

aclrtContext KernelScope::ContextOfThisThread() { return current_context; }

KernelScope::KernelScope(aclrtContext launcher) : outer_(std::exchange(current_context, launcher)) {
  runs_kernel = true;
}

KernelScope::~KernelScope() {
  runs_kernel = false;
  current_context = outer_;
}

}  // namespace foothill
