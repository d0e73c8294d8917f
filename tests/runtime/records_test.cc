#include <gtest/gtest.h>

#include <string>

#include "acl/acl.h"
#include "acl/acl_op_compiler.h"

namespace {

TEST(Records, ATensorDescGivesBackItsShapeAndSize) {
  const int64_t dims[] = {3, 5};
  aclTensorDesc* desc = aclCreateTensorDesc(ACL_FLOAT16, 2, dims, ACL_FORMAT_NC);
  int64_t size = 0;
  EXPECT_EQ(aclGetTensorDescType(desc), ACL_FLOAT16);
  EXPECT_EQ(aclGetTensorDescFormat(desc), ACL_FORMAT_NC);
  EXPECT_EQ(aclGetTensorDescNumDims(desc), 2U);
  EXPECT_EQ(aclGetTensorDescElementCount(desc), 15U);
  EXPECT_EQ(aclGetTensorDescSize(desc), 30U);
  EXPECT_EQ(aclGetTensorDescDim(desc, 0), 3);
  EXPECT_EQ(aclGetTensorDescDimV2(desc, 1, &size), ACL_SUCCESS);
  EXPECT_EQ(aclGetTensorDescDimV2(desc, 2, &size), ACL_ERROR_INVALID_PARAM);
  EXPECT_EQ(size, 5);
  aclDestroyTensorDesc(desc);
  EXPECT_EQ(aclGetTensorDescType(desc), ACL_DT_UNDEFINED);
  EXPECT_STREQ(aclGetRecentErrMsg(), "aclGetTensorDescType: desc has been destroyed");
}

TEST(Records, ScalarsUnknownDimensionsAndOverflow) {
  const auto bytes = [](aclDataType type, std::initializer_list<int64_t> dims) -> int64_t {
    aclTensorDesc* desc =
        aclCreateTensorDesc(type, static_cast<int>(dims.size()), dims.begin(), ACL_FORMAT_ND);
    const int64_t size = desc != nullptr ? static_cast<int64_t>(aclGetTensorDescSize(desc)) : -1;
    aclDestroyTensorDesc(desc);
    return size;
  };
  EXPECT_EQ(bytes(ACL_INT64, {}), 8);
  EXPECT_EQ(bytes(ACL_INT4, {7}), 4);
  EXPECT_EQ(bytes(ACL_FLOAT, {-1, 4}), 0);
  EXPECT_EQ(bytes(ACL_FLOAT, {INT64_MAX / 2, 4}), -1);
  EXPECT_EQ(aclCreateTensorDesc(ACL_FLOAT, 1, nullptr, ACL_FORMAT_ND), nullptr);
}

TEST(Records, ADataBufferOnlyPointsAtItsData) {
  std::string data = "kept";
  aclDataBuffer* buffer = aclCreateDataBuffer(data.data(), 4);
  EXPECT_EQ(aclGetDataBufferAddr(buffer), data.data());
  EXPECT_EQ(aclUpdateDataBuffer(buffer, &data[1], 3), ACL_SUCCESS);
  EXPECT_EQ(aclGetDataBufferSizeV2(buffer), 3U);
  EXPECT_EQ(aclDestroyDataBuffer(buffer), ACL_SUCCESS);
  EXPECT_EQ(aclDestroyDataBuffer(buffer), ACL_ERROR_RT_INVALID_HANDLE);
  EXPECT_EQ(data, "kept");
}

}  // namespace
