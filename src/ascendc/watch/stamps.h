// The loops over a word for each block, which take most of the checker's time. Short runs skip the dispatch.
#pragma once

#include <algorithm>
#include <boost/align/aligned_allocator.hpp>
#include <cstdint>
#include <vector>

namespace foothill::ascendc {

constexpr int64_t kFewWords = 16;

// Otherwise each of the widest vectors would straddle two cache lines.
template <class Word>
using AlignedWords = std::vector<Word, boost::alignment::aligned_allocator<Word, 64>>;

int32_t LatestOfManyStamps(const int32_t* stamps, int64_t count, int32_t ignored);
void FillManyWords(int32_t* words, int64_t count, int32_t value);
bool AnyOfManyWords(const int32_t* words, int64_t count);

// Each makes `count` words. The target is a source, or apart from it.
void CombineWords(uint32_t* to, const uint32_t* a, const uint32_t* b, const uint32_t* c, int64_t count);
void KeepEvenBits(uint32_t* to, const uint32_t* from, int64_t count);
// Of `count` words it makes twice as many.
void DoubleEachBit(uint32_t* to, const uint32_t* from, int64_t count);

constexpr size_t kSpansInMask = 64;
// A bit for each of that many spans that shares addresses with the one from `begin` to `end`.
uint64_t MeetingSpans(const int64_t* begins, const int64_t* ends, int64_t begin, int64_t end);

// The largest that is not `ignored`, or 0.
inline int32_t LatestStamp(const int32_t* stamps, int64_t count, int32_t ignored) {
  if (count > kFewWords) return LatestOfManyStamps(stamps, count, ignored);
  int32_t latest = 0;
  for (int64_t i = 0; i < count; ++i) latest = std::max(latest, stamps[i] == ignored ? 0 : stamps[i]);
  return latest;
}

inline void FillStamps(int32_t* stamps, int64_t count, int32_t stamp) {
  if (count > kFewWords) return FillManyWords(stamps, count, stamp);
  if (count < 4) {
    if (count > 0) stamps[0] = stamps[count / 2] = stamps[count - 1] = stamp;
    return;
  }
  for (int64_t i = 0; i + 4 < count; i += 4) std::fill_n(stamps + i, 4, stamp);
  std::fill_n(stamps + count - 4, 4, stamp);
}

inline bool AnyWord(const int32_t* words, int64_t count) {
  if (count > kFewWords) return AnyOfManyWords(words, count);
  int32_t all = 0;
  for (int64_t i = 0; i < count; ++i) all |= words[i];
  return all != 0;
}

}  // namespace foothill::ascendc
