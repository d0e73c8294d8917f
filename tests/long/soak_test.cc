// Too slow or too large for every change: `make test-long` runs these.
#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <barrier>
#include <fstream>
#include <thread>

#include "aclnnop/aclnn_batch_norm_reduce.h"
#include "aclnnop/aclnn_leaky_relu.h"
#include "cases/elementwise.h"
#include "runtime/fixtures.h"

namespace foothill::test {
namespace {

int64_t ResidentBytes() {
  int64_t total = 0, resident = 0;
  std::ifstream("/proc/self/statm") >> total >> resident;
  return resident * sysconf(_SC_PAGESIZE);
}

int64_t AllocatedBytes() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<int64_t>(heap.uordblks + heap.hblkhd);
}

// From the second fifth of the samples to the last.
int64_t GrowthOf(const char* what, const std::vector<int64_t>& samples) {
  const int64_t fifth = std::ssize(samples) / 5;
  const int64_t early = *std::max_element(samples.begin() + fifth, samples.begin() + 2 * fifth);
  const int64_t late = *std::max_element(samples.end() - fifth, samples.end());
  std::printf("%s: at most %ld KiB in the second fifth, %ld KiB in the last\n", what, early >> 10,
              late >> 10);
  return late - early;
}

TEST(Soak, AMillionLaunchesFromEightThreadsGiveRightResultsInFlatMemory) {
  constexpr int kThreads = 8, kRounds = 125, kLaunchesPerRound = 1000;
  std::vector<int64_t> resident, allocated;
  allocated.reserve(kRounds);
  resident.reserve(kRounds);
  std::barrier round_ends(kThreads, [&]() noexcept {
    resident.push_back(ResidentBytes());
    allocated.push_back(AllocatedBytes());
  });
  const auto count_up = [&](int step) {
    Must(aclrtSetDevice(0));
    for (int round = 0; round < kRounds; ++round) {
      {
        // Everything is made anew, so that a leak in any of it would add up.
        Case c({.on_device = true});
        Add(c, {ACL_INT32, {round % 25 == 0 ? 70000 : 100}}, {ACL_INT32, {1}}, 1, std::nullopt);
        c["selfRef"].tensor->Assign({0});
        c["other"].tensor->Assign({static_cast<double>(step)});
        const OwnedStream first, second;
        aclrtEvent event = nullptr;
        Must(aclrtCreateEvent(&event));
        for (int launch = 0; launch < kLaunchesPerRound; ++launch) {
          aclrtStream stream = c.Pick<aclrtStream>({first, second});
          uint64_t size = 0;
          aclOpExecutor* executor = nullptr;
          Must(c.Plan(&size, &executor));
          Must(aclrtStreamWaitEvent(stream, event));
          Must(c.launch()(nullptr, 0, executor, stream));
          Must(aclrtRecordEvent(event, stream));
        }
        Must(aclrtSynchronizeEvent(event));
        Must(aclrtDestroyEvent(event));
        const std::vector<double> values = c["selfRef"].tensor->Values();
        EXPECT_EQ(std::count(values.begin(), values.end(), step * kLaunchesPerRound), std::ssize(values));
      }
      round_ends.arrive_and_wait();
    }
  };
  {
    std::vector<std::jthread> threads;
    for (int step = 1; step <= kThreads; ++step) threads.emplace_back(count_up, step);
  }
  // 600,000 launches apart, so even a byte leaked by each would show.
  EXPECT_LT(GrowthOf("allocated", allocated), 512 << 10);
  // This one also moves by a few MiB as new threads spread over malloc's arenas.
  EXPECT_LT(GrowthOf("resident", resident), 8 << 20);
}

TEST(Huge, MoreThanTwoToThe31Elements) {
  constexpr int64_t kCount = (int64_t{1} << 31) + (1 << 20) + 3;
  const Tensor x({ACL_FLOAT16, {1, 1, kCount}}, Memory::kDevice);
  const Tensor sum({ACL_FLOAT, {1}}, Memory::kDevice), square_sum({ACL_FLOAT, {1}}, Memory::kDevice);
  Must(aclrtMemset(x.AddressOf(0), 2 * kCount, 0, 2 * kCount));
  const Dims places = {0, (int64_t{1} << 31) - 1, int64_t{1} << 31, kCount - 1};
  for (const int64_t place : places) x.Set(place, -6);

  Case halve;
  halve.Call(PHASES(aclnnInplaceLeakyRelu), x.handle(), halve.Scalar("negativeSlope", 0.5));
  Execute(halve);
  for (const int64_t place : places) EXPECT_EQ(x.Get(place), -3);

  Case reduce;
  reduce.Call(PHASES(aclnnBatchNormReduce), x.handle(), sum.handle(), square_sum.handle());
  Execute(reduce);
  EXPECT_EQ(sum.Get(0), -12);
  EXPECT_EQ(square_sum.Get(0), 36);
}

}  // namespace
}  // namespace foothill::test
