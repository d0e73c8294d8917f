#pragma once

#include "core/dtype.h"
#include "cuda/pack.cuh"
#include "plan/strip.h"

namespace foothill::cuda {

// A Strip with its address, for a kernel. Its type is looked at while the kernel runs, so that it does not
// multiply the instantiations.
struct Side {
  static Side Of(const Strip& strip, const Frame& frame) {
    return {frame.Get(strip.operand), strip.stride, strip.operand.dtype};
  }

  __device__ __forceinline__ explicit operator bool() const { return data != nullptr; }

  template <class T>
  __device__ __forceinline__ T* At(int64_t index) const {
    return static_cast<T*>(data) + index * stride;
  }

  // kCount elements, if the strip has one of the types; otherwise copies of `absent`.
  template <int kCount, class T, class... Others>
  __device__ __forceinline__ std::array<float, kCount> Read(int64_t index, int count,
                                                            float absent = 0) const {
    if (dtype == DTypeOf<T>()) return LoadFloats<kCount>(At<T>(index), count, stride + Hidden(0));
    if constexpr (sizeof...(Others) > 0) {
      return Read<kCount, Others...>(index, count, absent);
    } else {
      std::array<float, kCount> values;
#pragma unroll
      for (int i = 0; i < kCount; ++i) values[i] = absent;
      return values;
    }
  }

  // One pack. The strip must be of type T.
  template <class T>
  __device__ __forceinline__ void Write(int64_t index, int count, const float* values) const {
    StorePack(Narrow<T>(values), At<T>(index), count, stride + Hidden(0));
  }

  __device__ __forceinline__ float ReadOne(int64_t index, float absent = 0) const {
    if (dtype == ACL_FLOAT) return *At<float>(index);
    if (dtype == ACL_FLOAT16) return ToFloat(*At<Half>(index));
    return dtype == ACL_BF16 ? ToFloat(*At<BFloat16>(index)) : absent;
  }

  // Does nothing for an absent strip.
  __device__ __forceinline__ void WriteOne(int64_t index, float value) const {
    if (dtype == ACL_FLOAT) *At<float>(index) = value;
    if (dtype == ACL_FLOAT16) *At<Half>(index) = FromFloat<Half>(value);
    if (dtype == ACL_BF16) *At<BFloat16>(index) = FromFloat<BFloat16>(value);
  }

  void* data;
  int64_t stride;
  aclDataType dtype;
};

}  // namespace foothill::cuda
