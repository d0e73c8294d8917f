// One row times quantised columns that are dense, as in decoding a token. It is bound by instructions: each
// vector of weights is picked out, converted and multiplied.
#include <algorithm>

#include "core/dtype.h"
#include "core/gemm/block.h"
#include "core/thread_scratch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/gemm/quantized_dots.cc"
#include <hwy/foreach_target.h>

#include "core/gemm/dots-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {

#if HWY_TARGET == HWY_SCALAR
bool TryQuantizedDots(const Block& /*block*/, const QuantizedMatrix& /*right*/) { return false; }
#else
namespace {

constexpr int64_t kLeastGroup = 32;

using Sums = Floats[kDotColumns];
using Columns = std::array<const int8_t*, kDotColumns>;

// A way to go through columns in steps. Multiply gives each column's unscaled sums for one step, with the
// columns interleaved so that no addition waits for the one before.
struct Int8Steps {
  static constexpr int64_t kPerByte = 1;
  static constexpr int64_t kElements = kLeastGroup;

  static void Arrange(float* /*row*/) {}

  template <class Lanes>
  static HWY_INLINE void Multiply(const float* row, const Columns& columns, int64_t byte, Lanes /*lanes*/,
                                  Sums& sums) {
    Unrolled<kElements / kLanes>([&](int v) FOOTHILL_INLINE {
      const Floats x = Load(row + v * kLanes);
      Unrolled<kDotColumns>([&](int c) FOOTHILL_INLINE {
        const Floats weights = ToFloats(LoadBytes(columns[c] + byte + v * kLanes));
        sums[c] = v == 0 ? weights * x : hn::MulAdd(weights, x, sums[c]);
      });
    });
  }
};

// A shuffle moves nibbles to the tops of the lanes, where they are whole numbers with their signs. Shuffles
// stay within 16 bytes, which hold one group, so the row is put in their order and scaled down to match.
struct Int4Steps {
  static constexpr int64_t kPerByte = 2;
  static constexpr int64_t kElements = 8 * kLanes;

  static void Arrange(float* row) {
    const hn::FixedTag<float, 4> tag;
    float plain[kElements];
    std::copy_n(row, kElements, plain);
    for (int64_t i = 0; i < kElements; i += 8) {
      const auto low = hn::LoadU(tag, plain + i) * hn::Set(tag, 0x1p-28F);
      const auto high = hn::LoadU(tag, plain + i + 4) * hn::Set(tag, 0x1p-28F);
      float* to = row + i % kLeastGroup / 8 * kLanes + i / kLeastGroup * 4;
      hn::StoreU(hn::ConcatEven(tag, high, low), tag, to);
      hn::StoreU(hn::ConcatOdd(tag, high, low), tag, to + 4 * kLanes);
    }
  }

  template <class Lanes>
  static HWY_INLINE void Multiply(const float* row, const Columns& columns, int64_t byte, Lanes lanes,
                                  Sums& sums) {
    // An index with its top bit set gives zero.
    HWY_ALIGN static constexpr int32_t kQuarters[4][4] = {{0x00808080, 0x01808080, 0x02808080, 0x03808080},
                                                          {0x04808080, 0x05808080, 0x06808080, 0x07808080},
                                                          {0x08808080, 0x09808080, 0x0A808080, 0x0B808080},
                                                          {0x0C808080, 0x0D808080, 0x0E808080, 0x0F808080}};
    Unrolled<2>([&](int is_odd) FOOTHILL_INLINE {
      Ints nibbles[kDotColumns];
      Unrolled<kDotColumns>([&](int c) FOOTHILL_INLINE {
        const Ints bytes = Load(reinterpret_cast<const int32_t*>(columns[c] + byte), lanes);
        nibbles[c] = (is_odd ? bytes : hn::ShiftLeft<4>(bytes)) & hn::Set(IntTag(), ~0x0F0F0F0F);
      });
      Unrolled<4>([&](int quarter) FOOTHILL_INLINE {
        const Floats x = Load(row + (4 * is_odd + quarter) * kLanes);
        Unrolled<kDotColumns>([&](int c) FOOTHILL_INLINE {
          const Floats weights =
              ToFloats(hn::TableLookupBytesOr0(nibbles[c], hn::LoadDup128(IntTag(), kQuarters[quarter])));
          sums[c] = !is_odd && quarter == 0 ? weights * x : hn::MulAdd(weights, x, sums[c]);
        });
      });
      asm("" : "+r"(byte));  // Loading again is cheaper than the spills that keeping the bytes would cause.
    });
  }
};

template <class Steps>
class RowDots {
 public:
  RowDots(const Block& block, int64_t group_size, ThreadScratch& scratch)
      : depth_(block.depth.size()),
        steps_(DivideRoundingUp(depth_, Steps::kElements)),
        row_(scratch.Take<float>(steps_ * Steps::kElements)),
        groups_(scratch.Take<int32_t>(steps_ * kGroupsPerStep)) {
    int64_t group_end = group_size - block.depth.begin % group_size;
    for (int32_t i = 0, group = 0; i < steps_ * kGroupsPerStep; ++i) {
      if (i * kLeastGroup == group_end && group_end < depth_) {
        ++group;
        group_end += group_size;
      }
      groups_[i] = group;
    }
  }

  void SetRow(const Matrix& row) {
    Convert({row_, ACL_FLOAT}, row, 1, depth_);
    std::fill(row_ + depth_, row_ + steps_ * Steps::kElements, 0.0F);
    for (int64_t step = 0; step < steps_; ++step) Steps::Arrange(row_ + step * Steps::kElements);
  }

  // Of up to four columns. `scales` has the groups of each in turn. On its own, its loop has registers
  // enough.
  HWY_NOINLINE void Compute(const int8_t* weights, int64_t stride, const float* scales, int64_t groups,
                            int64_t count, float* results) const {
    const Columns columns = FourColumns(weights, stride, count);
    const auto column_scales = FourColumns(scales, groups, count);
    const int64_t ahead = kDotColumns * stride + kBytesAhead;
    const int64_t whole = depth_ / Steps::kElements;
    for (int64_t step = 0; step < steps_;) {
      const bool adds = step > 0;
      Sums totals = {Zeros(), Zeros(), Zeros(), Zeros()};
      const auto add = [&](auto lanes) FOOTHILL_INLINE {
        Sums sums;
        Steps::Multiply(row_ + step * Steps::kElements, columns, step * kStepBytes, lanes, sums);
        Unrolled<kDotColumns>([&](int c) FOOTHILL_INLINE {
          totals[c] = hn::MulAdd(sums[c], ScalesOf(step, column_scales[c]), totals[c]);
        });
      };
      for (const int64_t end = std::min(step + kLongestChain, whole); step < end; ++step) {
        Unrolled<kDotColumns * kStepBytes / kCacheLine>([&](int line) FOOTHILL_INLINE {
          Prefetch(weights, ahead + step * kDotColumns * kStepBytes + line * kCacheLine);
        });
        add(AllLanes());
      }
      if (kGroupsPerStep > 1 && step == whole && step < steps_) {
        add(FirstLanes{depth_ % Steps::kElements / 8});
        ++step;
      }
      StoreLaneSums(totals, results, count, adds);
    }
  }

 private:
  static constexpr int64_t kStepBytes = Steps::kElements / Steps::kPerByte;
  static constexpr int kGroupsPerStep = Steps::kElements / kLeastGroup;

  HWY_INLINE Floats ScalesOf(int64_t step, const float* scales) const {
    const auto scale = [&](int i)
                           FOOTHILL_INLINE { return Splat(scales[groups_[step * kGroupsPerStep + i]]); };
    if constexpr (kGroupsPerStep == 2) return hn::ConcatUpperLower(FloatTag(), scale(1), scale(0));
    Floats all = scale(kGroupsPerStep - 1);
    Unrolled<kGroupsPerStep - 1>([&](int done) FOOTHILL_INLINE {
      const int i = kGroupsPerStep - 2 - done;
      all = hn::IfThenElse(hn::FirstN(FloatTag(), 4 * (i + 1)), scale(i), all);
    });
    return all;
  }

  int64_t depth_;
  int64_t steps_;
  float* row_;
  int32_t* groups_;  // for each kLeastGroup elements
};

HWY_INLINE void PrefetchBytes(const void* first, int64_t count) {
  for (int64_t byte = 0; byte < count; byte += kCacheLine) Prefetch(static_cast<const char*>(first), byte);
}

template <class Steps>
void QuantizedDots(const Block& block, const QuantizedMatrix& right) {
  const int64_t first_group = block.depth.begin / right.group_size;
  const int64_t groups = DivideRoundingUp(block.depth.end, right.group_size) - first_group;
  const int64_t columns_at_once = RoundUp(DivideRoundingUp(kTileElements / 8, groups), kDotColumns);
  const int64_t stride = right.values.column_stride / Steps::kPerByte;
  const int8_t* weights = static_cast<const int8_t*>(right.values.data) + block.depth.begin / Steps::kPerByte;
  const auto scales_from = [&](int64_t column) {
    return right.scales.From(first_group, column).Transposed();
  };
  const auto fetch_scales = [&](int64_t column) FOOTHILL_INLINE {
    if (column >= block.columns.end || !IsDense(right.scales.Transposed(), columns_at_once, groups)) return;
    PrefetchBytes(scales_from(column).data, columns_at_once * groups * ElementSize(right.scales.dtype));
  };
  // Both arrive while the row is being arranged.
  fetch_scales(block.columns.begin);
  PrefetchBytes(weights + block.columns.begin * stride, kBytesAhead);
  ThreadScratch scratch;
  RowDots<Steps> dots(block, right.group_size, scratch);
  auto* scales = scratch.Take<float>(columns_at_once * groups);
  for (int64_t row = 0; row < block.rows; ++row) {
    dots.SetRow(block.left.From(row, 0));
    for (int64_t first = block.columns.begin; first < block.columns.end; first += columns_at_once) {
      const int64_t count = std::min(columns_at_once, block.columns.end - first);
      Convert({scales, ACL_FLOAT, 1, groups}, scales_from(first), count, groups);
      fetch_scales(first + count);
      float* sums = block.sums + row * block.stride + (first - block.columns.begin);
      for (int64_t i = 0; i < count; i += kDotColumns)
        dots.Compute(weights + (first + i) * stride, stride, scales + i * groups, groups, count - i,
                     sums + i);
    }
  }
}

}  // namespace

bool TryQuantizedDots(const Block& block, const QuantizedMatrix& right) {
  const bool is_int4 = right.values.dtype == ACL_INT4;
  const bool starts_on_bytes = !is_int4 || (right.first_bit == 0 && right.values.column_stride % 2 == 0);
  const bool has_whole_groups = block.depth.size() % kLeastGroup == 0 && right.group_size % kLeastGroup == 0;
  // With more rows it is cheaper to unpack the weights once.
  const bool fits = block.rows <= 3 && right.values.row_stride == 1 && right.offsets.data == nullptr &&
                    starts_on_bytes && has_whole_groups;
  if (fits) is_int4 ? QuantizedDots<Int4Steps>(block, right) : QuantizedDots<Int8Steps>(block, right);
  return fits;
}
#endif

}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
bool foothill::TryQuantizedDots(const Block& block, const QuantizedMatrix& right) {
  return FOOTHILL_DISPATCH(TryQuantizedDots)(block, right);
}
#endif
