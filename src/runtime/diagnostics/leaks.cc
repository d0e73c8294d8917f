#include "runtime/diagnostics/leaks.h"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <set>

#include "core/error.h"
#include "runtime/descriptors.h"
#include "runtime/device.h"
#include "runtime/diagnostics/settings.h"
#include "runtime/memory.h"

namespace foothill {
namespace {

std::atomic<pid_t> reporting_process = 0;

template <class List>
void AddMembersOf(std::set<const void*>& members) {
  for (const void* handle : handles::Alive(List::kKind)) {
    const auto list = handles::Find<List>("list", handle);
    members.insert(list->values.begin(), list->values.end());
  }
}

std::string DescribeLeaks() {
  // A list's members go with the list, and default contexts are the library's own.
  std::set<const void*> excused;
  AddMembersOf<TensorList>(excused);
  AddMembersOf<ScalarList>(excused);
  for (const void* handle : handles::Alive(HandleKind::kContext)) {
    if (handles::Find<Context>("context", handle)->is_default) excused.insert(handle);
  }

  std::string text;
  for (int index = 0; index <= static_cast<int>(HandleKind::kExecutor); ++index) {
    const auto kind = static_cast<HandleKind>(index);
    const std::vector<const void*> alive = handles::Alive(kind);
    const auto count = std::count_if(alive.begin(), alive.end(),
                                     [&](const void* handle) { return !excused.contains(handle); });
    if (count > 0) text += Concat(", ", count, " ", handles::NounOf(kind));
  }
  for (const MemoryKind kind : {MemoryKind::kDevice, MemoryKind::kPinnedHost}) {
    const LiveBlocks live = LiveBlocksOf(kind);
    if (live.count > 0)
      text += Concat(", ", live.count, " ", AllocatorName(kind), " (", live.bytes, " bytes)");
  }
  return text.empty() ? text : text.substr(2);
}

// As a library destructor it runs after the program's static destructors, which may still release things.
[[gnu::destructor]] void Report() noexcept {
  // Releases do nothing once a kernel has called exit.
  if (reporting_process != getpid() || KernelScope::IsActive()) return;
  try {
    const std::string leaks = DescribeLeaks();
    if (!leaks.empty()) std::fprintf(stderr, "foothill: strict mode: leaked at exit: %s\n", leaks.c_str());
  } catch (const std::exception& error) {
    std::fprintf(stderr, "foothill: strict mode: could not count leaks: %s\n", error.what());
  }
}

}  // namespace

void WatchForLeaks() {
  [[maybe_unused]] static const pid_t watched = reporting_process = Diagnostics::Get().strict ? getpid() : 0;
}

}  // namespace foothill
