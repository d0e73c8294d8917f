// Devices and contexts. A context only says which streams a thread may use, and on which device.
#pragma once

#include <cstdint>
#include <memory>

#include "acl/acl_base.h"
#include "runtime/handle_table.h"

namespace foothill {

class Stream;

struct Context {
  static constexpr HandleKind kKind = HandleKind::kContext;

  int32_t device;
  bool is_default;
  std::shared_ptr<Stream> null_stream;
  aclrtContext handle = nullptr;
};

// FOOTHILL_DEVICE_COUNT or the number of GPUs, narrowed by ASCEND_RT_VISIBLE_DEVICES.
int32_t DeviceCount();
// The driver's number for a valid device.
int32_t GpuOf(int32_t device);
void CheckDeviceId(const char* name, int32_t device);

// Fails if a FOOTHILL_ variable is wrong, so that this shows at start-up and not at some later launch.
void CheckSettings();

void SetDevice(int32_t device);
void ResetDevice(int32_t device);

aclrtContext CreateContext(int32_t device);
void DestroyContext(aclrtContext handle);
void SetCurrentContext(aclrtContext handle);
bool IsAlive(aclrtContext handle);

// In strict mode, fails for a default context that the last aclrtResetDevice has released, as on the card.
void RequireNotReleased(int32_t device, aclrtContext context);

// The calling thread's context; fails if there is none.
std::shared_ptr<const Context> CurrentContext();
// The same, but always accepts one that has been released: waiting and destroying outlive a reset.
std::shared_ptr<const Context> CurrentOrResetContext();
// This thread has no context, but some thread has set a device.
bool IsContextLeftToOtherThreads();

// Marks the thread as running a program's own kernel. A kernel makes runtime calls only by calling exit,
// whose handlers then run in the context that launched it. They would wait for that very kernel, and other
// threads still use what they release; so waits and releases return at once.
class KernelScope {
 public:
  static bool IsActive();
  // What a launch on this thread passes to the constructor.
  static aclrtContext ContextOfThisThread();

  explicit KernelScope(aclrtContext launcher);
  ~KernelScope();
  KernelScope(const KernelScope&) = delete;
  KernelScope& operator=(const KernelScope&) = delete;

 private:
  aclrtContext outer_;
};

}  // namespace foothill
