// The way in: to L1 as fractals, and on to L0A, L0B and the bias table.
#include <cstring>

#include "ascendc/calls/repeats.h"
#include "ascendc/cube/sums.h"
#include "ascendc/detail/cube_engine.h"
#include "ascendc/kernels/kernels.h"
#include "ascendc/watch/watch.h"

namespace foothill::ascendc {
namespace {

using Use = CheckedMatrix::Use;

// A square has as many rows as columns, and is one fractal or two: of 8 bits one above the other, and of 32
// bits side by side.
template <class T>
void Transpose(uint8_t* first, uint8_t* second, const uint8_t* source) {
  constexpr int64_t kWidth = kBlockBytes / sizeof(T);
  constexpr int64_t kSide = std::max(kWidth, kFractalRows);
  const auto index_of = [](int64_t row, int64_t column) {
    return (column / kWidth * kSide + row) * kWidth + column % kWidth;
  };
  std::array<T, kSide * kSide> from;
  std::array<T, kSide * kSide> to;
  std::memcpy(from.data(), source, sizeof(from));
  for (int64_t row = 0; row < kSide; ++row) {
    for (int64_t column = 0; column < kSide; ++column)
      to[index_of(row, column)] = from[index_of(column, row)];
  }
  std::memcpy(first, to.data(), kFractalBytes);
  if constexpr (sizeof(to) > kFractalBytes) std::memcpy(second, &to[to.size() / 2], kFractalBytes);
}

void WatchFractals(const Checker& check, const Touch& target, int64_t strips, const NdToNz& shape,
                   const Touch& source) {
  const pipe_t pipe = PipeOfCopy(target, source);
  const int64_t strip_bytes = shape.dst_strip_stride * kBlockBytes;
  if (shape.dst_row_stride == 1)
    return WatchResult(check, pipe, target.InRows(strips, shape.rows * kBlockBytes, strip_bytes), source);
  for (int64_t strip = 0; strip < strips; ++strip) {
    WatchResult(check, pipe,
                {target.name, target.view, target.data + strip * strip_bytes, kBlockBytes, shape.rows,
                 shape.dst_row_stride * kBlockBytes},
                strip == 0 ? source : Touch());
  }
}

}  // namespace

void CopyToFractals(const Call& call, const LocalView& dst, CopyEnd src, Type type, const NdToNz& shape) {
  const Checker check(call);
  RequireWholeBytes(check, type);
  check.RequireIn("dst", dst, {Memory::kL1, Memory::kUb});
  if (src.local != nullptr) check.RequireIn("src", *src.local, {Memory::kUb});
  if (shape.rows == 0 || shape.columns == 0) return;
  const int64_t size = BytesOf(type);
  const int64_t row_bytes = shape.columns * size;
  const int64_t strips = DivideRoundingUp(row_bytes, kBlockBytes);
  const int64_t blocks = (strips - 1) * shape.dst_strip_stride + (shape.rows - 1) * shape.dst_row_stride + 1;
  for (int64_t matrix = 0; matrix < shape.matrices; ++matrix) {
    const Touch target =
        check.OnChip("dst", dst, matrix * shape.dst_matrix_stride * size, blocks * kBlockBytes);
    uint8_t* to = target.data;
    const int64_t first = matrix * shape.src_matrix_stride;
    const Part part{{0, shape.rows}, {first, first + shape.columns}};
    const CheckedMatrix source(call, "src", src, MatrixLayout::Nd(type, shape.src_pitch), part, Use::kRead);
    if (check.core.is_watched()) WatchFractals(check, target, strips, shape, source.touch());
    Staging unused;
    const auto* from = static_cast<const uint8_t*>(source.Read(part, unused).data);
    for (int64_t row = 0; row < shape.rows; ++row, from += shape.src_pitch * size) {
      uint8_t* block = to + row * shape.dst_row_stride * kBlockBytes;
      int64_t byte = 0;
      for (; byte + kBlockBytes <= row_bytes;
           byte += kBlockBytes, block += shape.dst_strip_stride * kBlockBytes)
        std::memmove(block, from + byte, kBlockBytes);
      if (byte == row_bytes) continue;
      std::memmove(block, from + byte, row_bytes - byte);
      std::memset(block + row_bytes - byte, 0, byte + kBlockBytes - row_bytes);
    }
  }
}

void WidenBias(const Call& call, const Operand& dst, const Operand& src, const CopyShape& shape) {
  const Checker check(call);
  check.RequireIn("dst", *dst.view, {Memory::kBiasTable});
  check.RequireIn("src", *src.view, {Memory::kL1});
  RequireFloatType(check, src.type);
  const int64_t bytes = shape.length * kBiasBlockBytes;
  for (int64_t piece = 0; piece < shape.pieces; ++piece) {
    const Touch from = check.OnChip("src", *src.view, piece * (bytes + shape.src_gap * kBlockBytes), bytes);
    const Touch to =
        check.OnChip("dst", *dst.view, piece * (2 * bytes + shape.dst_gap * kBlockBytes), 2 * bytes);
    WatchResult(check, PIPE_MTE1, to, from);
    CastElements(AscendC::RoundMode::CAST_NONE, dst.type, to.data, src.type, from.data, bytes / 2);
  }
}

void FillCubeBuffer(const Call& call, const Operand& dst, const CopyShape& shape, Scalar value) {
  const Checker check(call);
  RequireWholeBytes(check, dst.type);
  check.RequireIn("dst", *dst.view, {Memory::kL1, Memory::kL0A, Memory::kL0B});
  const int64_t unit = TraitsOf(MemoryOf(dst.view->position)).alignment;
  for (int64_t piece = 0; piece < shape.pieces; ++piece) {
    const Touch to =
        check.OnChip("dst", *dst.view, piece * (shape.length + shape.dst_gap) * unit, shape.length * unit);
    WatchResult(check, unit == kBlockBytes ? PIPE_MTE2 : PIPE_MTE1, to);
    MapElements(Op::kFill, dst.type, to.data, nullptr, nullptr, value,
                shape.length * unit / BytesOf(dst.type));
  }
}

void LoadFractals(const Call& call, const LocalView& dst, CopyEnd src, Type type, const FractalLoad& load) {
  const Checker check(call);
  if (src.local != nullptr) {
    check.RequireIn("dst", dst, {Memory::kL0A, Memory::kL0B});
    check.RequireIn("src", *src.local, {Memory::kL1});
  } else {
    check.RequireIn("dst", dst, {Memory::kL1, Memory::kL0A, Memory::kL0B});
    check.Require(!load.transposes, Rule::kPosition, "ifTranspose needs a source in L1");
  }
  const int64_t bits = BitsOf(type);
  if (load.transposes && (load.moves_squares ? bits < 8 || bits > 32 : bits != 16)) {
    check.Fail(Rule::kType, "the tensors hold ", NameOf(type),
               ", but ifTranspose takes 16 bits, and LoadDataWithTranspose 8, 16 or 32");
  }
  const int64_t fractals = load.moves_squares && bits != 16 ? 2 : 1;
  const int64_t bytes = fractals * kFractalBytes;
  for (int64_t i = 0; i < load.repeats; ++i) {
    const int64_t offset = (load.first + (load.descends ? -i : i) * load.src_stride) * bytes;
    const int64_t place = i * (1 + load.dst_gap) * kFractalBytes;
    const Touch to = check.OnChip("dst", dst, place, kFractalBytes);
    const Touch from = src.global != nullptr ? check.AccessGlobal("src", *src.global, offset, bytes, false)
                                             : check.OnChip("src", *src.local, offset, bytes);
    if (check.core.is_watched()) WatchResult(check, PipeOfCopy(to, from), to, from);
    if (!load.transposes) {
      std::memcpy(to.data, from.data, src.global != nullptr ? check.Existing(from.data, bytes) : bytes);
    } else if (fractals == 1) {
      Transpose<uint16_t>(to.data, nullptr, from.data);
    } else {
      const Touch second =
          check.OnChip("dst", dst, place + (1 + load.dst_fractal_gap) * kFractalBytes, kFractalBytes);
      WatchResult(check, PIPE_MTE1, second, from);
      (bits == 8 ? Transpose<uint8_t> : Transpose<uint32_t>)(to.data, second.data, from.data);
    }
  }
}

}  // namespace foothill::ascendc
