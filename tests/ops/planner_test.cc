// Operators planned outside libopapi, from the planner's parts.
#include "plan/planner.h"

#include "support/verify.h"

namespace foothill {
namespace {

struct Increment {
  Operand to;
  Operand from;
  int64_t count;
};

void RunIncrement(const Increment& plan, const Frame& frame) {
  for (int64_t i = 0; i < plan.count; ++i) frame.Get<float>(plan.to)[i] = frame.Get<float>(plan.from)[i] + 1;
}

// Each kernel needs dense operands, and reads what the one before it wrote.
aclnnStatus aclnnAddThreeGetWorkspaceSize(const aclTensor* self, const aclTensor* middle,
                                          const aclTensor* out, uint64_t* size, aclOpExecutor** executor) {
  return PlanOperator("aclnnAddThree", size, executor, [&](Planner& planner) {
    const Tensor x = planner.Input("self", self);
    const std::vector chain = {x, planner.Temporary("first", ACL_FLOAT, x.shape()),
                               planner.Output("middle", middle), planner.Output("out", out)};
    for (size_t i = 1; i < chain.size(); ++i)
      planner.Run("increment", RunIncrement,
                  {planner.AsDense(chain[i]), planner.AsDense(chain[i - 1]), x.numel()});
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnAddThree)

struct Unpack {
  View to;
  View from;
};

void RunUnpack(const Unpack& plan, const Frame& frame) {
  for (int64_t i = 0; i < plan.from.layout.numel(); ++i) {
    const Operand element = plan.from.operand.Advanced(i * plan.from.layout.strides[0]);
    frame.Get<float>(plan.to.operand)[i] =
        static_cast<float>(((*frame.Get<uint8_t>(element) >> element.bit & 15) ^ 8) - 8);
  }
}

// All but the first element of an INT4 vector, as floats.
aclnnStatus aclnnUnpackGetWorkspaceSize(const aclTensor* self, const aclTensor* out, uint64_t* size,
                                        aclOpExecutor** executor) {
  return PlanOperator("aclnnUnpack", size, executor, [&](Planner& planner) {
    const Tensor x = planner.Input("self", self);
    planner.Run("unpack", RunUnpack,
                {planner.AsView(planner.Output("out", out)), planner.AsView(x.Slice(0, 1, x.size(0) - 1))});
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnUnpack)

}  // namespace

namespace test {
namespace {

TEST(Planner, ChainsKernelsThroughStridedOutputs) {
  VerifyRandomCases(40, [](Case& c) {
    Argument& x = c.Input("self", ACL_FLOAT, {5, 7});
    Argument& middle = c.Output("middle", ACL_FLOAT, x.shape());
    Argument& out = c.Output("out", ACL_FLOAT, x.shape());
    c.Call(PHASES(aclnnAddThree), x, middle, out);
    c.Reference([&] {
      for (int64_t i = 0; i < x.count(); ++i) {
        middle.Expect(i, Real(x[i]) + 2);
        out.Expect(i, Real(x[i]) + 3);
      }
    });
  });
}

TEST(Planner, CountsInt4StridesAndOffsetsInBits) {
  for (const int64_t stride : {1, 3, -1}) {
    for (const int64_t offset : {0, 1, 6}) {
      Case c({.layouts = {{"self", {.strides = {stride}, .offset = offset}}}});
      Argument& x = c.Input("self", ACL_INT4, {10}, {-8, 7});
      Argument& out = c.Output("out", ACL_FLOAT, {9});
      c.Call(PHASES(aclnnUnpack), x, out);
      c.Reference([&] {
        for (int64_t i = 0; i < 9; ++i) out.Expect(i, Exactly(x[i + 1]));
      });
      Verify(c);
    }
  }
}

TEST(Planner, ChecksInt4BoundsToTheNibble) {
  void* block = nullptr;
  Must(aclrtMalloc(&block, 32, ACL_MEM_MALLOC_HUGE_FIRST));
  Must(aclrtMemset(block, 32, 0, 32));
  // The block and its padding hold 128 elements.
  const int64_t count = 128;
  const test::Tensor out({ACL_FLOAT, {count - 1}}, Memory::kEndsAtGuard);
  const auto launch_at = [&](int64_t offset) {
    aclTensor* x = aclCreateTensor(&count, 1, ACL_INT4, nullptr, offset, ACL_FORMAT_ND, nullptr, 0, block);
    uint64_t size = 0;
    aclOpExecutor* executor = nullptr;
    Must(aclnnUnpackGetWorkspaceSize(x, out.handle(), &size, &executor));
    Must(aclDestroyTensor(x));
    const aclnnStatus status = aclnnUnpack(nullptr, 0, executor, nullptr);
    if (status != 0) Must(aclDestroyAclOpExecutor(executor));
    return status;
  };
  EXPECT_EQ(launch_at(0), 0);
  EXPECT_TRUE(FailedWith(launch_at(1), ACLNN_ERR_PARAM_INVALID, "self"));
  Must(aclrtFree(block));
}

}  // namespace
}  // namespace test
}  // namespace foothill
