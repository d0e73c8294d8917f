// Loads the file that binary/ builds, whose path is the program's argument.
#include <gmock/gmock.h>

#include "acl/acl.h"

namespace {

using testing::HasSubstr;

const char* path = nullptr;

TEST(Binary, LaunchesAKernelWithAppendedArguments) {
  aclrtStream stream = nullptr;
  aclrtBinHandle binary = nullptr;
  aclrtFuncHandle function = nullptr;
  aclrtArgsHandle arguments = nullptr;
  aclrtParamHandle parameter = nullptr;
  void* out = nullptr;
  int32_t whole = 3;
  float fraction = 0.25F;
  ASSERT_EQ(aclrtSetDevice(0), ACL_SUCCESS);
  ASSERT_EQ(aclrtCreateStream(&stream), ACL_SUCCESS);
  ASSERT_EQ(aclrtMalloc(&out, 8, ACL_MEM_MALLOC_HUGE_FIRST), ACL_SUCCESS);
  ASSERT_EQ(aclrtBinaryLoadFromFile(path, nullptr, &binary), ACL_SUCCESS) << aclGetRecentErrMsg();
  EXPECT_NE(aclrtBinaryGetFunction(binary, "stow", &function), ACL_SUCCESS);
  EXPECT_THAT(aclGetRecentErrMsg(), HasSubstr("has no kernel named stow"));
  ASSERT_EQ(aclrtBinaryGetFunction(binary, "store", &function), ACL_SUCCESS);
  const auto launch = [&](uint32_t blocks) {
    return aclrtLaunchKernelWithConfig(function, blocks, stream, nullptr, arguments, nullptr);
  };

  ASSERT_EQ(aclrtKernelArgsInit(function, &arguments), ACL_SUCCESS);
  ASSERT_EQ(aclrtKernelArgsFinalize(arguments), ACL_SUCCESS);
  EXPECT_NE(launch(1), ACL_SUCCESS);
  EXPECT_THAT(aclGetRecentErrMsg(), HasSubstr("kernel store takes 3 arguments, but 0 were appended"));

  ASSERT_EQ(aclrtKernelArgsInit(function, &arguments), ACL_SUCCESS);
  ASSERT_EQ(aclrtKernelArgsAppend(arguments, &out, sizeof out, &parameter), ACL_SUCCESS);
  ASSERT_EQ(aclrtKernelArgsAppend(arguments, &whole, sizeof whole, &parameter), ACL_SUCCESS);
  ASSERT_EQ(aclrtKernelArgsAppend(arguments, &fraction, sizeof fraction, &parameter), ACL_SUCCESS);
  EXPECT_NE(launch(2), ACL_SUCCESS);
  EXPECT_THAT(aclGetRecentErrMsg(), HasSubstr("aclrtKernelArgsFinalize"));
  ASSERT_EQ(aclrtKernelArgsFinalize(arguments), ACL_SUCCESS);
  ASSERT_EQ(launch(2), ACL_SUCCESS);
  fraction = 0.5F;
  ASSERT_EQ(aclrtKernelArgsParaUpdate(arguments, parameter, &fraction, sizeof fraction), ACL_SUCCESS);
  ASSERT_EQ(aclrtKernelArgsFinalize(arguments), ACL_SUCCESS);
  ASSERT_EQ(launch(1), ACL_SUCCESS);
  ASSERT_EQ(aclrtBinaryUnLoad(binary), ACL_SUCCESS);
  ASSERT_EQ(aclrtSynchronizeStream(stream), ACL_SUCCESS);
  EXPECT_EQ(static_cast<float*>(out)[0], 3.5F);
  EXPECT_EQ(static_cast<float*>(out)[1], 3.25F);
  EXPECT_EQ(launch(1), ACL_ERROR_RT_INVALID_HANDLE);
  aclrtFree(out);
  aclrtDestroyStream(stream);
}

TEST(Binary, RefusesOtherFiles) {
  aclrtBinHandle binary = nullptr;
  EXPECT_EQ(aclrtBinaryLoadFromFile("missing.o", nullptr, &binary), ACL_ERROR_INVALID_FILE);
  EXPECT_EQ(aclrtBinaryLoadFromFile(__FILE__, nullptr, &binary), ACL_ERROR_INVALID_FILE);
  EXPECT_EQ(binary, nullptr);
}

}  // namespace

int main(int argc, char** argv) {
  testing::InitGoogleMock(&argc, argv);
  path = argv[1];
  return RUN_ALL_TESTS();
}
