// Mmad, which fills L0C, and Fixpipe, which empties it.
#include "ascendc/cube/sums.h"
#include "ascendc/detail/cube_engine.h"
#include "ascendc/watch/watch.h"

namespace foothill::ascendc {
namespace {

using Use = CheckedMatrix::Use;
using Start = FractalProduct::Start;

constexpr int64_t kLongestSide = 4095;
// The width of L0C's strips, whatever the type.
constexpr int64_t kSumsInStrip = 16;

// ZZ: each band of 16 rows is NZ, and the bands follow each other.
CheckedMatrix CheckLeft(const Call& call, const Operand& a, int64_t rows, int64_t padded_depth) {
  const Part bands{{0, kFractalRows}, {0, rows / kFractalRows * padded_depth}};
  return {call,  "a",       *a.view, MatrixLayout::Nz(a.type, kFractalRows, ElementsInBlock(a.type)),
          bands, Use::kRead};
}

Matrix ReadLeft(const CheckedMatrix& left, Type type, int64_t rows, int64_t padded_depth, Staging& staging) {
  const Matrix copy = staging.Take(type, {{0, rows}, {0, padded_depth}});
  for (int64_t band = 0; band < rows / kFractalRows; ++band)
    left.CopyTo(copy.From(band * kFractalRows, 0),
                {{0, kFractalRows}, Range{0, padded_depth}.Shifted(band * padded_depth)});
  return copy;
}

CheckedMatrix CheckBias(const Checker& check, const Operand& bias, Type sums, int64_t columns) {
  check.RequireIn("bias", *bias.view, {Memory::kBiasTable});
  check.Require(bias.type == sums, Rule::kType, "bias holds ", NameOf(bias.type), ", but the sums are ",
                NameOf(sums));
  return {check.call, "bias", *bias.view, MatrixLayout::Nd(sums, 0), {{0, 1}, {0, columns}}, Use::kRead};
}

// With unit flags, the card itself makes Mmad and Fixpipe take turns.
void TakeTurn(const Core& core, pipe_t first, pipe_t then) {
  if (core.watcher != nullptr) core.watcher->pipeline.Order(first, then);
}

struct Scratch {
  Staging left;
  Staging right;
  Sums sums;
};

// Kept, because malloc would give such blocks back to the system after each call. The core must not pause
// while it uses this.
[[gnu::noinline]] Scratch& ScratchOfThread() {
  thread_local Scratch scratch;
  return scratch;
}

struct FractalCounts {
  int64_t down;
  int64_t across;
  int64_t deep;
};

// A fractal of sums is unwritten if all of any fractal that goes into it is.
void FollowUnwritten(Unwritten& unwritten, const Touch& c, const Touch& a, const Touch& b, const Touch& bias,
                     FractalCounts counts, Start start) {
  const auto any_unwritten = [&](const uint8_t* first, int64_t step) {
    for (int64_t i = 0; i < counts.deep; ++i) {
      if (unwritten.bad().All(first + i * step * kFractalBytes, kFractalBytes)) return true;
    }
    return false;
  };
  if (start != Start::kSums)
    unwritten.Set(c, unwritten.IsAllUnwritten(bias) ? Contents::kUnwritten : Contents::kWritten);
  constexpr int64_t kSumsBytes = kFractalRows * kSumsInStrip * 4;
  const int64_t strip_bytes = counts.down * kSumsBytes;
  for (int64_t band = 0; band < counts.down; ++band) {
    if (any_unwritten(a.data + band * counts.deep * kFractalBytes, 1))
      unwritten.Set({c.name, c.view, c.data + band * kSumsBytes, kSumsBytes, counts.across, strip_bytes},
                    Contents::kUnwritten);
  }
  for (int64_t strip = 0; strip < counts.across; ++strip) {
    if (any_unwritten(b.data + strip * kFractalBytes, counts.across))
      unwritten.Set(c.data + strip * strip_bytes, strip_bytes, Contents::kUnwritten);
  }
}

void CheckConversion(const Checker& check, Type to, Type from, const SumsCopy& copy) {
  const bool is_scaled = copy.conversion == DEQF16 || copy.conversion == VDEQF16;
  RequireConversion(check, "dst", to, from, is_scaled);
  check.Require((copy.conversion == VDEQF16) == (copy.scales != nullptr), Rule::kType,
                "quantPre VDEQF16 and a tensor of scales go together");
  const QuantMode_t needed = to == from ? NoQuant : to == Type::kHalf ? F322F16 : F322BF16;
  if (is_scaled || copy.conversion == needed) return;
  check.Warn(Rule::kType, [&] {
    return Concat("dst holds ", NameOf(to), ", so on the card quantPre must be ",
                  needed == NoQuant   ? "NoQuant"
                  : needed == F322F16 ? "F322F16"
                                      : "F322BF16");
  });
}

}  // namespace

void MultiplyFractals(const Call& call, const Operand& c, const Operand& a, const Operand& b,
                      const Operand& bias, const FractalProduct& product) {
  const Checker check(call);
  check.RequireIn("c", *c.view, {Memory::kL0C});
  check.RequireIn("a", *a.view, {Memory::kL0A});
  check.RequireIn("b", *b.view, {Memory::kL0B});
  UseCubeUnit(check);
  check.RequireRange("m", product.m, 0, kLongestSide);
  check.RequireRange("n", product.n, 0, kLongestSide);
  check.RequireRange("k", product.k, 0, kLongestSide);
  const Type type = SumTypeOf(check, a.type, b.type, product.k);
  check.Require(c.type == type, Rule::kType, "c holds ", NameOf(c.type), ", but products of ", NameOf(a.type),
                " are summed in ", NameOf(type));
  if (product.m == 0 || product.n == 0 || product.k == 0) return;

  // Rows and columns come in whole fractals, and only the depth is exact.
  const int64_t rows = RoundUp(product.m, kFractalRows);
  const int64_t columns = RoundUp(product.n, kSumsInStrip);
  const Part whole{{0, rows}, {0, columns}};
  const CheckedMatrix result(call, "c", *c.view, MatrixLayout::Nz(type, rows, kSumsInStrip), whole,
                             Use::kWrite);
  const int64_t width = ElementsInBlock(a.type);
  const int64_t depth = RoundUp(product.k, width);
  const CheckedMatrix left = CheckLeft(call, a, rows, depth);
  // ZN is the NZ of the transpose.
  const Part right_part{{0, columns}, {0, depth}};
  const CheckedMatrix right(call, "b", *b.view, MatrixLayout::Nz(b.type, columns, width), right_part,
                            Use::kRead);
  const LocalView table{{check.core.StartOf(Memory::kBiasTable)}, 0, kBiasTableBytes, AscendC::TPosition::C2};
  std::optional<CheckedMatrix> row;
  if (product.start == Start::kBias)
    row = CheckBias(check, bias.view != nullptr ? bias : Operand{&table, type}, type, columns);
  if (Watcher* watcher = check.core.watcher) {
    const Touch row_touch = row ? row->touch() : Touch();
    if (product.has_unit_flag) TakeTurn(check.core, PIPE_FIX, PIPE_M);
    WatchPipe(check, PIPE_M, {left.touch(), right.touch(), row_touch}, {result.touch()});
    FollowUnwritten(watcher->unwritten, result.touch(), left.touch(), right.touch(), row_touch,
                    {rows / kFractalRows, columns / kSumsInStrip, depth / width}, product.start);
  }

  auto& [left_copy, right_copy, sums] = ScratchOfThread();
  sums.Reset(type, rows, columns);
  sums.Multiply(ReadLeft(left, a.type, rows, depth, left_copy),
                right.Read(right_part, right_copy).Transposed(), product.k);
  if (row) sums.AddBias(*row, whole.columns);
  if (product.start == Start::kSums) sums.Add(result.Read(whole, left_copy));
  result.Write(whole, sums.values());
}

void CopySums(const Call& call, CopyEnd dst, Type dst_type, const Operand& src, const SumsCopy& copy) {
  const Checker check(call);
  check.RequireIn("src", *src.view, {Memory::kL0C});
  if (dst.local != nullptr) check.RequireIn("dst, unless it is in GM,", *dst.local, {Memory::kL1});
  if (copy.scales != nullptr) check.RequireIn("the scales", *copy.scales, {Memory::kL1});
  UseCubeUnit(check);
  CheckConversion(check, dst_type, src.type, copy);
  check.RequireRange("dstStride", copy.dst_stride, 0, kLargestSide);
  if (copy.rows == 0 || copy.columns == 0) return;
  if (copy.src_stride < copy.rows && copy.columns > kSumsInStrip) {
    check.Fail(Rule::kShape, "srcStride is ", copy.src_stride,
               ", but is the number of rows that L0C holds, and mSize is ", copy.rows);
  }
  // In NZ, dstStride is from one strip to the next, in blocks.
  const MatrixLayout to = copy.is_row_major ? MatrixLayout::Nd(dst_type, copy.dst_stride)
                                            : MatrixLayout{dst_type, kSumsInStrip, kSumsInStrip,
                                                           copy.dst_stride * ElementsInBlock(dst_type)};
  check.Require(!copy.is_row_major || copy.rows == 1 || copy.dst_stride >= copy.columns, Rule::kShape,
                "dstStride is ", copy.dst_stride, ", so rows of ", copy.columns, " elements would overlap");
  const Atomic mode = dst.global != nullptr ? check.core.atomic_mode : Atomic::kNone;
  check.Require(mode == Atomic::kNone || check.core.atomic_type == dst_type, Rule::kType, "dst holds ",
                NameOf(dst_type), ", but the atomic mode is for ", NameOf(check.core.atomic_type));

  const Part whole{{0, copy.rows}, {0, copy.columns}};
  if (copy.has_unit_flag) TakeTurn(check.core, PIPE_M, PIPE_FIX);
  const Part one_row{{0, 1}, whole.columns};
  LocalView from = *src.view;
  GlobalView global = dst.global != nullptr ? *dst.global : GlobalView();
  Sums sums;
  Staging unused;
  for (int64_t matrix = 0; matrix < (copy.is_row_major && dst.global != nullptr ? copy.matrices : 1);
       ++matrix) {
    const CheckedMatrix source(call, "src", from, MatrixLayout::Nz(src.type, copy.src_stride, kSumsInStrip),
                               whole, Use::kRead, kSumsInStrip * BytesOf(src.type));
    sums.Reset(src.type, copy.rows, copy.columns);
    source.CopyTo(sums.values(), whole);
    if (copy.applies_relu) sums.ApplyRelu();
    if (copy.conversion == DEQF16) sums.Scale({const_cast<uint64_t*>(&copy.scale), ACL_UINT64, 0});
    if (copy.scales != nullptr) {
      sums.Scale(CheckedMatrix(call, "the scales", *copy.scales, MatrixLayout::Nd(Type::kUint64, 0), one_row,
                               Use::kRead)
                     .Read(one_row, unused));
    }
    Deliver(call, "dst", dst.global != nullptr ? CopyEnd(global) : dst, to, whole, sums, mode, PIPE_FIX,
            source.touch());
    from.Advance(copy.src_matrix_stride * kFractalRows * kSumsInStrip, BitsOf(src.type));
    global.Advance(copy.dst_matrix_stride, BitsOf(dst_type));
  }
}

}  // namespace foothill::ascendc
