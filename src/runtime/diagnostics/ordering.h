// Strict mode's check that the program itself orders its uses of memory. It looks only at the calls that were
// made, never at what happens to have finished, so a mistake is reported on every run. Host threads are taken
// to be in step with each other, since how they synchronise cannot be seen. Outside strict mode these do
// nothing.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "runtime/diagnostics/observer.h"
#include "runtime/memory.h"

namespace foothill::ordering {

// For each stream, the last of its tasks that is known to come before some point.
using Horizon = std::map<uint64_t, uint64_t>;

// Fails if the accesses conflict with another stream's that nothing orders before them.
void Queue(const StreamIdentity& stream, const char* call, const std::vector<Access>& accesses);

Horizon HorizonOf(uint64_t stream);
void StreamWaits(uint64_t stream, const Horizon& horizon);
void HostWaited(const Horizon& horizon);
void ForgetStream(uint64_t stream);

// Each fails if work that the host has not waited for conflicts.
void HostAccesses(const std::vector<Access>& accesses);
void HostFrees(const char* name, const MemoryBlock& block);

}  // namespace foothill::ordering
