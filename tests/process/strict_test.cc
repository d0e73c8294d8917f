#include <cmath>

#include "aclnnop/aclnn_mul.h"
#include "cases/batch_norms.h"
#include "foothill/foothill.h"
#include "process/child.h"
#include "runtime/fixtures.h"

namespace foothill::test {
namespace {

// A strict process that releases what it creates has nothing to say.
void Strictly(const std::function<void()>& body) {
  EXPECT_EQ(WithVariable("FOOTHILL_CHECK", "strict", body), "");
}

// out = x * x
aclnnStatus Square(const Tensor& x, const Tensor& out, aclrtStream stream) {
  uint64_t size = 0;
  aclOpExecutor* executor = nullptr;
  Must(aclnnMulGetWorkspaceSize(x.handle(), x.handle(), out.handle(), &size, &executor));
  const aclnnStatus status = aclnnMul(nullptr, 0, executor, stream);
  if (status != 0) Must(aclDestroyAclOpExecutor(executor));
  return status;
}

struct Scene {
  Scene() { Must(aclrtCreateEvent(&event)); }
  ~Scene() {
    aclrtSynchronizeDevice();
    aclrtDestroyEvent(event);
  }

  const Tensor a{{ACL_FLOAT, {8}}, Memory::kDevice};
  const Tensor b{{ACL_FLOAT, {8}}, Memory::kDevice};
  const Tensor c{{ACL_FLOAT, {8}}, Memory::kDevice};
  OwnedStream first, second, third;
  aclrtEvent event = nullptr;
};

TEST(Strict, RefusesWhatIsAllowedOnlyForLlamaCpp) {
  Strictly([] {
    EXPECT_TRUE(FailedWith(aclrtDeviceEnablePeerAccess(0, 0), 100000, "current device itself"));
    EXPECT_EQ(std::async(std::launch::async, aclrtSynchronizeDevice).get(), 107002);
    Case c({.plain = true});
    Describe(c, "Cat", ACL_FLOAT, {6});
    ExpectRefusedWith(c, "out", {.shape = {c["out"].count() + 1}}, "strict mode: out has shape");
  });
}

TEST(Strict, HoldsAttentionToTheCardsTypesAndMasks) {
  Strictly([] {
    Case causal({.plain = true, .settings = {{"mode", {3}}}});
    Describe(causal, "PromptFlashAttentionV3", ACL_FLOAT16, {1, 1, 4, 8});
    ExpectRefusedWith(causal, "attenMask", {.shape = {4, 9}}, "must be 2048 by 2048 for sparseMode 3");
    Case wide({.plain = true});
    Describe(wide, "PromptFlashAttentionV3", ACL_FLOAT, {1, 1, 4, 8});
    ExpectRefused(wide, 161002, "strict mode: query has dtype FLOAT32");
  });
}

TEST(Strict, SeesWhatAReplayTouches) {
  Strictly([] {
    const Scene s;
    aclmdlRI graph = nullptr;
    Must(aclmdlRICaptureBegin(s.first, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));
    Must(Square(s.a, s.b, s.first));
    Must(aclmdlRICaptureEnd(s.first, &graph));
    Must(Square(s.b, s.c, s.second));
    EXPECT_TRUE(
        FailedWith(aclmdlRIExecuteAsync(graph, s.first), 107000, "this call writes out while aclnnMul"));
    OrderAfter(s.first, s.second);
    Must(aclmdlRIExecuteAsync(graph, s.first));
    Must(aclmdlRIDestroy(graph));
  });
}

TEST(Strict, FillsFreshMemoryWithNaN) {
  Strictly([] {
    for (const int64_t size : {3, 3000000})
      EXPECT_TRUE(std::isnan(Tensor({ACL_FLOAT, {size}}, Memory::kDevice).Get(size - 1)));
  });
}

TEST(Strict, FillsTheWorkspaceWithNaN) {
  Strictly([] {
    Case c({.on_device = true});
    BatchNormStats(c, {ACL_FLOAT, {4, 3}});
    uint64_t size = 0;
    aclOpExecutor* executor = nullptr;
    Must(c.Plan(&size, &executor));
    const Tensor workspace({ACL_FLOAT, {static_cast<int64_t>(size) / 4}}, Memory::kDevice);
    workspace.Assign({0});
    Must(c.launch()(workspace.AddressOf(0), size, executor, nullptr));
    EXPECT_TRUE(std::isnan(workspace.Get(3))) << "the first value that the operator does not use";
  });
}

TEST(Strict, RefusesHostMemoryAsDeviceMemoryAndTheWrongCopyKind) {
  Strictly([] {
    const Scene scene;
    const Tensor host({ACL_FLOAT, {8}}, Memory::kEndsAtGuard);
    void* device = scene.a.AddressOf(0);
    EXPECT_TRUE(
        FailedWith(Square(host, scene.a, nullptr), 161002, "is host memory, but must come from aclrtMalloc"));
    EXPECT_TRUE(FailedWith(aclrtMemcpy(device, 4, host.AddressOf(0), 4, ACL_MEMCPY_DEVICE_TO_HOST), 100000,
                           "src of an ACL_MEMCPY_DEVICE_TO_HOST copy"));
    EXPECT_TRUE(FailedWith(
        aclrtMemcpyAsync(device, 4, scene.b.AddressOf(0), 4, ACL_MEMCPY_HOST_TO_DEVICE, scene.first), 100000,
        "came from aclrtMalloc, but must be host memory"));
    EXPECT_EQ(aclrtMemcpy(device, 4, host.AddressOf(0), 4, ACL_MEMCPY_HOST_TO_DEVICE), ACL_SUCCESS);
    Must(foothillAcceptHostMemory());
    EXPECT_EQ(Square(host, scene.a, nullptr), ACLNN_SUCCESS);
  });
}

TEST(Strict, RefusesUnorderedStreamsEvenWhenTheFirstHasFinished) {
  Strictly([] {
    const Scene s;
    Must(Square(s.a, s.b, s.first));
    ResolveStream(s.first)->Drain();
    EXPECT_TRUE(FailedWith(
        Square(s.b, s.c, s.second), 107000,
        "this call reads self while aclnnMul, queued on stream 1, writes the same bytes as its out"));
    EXPECT_TRUE(FailedWith(Square(s.c, s.a, nullptr), 107000,
                           "this call writes out while aclnnMul, queued on stream 1, reads"));
    EXPECT_EQ(Square(s.a, s.c, s.second), ACLNN_SUCCESS) << "two readers do not conflict";

    // An event covers only what was queued before it.
    Must(aclrtRecordEvent(s.event, s.first));
    Must(Square(s.a, s.b, s.first));
    Must(aclrtStreamWaitEvent(s.second, s.event));
    EXPECT_EQ(Square(s.b, s.c, s.second), 107000);
  });
}

TEST(Strict, AcceptsEveryWayOfOrderingTwoStreams) {
  Strictly([] {
    const std::vector<std::function<void(const Scene&)>> orderings = {
        [](const Scene& s) { Must(aclrtStreamWaitEvent(s.second, s.event)); },
        [](const Scene& s) { Must(aclrtSynchronizeEvent(s.event)); },
        [](const Scene& s) { Must(aclrtSynchronizeStream(s.first)); },
        [](const Scene& s) { Must(aclrtDestroyStream(s.first)); },
        [](const Scene&) { Must(aclrtSynchronizeDevice()); },
        [](const Scene& s) {
          for (auto status = ACL_STREAM_STATUS_NOT_READY; status != ACL_STREAM_STATUS_COMPLETE;)
            Must(aclrtStreamQuery(s.first, &status));
        },
        [](const Scene& s) {
          for (auto status = ACL_EVENT_STATUS_NOT_READY; status != ACL_EVENT_STATUS_COMPLETE;)
            Must(aclrtQueryEvent(s.event, &status));
        },
        [](const Scene& s) {
          Must(aclrtStreamWaitEvent(s.third, s.event));
          Must(aclrtRecordEvent(s.event, s.third));
          Must(aclrtStreamWaitEvent(s.second, s.event));
        }};
    for (const auto& order : orderings) {
      const Scene s;
      Must(Square(s.a, s.b, s.first));
      Must(aclrtRecordEvent(s.event, s.first));
      order(s);
      EXPECT_EQ(Square(s.b, s.a, s.second), ACLNN_SUCCESS) << aclGetRecentErrMsg();
    }
  });
}

TEST(Strict, LetsStreamsShareABlockWithoutSharingBytes) {
  Strictly([] {
    const Scene s;
    for (const int half : {0, 1}) {
      EXPECT_EQ(aclrtMemcpy2dAsync(s.a.AddressOf(half), 8, s.b.AddressOf(0), 4, 4, 4,
                                   ACL_MEMCPY_DEVICE_TO_DEVICE, half == 0 ? s.first : s.second),
                ACL_SUCCESS);
    }
  });
}

TEST(Strict, RefusesToFreeOrReadBackWhatQueuedWorkUses) {
  Strictly([] {
    const Scene s;
    float value = 0;
    const auto read_back = [&](const Tensor& tensor) {
      return aclrtMemcpy(&value, 4, tensor.AddressOf(7), 4, ACL_MEMCPY_DEVICE_TO_HOST);
    };
    s.a.Assign({3});
    Must(Square(s.a, s.b, s.first));
    EXPECT_TRUE(
        FailedWith(read_back(s.b), 107000, "this call reads src while aclnnMul, queued on stream 1, writes"));
    EXPECT_TRUE(FailedWith(aclrtFree(s.a.AddressOf(0)), 107000,
                           "devPtr is freed while aclnnMul, queued on stream 1, reads it"));
    EXPECT_EQ(read_back(s.a), ACL_SUCCESS);
    Must(aclrtSynchronizeStream(s.first));
    EXPECT_EQ(read_back(s.b), ACL_SUCCESS);
    EXPECT_EQ(value, 9);
  });
}

TEST(Strict, RefusesNewWorkButNotCleaningUpAfterTheLastReset) {
  Strictly([] {
    const Scene s;
    aclrtContext context = nullptr;
    void* memory = s.a.AddressOf(0);
    Must(aclrtGetCurrentContext(&context));
    Must(aclrtSetDevice(0));
    Must(aclrtResetDevice(0));
    EXPECT_EQ(aclrtMemset(memory, 4, 0, 4), ACL_SUCCESS) << "one set is left";
    Must(aclrtResetDevice(0));
    for (const aclError status :
         {Square(s.a, s.b, s.first), Square(s.a, s.b, nullptr), aclrtMemset(memory, 4, 0, 4),
          aclrtMemsetAsync(memory, 4, 0, 4, s.first), aclrtRecordEvent(s.event, s.first),
          aclrtSetCurrentContext(context), aclrtMalloc(&memory, 4, ACL_MEM_MALLOC_HUGE_FIRST)}) {
      EXPECT_TRUE(FailedWith(status, 107002, "device 0 has been reset"));
    }
    EXPECT_EQ(aclrtSynchronizeStream(s.first), ACL_SUCCESS);
  });
}

TEST(Strict, WarnsOnceOfAccessesInThePadding) {
  const auto overrun = [] {
    const Buffer block(8, Memory::kDevice);
    for (const size_t count : {9, 64}) Must(aclrtMemset(block.data(), count, 0, count));
  };
  EXPECT_EQ(WithVariable("FOOTHILL_CHECK", "default", overrun), "");
  EXPECT_EQ(
      WithVariable("FOOTHILL_CHECK", "strict", overrun),
      "foothill: strict mode: warning: devPtr reaches to byte 9 of an allocation of 8 bytes, which only "
      "its padding makes safe\n");
}

TEST(Strict, CountsLeaksAtExit) {
  const auto leak_a_list = [] {
    for (int i = 0; i < 3; ++i) {
      const aclTensor* member =
          aclCreateTensor(nullptr, 0, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, nullptr, 0, nullptr);
      const aclTensorList* list = aclCreateTensorList(&member, 1);
      if (i > 0) Must(aclDestroyTensorList(list));
    }
  };
  EXPECT_EQ(WithVariable("FOOTHILL_CHECK", "strict", leak_a_list),
            "foothill: strict mode: leaked at exit: 1 aclTensorList\n");
  EXPECT_EQ(WithVariable("FOOTHILL_CHECK", "default", leak_a_list), "");
  const auto leak_memory = [] {
    static const Buffer released_by_a_static_destructor(8, Memory::kDevice);
    void* handle = nullptr;
    for (int i = 0; i < 2; ++i) Must(aclrtMalloc(&handle, 100, ACL_MEM_MALLOC_HUGE_FIRST));
    Must(aclrtCreateEvent(&handle));
  };
  EXPECT_EQ(WithVariable("FOOTHILL_CHECK", "strict", leak_memory),
            "foothill: strict mode: leaked at exit: 1 aclrtEvent, 2 aclrtMalloc (200 bytes)\n");
}

}  // namespace
}  // namespace foothill::test
