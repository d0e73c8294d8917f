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

#include "core/simd/vector-inl.h"
#include "core/store_mode.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {

template <class Body>
HWY_INLINE void ForEachVector(int64_t count, const Body& body) {
  int64_t i = 0;
  for (; i + kLanes <= count; i += kLanes) body(i, AllLanes());
  if constexpr (kLanes > 1) {
    if (i < count) body(i, FirstLanes{count - i});
  }
}

// For a body that stores to out + index. With StoreMode::kStreamed, the whole cache lines of `out` bypass the
// cache, and so would any other store given the same `lanes`. Which lane an element gets depends on the
// address, so the body must not combine lanes.
template <class T, class Body>
HWY_INLINE void ForEachOutputVector(int64_t count, const T* out, StoreMode mode, const Body& body) {
  if constexpr (kLanes * sizeof(T) < 16) {
    ForEachVector(count, body);
  } else {
    constexpr int64_t kPerLine = kCacheLine / sizeof(T);
    const auto to_next_line =
        static_cast<int64_t>(-reinterpret_cast<uintptr_t>(out) % kCacheLine / sizeof(T));
    // A short run that shares its end lines with its neighbours is cheaper through the cache.
    const bool whole_lines = to_next_line == 0 && count % kPerLine == 0;
    const bool streams = mode == StoreMode::kStreamed && (whole_lines || count >= 16 * kPerLine);
    // Two rounds, the head and the tail, so that the body is compiled once for each kind of lanes.
    int64_t i = 0;
    for (int64_t end = streams ? to_next_line : count;; end = count) {
      for (; i + kLanes <= end; i += kLanes) body(i, AllLanes());
      if (i < end) body(i, FirstLanes{end - i});
      if (end == count) return;
      const int64_t lines_end = count - (count - end) % kPerLine;
      for (i = end; i < lines_end; i += kLanes) body(i, StreamedLanes());
    }
  }
}

// Asks for the line that holds base[index]. The address may lie past the end of the buffer.
template <class T>
HWY_INLINE void Prefetch(const T* base, int64_t index) {
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(base) + index * sizeof(T)));
}

// For loops that read straight through memory: hardware prefetchers stop at every page.
template <class T>
HWY_INLINE void PrefetchAhead(const T* position) {
  if constexpr (kLanes > 1) Prefetch(position, 1024 / sizeof(T));
}

}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
