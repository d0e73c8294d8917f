#include <array>

#include "aclnnop/aclnn_batch_norm_stats.h"
#include "aclnnop/aclnn_mul.h"
#include "cases/batch_norms.h"
#include "runtime/fixtures.h"

namespace foothill::test {
namespace {

using Values = std::array<float, 4>;

// out = x * x over four floats, planned without addresses.
class Squaring : public testing::Test {
 protected:
  static aclTensor* Unbound(int64_t stride = 1, int64_t offset = 0) {
    const int64_t size = 4;
    return aclCreateTensor(&size, 1, ACL_FLOAT, &stride, offset, ACL_FORMAT_ND, &size, 1, nullptr);
  }

  void SetUp() override { Plan(); }

  void TearDown() override {
    aclDestroyTensor(x_);
    aclDestroyTensor(out_);
    aclDestroyAclOpExecutor(executor_);
  }

  void Plan() {
    uint64_t size = 1;
    Must(aclnnMulGetWorkspaceSize(x_, x_, out_, &size, &executor_));
    EXPECT_EQ(size, 0);
  }

  void Replan(aclTensor* x, aclTensor* out) {
    TearDown();
    x_ = x;
    out_ = out;
    Plan();
  }

  aclnnStatus LaunchWith(void* x, void* out, aclrtStream stream = nullptr) {
    Must(aclSetRawTensorAddr(x_, x));
    Must(aclSetRawTensorAddr(out_, out));
    return aclnnMul(nullptr, 0, executor_, stream);
  }

  aclTensor* x_ = Unbound();
  aclTensor* out_ = Unbound();
  aclOpExecutor* executor_ = nullptr;
  Values input_ = {1, 2, 3, 4};
  Values output_ = {};
};

TEST_F(Squaring, ASingleUseExecutorSaysSo) {
  EXPECT_EQ(LaunchWith(&input_, &output_), ACLNN_SUCCESS);
  EXPECT_EQ(output_, (Values{1, 4, 9, 16}));
  EXPECT_TRUE(
      FailedWith(LaunchWith(&input_, &output_), 161002,
                 "aclnnMul: executor has already been launched or destroyed; an executor is single-use"));
}

TEST_F(Squaring, EachLaunchOfARepeatableExecutorKeepsItsOwnAddresses) {
  const OwnedStream stream;
  std::array<Values, 4> chain = {Values{1, 2, 3, -1}};
  Must(aclSetAclOpExecutorRepeatable(executor_));
  Gate gate(stream);
  for (const int i : {0, 1, 2}) {
    Must((i == 0 ? aclSetInputTensorAddr : AclSetTensorAddr)(executor_, 0, x_, &chain[i]));
    Must((i == 0 ? aclSetOutputTensorAddr : aclSetTensorAddr)(executor_, 99, out_, &chain[i + 1]));
    Must(aclnnMul(nullptr, 0, executor_, stream));
  }
  Must(aclDestroyTensor(x_));
  Must(aclDestroyTensor(out_));
  EXPECT_EQ(aclnnMul(nullptr, 0, executor_, stream), ACLNN_SUCCESS);
  Must(aclDestroyAclOpExecutor(executor_));
  gate.Open();
  Must(aclrtSynchronizeStream(stream));
  EXPECT_EQ(chain[3], (Values{1, 256, 6561, 1}));
}

TEST_F(Squaring, ReshapingADescriptorDoesNotReachOldExecutors) {
  Must(aclSetRawTensorAddr(x_, &input_));
  Must(aclSetRawTensorAddr(out_, &output_));
  float single = 0;
  Must(aclInitTensor(out_, nullptr, 0, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, nullptr, 0, &single));
  Must(aclnnMul(nullptr, 0, executor_, nullptr));
  EXPECT_EQ(output_, (Values{1, 4, 9, 16}));
  EXPECT_EQ(single, 0);
}

TEST_F(Squaring, ARefusedLaunchWritesNothingAndCanBeRetried) {
  const Buffer small(15, Memory::kDevice);
  std::array<float, 5> shared = {};
  aclrtStream stale = OwnedStream();
  EXPECT_TRUE(FailedWith(LaunchWith(nullptr, &output_), 161001, "self has a null data address"));
  EXPECT_TRUE(FailedWith(LaunchWith(small.data() + 52, &output_), 161002,
                         "self reaches to byte 68 of an allocation of 15 bytes"));
  EXPECT_TRUE(FailedWith(LaunchWith(reinterpret_cast<char*>(&shared) + 2, &output_), 161002,
                         "must be aligned to 4 bytes"));
  EXPECT_TRUE(FailedWith(LaunchWith(&shared[0], &shared[1]), 161002,
                         "out overlaps self, but may only be exactly the same view"));
  EXPECT_TRUE(FailedWith(LaunchWith(&input_, &output_, stale), 107017, "stream has been destroyed"));
  EXPECT_TRUE(
      FailedWith(aclnnInplaceMul(nullptr, 0, executor_, nullptr), 161002, "only aclnnMul can launch it"));
  EXPECT_TRUE(FailedWith(aclnnMul(nullptr, 0, nullptr, nullptr), 161001, "executor is null"));
  const Tensor stranger({ACL_FLOAT, {4}}, Memory::kDevice);
  EXPECT_TRUE(FailedWith(aclSetTensorAddr(executor_, 0, stranger.handle(), nullptr), 161002,
                         "not one of the tensors"));
  EXPECT_EQ(output_, Values{});
  EXPECT_EQ(LaunchWith(&input_, &input_), ACLNN_SUCCESS);
  EXPECT_EQ(input_, (Values{1, 4, 9, 16}));
}

TEST_F(Squaring, InterleavedViewsOfOneBufferDoNotOverlap) {
  Replan(Unbound(2), Unbound(2, 1));
  std::array<float, 8> pairs = {1, 0, 2, 0, 3, 0, 4, 0};
  EXPECT_EQ(LaunchWith(&pairs, &pairs), ACLNN_SUCCESS);
  EXPECT_EQ(pairs, (std::array<float, 8>{1, 1, 2, 4, 3, 9, 4, 16}));
}

TEST_F(Squaring, AViewMayNotStartBeforeItsAllocation) {
  Replan(Unbound(-1, 2), Unbound());
  const Buffer device(64, Memory::kDevice);
  EXPECT_TRUE(
      FailedWith(LaunchWith(device.data(), &output_), 161002, "self starts 4 bytes before its allocation"));
}

TEST(Workspace, MustBeLargeEnoughButNeedNotBeAligned) {
  Case c;
  BatchNormStats(c, {ACL_FLOAT, {64, 8}});
  c.ComputeReference();
  uint64_t size = 0;
  aclOpExecutor* executor = nullptr;
  Must(c.Plan(&size, &executor));
  ASSERT_GT(size, 0);
  const Buffer workspace(static_cast<int64_t>(size) + 1, Memory::kDevice);
  const auto launch = [&](void* address, uint64_t given) {
    return aclnnBatchNormStats(address, given, executor, nullptr);
  };
  EXPECT_TRUE(FailedWith(launch(workspace.data(), size - 1), 161002,
                         "but aclnnBatchNormStatsGetWorkspaceSize asked for"));
  EXPECT_TRUE(FailedWith(launch(nullptr, size), 161001, "workspace is null"));
  EXPECT_TRUE(FailedWith(launch(workspace.data() + 72, size), 161002, "workspace reaches to byte"));
  EXPECT_TRUE(FailedWith(launch(c["input"].tensor->AddressOf(0), size), 161002, "workspace overlaps input"));
  EXPECT_EQ(launch(workspace.data() + 1, size + 1000), ACLNN_SUCCESS);
  EXPECT_EQ(c.FirstMismatch(), "");
}

TEST(Outputs, MayNotOverlapEachOther) {
  Case c({.in_place = {{"invstd", "mean"}}});
  BatchNormStats(c, {ACL_FLOAT, {4, 8}});
  EXPECT_THROW(Execute(c), std::runtime_error);
  EXPECT_STREQ(aclGetRecentErrMsg(), "aclnnBatchNormStats: mean overlaps invstd, which is not allowed");
}

}  // namespace
}  // namespace foothill::test
