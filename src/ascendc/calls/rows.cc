// The calls that work through a matrix row by row: CumSum, AscendDequant, Pad, UnPad and Transpose.
#include <cstring>

#include "ascendc/calls/repeats.h"
#include "ascendc/kernels/kernels.h"
#include "ascendc/watch/watch.h"
#include "core/thread_scratch.h"

namespace foothill::ascendc {
namespace {

int64_t CheckedElements(const Checker& check, const Rows& rows) {
  check.Require(rows.count > 0 && rows.length > 0 && rows.length <= rows.pitch && rows.count <= kUbBytes,
                Rule::kShape, "the matrix has ", rows.count, " rows of ", rows.length, " elements, ",
                rows.pitch, " apart, but must not be empty");
  return rows.count * rows.pitch;
}

// A copy, because dst may be the same buffer.
const uint8_t* CopyOf(ThreadScratch& scratch, const Touch& source) {
  return static_cast<uint8_t*>(std::memcpy(scratch.Take<uint8_t>(source.bytes), source.data, source.bytes));
}

}  // namespace

void RunningSum(const Call& call, const Operand& dst, const LocalView* last_row, const LocalView& src,
                const Rows& rows, bool across_rows) {
  const Checker check(call);
  RequireArithmeticType(check, dst.type);
  RequireFloatType(check, dst.type);
  const int64_t bytes = CheckedElements(check, rows) * BytesOf(dst.type);
  const int64_t row_bytes = rows.length * BytesOf(dst.type);
  check.Require(row_bytes % kBlockBytes == 0, Rule::kShape, "a row has ", row_bytes,
                " bytes, but must be aligned to 32 bytes");
  const Touch source = check.Local("src", src, bytes);
  const Touch to = check.Local("dst", *dst.view, bytes);
  const Touch last = last_row != nullptr ? check.Local("lastRow", *last_row, row_bytes) : Touch();
  WatchVectorCall(check, {source}, {to, last});
  ThreadScratch scratch;
  const void* from = CopyOf(scratch, source);

  const Rows lines = across_rows ? Rows{rows.length, rows.count, 1} : rows;
  const int64_t step = across_rows ? rows.pitch : 1;
  VisitFloat(dst.type, [&]<class T>() {
    for (int64_t line = 0; line < lines.count; ++line) {
      double sum = 0;
      for (int64_t i = 0, at = line * lines.pitch; i < lines.length; ++i, at += step) {
        sum += Widened(static_cast<const T*>(from)[at]);
        reinterpret_cast<T*>(to.data)[at] = Narrowed<T>(sum);
      }
    }
  });
  if (last_row != nullptr) std::memmove(last.data, to.data + bytes - row_bytes, row_bytes);
}

void Dequantize(const Call& call, const Operand& dst, const LocalView& src, const Operand& scales,
                const Rows& rows) {
  const Checker check(call);
  check.Require(IsFloat(dst.type) && IsFloat(scales.type), Rule::kType, "dst holds ", NameOf(dst.type),
                " and deqScale ", NameOf(scales.type), ", but both must hold floating types");
  const int64_t src_bytes = (CheckedElements(check, rows) - rows.pitch + rows.length) * 4;
  check.Require(rows.pitch * 4 % kBlockBytes == 0, Rule::kShape, "a row has ", rows.pitch * 4,
                " bytes, but must be aligned to 32 bytes");
  const int64_t dst_pitch = RoundUpToBlock(rows.pitch * BytesOf(dst.type)) / BytesOf(dst.type);
  const Touch given = check.Local("deqScale", *scales.view, rows.length * BytesOf(scales.type));
  const Touch to =
      check.Local("dst", *dst.view, ((rows.count - 1) * dst_pitch + rows.length) * BytesOf(dst.type));
  const Touch source = check.Local("src", src, src_bytes);
  WatchVectorCall(check, {source.InRows(rows.count, rows.length * 4, rows.pitch * 4), given},
                  {to.InRows(rows.count, rows.length * BytesOf(dst.type), dst_pitch * BytesOf(dst.type))});
  ThreadScratch scratch;
  const auto* sums = reinterpret_cast<const int32_t*>(CopyOf(scratch, source));
  auto* factors = scratch.Take<float>(rows.length);
  CastElements(AscendC::RoundMode::CAST_NONE, Type::kFloat, factors, scales.type, given.data, rows.length);
  VisitFloat(dst.type, [&]<class T>() {
    for (int64_t row = 0; row < rows.count; ++row, sums += rows.pitch) {
      for (int64_t i = 0; i < rows.length; ++i)
        reinterpret_cast<T*>(to.data)[row * dst_pitch + i] =
            Narrowed<T>(static_cast<double>(sums[i]) * factors[i]);
    }
  });
}

void PadRows(const Call& call, const Operand& dst, const LocalView& src, const Rows& rows,
             const Padding& padding) {
  const Checker check(call);
  RequireWholeBytes(check, dst.type);
  const int64_t size = BytesOf(dst.type);
  const int64_t src_bytes = CheckedElements(check, rows) * size;
  // Rows that already lie whole blocks apart keep their places.
  const bool in_place = rows.pitch * size % kBlockBytes == 0 && padding.left == 0 && rows.length < rows.pitch;
  const int64_t kept = in_place ? std::max<int64_t>(rows.pitch - padding.right, 0) : rows.length;
  const int64_t pitch = in_place ? rows.pitch : padding.left + kept + padding.right;
  check.Require(pitch * size % kBlockBytes == 0, Rule::kShape, "a padded row has ", pitch * size,
                " bytes, but must be aligned to 32 bytes");
  const Touch source = check.Local("src", src, src_bytes);
  const Touch to = check.Local("dst", *dst.view, rows.count * pitch * size);
  WatchVectorCall(check, {source}, {to});
  ThreadScratch scratch;
  const uint8_t* from = CopyOf(scratch, source);
  MapElements(Op::kFill, dst.type, to.data, nullptr, nullptr, padding.value, rows.count * pitch);
  for (int64_t row = 0; row < rows.count; ++row)
    std::memcpy(to.data + (row * pitch + padding.left) * size, from + row * rows.pitch * size, kept * size);
}

void UnpadRows(const Call& call, const Operand& dst, const LocalView& src, const Rows& rows, int64_t left,
               int64_t right) {
  const Checker check(call);
  RequireWholeBytes(check, dst.type);
  const int64_t size = BytesOf(dst.type);
  const int64_t src_bytes = CheckedElements(check, rows) * size;
  check.RequireRange("leftPad + rightPad", left + right, 0, rows.length);
  const int64_t kept_bytes = (rows.length - left - right) * size;
  const Touch source = check.Local("src", src, src_bytes);
  const Touch to = check.Local("dst", *dst.view, rows.count * kept_bytes);
  WatchVectorCall(check, {source}, {to});
  ThreadScratch scratch;
  const uint8_t* from = CopyOf(scratch, source);
  for (int64_t row = 0; row < rows.count; ++row)
    std::memcpy(to.data + row * kept_bytes, from + (row * rows.pitch + left) * size, kept_bytes);
}

void TransposeSquare(const Call& call, const Operand& dst, const LocalView& src) {
  constexpr int64_t kSide = 16;
  const Checker check(call);
  check.Require(BitsOf(dst.type) == 16, Rule::kType, "the tensors hold ", NameOf(dst.type),
                ", but must hold a type of 16 bits");
  const Touch source = check.Local("src", src, 2 * kSide * kSide);
  const Touch to = check.Local("dst", *dst.view, 2 * kSide * kSide);
  WatchVectorCall(check, {source}, {to});
  ThreadScratch scratch;
  const uint8_t* from = CopyOf(scratch, source);
  for (int64_t i = 0; i < kSide * kSide; ++i)
    std::memcpy(to.data + 2 * i, from + 2 * (i % kSide * kSide + i / kSide), 2);
}

}  // namespace foothill::ascendc
