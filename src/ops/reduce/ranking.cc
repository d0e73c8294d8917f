#include "ops/reduce/ranking.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>

#include "core/dtype.h"
#include "core/thread_scratch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/reduce/ranking.cc"
#include <hwy/foreach_target.h>

#include "core/simd/loops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

// Skips values, a vector at a time, that cannot come before `bound`. Returns where it stopped.
int64_t SkipLosers(const float* values, int64_t begin, int64_t end, float bound, bool descending) {
  const Floats sign = Splat(descending ? 1 : -1);
  int64_t i = begin;
  for (; i + kLanes <= end; i += kLanes) {
    PrefetchAhead(values + i);
    const intptr_t lane = FindFirstTrue(FloatTag(), Not(Load(values + i) * sign <= Splat(bound) * sign));
    if (lane >= 0) return i + lane;
  }
  return i;
}

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foothill {
namespace {

// An element is one unsigned number that sorts as it should: its value's key above, and its position below.
template <class T>
struct Entries {
  using Key = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
  using Entry = std::conditional_t<sizeof(T) == 4, uint64_t, __uint128_t>;
  static constexpr int kKeyBits = 8 * sizeof(T);
  static constexpr Key kSign = Key{1} << (kKeyBits - 1);

  Entry Of(T value, int64_t position) const {
    // Adding zero makes the two zeros one.
    const auto bits = std::bit_cast<Key>(value + T{0});
    Key key = bits ^ kSign;
    if constexpr (std::is_floating_point_v<T>)
      key = std::isnan(value) ? ~Key{0} : bits ^ ((Key{0} - (bits >> (kKeyBits - 1))) | kSign);
    return Entry{descending ? ~key : key} << kKeyBits | static_cast<Key>(position);
  }

  T ValueOf(Entry entry) const {
    const auto key = static_cast<Key>((descending ? ~entry : entry) >> kKeyBits);
    return std::bit_cast<T>(key >= kSign ? key ^ kSign : ~key);
  }

  bool descending;
};

// By the key alone, a byte at a time, which keeps equal keys in their order. It has no branch to mispredict,
// and beats the libraries' sorts several times over.
void RadixSort(std::vector<uint64_t>& entries) {
  const auto digit = [](uint64_t entry, int place) { return entry >> (32 + 8 * place) & 0xFF; };
  std::array<std::array<size_t, 256>, 4> starts = {};
  for (const uint64_t entry : entries) {
#pragma GCC unroll 4
    for (int place = 0; place < 4; ++place) ++starts[place][digit(entry, place)];
  }
  std::vector<uint64_t> sorted(entries.size());
  for (int place = 0; place < 4; ++place) {
    std::array<size_t, 256>& next = starts[place];
    if (next[digit(entries[0], place)] == entries.size()) continue;
    std::exclusive_scan(next.begin(), next.end(), next.begin(), size_t{0});
    for (const uint64_t entry : entries) sorted[next[digit(entry, place)]++] = entry;
    entries.swap(sorted);
  }
}

// Puts the first `count` in order. `is_in_line_order` says that equal keys are in order already.
template <class Entry>
void SortFirst(std::vector<Entry>& entries, int64_t count, bool is_in_line_order) {
  if constexpr (std::is_same_v<Entry, uint64_t>) {
    if (is_in_line_order && count >= 64) return RadixSort(entries);
  }
  std::nth_element(entries.begin(), entries.begin() + count, entries.end());
  std::sort(entries.begin(), entries.begin() + count);
}

template <class T>
std::vector<int64_t> RankAs(const Matrix& line, int64_t length, int64_t count, bool descending) {
  const Entries<T> entries{descending};
  // A few of many are kept in a heap, whose top is the last of them.
  const int64_t kept = count <= length / 32 ? count : length;
  std::vector<typename Entries<T>::Entry> best(kept);
  ThreadScratch scratch;
  T* const tile = scratch.Take<T>(kTileElements);
  for (int64_t begin = 0; begin < length; begin += kTileElements) {
    const int64_t size = std::min(kTileElements, length - begin);
    const bool is_usable = line.dtype == DTypeOf<T>() && line.column_stride == 1;
    if (!is_usable) Convert({tile, DTypeOf<T>()}, line.From(0, begin), 1, size);
    const T* values = is_usable ? static_cast<const T*>(line.data) + begin : tile;
    int64_t i = 0;
    for (; i < std::min(size, kept - begin); ++i) best[begin + i] = entries.Of(values[i], begin + i);
    if (i < size && begin + i == kept) std::make_heap(best.begin(), best.end());
    for (; i < size; ++i) {
      if constexpr (std::is_same_v<T, float>)
        i = FOOTHILL_DISPATCH(SkipLosers)(values, i, size - 1, entries.ValueOf(best[0]), descending);
      const auto entry = entries.Of(values[i], begin + i);
      if (entry > best[0]) continue;
      std::pop_heap(best.begin(), best.end());
      best.back() = entry;
      std::push_heap(best.begin(), best.end());
    }
  }
  SortFirst(best, count, kept == length);
  std::vector<int64_t> positions(count);
  for (int64_t i = 0; i < count; ++i) positions[i] = static_cast<typename Entries<T>::Key>(best[i]);
  return positions;
}

}  // namespace

std::vector<int64_t> Rank(const Matrix& line, int64_t length, int64_t count, bool descending) {
  const bool fits_float = FloatTypes::Has(line.dtype) || ElementSize(line.dtype) <= 2;
  if (fits_float && length <= UINT32_MAX) return RankAs<float>(line, length, count, descending);
  return (IsFloating(line.dtype) ? RankAs<double> : RankAs<int64_t>)(line, length, count, descending);
}

}  // namespace foothill
#endif
