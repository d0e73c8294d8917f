// Memory, copies, streams and events on the CUDA device. These hold on a real GPU as well.
#include <numeric>

#include "cases/elementwise.h"
#include "cases/row_norms.h"
#include "cases/rrelu.h"
#include "foothill/foothill.h"
#include "runtime/api_guard.h"
#include "runtime/fixtures.h"

namespace foothill::test {
namespace {

using Bytes = std::vector<uint8_t>;

Bytes Counting(size_t size) {
  Bytes bytes(size);
  std::iota(bytes.begin(), bytes.end(), 0);
  return bytes;
}

Bytes Read(const Buffer& buffer) {
  buffer.Download();
  return {buffer.data(), buffer.data() + buffer.size()};
}

void Write(const Buffer& buffer, const Bytes& bytes) {
  Must(aclrtMemcpy(buffer.device_data(), buffer.size(), bytes.data(), bytes.size(),
                   ACL_MEMCPY_HOST_TO_DEVICE));
}

class Pinned {
 public:
  explicit Pinned(size_t size) : size_(size) {
    Must(aclrtMallocHost(reinterpret_cast<void**>(&data_), size));
    std::fill_n(data_, size, 0);
  }
  ~Pinned() { aclrtFreeHost(data_); }
  Pinned(const Pinned&) = delete;
  Pinned& operator=(const Pinned&) = delete;

  uint8_t* data() const { return data_; }
  Bytes bytes() const { return {data_, data_ + size_}; }

  void QueueCopyFrom(const Buffer& buffer, aclrtStream stream) const {
    Must(aclrtMemcpyAsync(data_, size_, buffer.device_data(), size_, ACL_MEMCPY_DEVICE_TO_HOST, stream));
  }

 private:
  size_t size_;
  uint8_t* data_ = nullptr;
};

TEST(CudaMemory, CopiesAndFillsInEveryDirection) {
  EXPECT_STREQ(foothillGetDeviceType(), "cuda");
  const Buffer first(12, Memory::kDevice), second(12, Memory::kDevice);
  Write(first, Counting(12));
  Must(aclrtMemset(second.device_data(), 12, 99, 12));
  Must(aclrtMemcpy2d(second.device_data() + 1, 4, first.device_data(), 3, 2, 3, ACL_MEMCPY_DEVICE_TO_DEVICE));
  EXPECT_EQ(Read(second), (Bytes{99, 0, 1, 99, 99, 3, 4, 99, 99, 6, 7, 99}));

  const Pinned pinned(3);
  Must(aclrtMemset(pinned.data(), 3, 7, 2));
  Bytes ordinary(3, 1);
  Must(aclrtMemcpy(ordinary.data(), 3, pinned.data(), 3, ACL_MEMCPY_HOST_TO_HOST));
  EXPECT_EQ(ordinary, (Bytes{7, 7, 0}));
}

TEST(CudaMemory, CopiesOverlappingRangesAsTheCpuDoes) {
  const Buffer buffer(6, Memory::kDevice);
  Write(buffer, Counting(6));
  Must(aclrtMemcpy(buffer.device_data() + 1, 5, buffer.device_data(), 5, ACL_MEMCPY_DEVICE_TO_DEVICE));
  EXPECT_EQ(Read(buffer), (Bytes{0, 0, 1, 2, 3, 4}));
}

TEST(CudaMemory, RefusesPointersOnTheWrongSideAndBeyondTheirBlock) {
  const Buffer buffer(8, Memory::kDevice);
  char* device = buffer.device_data();
  char* host = buffer.data();
  EXPECT_TRUE(FailedWith(aclrtMemcpy(host, 8, host, 8, ACL_MEMCPY_HOST_TO_DEVICE), 100000,
                         "must come from aclrtMalloc"));
  EXPECT_TRUE(
      FailedWith(aclrtMemcpy(host, 8, device, 8, ACL_MEMCPY_HOST_TO_HOST), 100000, "must be host memory"));
  EXPECT_TRUE(FailedWith(aclrtMemset(device, 9, 0, 9), 100000, "reaches to byte 9 of an allocation of 8"));

  void* freed = nullptr;
  Must(aclrtMalloc(&freed, 8, ACL_MEM_MALLOC_HUGE_FIRST));
  Must(aclrtFree(freed));
  EXPECT_TRUE(FailedWith(aclrtMemset(freed, 8, 0, 8), 100000, "has been freed"));
  EXPECT_TRUE(
      FailedWith(aclrtMemcpy(host, 8, freed, 8, ACL_MEMCPY_DEVICE_TO_HOST), 100000, "has been freed"));
  EXPECT_TRUE(FailedWith(aclrtFree(freed), 107000, "has been freed"));
}

TEST(CudaMemory, ReportsTheGpusMemoryAndRunsOutOfItCleanly) {
  constexpr size_t kSize = 32 << 20;
  size_t before = 0, after = 0, total = 0;
  Must(aclrtGetMemInfo(ACL_HBM_MEM, &before, &total));
  const Buffer buffer(kSize, Memory::kDevice);
  Must(aclrtGetMemInfo(ACL_HBM_MEM, &after, &total));
  EXPECT_LE(after + kSize, before);

  void* pointer = nullptr;
  EXPECT_TRUE(FailedWith(aclrtMalloc(&pointer, 64 * total, ACL_MEM_MALLOC_HUGE_FIRST), 207001, "no room"));
  Case c;
  RRelu(c, {ACL_FLOAT, {9}});
  Verify(c);
}

TEST(CudaStreams, FinishTheirWorkForEveryCallThatWaits) {
  aclrtStream stream = nullptr;
  aclrtEvent event = nullptr;
  Must(aclrtCreateStream(&stream));
  Must(aclrtCreateEvent(&event));
  const Buffer buffer(4, Memory::kDevice);
  const Pinned result(4);
  const std::vector<std::function<void()>> waits = {
      [&] { Must(aclrtSynchronizeStream(stream)); },
      [&] { Must(aclrtSynchronizeStreamWithTimeout(stream, 60000)); },
      [&] { Must(aclrtSynchronizeDevice()); },
      [&] { Must(aclrtSynchronizeEvent(event)); },
      [&] { Must(aclrtStreamWaitEvent(nullptr, event)); },
      [&] { buffer.Download(); },
      [&] { const Buffer freed_at_once(1, Memory::kDevice); },
      [&] {
        aclrtStreamStatus status = ACL_STREAM_STATUS_NOT_READY;
        while (status != ACL_STREAM_STATUS_COMPLETE) Must(aclrtStreamQuery(stream, &status));
      },
      [&] {
        aclrtEventRecordedStatus status = ACL_EVENT_RECORDED_STATUS_NOT_READY;
        while (status != ACL_EVENT_RECORDED_STATUS_COMPLETE) Must(aclrtQueryEventStatus(event, &status));
      },
      [&] { Must(aclrtDestroyStream(stream)); }};
  for (size_t i = 0; i < waits.size(); ++i) {
    const auto value = static_cast<uint8_t>(i + 1);
    Must(aclrtMemsetAsync(buffer.device_data(), 4, value, 4, stream));
    result.QueueCopyFrom(buffer, stream);
    Must(aclrtRecordEvent(event, stream));
    waits[i]();
    EXPECT_EQ(result.bytes(), Bytes(4, value));
  }
  Must(aclrtDestroyEvent(event));
}

TEST(CudaStreams, ReadOrdinaryHostMemoryBeforeReturningAndFillPinnedMemoryInOrder) {
  const OwnedStream stream;
  const Buffer buffer(4, Memory::kDevice);
  const Pinned result(4);
  Bytes source = Counting(4);
  Must(aclrtMemcpyAsync(buffer.device_data(), 4, source.data(), 4, ACL_MEMCPY_HOST_TO_DEVICE, stream));
  source.assign(4, 99);
  result.QueueCopyFrom(buffer, stream);
  Must(aclrtMemsetAsync(result.data(), 4, 7, 1, stream));
  Must(aclrtSynchronizeStream(stream));
  EXPECT_EQ(result.bytes(), (Bytes{7, 1, 2, 3}));
}

TEST(CudaEvents, OrderAnOperatorBeforeAnotherStreamsCopyAndTimeIt) {
  const OwnedStream producer, consumer;
  aclrtEvent start = nullptr, end = nullptr;
  Must(aclrtCreateEvent(&start));
  Must(aclrtCreateEvent(&end));
  Case c;
  AdaLayerNorm(c, {ACL_FLOAT, {2, 50, 600}});
  c.ComputeReference();
  c.ForEachBuffer(&Buffer::Upload);
  uint64_t size = 1;
  aclOpExecutor* executor = nullptr;
  Must(c.Plan(&size, &executor));
  EXPECT_EQ(size, 0);

  Must(aclrtRecordEvent(start, producer));
  Must(c.launch()(nullptr, 0, executor, producer));
  Must(aclrtRecordEvent(end, producer));
  Must(aclrtStreamWaitEvent(consumer, end));
  const Buffer& out = c["out"].tensor->buffer();
  Must(aclrtMemcpyAsync(out.data(), out.size(), out.device_data(), out.size(), ACL_MEMCPY_DEVICE_TO_HOST,
                        consumer));
  Must(aclrtSynchronizeStream(consumer));
  EXPECT_EQ(c.FirstMismatch(), "");

  float milliseconds = 0;
  Must(aclrtEventElapsedTime(&milliseconds, start, end));
  EXPECT_GT(milliseconds, 0);
  EXPECT_TRUE(FailedWith(aclrtEventElapsedTime(&milliseconds, end, start), 107007, "before startEvent"));
  Must(aclrtDestroyEvent(start));
  Must(aclrtDestroyEvent(end));
}

TEST(CudaOperators, RefuseHostMemory) {
  Case c;
  RRelu(c, {ACL_FLOAT, {9}});
  const Tensor& self = *c["self"].tensor;
  Must(aclSetRawTensorAddr(self.handle(), self.buffer().data()));
  uint64_t size = 0;
  aclOpExecutor* executor = nullptr;
  Must(c.Plan(&size, &executor));
  EXPECT_TRUE(FailedWith(c.launch()(nullptr, 0, executor, nullptr), 161002, "must come from aclrtMalloc"));
  Must(aclSetRawTensorAddr(self.handle(), self.buffer().device_data()));
  Must(c.launch()(nullptr, 0, executor, nullptr));
}

TEST(CudaOperators, SayWhatNeedsTheCpuDevice) {
  Case elementwise, same_engine;
  LeakyRelu(elementwise, {ACL_FLOAT, {4}}, 0.5, std::nullopt);
  ExpectRefused(elementwise, 207000, "this operator needs the CPU device");
  LayerNorm(same_engine, {ACL_FLOAT, {2, 4}});
  ExpectRefused(same_engine, 207000, "aclnnLayerNorm: the CUDA device has only aclnnAdaLayerNorm, ");
  EXPECT_TRUE(FailedWith(foothillAcceptHostMemory(), 207000, "needs the CPU device"));
  // Ascend C launches reach a stream in this way.
  EXPECT_TRUE(FailedWith(Guard("launch", [] { QueueFailure(nullptr); }), 207000,
                         "an Ascend C kernel, needs the CPU device"));
}

}  // namespace
}  // namespace foothill::test
