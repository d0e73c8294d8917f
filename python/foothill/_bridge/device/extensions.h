// What C++ extensions need of the device; see torch_npu/include.
#pragma once

#include <memory>

namespace foothill::bridge {

// Launch macros free their workspace before they launch, which the card's caching allocator makes harmless.
// So a block that is freed while this thread is between asking for its stream and launching lasts until after
// that.
bool IsPreparingLaunch();
void KeepUntilLaunched(std::shared_ptr<void> block);

// Frees those blocks, and throws the failure of a kernel whose launch had no way to return it.
void FinishLaunch();

}  // namespace foothill::bridge
