#include "acl/acl_rt.h"
#include "runtime/accelerator.h"
#include "runtime/api_guard.h"
#include "runtime/device.h"
#include "runtime/diagnostics/settings.h"
#include "runtime/stream_registry.h"

using namespace foothill;

aclError aclrtGetDeviceCount(uint32_t* count) {
  return Guard(__func__, [&] { NonNull("count", count) = DeviceCount(); });
}

aclError aclrtSetDevice(int32_t deviceId) {
  return Guard(__func__, [&] { SetDevice(deviceId); });
}

aclError aclrtGetDevice(int32_t* deviceId) {
  return Guard(__func__, [&] {
    int32_t& result = NonNull("deviceId", deviceId);
    result = CurrentContext()->device;
  });
}

aclError aclrtResetDevice(int32_t deviceId) {
  return Guard(__func__, [&] { ResetDevice(deviceId); });
}

aclError aclrtSynchronizeDevice() {
  return Guard(__func__, [] {
    // llama.cpp frees a back end on threads that never set a device.
    const bool means_all = IsContextLeftToOtherThreads() && !Diagnostics::Get().strict;
    ReportFailures(AwaitStreams(means_all ? std::nullopt : std::optional(CurrentContext()->device)));
  });
}

aclError aclrtDeviceCanAccessPeer(int32_t* canAccessPeer, int32_t deviceId, int32_t peerDeviceId) {
  return Guard(__func__, [&] {
    int32_t& result = NonNull("canAccessPeer", canAccessPeer);
    CheckDeviceId("deviceId", deviceId);
    CheckDeviceId("peerDeviceId", peerDeviceId);
    const Accelerator* accelerator = CurrentAccelerator();
    const bool are_linked =
        deviceId != peerDeviceId &&
        (accelerator == nullptr || accelerator->CanAccessPeer(GpuOf(deviceId), GpuOf(peerDeviceId)));
    result = are_linked ? 1 : 0;
  });
}

// CPU devices share one memory, so there is nothing to switch on.
aclError aclrtDeviceEnablePeerAccess(int32_t peerDeviceId, uint32_t /*flags*/) {
  return Guard(__func__, [&] {
    const int32_t device = CurrentContext()->device;
    CheckDeviceId("peerDeviceId", peerDeviceId);
    if (peerDeviceId == device) {
      return Check(!Diagnostics::Get().strict, ACL_ERROR_INVALID_PARAM, "strict mode: peerDeviceId is ",
                   device, ", which is the current device itself");
    }
    if (const Accelerator* accelerator = CurrentAccelerator())
      accelerator->EnablePeerAccess(GpuOf(device), GpuOf(peerDeviceId));
  });
}

aclError aclrtCreateContext(aclrtContext* context, int32_t deviceId) {
  return Guard(__func__, [&] {
    aclrtContext& result = NonNull("context", context);
    result = CreateContext(deviceId);
  });
}

aclError aclrtDestroyContext(aclrtContext context) {
  return Guard(__func__, [&] { DestroyContext(context); });
}

aclError aclrtSetCurrentContext(aclrtContext context) {
  return Guard(__func__, [&] { SetCurrentContext(context); });
}

aclError aclrtGetCurrentContext(aclrtContext* context) {
  return Guard(__func__, [&] {
    aclrtContext& result = NonNull("context", context);
    result = CurrentContext()->handle;
  });
}
