// Device memory is host memory with an npu label, counted per device.
#pragma once

#include <c10/core/Allocator.h>
#include <c10/core/Storage.h>

#include <cstdint>

namespace foothill::bridge {

// Allocates on the calling thread's device.
c10::Allocator& NpuAllocator();

// Labels `bytes` of host memory as belonging to a device, and counts them until they are freed.
c10::DataPtr LabelAsNpu(c10::DataPtr host, size_t bytes, c10::DeviceIndex device);

// Beyond this many bytes, the device is out of memory.
void LimitMemory(c10::DeviceIndex device, int64_t bytes);

// The Ascend format (an aclFormat, -1 if never set) of an npu storage. It does not affect the bytes.
int64_t& FormatTag(const c10::Storage& storage);
// False for the storage of a fake tensor.
bool HasFormatTag(const c10::Storage& storage);

// What owns the bytes of an npu storage.
c10::DataPtr& HostBlockOf(const c10::Storage& storage);

}  // namespace foothill::bridge
