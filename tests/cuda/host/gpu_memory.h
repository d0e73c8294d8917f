// The memory of the pretend GPUs. Host code that touches it faults, as it would with a real one.
#pragma once

#include <cstddef>

namespace foothill::host {

constexpr size_t kGpuMemoryBytes = size_t{32} << 30;

// Null if there is no room. The memory starts as NaN, and AddressSanitizer reports the bytes on either side.
void* AllocateOnGpu(size_t size);
// False if the pointer is not the start of a live allocation.
bool FreeOnGpu(void* pointer);
size_t AllocatedGpuBytes();

bool IsGpuAddress(const void* pointer);
bool IsWithinOneAllocation(const void* pointer, size_t size);

// While it lives, the memory can be read and written.
class GpuAccess {
 public:
  GpuAccess();
  ~GpuAccess();
  GpuAccess(const GpuAccess&) = delete;
  GpuAccess& operator=(const GpuAccess&) = delete;
};

}  // namespace foothill::host
