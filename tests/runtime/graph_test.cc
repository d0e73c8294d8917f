#include "aclnnop/aclnn_mul.h"
#include "runtime/fixtures.h"

namespace foothill::test {
namespace {

class Graphs : public testing::Test {
 protected:
  Graphs() {
    Must(aclrtCreateEvent(&event_));
    x_.Assign({1});
    two_.Assign({2});
  }
  ~Graphs() override {
    aclrtSynchronizeDevice();
    aclmdlRIDestroy(graph_);
    aclrtDestroyEvent(event_);
  }

  void Begin() const { Must(aclmdlRICaptureBegin(stream_, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL)); }
  aclError End() { return aclmdlRICaptureEnd(stream_, &graph_); }
  aclError Replay() const {
    const aclError status = aclmdlRIExecuteAsync(graph_, stream_);
    return status != 0 ? status : aclrtSynchronizeStream(stream_);
  }

  // x *= factor, through descriptors that do not last.
  void Scale(const Tensor& factor, aclrtStream stream) const {
    uint64_t size = 0;
    aclOpExecutor* executor = nullptr;
    Must(aclnnInplaceMulGetWorkspaceSize(Tensor(&x_).handle(), Tensor(&factor).handle(), &size, &executor));
    Must(aclnnInplaceMul(nullptr, 0, executor, stream));
  }

  const Tensor x_{{ACL_FLOAT, {8}}, Memory::kDevice};
  const Tensor two_{{ACL_FLOAT, {8}}, Memory::kDevice};
  const OwnedStream stream_, other_;
  aclrtEvent event_ = nullptr;
  aclmdlRI graph_ = nullptr;
};

TEST_F(Graphs, RunOnlyWhenReplayedAndReadWhatMemoryHoldsThen) {
  float host = 5;
  Begin();
  Must(aclrtMemcpyAsync(x_.AddressOf(0), 4, &host, 4, ACL_MEMCPY_HOST_TO_DEVICE, stream_));
  Scale(two_, stream_);
  Must(End());
  Must(aclrtSynchronizeStream(stream_));
  EXPECT_EQ(x_.Values(), std::vector<double>(8, 1));
  Must(Replay());
  EXPECT_EQ(x_.Get(0), 10);
  host = 6;
  Gate gate(other_);
  Must(aclmdlRIExecuteAsync(graph_, other_));
  Must(aclmdlRIDestroy(graph_));
  gate.Open();
  Must(aclrtSynchronizeStream(other_));
  EXPECT_EQ(x_.Get(0), 12);
  EXPECT_EQ(x_.Get(7), 4);
  EXPECT_TRUE(FailedWith(Replay(), 107017, "modelRI has been destroyed"));
}

TEST_F(Graphs, TakeInStreamsThatWaitForTheirEvents) {
  Begin();
  OrderAfter(other_, stream_);
  Scale(two_, other_);
  EXPECT_TRUE(FailedWith(aclmdlRICaptureEnd(other_, &graph_), 107029, "only joined"));
  OrderAfter(stream_, other_);
  Must(End());
  Scale(two_, other_);
  Must(aclrtSynchronizeStream(other_));
  EXPECT_EQ(x_.Get(0), 2);
  Must(Replay());
  EXPECT_EQ(x_.Get(0), 4);

  Begin();
  OrderAfter(other_, stream_);
  Scale(two_, other_);
  EXPECT_TRUE(FailedWith(End(), 107025, "has not waited for its work"));
  Must(aclrtSynchronizeStream(other_));
}

TEST_F(Graphs, AreNotReplayedOnceAnInputIsFreed) {
  auto three = std::make_unique<Tensor>(TensorSpec{ACL_FLOAT, {8}}, Memory::kDevice);
  three->Assign({3});
  Begin();
  Scale(two_, stream_);
  Scale(*three, stream_);
  Must(End());
  Must(Replay());
  three = nullptr;
  EXPECT_TRUE(FailedWith(Replay(), 107000, "other in the recorded aclnnInplaceMul has been freed"));
  EXPECT_EQ(x_.Get(0), 6);
}

TEST_F(Graphs, KeepFreedScratchUsable) {
  auto scratch = std::make_unique<Tensor>(TensorSpec{ACL_FLOAT, {8}}, Memory::kDevice);
  Begin();
  Must(aclrtMemcpyAsync(scratch->AddressOf(0), 32, two_.AddressOf(0), 32, ACL_MEMCPY_DEVICE_TO_DEVICE,
                        stream_));
  Scale(*scratch, stream_);
  Must(End());
  scratch = nullptr;
  // Enough to push it out of the quarantine.
  for (int i = 0; i < 300; ++i) const Buffer other(32, Memory::kDevice);
  const Tensor newcomer({ACL_FLOAT, {8}}, Memory::kDevice);
  newcomer.Assign({9});
  testing::internal::CaptureStderr();
  Must(Replay());
  EXPECT_NE(testing::internal::GetCapturedStderr().find("has been freed"), std::string::npos);
  EXPECT_EQ(x_.Get(0), 2);
  EXPECT_EQ(newcomer.Get(0), 9);
}

TEST_F(Graphs, ReportAFailureAtEachReplayAndGoOn) {
  Begin();
  QueueFailure(stream_);
  Scale(two_, stream_);
  Must(End());
  for (int i = 0; i < 2; ++i) EXPECT_TRUE(FailedWith(Replay(), 507015, "aclnnBroken failed: it broke"));
  EXPECT_EQ(x_.Get(0), 4);
}

TEST_F(Graphs, NameEachMisuse) {
  EXPECT_TRUE(FailedWith(End(), 107029, "is not being captured"));
  EXPECT_TRUE(
      FailedWith(aclmdlRICaptureBegin(nullptr, ACL_MODEL_RI_CAPTURE_MODE_RELAXED), 207000, "null stream"));
  Begin();
  EXPECT_TRUE(
      FailedWith(aclmdlRICaptureBegin(stream_, ACL_MODEL_RI_CAPTURE_MODE_RELAXED), 107027, "already"));
  EXPECT_TRUE(FailedWith(aclrtSynchronizeStream(stream_), 107027, "stream is being captured"));
  Must(aclrtRecordEvent(event_, stream_));
  EXPECT_TRUE(FailedWith(aclrtSynchronizeEvent(event_), 107028, "recorded during a capture"));
  EXPECT_TRUE(FailedWith(aclmdlRICaptureEnd(stream_, nullptr), 100000, "modelRI is null"));
  Must(End());
  EXPECT_TRUE(FailedWith(aclrtStreamWaitEvent(other_, event_), 107028, "only until that capture ends"));
}

}  // namespace
}  // namespace foothill::test
