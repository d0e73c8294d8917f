// Loads, stores and conversions of packs, the 16 bytes that a thread moves at once. A pack that is cut short,
// misaligned or strided moves element by element and gives the same values, so kernels have no special cases.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>

#include <array>
#include <cstdint>
#include <type_traits>

#include "core/float16.h"

namespace foothill::cuda {

template <class T>
constexpr int kPackSize = sizeof(uint4) / sizeof(T);

template <class T>
using PackFloats = std::array<float, kPackSize<T>>;

template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 2, uint16_t, uint32_t>;

// Hides a value from the optimiser, which would otherwise work out all that follows from it before the loops,
// and spill the results.
__device__ __forceinline__ int Hidden(int value) {
  asm volatile("" : "+r"(value));
  return value;
}

// The `count` of the calls below is how many elements exist from the address on. It may be negative, or more
// than a pack. This narrows one without changing its meaning.
__device__ __forceinline__ int CountOf(int64_t remaining) {
  constexpr int kPlenty = 1 << 30;
  return remaining <= 0 ? 0 : static_cast<int>(remaining < kPlenty ? remaining : kPlenty);
}

template <class T>
__device__ __forceinline__ bool IsWholePack(const T* data, int count) {
  return count >= kPackSize<T> && reinterpret_cast<uintptr_t>(data) % sizeof(uint4) == 0;
}

// Elements that do not exist are zero.
template <class T>
__device__ __forceinline__ uint4 GatherPack(const T* data, int count, int64_t stride = 1) {
  constexpr int kPerWord = kPackSize<T> / 4;
  const auto* elements = reinterpret_cast<const BitsOf<T>*>(data);
  std::array<uint32_t, 4> words{};
#pragma unroll
  for (int i = 0; i < kPackSize<T>; ++i) {
    if (i < count) words[i / kPerWord] |= uint32_t{elements[i * stride]} << (i % kPerWord * 16);
  }
  return {words[0], words[1], words[2], words[3]};
}

template <class T>
__device__ __forceinline__ uint4 LoadPack(const T* data, int count, int64_t stride = 1) {
  if (stride == 1 && IsWholePack(data, count)) return *reinterpret_cast<const uint4*>(data);
  return GatherPack(data, count, stride);
}

template <class T>
__device__ __forceinline__ void StorePack(uint4 pack, T* data, int count, int64_t stride = 1) {
  // An assignment would let the compiler merge the two branches' stores, and split this one to do so.
  if (stride == 1 && IsWholePack(data, count)) return __stwb(reinterpret_cast<uint4*>(data), pack);
  constexpr int kPerWord = kPackSize<T> / 4;
  auto* elements = reinterpret_cast<BitsOf<T>*>(data);
  const std::array<uint32_t, 4> words = {pack.x, pack.y, pack.z, pack.w};
#pragma unroll
  for (int i = 0; i < kPackSize<T>; ++i) {
    if (i < count) elements[i * stride] = static_cast<BitsOf<T>>(words[i / kPerWord] >> (i % kPerWord * 16));
  }
}

__device__ __forceinline__ float ToFloat(float value) { return value; }
__device__ __forceinline__ float ToFloat(Half value) { return __half2float(__ushort_as_half(value.bits)); }
__device__ __forceinline__ float ToFloat(BFloat16 value) {
  return __uint_as_float(uint32_t{value.bits} << 16);
}

// Two values of a 16-bit type in one word, rounded to nearest even.
template <class T>
__device__ __forceinline__ uint32_t NarrowPair(float low, float high) {
  if constexpr (std::is_same_v<T, Half>) {
    const __half2_raw pair = __floats2half2_rn(low, high);
    return pair.x | uint32_t{pair.y} << 16;
  } else {
    const __nv_bfloat162_raw pair = __floats2bfloat162_rn(low, high);
    return pair.x | uint32_t{pair.y} << 16;
  }
}

template <class T>
__device__ __forceinline__ T FromFloat(float value) {
  if constexpr (std::is_same_v<T, float>) {
    return value;
  } else {
    return {static_cast<uint16_t>(NarrowPair<T>(value, 0))};
  }
}

template <class T>
__device__ __forceinline__ PackFloats<T> Widen(uint4 pack) {
  const std::array<uint32_t, 4> words = {pack.x, pack.y, pack.z, pack.w};
  PackFloats<T> values;
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    if constexpr (std::is_same_v<T, float>) {
      values[i] = __uint_as_float(words[i]);
    } else {
      values[2 * i] = ToFloat(T{static_cast<uint16_t>(words[i])});
      values[2 * i + 1] = ToFloat(T{static_cast<uint16_t>(words[i] >> 16)});
    }
  }
  return values;
}

// Reads one pack's worth of `values`.
template <class T>
__device__ __forceinline__ uint4 Narrow(const float* values) {
  std::array<uint32_t, 4> words;
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    if constexpr (std::is_same_v<T, float>) {
      words[i] = __float_as_uint(values[i]);
    } else {
      words[i] = NarrowPair<T>(values[2 * i], values[2 * i + 1]);
    }
  }
  return {words[0], words[1], words[2], words[3]};
}

// As many packs as hold kCount elements.
template <int kCount, class T>
__device__ __forceinline__ std::array<float, kCount> LoadFloats(const T* data, int count,
                                                                int64_t stride = 1) {
  std::array<float, kCount> values;
#pragma unroll
  for (int first = 0; first < kCount; first += kPackSize<T>) {
    const PackFloats<T> pack = Widen<T>(LoadPack(data + first * stride, count - first, stride));
#pragma unroll
    for (int i = 0; i < kPackSize<T>; ++i) values[first + i] = pack[i];
  }
  return values;
}

template <int kCount, class T>
__device__ __forceinline__ void StoreFloats(const float* values, T* data, int count) {
#pragma unroll
  for (int first = 0; first < kCount; first += kPackSize<T>) {
    StorePack(Narrow<T>(values + first), data + first, count - first);
  }
}

}  // namespace foothill::cuda
