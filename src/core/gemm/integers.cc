#include "core/gemm/integers.h"

#include <algorithm>
#include <bit>

#include "core/dtype.h"
#include "core/thread_scratch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/gemm/integers.cc"
#include <hwy/foreach_target.h>

#include "core/simd/loops-inl.h"
#include "core/simd/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

// Replaces each sum by a float.
void ScaleSums(int32_t* sums, const int32_t* bias, const float* scales, float row_scale, const float* addends,
               bool rounds, int64_t count) {
  ForEachVector(count, [&](int64_t i, auto lanes) FOOTHILL_INLINE {
    const Floats scaled = AddExactly(Load(sums + i, lanes), Load(bias + i, lanes)) * Load(scales + i, lanes);
    const Floats value = hn::MulAdd(scaled, Splat(row_scale), Load(addends + i, lanes));
    Store(rounds ? math::Round(value) : value, reinterpret_cast<float*>(sums + i), lanes);
  });
}

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foothill {
namespace {

// What the columns of a tile are scaled by and shifted by.
struct ColumnTerms {
  ColumnTerms(const IntegerProduct& product, Range columns, ThreadScratch& scratch) {
    const auto read = [&]<class T>(const Matrix& row, bool is_present, T absent) {
      T* values = scratch.Take<T>(columns.size());
      is_present ? Convert({values, DTypeOf<T>()}, row.From(0, columns.begin), 1, columns.size())
                 : void(std::fill_n(values, columns.size(), absent));
      return values;
    };
    const bool has_bias = product.bias.data != nullptr, has_scales = product.scales.data != nullptr;
    const bool are_packed = has_scales && !IsFloating(product.scales.dtype),
               has_float_bias = has_bias && IsFloating(product.bias.dtype);
    bias = read(product.bias, has_bias && !has_float_bias, int32_t{0});
    scales = read(product.scales, has_scales && !are_packed, 1.0F);
    addends = has_float_bias ? read(product.bias, true, 0.0F)
                             : read(product.offsets, product.offsets.data != nullptr, 0.0F);
    if (!are_packed) return;
    const int64_t* packed = read(product.scales, true, int64_t{0});
    const bool takes_offsets = product.out.dtype == ACL_INT8 && product.offsets.data == nullptr;
    for (int64_t i = 0; i < columns.size(); ++i) {
      scales[i] = std::bit_cast<float>(static_cast<uint32_t>(packed[i]));
      if (takes_offsets) addends[i] = static_cast<float>(packed[i] << 18 >> 55);
    }
  }

  int32_t* bias;
  float* scales;
  float* addends;
};

void ComputeTile(const IntegerProduct& product, Range rows, Range columns) {
  ThreadScratch scratch;
  const int64_t width = columns.size(), stride = RoundUp(width, kIntegerColumnStep);
  auto* sums = scratch.Take<int32_t>(rows.size() * stride);
  SumIntegers(product, rows, columns, sums, stride);
  const ColumnTerms terms(product, columns, scratch);
  const aclDataType dtype = product.out.dtype;
  for (int64_t row = rows.begin; row < rows.end; ++row, sums += stride) {
    if (dtype == ACL_INT32) {
      for (int64_t i = 0; i < width; ++i) sums[i] = static_cast<int32_t>(int64_t{sums[i]} + terms.bias[i]);
    } else {
      float row_scale = 1;
      if (product.row_scales.data != nullptr)
        Convert({&row_scale, ACL_FLOAT}, product.row_scales.From(row, 0), 1, 1);
      FOOTHILL_DISPATCH(ScaleSums)
      (sums, terms.bias, terms.scales, row_scale, terms.addends, dtype == ACL_INT8, width);
    }
    Convert(product.out.From(row, columns.begin), {sums, dtype == ACL_INT32 ? ACL_INT32 : ACL_FLOAT}, 1,
            width);
  }
}

}  // namespace

void MultiplyTile(const IntegerProduct& product, Range rows, Range columns) {
  ForEachSmallTile(product.shape, rows, columns,
                   [&](Range down, Range across) { ComputeTile(product, down, across); });
}

}  // namespace foothill
#endif
