// Loops over a run of elements. Each calls body(index, lanes) once per vector; pass `lanes` on to Load and
// Store.
#if defined(FOOTHILL_CORE_SIMD_LOOPS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef FOOTHILL_CORE_SIMD_LOOPS_INL_H_
#undef FOOTHILL_CORE_SIMD_LOOPS_INL_H_
#else
#define FOOTHILL_CORE_SIMD_LOOPS_INL_H_
#endif

#include <algorithm>
#include <cstdint>

#include "core/partition.h"
#include "core/simd/doubles-inl.h"
#include "core/simd/pack-inl.h"
#include "core/store_mode.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {

template <class T>
HWY_INLINE int64_t ElementsToNextLine(const T* position) {
  return static_cast<int64_t>(-reinterpret_cast<uintptr_t>(position) % kCacheLine / sizeof(T));
}

template <class Body>
HWY_INLINE void ForEachVector(int64_t count, const Body& body) {
  int64_t i = 0;
  for (; i + kLanes <= count; i += kLanes) body(i, AllLanes());
  if constexpr (kLanes > 1) {
    if (i < count) body(i, FirstLanes{count - i});
  }
}

// For a body that is written for a Pair of vectors as well as for one.
template <class Body>
HWY_INLINE void ForEachPair(int64_t begin, int64_t end, const Body& body) {
  int64_t i = begin;
  for (; i + 2 * kLanes <= end; i += 2 * kLanes) body(i, Twice<AllLanes>());
  if (i + kLanes <= end) {
    body(i, AllLanes());
    i += kLanes;
  }
  if constexpr (kLanes > 1) {
    if (i < end) body(i, FirstLanes{end - i});
  }
}

// ForEachPair for a body that stores to out + index. With
// StoreMode::kStreamed, the whole cache lines of `out` bypass the cache, and so would any other store given
// the same `lanes`. Which lane an element gets depends on the address, so the body must not combine lanes.
template <class T, class Body>
HWY_INLINE void ForEachOutputVector(int64_t count, const T* out, StoreMode mode, const Body& body) {
  constexpr bool kCanStream = 2 * kLanes * sizeof(T) >= 16;
  constexpr int64_t kPerLine = std::max<int64_t>(kCacheLine / sizeof(T), 2 * kLanes);
  const int64_t to_next_line = ElementsToNextLine(out);
  // A short run that shares its end lines with its neighbours is cheaper through the cache.
  const bool whole_lines = to_next_line == 0 && count % kPerLine == 0;
  const bool streams = kCanStream && mode == StoreMode::kStreamed && (whole_lines || count >= 16 * kPerLine);
  // Two rounds, the head and the tail, so that the body is compiled once for each kind of lanes.
  int64_t i = 0;
  for (int64_t end = streams ? to_next_line : count;; end = count) {
    ForEachPair(i, end, body);
    if (end == count) return;
    if constexpr (kCanStream) {
      const int64_t lines_end = count - (count - end) % kPerLine;
      for (i = end; i < lines_end; i += 2 * kLanes) body(i, Twice<StreamedLanes>());
    }
  }
}

// For the other stores in such a body: those that are not aligned like `out`, or will be read again soon.
template <class Lanes>
HWY_INLINE Lanes Cached(Lanes lanes) {
  return lanes;
}
HWY_INLINE Twice<AllLanes> Cached(Twice<StreamedLanes> /*lanes*/) { return {}; }

// out[index] = value_at(index, lanes), like ForEachOutputVector, but `value_at` takes single vectors and is
// compiled three times, not seven. fetch(index) comes before each whole pair of vectors.
template <class T, class Value, class Fetch>
HWY_INLINE void StoreEach(int64_t count, T* out, StoreMode mode, const Value& value_at, const Fetch& fetch) {
  if constexpr (kLanes == 1) {
    for (int64_t i = 0; i < count; ++i) Store(value_at(i, AllLanes()), out + i);
  } else {
    constexpr int64_t kPerLine = std::max<int64_t>(kCacheLine / sizeof(T), 2 * kLanes);
    const bool whole_lines = ElementsToNextLine(out) == 0 && count % kPerLine == 0;
    const bool streams = mode == StoreMode::kStreamed && (whole_lines || count >= 16 * kPerLine);
    const int64_t head = streams ? ElementsToNextLine(out) : 0;
    const int64_t tail = count - (count - head) % (streams ? kPerLine : 2 * kLanes);
    for (int64_t i = head; i < tail; i += 2 * kLanes) {
      fetch(i);
      const Pair<Floats> value{value_at(i, AllLanes()), value_at(i + kLanes, AllLanes())};
      streams ? Store(value, out + i, Twice<StreamedLanes>()) : Store(value, out + i, Twice<AllLanes>());
    }
    for (int64_t i = head > 0 ? 0 : tail; i < count;) {
      const FirstLanes lanes{std::min(kLanes, (i < head ? head : count) - i)};
      Store(value_at(i, lanes), out + i, lanes);
      i = i + lanes.count == head ? tail : i + lanes.count;
    }
  }
}

struct SumPair {
  float first;
  float second;
};

// Two sums over at most kLongestRun elements; body(index, lanes, first, second) adds to both, as vectors or
// Pairs. Adding in two levels keeps each chain of additions short, and with it the rounding error.
template <class Body>
HWY_INLINE SumPair SumTwo(int64_t count, const Body& body) {
  constexpr int64_t kStep = 4 * kLanes;
  Floats first = Zeros();
  Floats second = Zeros();
  int64_t i = 0;
  while (i + kStep <= count) {
    const Pair<Floats> zeros{Zeros(), Zeros()};
    Pair<Floats> first_even = zeros, first_odd = zeros, second_even = zeros, second_odd = zeros;
    for (const int64_t end = std::min(count, i + 64 * kStep); i + kStep <= end; i += kStep) {
      body(i, Twice<AllLanes>(), first_even, second_even);
      body(i + 2 * kLanes, Twice<AllLanes>(), first_odd, second_odd);
    }
    first += (first_even.low + first_even.high) + (first_odd.low + first_odd.high);
    second += (second_even.low + second_even.high) + (second_odd.low + second_odd.high);
  }
  ForEachVector(count - i, [&](int64_t j, auto lanes) FOOTHILL_INLINE { body(i + j, lanes, first, second); });
  return {SumOf(first), SumOf(second)};
}

// total += part, then part = 0.
HWY_INLINE void MoveInto(float* total, float* part, int64_t count) {
  ForEachVector(count, [&](int64_t i, auto lanes) FOOTHILL_INLINE {
    Store(hn::Add(Load(total + i, lanes), Load(part + i, lanes)), total + i, lanes);
    Store(Zeros(), part + i, lanes);
  });
}

constexpr int64_t kPrefetchBytes = 4096;

// Asks for the line that holds base[index]. The address may lie past the end of the buffer.
template <class T>
HWY_INLINE void Prefetch(const T* base, int64_t index) {
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(base) + index * sizeof(T)));
}

// The same for all the lines that `lanes` covers.
template <class T, class Lanes>
HWY_INLINE void Prefetch(const T* base, int64_t index, Lanes /*lanes*/) {
  if constexpr (kLanes > 1) Prefetch(base, index);
}

template <class T, class Lanes>
HWY_INLINE void Prefetch(const T* base, int64_t index, Twice<Lanes> /*lanes*/) {
  Prefetch(base, index, Lanes());
  if constexpr (kLanes * sizeof(T) >= kCacheLine) Prefetch(base, index + kLanes);
}

// For loops that read straight through memory: hardware prefetchers stop at every page.
template <class T, class Lanes = AllLanes>
HWY_INLINE void PrefetchAhead(const T* position, Lanes lanes = {}) {
  Prefetch(position, kPrefetchBytes / sizeof(T), lanes);
}

// For loops that fetch a later row while they work on one that is cached.
template <class T>
HWY_INLINE int64_t RowsToPrefetchAhead(int64_t width) {
  return DivideRoundingUp(kPrefetchBytes / sizeof(T), width);
}

// What a pass fetches while it works. Memory must be kept busy during both passes over a cached row, so each
// fetches half of a later one.
template <class T>
struct Lookahead {
  static Lookahead Straight(const T* position) { return {position, kPrefetchBytes / sizeof(T), 0}; }
  static Lookahead AtHalfPace(const T* position, int64_t distance) { return {position, distance, 1}; }

  template <class Lanes>
  HWY_INLINE void Fetch(int64_t i, Lanes lanes) const {
    Prefetch(position, distance + (i >> slowdown), lanes);
  }

  const T* position;
  int64_t distance;
  int slowdown;
};

}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
