#include <array>
#include <complex>

#include "aclnn/aclnn_base.h"
#include "cases/elementwise.h"
#include "support/verify.h"

namespace foothill::test {
namespace {

aclTensor* Create(const Dims& shape, const Dims& strides = {}, int64_t offset = 0) {
  return aclCreateTensor(shape.data(), shape.size(), ACL_FLOAT, strides.empty() ? nullptr : strides.data(),
                         offset, ACL_FORMAT_ND, nullptr, 0, nullptr);
}

Dims Read(aclnnStatus (*getter)(const aclTensor*, int64_t**, uint64_t*), const aclTensor* tensor) {
  int64_t* values = nullptr;
  uint64_t count = 0;
  Must(getter(tensor, &values, &count));
  const std::unique_ptr<int64_t[]> owner(values);
  return {values, values + count};
}

TEST(TensorDescriptor, KeepsCopiesOfItsArguments) {
  EXPECT_EQ(aclnnInit(nullptr), ACLNN_SUCCESS);
  aclTensor* tensor = Create({2, 3, 4});
  EXPECT_EQ(Read(aclGetViewStrides, tensor), (Dims{12, 4, 1}));
  {
    const Dims shape{5, 6}, strides{1, 5}, storage{37};
    Must(aclInitTensor(tensor, shape.data(), 2, ACL_BF16, strides.data(), 7, ACL_FORMAT_NCHW, storage.data(),
                       1, nullptr));
  }
  int64_t offset = 0;
  aclFormat format{};
  aclDataType dtype{};
  Must(aclGetViewOffset(tensor, &offset));
  Must(aclGetFormat(tensor, &format));
  Must(aclGetDataType(tensor, &dtype));
  EXPECT_EQ(Read(aclGetViewShape, tensor), (Dims{5, 6}));
  EXPECT_EQ(Read(aclGetViewStrides, tensor), (Dims{1, 5}));
  EXPECT_EQ(Read(aclGetStorageShape, tensor), Dims{37});
  EXPECT_EQ(std::tuple(offset, format, dtype), std::tuple(7, ACL_FORMAT_NCHW, ACL_BF16));
  EXPECT_TRUE(FailedWith(aclGetDataType(tensor, nullptr), 161001, "dataType is null"));

  EXPECT_EQ(aclDestroyTensor(tensor), ACLNN_SUCCESS);
  EXPECT_TRUE(FailedWith(aclDestroyTensor(tensor), 161002, "aclDestroyTensor: tensor has been destroyed"));
  EXPECT_EQ(aclDestroyTensor(nullptr), ACLNN_SUCCESS);
  EXPECT_EQ(aclnnFinalize(), ACLNN_SUCCESS);
}

TEST(TensorDescriptor, RefusesNegativeAndOverflowingShapes) {
  const auto refused = [](const aclTensor* tensor, const std::string& text) {
    return FailedWith(tensor == nullptr ? 1 : 0, 1, text);
  };
  constexpr int64_t kHuge = int64_t{1} << 40;
  EXPECT_TRUE(refused(Create({2, -3}), "viewDims is [2, -3], but sizes must not be negative"));
  EXPECT_TRUE(refused(Create({kHuge, kHuge}, {0, 0}), "element count overflows"));
  EXPECT_TRUE(refused(Create({kHuge}, {kHuge}), "overflow the address space"));
  EXPECT_TRUE(refused(Create({2}, {INT64_MIN}), "overflow the address space"));
  EXPECT_TRUE(refused(Create({2}, {1}, INT64_MAX), "overflow the address space"));
  EXPECT_TRUE(refused(aclCreateTensor(nullptr, 2, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, nullptr, 0, nullptr),
                      "viewDims is null"));
}

TEST(Arrays, ReportTheirSizes) {
  const std::array<int64_t, 3> integers = {};
  const std::array<float, 2> floats = {};
  const bool flag = true;
  const std::shared_ptr<aclIntArray> a(aclCreateIntArray(integers.data(), 3), aclDestroyIntArray);
  const std::shared_ptr<aclFloatArray> b(aclCreateFloatArray(floats.data(), 2), aclDestroyFloatArray);
  const std::shared_ptr<aclBoolArray> c(aclCreateBoolArray(&flag, 1), aclDestroyBoolArray);
  std::array<uint64_t, 3> sizes = {};
  Must(aclGetIntArraySize(a.get(), &sizes[0]));
  Must(aclGetFloatArraySize(b.get(), &sizes[1]));
  Must(aclGetBoolArraySize(c.get(), &sizes[2]));
  EXPECT_EQ(sizes, (std::array<uint64_t, 3>{3, 2, 1}));
  EXPECT_EQ(aclCreateIntArray(nullptr, 1), nullptr);
  EXPECT_EQ(aclCreateIntArray(integers.data(), UINT64_MAX), nullptr);
}

TEST(Lists, DestroyTheirMembers) {
  float value = 1;
  const std::array<const aclTensor*, 3> tensors = {Create({1}), nullptr, Create({2})};
  const aclScalar* scalar = aclCreateScalar(&value, ACL_FLOAT);
  aclTensorList* tensor_list = aclCreateTensorList(tensors.data(), 3);
  aclScalarList* scalar_list = aclCreateScalarList(&scalar, 1);
  uint64_t tensor_count = 0, scalar_count = 0;
  Must(aclGetTensorListSize(tensor_list, &tensor_count));
  Must(aclGetScalarListSize(scalar_list, &scalar_count));
  EXPECT_EQ(tensor_count, 3);
  EXPECT_EQ(scalar_count, 1);
  EXPECT_EQ(aclDestroyTensorList(tensor_list), ACLNN_SUCCESS);
  EXPECT_EQ(aclDestroyScalarList(scalar_list), ACLNN_SUCCESS);
  EXPECT_TRUE(FailedWith(aclDestroyTensor(tensors[2]), 161002, "has been destroyed"));
  EXPECT_TRUE(FailedWith(aclDestroyScalar(scalar), 161002, "has been destroyed"));
  EXPECT_EQ(aclCreateTensorList(tensors.data(), 3), nullptr);
}

TEST(Scalars, AComplexOneCountsIfItIsReal) {
  Case c;
  LeakyRelu(c, {ACL_FLOAT, {9}}, 0.25, std::nullopt);
  std::complex<double> real(0.25, 0), imaginary(0.25, 1);
  const std::shared_ptr<aclScalar> good(aclCreateScalar(&real, ACL_COMPLEX128), aclDestroyScalar);
  const std::shared_ptr<aclScalar> bad(aclCreateScalar(&imaginary, ACL_COMPLEX128), aclDestroyScalar);
  c["negativeSlope"].substitute = good.get();
  Verify(c);
  c["negativeSlope"].substitute = bad.get();
  ExpectRefused(c, 161002, "negativeSlope has the imaginary part 1, but must be real");
  EXPECT_EQ(aclCreateScalar(nullptr, ACL_FLOAT), nullptr);
  EXPECT_EQ(aclCreateScalar(&real, ACL_STRING), nullptr);
}

}  // namespace
}  // namespace foothill::test
