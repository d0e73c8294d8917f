#include "runtime/diagnostics/pending_uses.h"

#include <algorithm>
#include <bit>

namespace foothill::ordering {
namespace {

bool HaveSamePattern(const Access& a, const Access& b) {
  return a.element_size == b.element_size && a.layout == b.layout && a.is_atomic == b.is_atomic &&
         (a.only == b.only || (a.only && b.only && a.only->IsSameAs(*b.only)));
}

}  // namespace

PendingUses::Place PendingUses::Place::Of(const Access& access) {
  const uintptr_t begin = access.address + access.layout.LowestOffset() * access.element_size;
  const uintptr_t end = access.address + (access.layout.HighestOffset() + 1) * access.element_size;
  return {access.writes, static_cast<int>(std::bit_width(end - begin)), begin, end};
}

void PendingUses::Add(const Use& use) {
  const Place place = Place::Of(use.access);
  auto later = by_age_.end();
  while (later != by_age_.begin() && std::prev(later)->use.task > use.task) --later;
  for (auto [same, end] = by_place_.equal_range(place); same != end; ++same) {
    Use& earlier = same->second->use;
    if (!HaveSamePattern(earlier.access, use.access)) continue;
    if (earlier.task > use.task) return;
    earlier = use;
    return by_age_.splice(later, by_age_, same->second);
  }
  // Apart at first, so that running out of memory leaves the two in step.
  ByAge added{{use, {}}};
  added.front().place = by_place_.emplace(place, added.begin());
  by_age_.splice(later, added);
}

void PendingUses::ForgetUpTo(uint64_t task) {
  for (; !by_age_.empty() && by_age_.front().use.task <= task; by_age_.pop_front())
    by_place_.erase(by_age_.front().place);
}

void PendingUses::ForEachAfter(uint64_t task, FunctionRef<void(const Use&)> visit) const {
  for (auto entry = by_age_.rbegin(); entry != by_age_.rend() && entry->use.task > task; ++entry)
    visit(entry->use);
}

const Use* PendingUses::ConflictAfter(uint64_t task, const Access& access) const {
  const auto conflicts = [&](const Use& use) { return use.task > task && Conflict(access, use.access); };
  // Where events order the streams, few uses are late enough, however many share the bytes.
  constexpr int kFewUses = 32;
  auto latest = by_age_.rbegin();
  for (int seen = 0; seen < kFewUses; ++seen, ++latest) {
    if (latest == by_age_.rend() || latest->use.task <= task) return nullptr;
    if (conflicts(latest->use)) return &latest->use;
  }

  const Place wanted = Place::Of(access);
  for (auto group = by_place_.lower_bound({!access.writes, 0, 0, 0}); group != by_place_.end();) {
    const bool writes = group->first.writes;
    const int size_class = group->first.size_class;
    const uintptr_t earliest = wanted.begin - std::min(wanted.begin, uintptr_t{1} << size_class);
    const auto end = by_place_.lower_bound({writes, size_class, wanted.end, 0});
    for (auto near = by_place_.lower_bound({writes, size_class, earliest, 0}); near != end; ++near) {
      if (conflicts(near->second->use)) return &near->second->use;
    }
    group = by_place_.lower_bound({writes, size_class + 1, 0, 0});
  }
  return nullptr;
}

}  // namespace foothill::ordering
