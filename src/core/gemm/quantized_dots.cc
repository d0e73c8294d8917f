// One row times quantised columns that are dense, as in decoding a token.
//
// A step takes a vector of bytes from a column. A shuffle moves a quarter of them to the tops of the lanes,
// where they are whole numbers with their signs. Shuffles stay within 16 bytes, so the row is put in their
// order once.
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

constexpr int64_t kStepBytes = 4 * kLanes;
// The elements in 16 bytes share a scale if groups are multiples of this.
constexpr int64_t kLeastGroup = 32;

template <int kBits>
class Steps {
 public:
  static constexpr int kPerByte = 8 / kBits;
  static constexpr int kVectors = 4 * kPerByte;
  static constexpr int64_t kElements = kVectors * kLanes;

  Steps(const Block& block, int64_t group_size, ThreadScratch& scratch)
      : bytes_(block.depth.size() / kPerByte),
        count_(DivideRoundingUp(block.depth.size(), kElements)),
        row_(scratch.Take<float>(count_ * kElements)),
        groups_(scratch.Take<int32_t>(count_ * kLanes)) {
    int32_t group = 0;
    int64_t group_end = group_size - block.depth.begin % group_size;
    for (int64_t quad = 0, k = 0; quad < count_ * kLanes; quad += 4, k += 16 * kPerByte) {
      if (k == group_end && k < block.depth.size()) {
        ++group;
        group_end += group_size;
      }
      std::fill_n(groups_ + quad, 4, group);
    }
  }

  // Scaling the row down makes up for the weights' place at the top of their lanes.
  void SetRow(const Matrix& row, int64_t depth) {
    const hn::FixedTag<float, 4> tag;
    const auto scale = hn::Set(tag, 1.0F / (1 << (32 - kBits)));
    ThreadScratch scratch;
    auto* plain = scratch.Take<float>(count_ * kElements);
    Convert({plain, ACL_FLOAT}, row, 1, depth);
    std::fill(plain + depth, plain + count_ * kElements, 0.0F);
    for (int64_t quad = 0; quad < count_ * kLanes; quad += 4) {
      float* to = row_ + quad / kLanes * kElements + quad % kLanes;
      for (int quarter = 0; quarter < 4; ++quarter, plain += 4 * kPerByte, to += kPerByte * kLanes) {
        const auto low = hn::LoadU(tag, plain) * scale;
        if constexpr (kBits == 8) {
          hn::StoreU(low, tag, to);
        } else {
          const auto high = hn::LoadU(tag, plain + 4) * scale;
          hn::StoreU(hn::ConcatEven(tag, high, low), tag, to);
          hn::StoreU(hn::ConcatOdd(tag, high, low), tag, to + kLanes);
        }
      }
    }
  }

  // `scales` has the groups of each column in turn, and a vector to spare.
  void Dots(const int8_t* weights, int64_t stride, const float* scales, int64_t groups, int64_t count,
            float* sums) const {
    const ColumnFetcher fetcher(stride, bytes_);
    const int64_t whole = bytes_ / kStepBytes;
    for (int64_t first = 0; first < count; first += kDotColumns) {
      const auto columns = FourColumns(weights + first * stride, stride, count - first);
      const auto column_scales = FourColumns(scales + first * groups, groups, count - first);
      for (int64_t step = 0; step < count_;) {
        const bool adds = step > 0;
        Floats totals[kDotColumns] = {Zeros(), Zeros(), Zeros(), Zeros()};
        for (const int64_t end = std::min(step + kLongestChain, whole); step < end; ++step) {
          if (step * kStepBytes % kCacheLine == 0) fetcher.Fetch(columns[0], step * kStepBytes);
          Add(step, columns, column_scales, AllLanes(), totals);
        }
        if (step == whole && step < count_)
          Add(step++, columns, column_scales, FirstLanes{bytes_ % kStepBytes / 4}, totals);
        StoreLaneSums(totals, sums + first, count - first, adds);
      }
    }
  }

 private:
  static HWY_INLINE Floats Quarter(Ints bytes, int quarter) {
    // An index with its top bit set gives zero.
    HWY_ALIGN static constexpr int32_t kPlaces[4][4] = {{0x00808080, 0x01808080, 0x02808080, 0x03808080},
                                                        {0x04808080, 0x05808080, 0x06808080, 0x07808080},
                                                        {0x08808080, 0x09808080, 0x0A808080, 0x0B808080},
                                                        {0x0C808080, 0x0D808080, 0x0E808080, 0x0F808080}};
    return ToFloats(hn::TableLookupBytesOr0(bytes, hn::LoadDup128(IntTag(), kPlaces[quarter])));
  }

  template <class Lanes>
  HWY_INLINE void Add(int64_t step, const std::array<const int8_t*, kDotColumns>& columns,
                      const std::array<const float*, kDotColumns>& scales, Lanes lanes,
                      Floats (&totals)[kDotColumns]) const {
    const float* row = row_ + step * kElements;
    Floats sums[kDotColumns];
    // Column by column, each sum would wait for its last addition.
    Unrolled<kPerByte>([&](int part) FOOTHILL_INLINE {
      Ints bytes[kDotColumns];
      Unrolled<kDotColumns>([&](int c) FOOTHILL_INLINE {
        bytes[c] = Load(reinterpret_cast<const int32_t*>(columns[c] + step * kStepBytes), lanes);
        if constexpr (kBits == 4)
          bytes[c] = (part == 0 ? hn::ShiftLeft<4>(bytes[c]) : bytes[c]) & hn::Set(IntTag(), ~0x0F0F0F0F);
      });
      Unrolled<4>([&](int quarter) FOOTHILL_INLINE {
        const Floats x = Load(row + (quarter * kPerByte + part) * kLanes);
        Unrolled<kDotColumns>([&](int c) FOOTHILL_INLINE {
          const Floats weights = Quarter(bytes[c], quarter);
          sums[c] = part == 0 && quarter == 0 ? weights * x : hn::MulAdd(weights, x, sums[c]);
        });
      });
    });
    Unrolled<kDotColumns>([&](int c) FOOTHILL_INLINE {
      totals[c] = hn::MulAdd(sums[c], ScalesOf(step, scales[c]), totals[c]);
    });
  }

  HWY_INLINE Floats ScalesOf(int64_t step, const float* scales) const {
    const int32_t* groups = groups_ + step * kLanes;
    if constexpr (kElements <= kLeastGroup) {
      return Splat(scales[groups[0]]);
    } else if constexpr (kLanes == 8) {
      return hn::ConcatUpperLower(FloatTag(), Splat(scales[groups[4]]), Splat(scales[groups[0]]));
    } else {
      return hn::TableLookupLanes(
          Load(scales + groups[0]),
          hn::IndicesFromVec(FloatTag(), Load(groups) - hn::Set(IntTag(), groups[0])));
    }
  }

  int64_t bytes_;  // of a column
  int64_t count_;
  float* row_;
  int32_t* groups_;  // of each step's lanes
};

HWY_INLINE void PrefetchBytes(const void* first, int64_t count) {
  for (int64_t byte = 0; byte < count; byte += kCacheLine) Prefetch(static_cast<const char*>(first), byte);
}

template <int kBits>
void QuantizedDots(const Block& block, const QuantizedMatrix& right) {
  constexpr int kPerByte = 8 / kBits;
  const int64_t first_group = block.depth.begin / right.group_size;
  const int64_t groups = DivideRoundingUp(block.depth.end, right.group_size) - first_group;
  const int64_t columns_at_once = RoundUp(DivideRoundingUp(kTileElements / 8, groups), kDotColumns);
  const int64_t stride = right.values.column_stride / kPerByte;
  const int8_t* weights = static_cast<const int8_t*>(right.values.data) + block.depth.begin / kPerByte;
  const auto scales_from = [&](int64_t column) {
    return right.scales.From(first_group, column).Transposed();
  };
  const auto fetch_scales = [&](int64_t column) FOOTHILL_INLINE {
    if (column >= block.columns.end || !IsDense(right.scales.Transposed(), columns_at_once, groups)) return;
    PrefetchBytes(scales_from(column).data, columns_at_once * groups * ElementSize(right.scales.dtype));
  };
  // Both arrive while the row is being arranged.
  fetch_scales(block.columns.begin);
  PrefetchBytes(weights + block.columns.begin * stride, ColumnFetcher::kBytesAhead);
  ThreadScratch scratch;
  Steps<kBits> steps(block, right.group_size, scratch);
  auto* scales = scratch.Take<float>(columns_at_once * groups + kLanes);
  for (int64_t row = 0; row < block.rows; ++row) {
    steps.SetRow(block.left.From(row, 0), block.depth.size());
    for (int64_t first = block.columns.begin; first < block.columns.end; first += columns_at_once) {
      const int64_t count = std::min(columns_at_once, block.columns.end - first);
      Convert({scales, ACL_FLOAT, 1, groups}, scales_from(first), count, groups);
      fetch_scales(first + count);
      steps.Dots(weights + first * stride, stride, scales, groups, count,
                 block.sums + row * block.stride + (first - block.columns.begin));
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
  if (fits) is_int4 ? QuantizedDots<4>(block, right) : QuantizedDots<8>(block, right);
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
