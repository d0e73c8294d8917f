#include "aclnnop/aclnn_mean.h"
#include "support/verify.h"

namespace foothill::test {
namespace {

CaseOptions Along(int64_t dim) { return {.plain = true, .settings = {{"dim", {dim}}, {"dims", {dim}}}}; }

TEST(Sums, DoNotDriftOverMillionsOfEqualTerms) {
  for (const char* name : {"ReduceSum", "Norm", "Cumsum", "Softmax"}) {
    for (const Dims& shape : {Dims{1500000}, {60000, 17}}) {
      Case c(Along(0));
      Describe(c, name, ACL_FLOAT, shape);
      c["self"].tensor->Assign({0.1, 0.1, 0.7});
      Verify(c);
    }
  }
}

TEST(ReduceSum, AddsInt32IntoInt64AndChecksOnlyTheCountOfOut) {
  Case c(Along(0));
  Argument& x = c.Input("self", ACL_INT32, {1000});
  x.tensor->Assign({INT32_MAX});
  Argument& out = c.Output("out", ACL_INT64, {1});
  c.Call(Operators().at("ReduceSum").phases, x, c.IntArray("dims", {0}), false, ACL_INT64, out);
  c.Reference([&] { out.ExpectInteger(0, 1000 * int64_t{INT32_MAX}); });
  Verify(c);
  ExpectRefusedWith(c, "out", {.shape = {2}}, "out has shape [2], but reducing self leaves [1]");
  ExpectRefusedWithValues(c, "dims", {0, -1}, "dims is [0, -1], which names dimension 0 twice");
}

TEST(MeanV2, CanLeaveEveryDimension) {
  Case c;
  Argument& x = c.Input("self", ACL_BF16, {3, 50});
  Argument& out = c.Output("out", ACL_BF16, {3, 50});
  c.Call(PHASES(aclnnMeanV2), x, c.IntArray("dims", {}), false, true, out);
  ExpectMoved(c, out, [&](Dims& at) { return x.BitsAt(at); });
  Verify(c);
}

TEST(ArgMax, FindsTheFirstOfEqualMaximaInLongLines) {
  for (const Dims& shape : {Dims{300000}, {9000, 40}}) {
    for (const double greatest : {5.0, -HUGE_VAL, double{NAN}}) {
      Case c(Along(0));
      Describe(c, "ArgMax", ACL_FLOAT, shape);
      c["self"].tensor->Assign({-HUGE_VAL});
      for (int64_t i = 123456; i < c["self"].count(); i += 777) c["self"].tensor->Set(i, greatest);
      Verify(c);
    }
  }
  Case c(Along(0));
  Describe(c, "ArgMax", ACL_FLOAT, {3});
  ExpectRefusedWith(c, "self", {.shape = {0}}, "no maximum");
}

TEST(Argsort, TakesTheTwoZerosAsEqual) {
  Case c(Along(0));
  Describe(c, "Argsort", ACL_FLOAT, {4});
  c["self"].tensor->Assign({-0.0, 0.0, NAN, -0.0});
  Verify(c, {{"out", {Exactly(2), Exactly(0), Exactly(1), Exactly(3)}}});
}

TEST(Softmax, HandlesMaskedRunsOfLinesThatAreCut) {
  for (const Dims& shape : {Dims{600000}, {9000, 33}}) {
    Case c(Along(0));
    Describe(c, "Softmax", ACL_FLOAT, shape);
    for (int64_t i = 0; i < c["self"].count() * 2 / 3; ++i) c["self"].tensor->Set(i, -HUGE_VAL);
    Verify(c);
  }
}

TEST(Softmax, GivesNaNOnlyInALineWithNoAnswer) {
  for (const Dims& shape : {Dims{4, 40}, {40, 4}}) {
    Case c(Along(1));
    Describe(c, "Softmax", ACL_FLOAT, shape);
    for (int64_t i = 0; i < shape[1]; ++i) c["self"].tensor->Set(i, -HUGE_VAL);
    c["self"].tensor->Set(shape[1] + 1, NAN);
    c["self"].tensor->Set(2 * shape[1] + 3, HUGE_VAL);
    Verify(c);
  }
}

// ggml sizes its two statistics in bytes where it means floats.
TEST(GroupNorm, LeavesStatisticsThatOverlapAlone) {
  Case c({.on_device = true, .plain = true, .settings = {{"group", {32}}}});
  Describe(c, "GroupNorm", ACL_FLOAT, {3, 64, 5});
  const Buffer both(2 * 3 * 32, Memory::kDevice);
  std::fill_n(both.data(), both.size(), 7);
  const Dims shape = {3, 32};
  aclTensor* mean =
      aclCreateTensor(shape.data(), 2, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, nullptr, 0, both.data());
  aclTensor* rstd =
      aclCreateTensor(shape.data(), 2, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, nullptr, 0, both.data() + 97);
  c["meanOut"].substitute = mean;
  c["rstdOut"].substitute = rstd;
  c.ComputeReference();
  Execute(c);
  EXPECT_EQ(c["out"].FirstMismatch(), "");
  EXPECT_EQ(std::count(both.data(), both.data() + both.size(), 7), both.size());
  Must(aclDestroyTensor(mean));
  Must(aclDestroyTensor(rstd));
}

TEST(GroupNorm, CutsGroupsThatNoCacheHolds) {
  Case c({.settings = {{"group", {1}}}});
  Describe(c, "GroupNorm", ACL_FLOAT, {2, 3, 100001});
  Verify(c);
}

}  // namespace
}  // namespace foothill::test
