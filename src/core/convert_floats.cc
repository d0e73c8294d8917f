#include "core/convert_floats.h"

#include "core/dtype.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/convert_floats.cc"
#include <hwy/foreach_target.h>

#include "core/simd/loops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {

template <class To, class From>
void ConvertRun(To* to, const From* from, int64_t count, StoreMode mode) {
  ForEachOutputVector(count, to, mode, [&](int64_t i, auto lanes) FOOTHILL_INLINE {
    PrefetchAhead(from + i, lanes);
    auto v = Load(from + i, lanes);
    if constexpr (std::is_same_v<To, BFloat16>) v = Quieted(v);
    Store(v, to + i, lanes);
  });
}

void ConvertFloats(void* to, aclDataType to_dtype, const void* from, aclDataType from_dtype, int64_t count,
                   StoreMode mode) {
  Visit(FloatTypes{}, to_dtype, [&]<class To>() {
    Visit(FloatTypes{}, from_dtype, [&]<class From>() {
      ConvertRun(static_cast<To*>(to), static_cast<const From*>(from), count, mode);
    });
  });
}

void NarrowDoubles(float* to, const double* from, int64_t count, StoreMode mode) {
  const auto at = [&](int64_t i, auto lanes) FOOTHILL_INLINE {
    if constexpr (std::is_same_v<decltype(lanes), FirstLanes>) {
      double few[kLanes] = {};
      std::copy_n(from + i, lanes.count, few);
      return RoundToFloats(LoadDoubles(few));
    } else {
      return RoundToFloats(LoadDoubles(from + i));
    }
  };
  StoreEach(count, to, mode, at, [](int64_t /*i*/) {});
}

void CopyStreamed(void* to, const void* from, int64_t bytes, int64_t to_next) {
  const hn::ScalableTag<uint8_t> tag;
  constexpr int64_t kStep = hn::MaxLanes(tag);
  auto* out = static_cast<uint8_t*>(to);
  const auto* in = static_cast<const uint8_t*>(from);
  const int64_t begin = kStep < 16 ? bytes : std::min(bytes, ElementsToNextLine(out));
  const int64_t end = bytes - (bytes - begin) % kCacheLine;
  // The ragged ends go through the cache, and last, so that their lines have arrived.
  if (begin > 0) __builtin_prefetch(out, 1);
  if (end < bytes) __builtin_prefetch(out + end, 1);
  const int64_t distance = std::min(bytes, kPrefetchBytes);
  for (int64_t line = begin; line < end; line += kCacheLine) {
    Prefetch(in, line + distance + (line + distance < bytes ? 0 : to_next - bytes));
    for (int64_t i = 0; i < kCacheLine; i += kStep)
      hn::Stream(hn::LoadU(tag, in + line + i), tag, out + line + i);
  }
  if (begin > 0) std::memcpy(out, in, begin);
  if (end < bytes) std::memcpy(out + end, in + end, bytes - end);
}

void StreamIntoRows(void* to, int64_t to_next, const void* from, int64_t rows, int64_t bytes) {
  const auto* in = static_cast<const float*>(from);
  for (auto* row = static_cast<char*>(to); rows > 0; --rows, row += to_next) {
    for (int64_t byte = 0; byte < bytes; byte += sizeof(Floats), in += kLanes) {
      PrefetchAhead(in);
      Store(Load(in), reinterpret_cast<float*>(row + byte), StreamedLanes());
    }
  }
}

void FindNonZeros(void* to, const void* from, aclDataType from_dtype, int64_t count) {
  Visit(FloatTypes{}, from_dtype, [&]<class From>() HWY_ATTR {
    const auto at = [x = static_cast<const From*>(from)](int64_t i, auto lanes)
                        FOOTHILL_INLINE { return IfThenZeroElse(Load(x + i, lanes) == Zeros(), Splat(1)); };
    StoreEach(count, static_cast<int8_t*>(to), StoreMode::kCached, at, [](int64_t /*i*/) {});
  });
}

void FillLongRun(void* to, const void* element, int64_t element_size, int64_t bytes) {
  const hn::ScalableTag<uint8_t> tag;
  constexpr int64_t kStep = hn::MaxLanes(tag);
  uint8_t pattern[2 * kCacheLine];
  std::memcpy(pattern, element, element_size);
  for (int64_t filled = element_size; filled < 2 * kCacheLine; filled *= 2)
    std::memcpy(pattern + filled, pattern, filled);
  auto* out = static_cast<uint8_t*>(to);
  const int64_t begin = ElementsToNextLine(out);
  const int64_t end = bytes - (bytes - begin) % kCacheLine;
  std::memcpy(out, pattern, begin);
  // With nothing to read beside them, streamed stores have measured faster only for zeros.
  const bool streams = std::all_of(pattern, pattern + element_size, [](uint8_t byte) { return byte == 0; });
  for (int64_t line = begin; line < end; line += kCacheLine) {
    for (int64_t i = 0; i < kCacheLine; i += kStep) {
      const auto v = hn::LoadU(tag, pattern + begin + i);
      streams ? hn::Stream(v, tag, out + line + i) : hn::Store(v, tag, out + line + i);
    }
  }
  std::memcpy(out + end, pattern + begin, bytes - end);
}

}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foothill {

void ConvertFloats(void* to, aclDataType to_dtype, const void* from, aclDataType from_dtype, int64_t count,
                   StoreMode mode) {
  FOOTHILL_DISPATCH(ConvertFloats)(to, to_dtype, from, from_dtype, count, mode);
}

void NarrowDoubles(float* to, const double* from, int64_t count, StoreMode mode) {
  FOOTHILL_DISPATCH(NarrowDoubles)(to, from, count, mode);
}

void CopyStreamed(void* to, const void* from, int64_t bytes, int64_t to_next) {
  FOOTHILL_DISPATCH(CopyStreamed)(to, from, bytes, to_next);
}

void StreamIntoRows(void* to, int64_t to_next, const void* from, int64_t rows, int64_t bytes) {
  FOOTHILL_DISPATCH(StreamIntoRows)(to, to_next, from, rows, bytes);
}

void FindNonZeros(void* to, const void* from, aclDataType from_dtype, int64_t count) {
  FOOTHILL_DISPATCH(FindNonZeros)(to, from, from_dtype, count);
}

void FillLongRun(void* to, const void* element, int64_t element_size, int64_t bytes) {
  FOOTHILL_DISPATCH(FillLongRun)(to, element, element_size, bytes);
}

}  // namespace foothill
#endif
