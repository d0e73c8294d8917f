#include "device/streams.h"

#include <acl/acl.h>
#include <torch/library.h>

#include <array>
#include <atomic>
#include <bit>

#include "device/extensions.h"
#include "device/process.h"
#include "operators/runtime.h"

namespace foothill::bridge {
namespace {

enum SyncDebugMode { kSilent, kWarn, kError };

std::atomic<c10::StreamId> last_stream_id{0};
std::atomic<int64_t> sync_debug_mode{kSilent};
thread_local std::array<c10::StreamId, kMaxDevices> current_streams{};

TORCH_LIBRARY_FRAGMENT(foothill_bridge, library) {
  library.def("last_stream_id", [] { return last_stream_id.load(); });
  library.def("sync_debug_mode", [] { return sync_debug_mode.load(); });
  library.def("set_sync_debug_mode", [](int64_t mode) { sync_debug_mode = mode; });
}

}  // namespace

c10::StreamId& CurrentStreamId(c10::DeviceIndex device) { return current_streams[ResolveDevice(device)]; }

c10::StreamId NewStreamId() { return ++last_stream_id; }

void JoinExternalStream() {
  // An external stream's id is its handle, negated.
  if (const c10::StreamId id = current_streams[std::max<int>(CurrentDevice(), 0)]; id < 0)
    CheckAcl(aclrtSynchronizeStream(std::bit_cast<aclrtStream>(-id)));
}

void NoteHostWait() {
  FinishLaunch();
  const int64_t mode = sync_debug_mode.load(std::memory_order_relaxed);
  TORCH_CHECK(mode != kError, "called a synchronizing NPU operation");
  if (mode == kWarn) {
    TORCH_WARN("called a synchronizing NPU operation");
  }
}

}  // namespace foothill::bridge
