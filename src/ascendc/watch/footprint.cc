#include "ascendc/watch/footprint.h"

#include <array>
#include <boost/icl/interval_set.hpp>

#include "core/error.h"
#include "runtime/diagnostics/ordering.h"

namespace foothill::ascendc {
namespace {

using Bytes = boost::icl::interval_set<uintptr_t, std::less, boost::icl::right_open_interval<uintptr_t>>;

// Of a kernel that scatters more widely, the rest goes unchecked.
constexpr size_t kMostAccesses = 4096;

const char* NameOf(uintptr_t address, const std::vector<uintptr_t>& arguments) {
  const std::optional<MemoryBlock> block = FindBlock(reinterpret_cast<const void*>(address));
  uintptr_t nearest = block ? block->begin : address;
  size_t number = 0;
  for (size_t i = arguments.size(); i-- > 0;) {
    if (arguments[i] < nearest || arguments[i] > address) continue;
    nearest = arguments[i];
    number = i + 1;
  }
  return number > 0 ? ordering::LastingName(Concat("argument ", number)) : "GM";
}

// Equal runs at equal distances make one access.
bool Extend(Access& access, uintptr_t begin, int64_t bytes) {
  Dims& sizes = access.layout.sizes;
  int64_t& pitch = access.layout.strides[0];
  const auto distance = static_cast<int64_t>(begin - access.address);
  if (bytes != sizes[1] || (sizes[0] > 1 && distance != sizes[0] * pitch)) return false;
  pitch = distance / sizes[0]++;
  return true;
}

}  // namespace

struct Footprint::Sets {
  std::array<Bytes, 3> by_use;
};

Footprint::Footprint() : sets_(std::make_unique<Sets>()) {}
Footprint::~Footprint() = default;

void Footprint::Add(const Touch& touch, Use use) {
  touch.ForEachRun([&](const uint8_t* data, int64_t bytes) {
    const auto begin = reinterpret_cast<uintptr_t>(data);
    sets_->by_use[static_cast<size_t>(use)].add({begin, begin + bytes});
  });
}

void Footprint::Add(const Footprint& other) {
  for (size_t use = 0; use < sets_->by_use.size(); ++use) sets_->by_use[use] += other.sets_->by_use[use];
}

std::vector<Access> Footprint::Accesses(const std::vector<uintptr_t>& arguments) const {
  std::vector<Access> accesses;
  for (const Use use : {Use::kWrite, Use::kAtomic, Use::kRead}) {
    const size_t first = accesses.size();
    for (const auto& run : sets_->by_use[static_cast<size_t>(use)]) {
      const auto bytes = static_cast<int64_t>(run.upper() - run.lower());
      const char* name = NameOf(run.lower(), arguments);
      if (accesses.size() > first && accesses.back().name == name &&
          Extend(accesses.back(), run.lower(), bytes))
        continue;
      if (accesses.size() - first == kMostAccesses) break;
      accesses.push_back(
          {name, run.lower(), 1, {{1, bytes}, {bytes, 1}}, use != Use::kRead, use == Use::kAtomic});
    }
  }
  return accesses;
}

}  // namespace foothill::ascendc
