#include <array>
#include <thread>

#include "cases/elementwise.h"
#include "foothill/foothill.h"
#include "runtime/fixtures.h"

namespace foothill::test {
namespace {

aclrtStreamStatus StatusOf(aclrtStream stream) {
  aclrtStreamStatus status = ACL_STREAM_STATUS_RESERVED;
  Must(aclrtStreamQuery(stream, &status));
  return status;
}

class Events : public testing::Test {
 protected:
  void SetUp() override {
    Must(aclrtCreateEvent(&event_));
    Must(aclrtCreateEventExWithFlag(&later_, ACL_EVENT_TIME_LINE));
  }
  void TearDown() override {
    EXPECT_EQ(aclrtDestroyEvent(event_), ACL_SUCCESS);
    EXPECT_EQ(aclrtDestroyEvent(later_), ACL_SUCCESS);
  }

  bool IsComplete() const {
    aclrtEventRecordedStatus recorded{};
    aclrtEventStatus deprecated{};
    Must(aclrtQueryEventStatus(event_, &recorded));
    Must(aclrtQueryEvent(event_, &deprecated));
    EXPECT_EQ(recorded == ACL_EVENT_RECORDED_STATUS_COMPLETE, deprecated == ACL_EVENT_STATUS_COMPLETE);
    return recorded == ACL_EVENT_RECORDED_STATUS_COMPLETE;
  }

  aclrtEvent event_ = nullptr;
  aclrtEvent later_ = nullptr;
  OwnedStream first_;
  OwnedStream second_;
};

TEST(Stream, AnAliasOfTheNullStreamFinishesItsWorkInTheCall) {
  aclrtStream alias = foothillGetNullStreamAlias(UINT32_MAX);
  EXPECT_NE(alias, foothillGetNullStreamAlias(0));
  char byte = 0;
  Must(aclrtMemsetAsync(&byte, 1, 7, 1, alias));
  EXPECT_EQ(byte, 7);
  EXPECT_NE(aclrtDestroyStream(alias), ACL_SUCCESS);
  EXPECT_EQ(aclrtSynchronizeStream(alias), ACL_SUCCESS);
}

TEST(Stream, RunsInOrderWhileTheHostGoesOn) {
  const OwnedStream stream;
  std::array<char, 3> bytes = {};
  Gate gate(stream);
  for (int i = 1; i <= 3; ++i) Must(aclrtMemsetAsync(bytes.data(), 3, i, 4 - i, stream));
  EXPECT_EQ(StatusOf(stream), ACL_STREAM_STATUS_NOT_READY);
  EXPECT_TRUE(FailedWith(aclrtSynchronizeStreamWithTimeout(stream, 0), 507046, "after 0 ms"));
  EXPECT_TRUE(FailedWith(aclrtSynchronizeStreamWithTimeout(stream, 2), 507046, "after 2 ms"));
  EXPECT_EQ(bytes, (std::array<char, 3>{}));
  gate.Open();
  EXPECT_EQ(aclrtSynchronizeStreamWithTimeout(stream, -1), ACL_SUCCESS);
  EXPECT_EQ(bytes, (std::array<char, 3>{3, 2, 1}));
  EXPECT_EQ(StatusOf(stream), ACL_STREAM_STATUS_COMPLETE);
}

TEST(Stream, OneThatIsHeldUpDoesNotHoldUpOthers) {
  const OwnedStream held, other;
  Gate gate(held);
  char byte = 0;
  Must(aclrtMemsetAsync(&byte, 1, 1, 1, other));
  Must(aclrtSynchronizeStream(other));
  EXPECT_EQ(byte, 1);
  Must(aclrtMemsetAsync(&byte, 1, 2, 1, nullptr));
  EXPECT_EQ(byte, 2);
  gate.Open();
}

// How many of `limit + 1` calls a producer gets through while the stream is held up.
int64_t CallsAccepted(int64_t limit, const std::function<void(aclrtStream)>& call) {
  const OwnedStream stream;
  Gate gate(stream);
  std::atomic<int64_t> accepted = 0;
  std::thread producer([&] {
    Must(aclrtSetDevice(0));
    for (; accepted <= limit; ++accepted) call(stream);
  });
  while (accepted < limit) std::this_thread::yield();
  std::this_thread::sleep_for(std::chrono::milliseconds(50));
  const int64_t while_held = accepted;
  gate.Open();
  producer.join();
  return while_held;
}

TEST(Stream, MakesAProducerWaitAtItsLimitsOnTasksAndBytes) {
  const Buffer device(4 << 20, Memory::kDevice);
  const std::vector<char> host(device.size());
  const int64_t fills = Stream::kMostQueuedTasks - 1;
  const int64_t copies = Stream::kMostHeldBytes / device.size();
  const auto fill = [&](aclrtStream stream) { Must(aclrtMemsetAsync(device.data(), 1, 0, 1, stream)); };
  const auto copy = [&](aclrtStream stream) {
    Must(aclrtMemcpyAsync(device.data(), host.size(), host.data(), host.size(), ACL_MEMCPY_HOST_TO_DEVICE,
                          stream));
  };
  EXPECT_EQ(CallsAccepted(fills, fill), fills);
  EXPECT_EQ(CallsAccepted(copies, copy), copies);
}

TEST(Stream, DestroyingOneFinishesItsWorkUnlessForced) {
  for (const bool force : {false, true}) {
    aclrtStream stream = nullptr;
    aclrtEvent event = nullptr;
    Must(aclrtCreateStreamWithConfig(&stream, 0, ACL_STREAM_FAST_LAUNCH));
    Must(aclrtCreateEventWithFlag(&event, ACL_EVENT_SYNC));
    const auto internal = ResolveStream(stream);
    Gate gate(stream);
    char byte = 0;
    Must(aclrtMemsetAsync(&byte, 1, 1, 1, stream));
    Must(aclrtRecordEvent(event, stream));
    // As the forced call does first; the gate could not otherwise be opened at a known moment.
    if (force) internal->DiscardQueuedTasks();
    gate.Open();
    EXPECT_EQ(force ? aclrtDestroyStreamForce(stream) : aclrtDestroyStream(stream), ACL_SUCCESS);
    EXPECT_EQ(byte, force ? 0 : 1);
    EXPECT_EQ(aclrtSynchronizeEvent(event), ACL_SUCCESS);
    Must(aclrtDestroyEvent(event));
  }
}

TEST(Stream, StaleAndForeignHandlesAreExplained) {
  aclrtStream stale = OwnedStream();
  aclrtEvent event = nullptr;
  Must(aclrtCreateEvent(&event));
  EXPECT_TRUE(FailedWith(aclrtSynchronizeStream(stale), 107017, "stream has been destroyed"));
  EXPECT_TRUE(FailedWith(aclrtDestroyStream(stale), 107017, "stream has been destroyed"));
  EXPECT_TRUE(FailedWith(aclrtSynchronizeStream(event), 107017,
                         "stream is an aclrtEvent, but must be an aclrtStream"));
  EXPECT_TRUE(
      FailedWith(aclrtSynchronizeStream(&event), 107017, "is not an aclrtStream that this process created"));
  EXPECT_TRUE(FailedWith(aclrtDestroyStream(nullptr), 100000, "stream is null"));
  Must(aclrtDestroyEvent(event));
  EXPECT_TRUE(FailedWith(aclrtRecordEvent(event, nullptr), 107017, "event has been destroyed"));
}

TEST(Stream, AFailureIsReportedOnceByWhoeverWaits) {
  const OwnedStream stream;
  char byte = 0;
  const std::vector<std::function<aclError()>> waits = {
      [&] { return aclrtSynchronizeStream(stream); },
      aclrtSynchronizeDevice,
      [] { return std::async(std::launch::async, aclrtSynchronizeDevice).get(); },  // with no context
      [] { return aclrtResetDevice(0) | aclrtSetDevice(0); },
      [&] {
        ResolveStream(stream)->Drain();
        auto status = ACL_STREAM_STATUS_NOT_READY;
        const aclError code = aclrtStreamQuery(stream, &status);
        EXPECT_EQ(status, ACL_STREAM_STATUS_COMPLETE);
        return code;
      },
      [&] { return aclrtMemcpy(&byte, 1, "x", 1, ACL_MEMCPY_DEVICE_TO_HOST); }};
  for (const auto& wait : waits) {
    QueueFailure(stream);
    EXPECT_TRUE(FailedWith(wait(), 507015, "work queued by aclnnBroken failed: it broke"));
    EXPECT_EQ(byte, 0);
    EXPECT_EQ(aclrtSynchronizeStream(stream), ACL_SUCCESS);
  }
}

TEST_F(Events, OrderOneStreamAfterAnother) {
  const OwnedStream third;
  char byte = 0;
  std::array<char, 2> seen = {};
  Gate gate(first_);
  Must(aclrtMemsetAsync(&byte, 1, 9, 1, first_));
  Must(aclrtRecordEvent(event_, first_));
  for (const int i : {0, 1}) {
    aclrtStream waiter = i == 0 ? second_ : third;
    Must(aclrtStreamWaitEvent(waiter, event_));
    Must(aclrtMemcpyAsync(&seen[i], 1, &byte, 1, ACL_MEMCPY_DEVICE_TO_DEVICE, waiter));
  }
  aclrtEventWaitStatus waiting{};
  Must(aclrtQueryEventWaitStatus(event_, &waiting));
  EXPECT_EQ(waiting, ACL_EVENT_WAIT_STATUS_NOT_READY);
  EXPECT_FALSE(IsComplete());

  // The waits stay bound to the record that they saw.
  Must(aclrtRecordEvent(event_, nullptr));
  EXPECT_TRUE(IsComplete());
  EXPECT_NE(aclrtSynchronizeStreamWithTimeout(second_, 2), ACL_SUCCESS);
  gate.Open();
  Must(aclrtSynchronizeDevice());
  EXPECT_EQ(seen, (std::array<char, 2>{9, 9}));
  Must(aclrtQueryEventWaitStatus(event_, &waiting));
  EXPECT_EQ(waiting, ACL_EVENT_WAIT_STATUS_COMPLETE);
}

TEST_F(Events, WithNoRecordCountAsComplete) {
  EXPECT_TRUE(IsComplete());
  EXPECT_EQ(aclrtSynchronizeEvent(event_), ACL_SUCCESS);
  EXPECT_EQ(aclrtStreamWaitEvent(first_, event_), ACL_SUCCESS);
  EXPECT_EQ(aclrtSynchronizeStream(first_), ACL_SUCCESS);
}

TEST_F(Events, MeasureTimeBetweenTwoCompletedRecords) {
  float ms = -1;
  EXPECT_TRUE(
      FailedWith(aclrtEventElapsedTime(&ms, event_, later_), 107006, "startEvent has not been recorded"));
  Must(aclrtRecordEvent(event_, nullptr));
  Gate gate(first_);
  Must(aclrtRecordEvent(later_, first_));
  EXPECT_TRUE(FailedWith(aclrtEventElapsedTime(&ms, event_, later_), 107006, "endEvent has not completed"));
  std::this_thread::sleep_for(std::chrono::milliseconds(2));
  gate.Open();
  Must(aclrtSynchronizeEvent(later_));
  EXPECT_EQ(aclrtEventElapsedTime(&ms, event_, later_), ACL_SUCCESS);
  EXPECT_GE(ms, 2);
  EXPECT_TRUE(FailedWith(aclrtEventElapsedTime(&ms, later_, event_), 107007, "before startEvent"));
  Must(aclrtResetEvent(later_, first_));
  EXPECT_EQ(aclrtEventElapsedTime(&ms, event_, later_), 107006);
}

TEST_F(Events, PassAFailureOn) {
  QueueFailure(first_);
  Must(aclrtRecordEvent(event_, first_));
  Must(aclrtStreamWaitEvent(second_, event_));
  EXPECT_TRUE(FailedWith(aclrtSynchronizeEvent(event_), 507015, "aclnnBroken"));
  EXPECT_TRUE(FailedWith(aclrtSynchronizeStream(second_), 507015, "aclnnBroken"));
  auto recorded = ACL_EVENT_RECORDED_STATUS_NOT_READY;
  aclrtEventStatus deprecated{};
  float ms = 0;
  EXPECT_EQ(aclrtQueryEventStatus(event_, &recorded), 507015);
  EXPECT_EQ(recorded, ACL_EVENT_RECORDED_STATUS_COMPLETE);
  EXPECT_EQ(aclrtQueryEvent(event_, &deprecated), 507015);
  EXPECT_EQ(aclrtEventElapsedTime(&ms, event_, event_), 507015);
}

TEST(Stream, ManyThreadsShareTheRuntime) {
  constexpr int kRounds = 100;
  const OwnedStream shared;
  const auto count_up = [&](int index) {
    Must(aclrtSetDevice(0));
    const OwnedStream own;
    aclrtEvent event = nullptr;
    Must(aclrtCreateEvent(&event));
    Case c({.on_device = true});
    Add(c, {ACL_INT32, {70000}}, {ACL_INT32, {1}}, 1, std::nullopt);
    c["selfRef"].tensor->Assign({0});
    c["other"].tensor->Assign({static_cast<double>(index)});
    for (int round = 0; round < kRounds; ++round) {
      aclrtStream stream = c.Pick<aclrtStream>({own, shared, nullptr});
      uint64_t size = 0;
      aclOpExecutor* executor = nullptr;
      Must(c.Plan(&size, &executor));
      Must(aclrtStreamWaitEvent(stream, event));
      Must(c.launch()(nullptr, 0, executor, stream));
      Must(aclrtRecordEvent(event, stream));
    }
    Must(aclrtSynchronizeEvent(event));
    Must(aclrtDestroyEvent(event));
    EXPECT_EQ(c["selfRef"].tensor->Values(), std::vector<double>(70000, index * kRounds));
  };
  std::vector<std::jthread> threads;
  for (int index = 1; index <= 6; ++index) threads.emplace_back(count_up, index);
}

}  // namespace
}  // namespace foothill::test
