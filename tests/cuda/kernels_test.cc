// Shapes at which the CUDA kernels change their geometry. The cases that every device shares are in
// tests/ops.
#include <cmath>

#include "cases/batch_norms.h"
#include "cases/quantization.h"
#include "cases/row_norms.h"
#include "cases/rrelu.h"
#include "support/verify.h"

namespace foothill::test {
namespace {

template <class Spec>
void VerifySpec(void (*describe)(Case&, const Spec&), const Spec& spec, const CaseOptions& options = {}) {
  Case c(options);
  describe(c, spec);
  Verify(c);
}

void VerifyBothPasses(const RowNormSpec& spec, const CaseOptions& options = {}) {
  VerifySpec(AdaLayerNormV2, spec, options);
  VerifySpec(AdaLayerNormBackward, spec, options);
}

TEST(CudaKernels, NormaliseRowsWithEverySizeOfTeam) {
  uint64_t seed = 0;
  for (const int64_t width : {1, 16, 17, 64, 120, 256, 512, 513, 1152, 3072, 8192, 8193, 16392}) {
    for (const aclDataType dtype : {ACL_FLOAT, ++seed % 2 == 0 ? ACL_BF16 : ACL_FLOAT16}) {
      VerifyBothPasses({dtype, {2, 3, width}, seed % 3 == 0}, {.seed = seed});
    }
  }
}

TEST(CudaKernels, NormaliseBandsThatOutlastThePipelineAndCrossBatches) {
  VerifyBothPasses({ACL_BF16, {30, 23, 4104}});
  VerifyBothPasses({ACL_FLOAT, {1, 280, 4100}});
}

TEST(CudaKernels, GiveEverySubsetOfTheGradients) {
  const std::vector<std::string> outputs = {"gradInputOut", "gradScaleOut", "gradShiftOut", "gradWeightOut",
                                            "gradBiasOut"};
  for (int subset = 0; subset < 32; ++subset) {
    CaseOptions options;
    for (int i = 0; i < 5; ++i) {
      if ((subset >> i & 1) != 0) options.absent.push_back(outputs[i]);
    }
    // Pieces of one batch, pieces of several, groups of whole batches, and rows cut into runs.
    for (const Dims& shape : {Dims{1, 70, 24}, {3, 19, 24}, {21, 2, 24}})
      VerifySpec(AdaLayerNormBackward, {ACL_BF16, shape}, options);
    if (subset % 15 < 2) VerifySpec(AdaLayerNormBackward, {ACL_BF16, {1, 16, 8200}}, options);
  }
}

TEST(CudaKernels, FallBackToDoubleWhereFloatMomentsWouldBeWrong) {
  for (const int64_t width : {40, 1000, 9000}) {
    VerifySpec(AdaLayerNormV2, {.dtype = ACL_BF16, .shape = {3, width}, .values = {-1e25, 1e25}});
    VerifySpec(AdaLayerNormV2, {.dtype = ACL_FLOAT, .shape = {3, width}, .values = {1e37, 3e37}});
    Case constant;
    AdaLayerNormV2(constant, {ACL_FLOAT, {2, width}});
    constant["x"].tensor->Assign({123456792});
    Verify(constant, {{"rstdOutOptional", {1 / std::sqrt(1e-5)}}});
  }
}

TEST(CudaKernels, KeepAMeanThatIsNotAFloat) {
  for (const int64_t width : {3, 9000}) {
    Case c({.absent = {"weightOptional", "biasOptional"}});
    AdaLayerNorm(c, {ACL_FLOAT, {2, width}});
    c["x"].tensor->Assign({10000, 10000, 10001});
    for (const char* name : {"scale", "shift"}) c[name].tensor->Assign({0});
    const double rstd = 1 / std::sqrt(2.0 / 9 + 1e-5);
    Verify(c, {{"out", {-rstd / 3, -rstd / 3, 2 * rstd / 3}}});
  }
}

TEST(CudaKernels, FillTheStatisticsOfEmptyRows) {
  Case c({.layouts = {{"meanOutOptional", {.strides = {6, 2, 1}}}}});
  AdaLayerNormV2(c, {ACL_BF16, {2, 3, 0}});
  Verify(c, {{"meanOutOptional", {Exactly(0)}}, {"rstdOutOptional", {NAN}}});
}

TEST(CudaKernels, StageViewsByPacksTilesAndElements) {
  const Dims shape{3, 37, 40};
  // Padded rows, swapped outer dimensions, two transposes, a reversal and a step.
  for (const Dims& strides :
       {Dims{37 * 48, 48, 1}, {40, 120, 1}, {1480, 1, 37}, {37, -1, 111}, {1480, 40, -1}, {2960, 80, 2}}) {
    const TensorSpec view{.strides = strides};
    for (const aclDataType dtype : {ACL_FLOAT, ACL_BF16})
      VerifySpec(RRelu, {dtype, shape}, {.layouts = {{"self", view}, {"noise", view}, {"out", view}}});
  }
}

TEST(CudaKernels, SumChannelsByPlanesAndByColumns) {
  for (const Dims& shape : {Dims{1, 3, 100, 100},  // three channels, each split many ways
                            {5, 3, 55, 55},        // planes that start off a pack
                            {2, 700, 5},           // many channels to a warp
                            {31, 6, 7, 7},         // a thread's packs lie in different planes
                            {67, 6, 7, 7},         // the same planes as columns
                            {20001, 3},            // joined rows, the last of them incomplete
                            {300, 1000},           // several tiles of columns
                            {2, 5000}}) {
    for (const aclDataType dtype : {ACL_FLOAT, ACL_BF16}) VerifySpec(BatchNormReduce, {dtype, shape});
    VerifySpec(BatchNormReduce, {ACL_FLOAT16, shape}, {.layouts = {{"x", {.offset = 3}}}});
  }
}

TEST(CudaKernels, DequantiseAlignedAndRaggedRows) {
  for (const aclDataType bias : {ACL_INT32, ACL_FLOAT, ACL_FLOAT16, ACL_BF16}) {
    for (const int64_t columns : {8, 1024, 1027}) {
      Case c;
      DequantBias(c, columns == 8 ? ACL_BF16 : ACL_FLOAT16, bias, 5, columns);
      Verify(c);
    }
  }
}

TEST(CudaKernels, ReachRowsBeyond32BitOffsets) {
  constexpr int64_t kStride = (int64_t{1} << 32) + 8;
  const Dims shape{2, 4};
  const Dims strides{kStride, 1};
  const int64_t length = kStride + 4;
  aclFloat16* rows = nullptr;
  Must(aclrtMalloc(reinterpret_cast<void**>(&rows), length * sizeof(aclFloat16), ACL_MEM_MALLOC_HUGE_FIRST));
  aclTensor* far_apart =
      aclCreateTensor(shape.data(), 2, ACL_FLOAT16, strides.data(), 0, ACL_FORMAT_ND, &length, 1, rows);

  const auto verify_in_place = [&](Case& c, const char* input, const char* output) {
    constexpr size_t kRowBytes = 4 * sizeof(aclFloat16);
    constexpr size_t kPitch = kStride * sizeof(aclFloat16);
    c.ComputeReference();
    c[input].substitute = c[output].substitute = far_apart;
    Must(aclrtMemcpy2d(rows, kPitch, c[input].tensor->AddressOf(0), kRowBytes, kRowBytes, 2,
                       ACL_MEMCPY_HOST_TO_DEVICE));
    Execute(c);
    Must(aclrtMemcpy2d(c[output].tensor->AddressOf(0), kRowBytes, rows, kPitch, kRowBytes, 2,
                       ACL_MEMCPY_DEVICE_TO_HOST));
    EXPECT_EQ(c.FirstMismatch(), "");
  };
  Case backward, forward, staged;
  AdaLayerNormBackward(backward, {ACL_FLOAT16, shape});
  verify_in_place(backward, "input", "gradInputOut");
  AdaLayerNorm(forward, {ACL_FLOAT16, shape});
  verify_in_place(forward, "x", "out");
  RRelu(staged, {ACL_FLOAT16, shape});
  verify_in_place(staged, "self", "out");
  Must(aclDestroyTensor(far_apart));
  Must(aclrtFree(rows));
}

}  // namespace
}  // namespace foothill::test
