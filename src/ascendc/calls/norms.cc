// BatchNorm, LayerNorm, RmsNorm and SoftMax. All compute in float and round once.
#include <cmath>
#include <cstring>

#include "ascendc/batch_norm_rules.h"
#include "ascendc/calls/repeats.h"
#include "ascendc/kernels/kernels.h"
#include "ascendc/watch/watch.h"
#include "core/thread_scratch.h"

namespace foothill::ascendc {
namespace {

constexpr auto kNearest = AscendC::RoundMode::CAST_NONE;

// A row of floats and the dense kernels on it.
class FloatRow {
 public:
  FloatRow(ThreadScratch& scratch, int64_t length) : data_(scratch.Take<float>(length)), length_(length) {}

  const float* data() const { return data_; }
  void Load(Type type, const void* from) const {
    CastElements(kNearest, Type::kFloat, data_, type, from, length_);
  }
  void Store(Type type, void* to) const { CastElements(kNearest, type, to, Type::kFloat, data_, length_); }
  void Apply(Op op, float scalar = 0) const {
    MapElements(op, Type::kFloat, data_, data_, nullptr, ScalarOf(scalar), length_);
  }
  void Combine(Op op, const FloatRow& a, const FloatRow& b) const {
    MapElements(op, Type::kFloat, data_, a.data_, b.data_, {}, length_);
  }
  float Reduce(Reduction reduction) const {
    float result = 0;
    ReduceRows(reduction, Type::kFloat, &result, data_, {1, length_, 0});
    return result;
  }
  float Mean() const { return MeanOf(data_, length_); }

 private:
  float* data_;
  int64_t length_;
};

Scalar AsElement(Type type, float value) { return CastScalar(kNearest, type, Type::kFloat, ScalarOf(value)); }

int64_t CheckedExtent(const Checker& check, const Rows& rows, Type type) {
  check.Require(rows.count > 0 && rows.length > 0 && rows.length <= rows.pitch && rows.count <= kUbBytes,
                Rule::kShape, "the tiling describes ", rows.count, " rows of ", rows.length, " elements, ",
                rows.pitch, " apart; was it filled by the tiling function?");
  check.Require(rows.pitch * BytesOf(type) % kBlockBytes == 0, Rule::kShape, "a row has ",
                rows.pitch * BytesOf(type), " bytes, but must be aligned to 32 bytes");
  return rows.count * rows.pitch * BytesOf(type);
}

// BatchNorm's shapes are stated, so an operand that is too short is an error, not an over-read.
Touch WholeOperand(const Checker& check, const char* name, const LocalView& view, int64_t bytes) {
  check.Local(name, view, 1);
  const int64_t room = view.buffer_end - static_cast<int64_t>(check.UbOffset(view));
  if (bytes > room) {
    check.Fail(Rule::kShape, check.Describe(name, view), " has room for ", room,
               " bytes, but the tiling needs ", bytes);
  }
  return check.Local(name, view, bytes);
}

void RequireApart(const Checker& check, const Touch& written, std::initializer_list<Touch> others) {
  for (const Touch& other : others) {
    if (!Overlap(written.data, written.bytes, other.data, other.bytes)) continue;
    check.Fail(Rule::kOverlap, check.Describe(written.name, *written.view), " overlaps ",
               check.Describe(other.name, *other.view), ", but only output and inputX may share memory");
  }
}

}  // namespace

void BatchNorm(const Call& call, const NormOperands& operands, const BatchNormTiling& tiling,
               bool basic_block) {
  const Checker check(call);
  const std::string problem = BatchNormShapeProblem(tiling, basic_block);
  check.Require(problem.empty(), Rule::kShape, problem);
  const int64_t size = BytesOf(operands.type);
  check.Require(tiling.typeSize == size, Rule::kType, "the tiling was made for ", tiling.typeSize,
                "-byte elements, but the tensors hold ", NameOf(operands.type));
  check.RequireRange("B", tiling.bLength, 1, kUbBytes);

  const int64_t batches = tiling.originalBLength;
  const int64_t columns = tiling.shLength;
  const Touch input = WholeOperand(check, "inputX", *operands.input, batches * columns * size);
  const Touch output = WholeOperand(check, "output", *operands.output, input.bytes);
  const Touch mean = WholeOperand(check, "outputMean", *operands.mean, columns * size);
  const Touch variance = WholeOperand(check, "outputVariance", *operands.variance, columns * size);
  const Touch gamma = WholeOperand(check, "gamm", *operands.gamma, tiling.bLength * size);
  const Touch beta = WholeOperand(check, "beta", *operands.beta, tiling.bLength * size);
  RequireApart(check, mean, {variance, input, output, gamma, beta});
  RequireApart(check, variance, {input, output, gamma, beta});
  RequireApart(check, output, {gamma, beta});
  if (operands.temporary == nullptr) {
    CheckTemporary(call, nullptr);
  } else {
    const int64_t least = BatchNormLeastTemporaryBytes(tiling);
    const Touch temporary = WholeOperand(check, "sharedTmpBuffer", *operands.temporary, least);
    check.Require(operands.temporary->nibbles / 2 >= least, Rule::kShape, "sharedTmpBuffer has ",
                  operands.temporary->nibbles / 2, " bytes, but the tiling needs ", least);
    RequireApart(check, temporary, {input, output, mean, variance, gamma, beta});
  }

  WatchVectorCall(check, {input, gamma, beta}, {output, mean, variance});
  ThreadScratch scratch;
  const FloatRow scales(scratch, batches);
  const FloatRow shifts(scratch, batches);
  scales.Load(operands.type, gamma.data);
  shifts.Load(operands.type, beta.data);
  const uint8_t* source = input.data;
  if (output.data != input.data && Overlap(output.data, output.bytes, input.data, input.bytes)) {
    source = static_cast<uint8_t*>(std::memcpy(scratch.Take<uint8_t>(input.bytes), input.data, input.bytes));
  }
  NormalizeColumns({operands.type, output.data, mean.data, variance.data, source, scales.data(),
                    shifts.data(), operands.epsilon, batches, columns});
}

void RowNorm(const Call& call, const NormOperands& operands, const Rows& rows) {
  CheckTemporary(call, operands.temporary);
  const Checker check(call);
  const Type type = operands.type;
  const int64_t size = BytesOf(type);
  const int64_t extent = CheckedExtent(check, rows, type);
  const bool centres = operands.mean != nullptr;
  const auto optional = [&](const char* name, const LocalView* view, int64_t elements) {
    return centres ? check.Local(name, *view, elements * size) : Touch();
  };
  const Touch input = check.Local("the input", *operands.input, extent)
                          .InRows(rows.count, rows.length * size, rows.pitch * size);
  const Touch output =
      check.Local("the output", *operands.output, extent).InRows(rows.count, input.bytes, input.pitch);
  const Touch scales = check.Local("gamma", *operands.gamma, rows.length * size);
  const Touch means =
      optional("the mean", operands.mean, rows.count).InRows(centres ? rows.count : 0, size, size);
  const Touch variances =
      optional("the variance", operands.variance, rows.count).InRows(means.rows, size, size);
  const Touch shifts = optional("beta", operands.beta, rows.length);
  WatchRows(check, {input, scales, shifts}, {output, means, variances});

  ThreadScratch scratch;
  const FloatRow row(scratch, rows.length);
  const FloatRow squares(scratch, rows.length);
  const FloatRow gamma(scratch, rows.length);
  const FloatRow beta(scratch, rows.length);
  gamma.Load(type, scales.data);
  if (centres) beta.Load(type, shifts.data);

  for (int64_t i = 0; i < rows.count; ++i) {
    row.Load(type, input.data + i * rows.pitch * size);
    const float mean = centres ? row.Mean() : 0;
    if (centres) row.Apply(Op::kSub, mean);
    squares.Combine(Op::kMul, row, row);
    const float variance = squares.Mean();
    row.Apply(Op::kDiv, std::sqrt(variance + operands.epsilon));
    row.Combine(Op::kMul, row, gamma);
    if (centres) {
      row.Combine(Op::kAdd, row, beta);
      CastElements(kNearest, type, means.data + i * size, Type::kFloat, &mean, 1);
      CastElements(kNearest, type, variances.data + i * size, Type::kFloat, &variance, 1);
    }
    row.Store(type, output.data + i * rows.pitch * size);
  }
}

void SoftMax(const Call& call, const Operand& dst, const Operand& sum, const Operand& max,
             const LocalView& src, const Rows& rows) {
  const Checker check(call);
  const int64_t pitch = rows.pitch * BytesOf(dst.type);
  const int64_t extent = CheckedExtent(check, rows, dst.type);
  const Touch input =
      check.Local("src", src, extent).InRows(rows.count, rows.length * BytesOf(dst.type), pitch);
  const Touch output = check.Local("dst", *dst.view, extent).InRows(rows.count, input.bytes, pitch);
  const auto optional = [&](const char* name, const Operand& blocks) {
    if (sum.view == nullptr) return Touch();
    return check.Local(name, *blocks.view, rows.count * kBlockBytes)
        .InRows(rows.count, kBlockBytes, kBlockBytes);
  };
  const Touch sums = optional("sum", sum);
  const Touch maxima = optional("max", max);
  WatchRows(check, {input}, {output, sums, maxima});
  const auto fill_block = [&](uint8_t* blocks, int64_t block, float value) {
    if (blocks == nullptr) return;
    MapElements(Op::kFill, sum.type, blocks + block * kBlockBytes, nullptr, nullptr,
                AsElement(sum.type, value), kBlockBytes / BytesOf(sum.type));
  };

  ThreadScratch scratch;
  const FloatRow row(scratch, rows.length);
  for (int64_t i = 0; i < rows.count; ++i) {
    row.Load(dst.type, input.data + i * pitch);
    const float largest = row.Reduce(Reduction::kMax);
    row.Apply(Op::kSub, largest);
    row.Apply(Op::kExp);
    const float total = row.Reduce(Reduction::kSum);
    row.Apply(Op::kDiv, total);
    row.Store(dst.type, output.data + i * pitch);
    fill_block(sums.data, i, total);
    fill_block(maxima.data, i, largest);
  }
}

}  // namespace foothill::ascendc
