#include "ascendc/cube/sums.h"

#include <bit>

#include "ascendc/kernels/kernels.h"
#include "ascendc/watch/watch.h"
#include "core/gemm/integers.h"

namespace foothill::ascendc {

Type SumTypeOf(const Checker& check, Type a, Type b, int64_t depth) {
  check.Require(a == b && (IsFloat(a) || a == Type::kInt8), Rule::kType, "A holds ", NameOf(a), " and B ",
                NameOf(b), ", but both must hold half, bfloat16_t, float or int8_t");
  if (IsFloat(a)) return Type::kFloat;
  check.RequireRange("k", depth, 0, kDeepestIntegerProduct);
  return Type::kInt32;
}

void RequireConversion(const Checker& check, const char* name, Type to, Type sums, bool is_scaled) {
  const bool fits = sums == Type::kFloat
                        ? IsFloat(to) && !is_scaled
                        : sums == Type::kInt32 && to == (is_scaled ? Type::kHalf : Type::kInt32);
  check.Require(fits, Rule::kType, name, " holds ", NameOf(to), ", and the sums are ", NameOf(sums),
                is_scaled ? " with a scale" : "",
                "; float becomes a floating type, and int32_t stays so, or with a scale becomes half");
}

void Sums::Reset(Type type, int64_t rows, int64_t columns) {
  values_ = storage_.Take(type, {{0, rows}, {0, columns}});
  type_ = type;
  rows_ = rows;
  columns_ = columns;
}

void Sums::Multiply(const Matrix& left, const Matrix& right, int64_t depth) {
  const ProductShape shape{rows_, columns_, depth};
  if (type_ == Type::kFloat) return foothill::Multiply({shape, left, right, values_});
  MultiplyTile(IntegerProduct{shape, {left}, {right}, values_}, {0, rows_}, {0, columns_});
}

void Sums::Add(const Matrix& addend) {
  for (int64_t row = 0; row < rows_; ++row) {
    void* sums = values_.From(row, 0).data;
    MapElements(Op::kAdd, type_, sums, sums, addend.From(row, 0).data, {}, columns_);
  }
}

void Sums::AddBias(const CheckedMatrix& bias, Range columns) {
  Staging staging;
  Matrix row = staging.Take(type_, {{0, 1}, columns});
  bias.CopyTo(row, {{0, 1}, columns});
  row.row_stride = 0;
  Add(row);
}

void Sums::Scale(const Matrix& scales) {
  const auto* packed = static_cast<const uint64_t*>(scales.data);
  auto* sums = static_cast<int32_t*>(values_.data);
  for (int64_t row = 0; row < rows_; ++row, sums += columns_) {
    for (int64_t i = 0; i < columns_; ++i) {
      const auto scale = std::bit_cast<float>(static_cast<uint32_t>(packed[i * scales.column_stride]));
      sums[i] = std::bit_cast<int32_t>(RoundToOddFloat(static_cast<double>(sums[i]) * scale));
    }
  }
  type_ = Type::kFloat;
  values_.dtype = ACL_FLOAT;
}

void Sums::ApplyRelu() {
  MapElements(Op::kRelu, type_, values_.data, values_.data, nullptr, {}, rows_ * columns_);
}

void Deliver(const Call& call, const char* name, CopyEnd dst, const MatrixLayout& layout, const Part& part,
             const Sums& sums, Atomic mode, pipe_t pipe, const Touch& source) {
  using Use = CheckedMatrix::Use;
  const bool is_atomic = mode != Atomic::kNone;
  const Checker check(call);
  const CheckedMatrix to(call, name, dst, layout, part, is_atomic ? Use::kWriteAtomically : Use::kWrite);
  WatchResult(check, pipe, to.touch(), source, is_atomic);
  if (!is_atomic) return to.Write(part, sums.values());
  to.WriteAtomically(check.core, mode, part, sums.values());
  if (check.core.atomics.IsFull()) check.core.Wait({Pause::Reason::kReady, call});
}

void WatchResult(const Checker& check, pipe_t pipe, const Touch& to, const Touch& source, bool is_atomic) {
  WatchPipe(check, pipe, {source}, {to}, is_atomic);
  if (to.view == nullptr) return RequireWritten(check, source);
  Watcher* watcher = check.core.watcher;
  if (watcher != nullptr)
    watcher->unwritten.Set(
        to, watcher->unwritten.IsAllUnwritten(source) ? Contents::kUnwritten : Contents::kWritten);
}

}  // namespace foothill::ascendc
