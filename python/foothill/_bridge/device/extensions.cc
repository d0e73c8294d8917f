#include "device/extensions.h"

#include <acl/acl.h>
#include <foothill/foothill.h>
#include <torch/library.h>

#include <bit>
#include <deque>
#include <utility>

#include "device/process.h"
#include "device/streams.h"
#include "operators/runtime.h"

namespace foothill::bridge {
namespace {

// It bounds what stays allocated for an extension that launches without OpCommand.
constexpr int kMostKeptBlocks = 16;

thread_local int blocks_to_keep = 0;
thread_local bool may_have_launched = false;

struct KeptBlocks {
  ~KeptBlocks() { blocks_to_keep = 0; }
  std::deque<std::shared_ptr<void>> blocks;
};
thread_local KeptBlocks kept;

int64_t StartLaunch(int64_t stream_id) {
  UseDevice();
  EnterRuntime();
  EnterDevice();
  blocks_to_keep = kMostKeptBlocks;
  may_have_launched = true;
  // An external stream's id is its handle, negated.
  return stream_id < 0 ? -stream_id
                       : std::bit_cast<int64_t>(foothillGetNullStreamAlias(static_cast<uint32_t>(stream_id)));
}

TORCH_LIBRARY_FRAGMENT(foothill_bridge, library) {
  library.def("start_launch", &StartLaunch);
  library.def("finish_launch", &FinishLaunch);
}

}  // namespace

bool IsPreparingLaunch() { return blocks_to_keep > 0; }

void KeepUntilLaunched(std::shared_ptr<void> block) {
  --blocks_to_keep;
  kept.blocks.push_back(std::move(block));
  if (kept.blocks.size() <= kMostKeptBlocks) return;
  // Freeing one block can free another, which comes back here.
  const std::shared_ptr<void> oldest = std::move(kept.blocks.front());
  kept.blocks.pop_front();
}

void FinishLaunch() {
  if (!std::exchange(may_have_launched, false)) return;
  JoinExternalStream();
  blocks_to_keep = 0;
  kept.blocks.clear();
  CheckAcl(aclrtSynchronizeStream(nullptr));
}

}  // namespace foothill::bridge
