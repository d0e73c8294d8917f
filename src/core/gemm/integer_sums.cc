// Both operands are widened to 16 bits, with each two steps of the depth in one word. One instruction then
// multiplies a pair and adds it up.
#include <algorithm>

#include "core/gemm/integers.h"
#include "core/thread_scratch.h"
#include "core/transpose.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/gemm/integer_sums.cc"
#include <hwy/foreach_target.h>

#include "core/gemm/dots-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

constexpr int64_t kPanelColumns = std::max<int64_t>(2 * kLanes, 4);
constexpr int kVectors = kPanelColumns / kLanes;
constexpr int kPanelRows = 6;
constexpr int64_t kPackedElements = 16 << 10;
// Transpose takes no fewer words.
constexpr int64_t kDepthStep = 8;

HWY_INLINE Ints AddPairProducts(Ints sum, Ints a, Ints b) {
#if HWY_TARGET == HWY_SCALAR
  const auto lower = [](Ints v) { return hn::ShiftRight<16>(hn::ShiftLeft<16>(v)); };
  return sum + lower(a) * lower(b) + hn::ShiftRight<16>(a) * hn::ShiftRight<16>(b);
#else
  const hn::Repartition<int16_t, IntTag> shorts;
  Ints other = hn::Zero(IntTag());
  const Ints one = hn::ReorderWidenMulAccumulate(IntTag(), hn::BitCast(shorts, a), hn::BitCast(shorts, b),
                                                 hn::Zero(IntTag()), other);
  return sum + hn::RearrangeToOddPlusEven(one, other);
#endif
}

// A run of each of some rows, as pairs, with zeros up to `pitch` words.
void WidenRows(int32_t* to, int64_t pitch, const IntegerMatrix& from, Range rows, Range run) {
  const auto* bytes = static_cast<const int8_t*>(from.values.data);
  const int64_t step = from.values.column_stride;
  const bool is_int4 = from.values.dtype == ACL_INT4;
  for (int64_t row = rows.begin; row < rows.end; ++row, to += pitch) {
    const int64_t first = from.first_bit / 4 + row * from.values.row_stride + run.begin * step;
    int64_t i = 0;
#if HWY_TARGET != HWY_SCALAR
    constexpr int64_t kRowsAhead = 4;
    const hn::Repartition<int16_t, IntTag> shorts;
    for (; step == 1 && !is_int4 && i + 2 * kLanes <= run.size(); i += 2 * kLanes) {
      Prefetch(bytes, first + i + kRowsAhead * from.values.row_stride);
      const auto pairs =
          hn::PromoteTo(shorts, hn::LoadU(hn::Rebind<int8_t, decltype(shorts)>(), bytes + first + i));
      hn::StoreU(hn::BitCast(IntTag(), pairs), IntTag(), to + i / 2);
    }
#endif
    const auto at = [&](int64_t j) -> uint32_t {
      if (j >= run.size()) return 0;
      const int64_t index = first + j * step;
      return is_int4 ? static_cast<int8_t>(bytes[index >> 1] << (index % 2 == 0 ? 4 : 0)) >> 4
                     : int{bytes[index]};
    };
    for (; i < 2 * pitch; i += 2) to[i / 2] = static_cast<int32_t>((at(i) & 0xFFFF) | at(i + 1) << 16);
  }
}

// Each panel has a row of kPanelColumns words for each pair of the depth.
void PackRight(int32_t* panels, int64_t pairs, const IntegerMatrix& right, Range depth, Range columns) {
  constexpr int64_t kRowsAhead = 16;
  const Matrix& values = right.values;
  const bool has_dense_rows = values.dtype == ACL_INT8 && values.column_stride == 1;
  const int64_t whole = has_dense_rows ? columns.size() / kPanelColumns * kPanelColumns : 0;
  const auto* bytes = static_cast<const int8_t*>(values.data) + (whole > 0 ? columns.begin : 0);
  for (int64_t pair = 0; pair < pairs && whole > 0; ++pair) {
    // Past the depth the left operand is zero, so any row will do.
    const auto row = [&](int64_t k) {
      return bytes + std::min(depth.begin + k, depth.end - 1) * values.row_stride;
    };
    const int8_t *even = row(2 * pair), *odd = row(2 * pair + 1);
    for (int64_t first = 0; first < whole; first += kPanelColumns) {
      Prefetch(even, first + kRowsAhead * values.row_stride);
      Prefetch(odd, first + kRowsAhead * values.row_stride);
      Unrolled<kVectors>([&](int v) FOOTHILL_INLINE {
        const Ints words = (LoadBytes(even + first + v * kLanes) & hn::Set(IntTag(), 0xFFFF)) |
                           hn::ShiftLeft<16>(LoadBytes(odd + first + v * kLanes));
        hn::Store(words, IntTag(), panels + first * pairs + pair * kPanelColumns + v * kLanes);
      });
    }
  }
  ThreadScratch scratch;
  auto* lines = scratch.Take<int32_t>(kPanelColumns * pairs);
  for (int64_t first = whole; first < columns.size(); first += kPanelColumns) {
    const Range part = Range{first, first + kPanelColumns}.Shifted(columns.begin).Within(columns);
    WidenRows(lines, pairs, {values.Transposed(), right.first_bit}, part, depth);
    std::fill(lines + part.size() * pairs, lines + kPanelColumns * pairs, 0);
    Transpose(panels + first * pairs, kPanelColumns, lines, pairs, kPanelColumns, pairs, sizeof(int32_t));
  }
}

template <int kRows>
void AddPanel(const int32_t* left, const int32_t* panel, int64_t pairs, int32_t* sums, int64_t stride) {
  Ints totals[kRows][kVectors];
  const auto for_each = [](const auto& body) FOOTHILL_INLINE {
    Unrolled<kRows>(
        [&](int row) FOOTHILL_INLINE { Unrolled<kVectors>([&](int v) FOOTHILL_INLINE { body(row, v); }); });
  };
  for_each([&](int row, int v) FOOTHILL_INLINE { totals[row][v] = Load(sums + row * stride + v * kLanes); });
  for (int64_t pair = 0; pair < pairs; ++pair, panel += kPanelColumns) {
    for_each([&](int row, int v) FOOTHILL_INLINE {
      totals[row][v] = AddPairProducts(totals[row][v], hn::Set(IntTag(), left[row * pairs + pair]),
                                       Load(panel + v * kLanes));
    });
  }
  for_each([&](int row, int v)
               FOOTHILL_INLINE { hn::StoreU(totals[row][v], IntTag(), sums + row * stride + v * kLanes); });
}

void AddProducts(const IntegerProduct& product, Range rows, Range columns, int32_t* sums, int64_t stride) {
  static constexpr std::array kKernels = {AddPanel<1>, AddPanel<2>, AddPanel<3>,
                                          AddPanel<4>, AddPanel<5>, AddPanel<kPanelRows>};
  // Few rows are bound by reading `right`, so it is read in long runs.
  const int64_t most_depth =
      rows.size() > kFewRows
          ? 256
          : (product.right.values.column_stride == 1 ? 32 : kPackedElements / kPanelColumns);
  const Partition depths = Partition::AtMost(product.shape.depth, most_depth, kDepthStep);
  const int64_t most_columns = kPackedElements / most_depth;
  ThreadScratch scratch;
  auto* left = scratch.Take<int32_t>(rows.size() * most_depth / 2);
  auto* panels = scratch.Take<int32_t>(kPackedElements / 2);
  for (int64_t part = 0; part < depths.count; ++part) {
    const int64_t pairs = RoundUp(depths[part].size(), kDepthStep) / 2;
    WidenRows(left, pairs, product.left, rows, depths[part]);
    for (int64_t first = 0; first < columns.size(); first += most_columns) {
      const Range packed = Range{first, first + most_columns}.Shifted(columns.begin).Within(columns);
      PackRight(panels, pairs, product.right, depths[part], packed);
      for (int64_t column = 0; column < packed.size(); column += kPanelColumns) {
        for (int64_t row = 0; row < rows.size(); row += kPanelRows)
          kKernels[std::min<int64_t>(kPanelRows, rows.size() - row) - 1](
              left + row * pairs, panels + column * pairs, pairs, sums + row * stride + first + column,
              stride);
      }
    }
  }
}

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
void foothill::SumIntegers(const IntegerProduct& product, Range rows, Range columns, int32_t* sums,
                           int64_t stride) {
  std::fill_n(sums, rows.size() * stride, 0);
  FOOTHILL_DISPATCH(AddProducts)(product, rows, columns, sums, stride);
}
#endif
