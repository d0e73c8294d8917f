#include "ascendc/watch/footprint.h"

#include <algorithm>

#include "core/error.h"
#include "runtime/diagnostics/ordering.h"

namespace foothill::ascendc {
namespace {

struct Region {
  const char* name;
  uintptr_t limit;  // Where another argument or allocation begins.
};

Region RegionAt(uintptr_t address, const LaunchInfo& launch) {
  uintptr_t nearest = address;
  uintptr_t limit = ByteSet::kNone;
  for (const AddressRange& allocation : launch.argument_allocations) {
    if (address >= allocation.end) continue;
    nearest = std::min(nearest, allocation.begin);
    limit = std::min(limit, address < allocation.begin ? allocation.begin : allocation.end);
  }
  size_t number = 0;
  for (size_t i = launch.argument_addresses.size(); i-- > 0;) {
    const uintptr_t argument = launch.argument_addresses[i];
    if (argument > address) limit = std::min(limit, argument);
    if (argument < nearest || argument > address) continue;
    nearest = argument;
    number = i + 1;
  }
  return {number > 0 ? ordering::LastingName(Concat("argument ", number)) : "GM", limit};
}

}  // namespace

FootprintPart& Footprint::PartOfThisThread() {
  const std::lock_guard lock(mutex_);
  return parts_[std::this_thread::get_id()];
}

std::vector<Access> Footprint::TakeAccesses(const LaunchInfo& launch) {
  std::vector<Access> accesses;
  for (const auto use : {FootprintPart::kWrite, FootprintPart::kAtomic, FootprintPart::kRead}) {
    const auto bytes = std::make_shared<ByteSet>();
    for (auto& part : parts_) bytes->Take(part.second.by_use_[use]);
    for (uintptr_t begin = bytes->NextIn(0), end = 0; begin != ByteSet::kNone; begin = bytes->NextIn(end)) {
      const Region region = RegionAt(begin, launch);
      end = bytes->EndBelow(region.limit);
      Access access = Access::Bytes(region.name, reinterpret_cast<const void*>(begin),
                                    static_cast<int64_t>(end - begin), use != FootprintPart::kRead);
      access.is_atomic = use == FootprintPart::kAtomic;
      if (bytes->NextOut(begin) < end) access.only = bytes;
      accesses.push_back(std::move(access));
    }
  }
  return accesses;
}

}  // namespace foothill::ascendc
