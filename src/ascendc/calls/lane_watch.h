// What the checker is told of the vector calls that work lane by lane. Call these only on a core with a
// watcher.
#pragma once

#include <bitset>

#include "ascendc/calls/repeats.h"
#include "ascendc/watch/watch.h"

namespace foothill::ascendc {

// Each lane of `dst` comes of that lane of the sources, and of its own old value if `reads_dst`.
void WatchLanes(const Checker& check, const Repeats& repeats, const Strided& dst, const Strided& a,
                const Strided& b, bool reads_dst = false);
// Of `a` where its bit is set, and otherwise of `b`.
void WatchSelect(const Checker& check, const Repeats& repeats, const Strided& dst, const Touch& bits,
                 bool reuses_bits, const Strided& a, const Strided& b);
void WatchCompare(const Checker& check, const Repeats& repeats, const Touch& bits, const Strided& a,
                  const Strided& b);

struct UbBlocks {
  void Add(int64_t block) {
    are_read[block] = true;
    lowest = std::min(lowest, block);
    highest = std::max(highest, block);
  }
  std::bitset<kUbBytes / kBlockBytes> are_read;
  int64_t lowest = INT32_MAX;
  int64_t highest = 0;
};
void WatchGather(const Checker& check, const Repeats& repeats, const Strided& dst, const Touch& offsets,
                 const LocalView& src, const UbBlocks& blocks);

// One result of all lanes.
void WatchReduction(const Checker& check, const Repeats& repeats, const Touch& result, const Strided& source);
// Each repeat has a row of `results`, with one of `result_bytes` for every `length` lanes.
void WatchGroupReduction(const Checker& check, const Repeats& repeats, const Touch& results,
                         int64_t result_bytes, const Strided& source, int64_t length);

}  // namespace foothill::ascendc
