#include "ascendc/cube/product.h"
#include "ascendc/watch/watch.h"

namespace foothill::ascendc {
namespace {

using Use = CheckedMatrix::Use;

constexpr int64_t kColumnsInStripOfC = 16;

struct Size {
  int64_t rows;
  int64_t columns;
};

// `whole` is the matrix that the pitches describe, and `used` this core's share of it.
std::optional<std::string> DescribeOverlap(const char* name, CubeFormat format, Size whole, Size used) {
  const bool is_nz = format == CubeFormat::NZ;
  const bool overlaps =
      is_nz ? used.rows > RoundUp(whole.rows, kFractalRows) : used.rows > 1 && used.columns > whole.columns;
  if (!overlaps) return std::nullopt;
  return Concat("this core's ", name, " is stored as ", used.rows, " x ", used.columns,
                ", but the tiling or SetOrgShape makes the whole ", whole.rows, " x ", whole.columns);
}

CheckedMatrix CheckFactor(const Checker& check, const char* name, const MatrixSpec& spec,
                          const std::optional<ProductInput>& input, Size whole, Size used, Part part) {
  if (!input) check.Fail(Rule::kUninitialised, "SetTensor", name, " has not been called");
  const CopyEnd tensor = input->tensor();
  // A buffer in L1 holds only this core's share.
  if (tensor.local != nullptr && MemoryOf(tensor.local->position) == Memory::kL1) whole = used;
  if (input->transposed) {
    std::swap(whole.rows, whole.columns);
    std::swap(used.rows, used.columns);
    part = part.Transposed();
  }
  if (const auto overlap = DescribeOverlap(name, spec.format, whole, used))
    check.Warn(Rule::kTiling, [&] { return *overlap; });
  const MatrixLayout layout =
      spec.format == CubeFormat::NZ
          ? MatrixLayout::Nz(spec.type, RoundUp(whole.rows, kFractalRows), ElementsInBlock(spec.type))
          : MatrixLayout::Nd(spec.type, whole.columns);
  return {check.call, name, tensor, layout, part, Use::kRead};
}

std::optional<CheckedMatrix> CheckRow(const Checker& check, const char* name,
                                      const std::optional<ProductInput>& row, Range columns) {
  if (!row) return std::nullopt;
  return CheckedMatrix(check.call, name, row->tensor(), MatrixLayout::Nd(row->type, 0), {{0, 1}, columns},
                       Use::kRead);
}

Matrix ReadFactor(const CheckedMatrix& matrix, const std::optional<ProductInput>& input, const Part& part,
                  Staging& staging) {
  return input && input->transposed ? matrix.Read(part.Transposed(), staging).Transposed()
                                    : matrix.Read(part, staging);
}

}  // namespace

Product::Checked Product::Check(const Checker& check, const Part& part) const {
  const Type sums = SumTypeOf(check, spec.a.type, spec.b.type, k);
  RequireConversion(check, "C", spec.c.type, sums, is_scaled());
  if (bias && (sums == Type::kFloat ? !IsFloat(bias->type) : bias->type != sums))
    check.Fail(Rule::kType, "the bias holds ", NameOf(bias->type), ", but the sums are ", NameOf(sums));
  check.Require(spec.a.format != CubeFormat::VECTOR || m == 1, Rule::kTiling, "A is a VECTOR, but M is ", m);
  Checked checked{CheckFactor(check, "A", spec.a, a, {pitches.m, pitches.ka}, {m, k}, {part.rows, {0, k}}),
                  CheckFactor(check, "B", spec.b, b, {pitches.kb, pitches.n}, {k, n}, {{0, k}, part.columns}),
                  CheckRow(check, "the bias", bias, part.columns),
                  CheckRow(check, "the scales", is_scaled() ? scales : std::nullopt, part.columns)};
  if (check.core.is_watched()) {
    // The object orders its work with the rest of the core's in ways that are not public.
    OrderAllPipes(check.core);
    const auto touch_of = [](const std::optional<CheckedMatrix>& row) {
      return row ? row->touch() : Touch();
    };
    const Touches inputs = {checked.a.touch(), checked.b.touch(), touch_of(checked.bias),
                            touch_of(checked.scales)};
    WatchPipe(check, PIPE_ALL, inputs, {});
    for (const Touch& input : inputs) RequireWritten(check, input);
  }
  return checked;
}

void Product::Compute(const Checked& checked, const Part& part, bool adds_bias, Sums& sums) const {
  Staging left;
  Staging right;
  sums.Reset(IsFloat(spec.a.type) ? Type::kFloat : Type::kInt32, part.rows.size(), part.columns.size());
  sums.Multiply(ReadFactor(checked.a, a, {part.rows, {0, k}}, left),
                ReadFactor(checked.b, b, {{0, k}, part.columns}, right), k);
  if (adds_bias && checked.bias) sums.AddBias(*checked.bias, part.columns);
}

void Product::Scale(const Checked& checked, Range columns, Sums& sums) const {
  Staging unused;
  uint64_t one = scale.value_or(0);
  sums.Scale(checked.scales ? checked.scales->Read({{0, 1}, columns}, unused) : Matrix{&one, ACL_UINT64, 0});
}

MatrixLayout Product::LayoutOfC(const Checker& check) const {
  const Size whole{pitches.m, pitches.nc > 0 ? pitches.nc : pitches.n};
  if (const auto overlap = DescribeOverlap("C", spec.c.format, whole, {m, n}))
    check.Fail(Rule::kTiling, *overlap);
  return LayoutOfTile({{0, whole.rows}, {0, whole.columns}});
}

MatrixLayout Product::LayoutOfTile(const Part& tile) const {
  const Type type = spec.c.type;
  if (spec.c.format == CubeFormat::NZ)
    return MatrixLayout::Nz(type, RoundUp(tile.rows.size(), kFractalRows), kColumnsInStripOfC);
  return MatrixLayout::Nd(
      type, RoundUp(tile.columns.size(), spec.c.format == CubeFormat::ND_ALIGN ? ElementsInBlock(type) : 1));
}

}  // namespace foothill::ascendc
