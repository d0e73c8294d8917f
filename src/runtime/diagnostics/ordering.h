// Strict mode's check that the program itself orders its uses of memory. It looks only at the calls that were
// made, never at what happens to have finished, so a mistake is reported on every run. Host threads are taken
// to be in step with each other, since how they synchronise cannot be seen. Outside strict mode these do
// nothing.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/function_ref.h"
#include "runtime/diagnostics/observer.h"
#include "runtime/memory.h"

namespace foothill::ordering {

// For each stream, the last of its tasks that is known to come before some point.
using Horizon = std::map<uint64_t, uint64_t>;

// Fails if the accesses conflict with another stream's that nothing orders before them.
void Queue(const StreamIdentity& stream, const char* call, const std::vector<Access>& accesses);

// A task whose accesses are known only once it has run, such as a kernel's. It is compared with all that is
// neither before nor after it, and fails if any of that conflicts. Null outside strict mode.
struct OpenTask;
std::shared_ptr<OpenTask> QueueOpen(const StreamIdentity& stream);
void RunOpen(OpenTask& task, FunctionRef<void()> work);
// From that work.
void ReportAccesses(const char* call, const std::vector<Access>& accesses);
// A copy that is never freed.
const char* LastingName(const std::string& name);

Horizon HorizonOf(uint64_t stream);
void StreamWaits(uint64_t stream, const Horizon& horizon);
void HostWaited(const Horizon& horizon);
void ForgetStream(uint64_t stream);

// Each fails if work that the host has not waited for conflicts.
void HostAccesses(const std::vector<Access>& accesses);
void HostFrees(const char* name, const MemoryBlock& block);

}  // namespace foothill::ordering
