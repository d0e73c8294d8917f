// Pinned memory: ordinary memory that is remembered as such.
#pragma once

#include <c10/core/Allocator.h>

namespace foothill::bridge {

c10::Allocator& PinnedAllocator();
bool IsPinned(const void* address);

}  // namespace foothill::bridge
