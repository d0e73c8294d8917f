// Non-blocking copies to pinned memory. In strict mode the values arrive only when the host waits for them;
// until then the target holds set bits, which read as NaN or -1.
#pragma once

#include <c10/core/Stream.h>

#include "strict/call.h"

namespace foothill::bridge {

// Around a copy with an npu on at least one side.
void BeforeCopy(const at::Tensor& source, const at::Tensor& target, bool non_blocking);
void AfterCopy(const at::Tensor& source, const at::Tensor& target, bool non_blocking);

// Warns of an operator on the host that comes too early, and notes one on the npu that has to wait.
void NoteForTransfers(const Call& call);

void WaitForDevice(c10::DeviceIndex device);
void WaitForStream(const c10::Stream& stream);
void WaitForCurrentStream(c10::DeviceIndex device);
void WaitForEvent(const void* event);
void RecordEvent(const void* event, const c10::Stream& stream);
void QueueWaitForEvent(const void* event, const c10::Stream& stream);

}  // namespace foothill::bridge
