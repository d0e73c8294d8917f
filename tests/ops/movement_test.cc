#include "aclnnop/aclnn_cat.h"
#include "support/verify.h"

namespace foothill::test {
namespace {

TEST(Cat, ZeroesOneSpareLastColumn) {
  Case c({.random_layouts = true});
  Argument& x = c.Input("tensors[0]", ACL_FLOAT, {3, 4});
  Argument& out = c.Output("out", ACL_FLOAT, {3, 5});
  c.Call(PHASES(aclnnCat), c.List("tensors", {&x}), -1, out);
  c.Reference([&] {
    for (int64_t i = 0; i < 15; ++i) out.Expect(i, Exactly(i % 5 == 4 ? 0 : x[i / 5 * 4 + i % 5]));
  });
  Verify(c);
  ExpectRefusedWith(c, "out", {.shape = {3, 6}}, "add up to 4");
}

TEST(Cat, TakesAHundredMembersAndChecksEachForOverlap) {
  VerifyRandomCases(4,
                    [](Case& c) {
                      Describe(c, "Cat", ACL_INT64, {3, 500});
                    },
                    {.settings = {{"dim", {1}}, {"members", {100}}}});

  Case c({.plain = true, .settings = {{"dim", {0}}, {"members", {100}}}});
  Describe(c, "Cat", ACL_FLOAT, {100});
  const int64_t one = 1;
  aclTensor* inside = aclCreateTensor(&one, 1, ACL_FLOAT, nullptr, 5, ACL_FORMAT_ND, nullptr, 0,
                                      c["out"].tensor->buffer().data());
  std::vector<const aclTensor*> members;
  members.reserve(100);
  for (const Argument* member : c["tensors"].members)
    members.push_back(member->name == "tensors[99]" ? inside : member->tensor->NewHandle());
  aclTensorList* list = aclCreateTensorList(members.data(), members.size());
  c["tensors"].substitute = list;
  uint64_t size = 0;
  aclOpExecutor* executor = nullptr;
  Must(c.Plan(&size, &executor));
  EXPECT_TRUE(FailedWith(c.launch()(nullptr, 0, executor, nullptr), ACLNN_ERR_PARAM_INVALID,
                         "out overlaps tensors[99]"));
  Must(aclDestroyAclOpExecutor(executor));
  Must(aclDestroyTensorList(list));
}

TEST(Indexing, FailsTheStreamForAnIndexOutOfRange) {
  for (const char* name :
       {"GatherV2", "IndexSelect", "Embedding", "IndexCopy", "InplaceIndexCopy", "EmbeddingRenorm"}) {
    for (const double index : {6.0, -2.0, 0x1p40}) {
      Case c({.on_device = true, .plain = true, .settings = {{"dim", {0}}}});
      Describe(c, name, ACL_FLOAT, {6, 4});
      SCOPED_TRACE(c.Describe());
      const std::string indices = std::string(name).starts_with("Embedding") ? "indices" : "index";
      c[indices].tensor->Set(6, index);
      ExpectStreamFailure(c, "element 6 of " + indices + " is " + std::to_string(std::llrint(index)) +
                                 ", which is out of range");
    }
  }
}

TEST(Indexing, NeverCopiesAStridedTable) {
  for (const char* name : {"IndexSelect", "InplaceIndexCopy"}) {
    const TensorSpec gapped{.strides = {130, 2}};
    Case c({.layouts = {{"self", gapped}, {"selfRef", gapped}}, .settings = {{"dim", {0}}}});
    Describe(c, name, ACL_FLOAT, {50, 64});
    EXPECT_EQ(WorkspaceSizeOf(c), 0);
  }
}

TEST(IndexCopy, LetsTheLastOfEqualIndicesWinOnEveryThread) {
  Case c({.settings = {{"dim", {0}}}});
  Describe(c, "InplaceIndexCopy", ACL_FLOAT, {3000, 256});
  c["index"].tensor->Assign({5, 7, 5, 2999, 7, 64, 128});
  Verify(c);
}

TEST(Movement, StreamsLargeOutputs) {
  for (const char* name : {"InplaceFillScalar", "Tril", "Arange"}) {
    Case c(
        {.on_device = true, .layouts = {{"out", {.offset = 1}}, {"selfRef", {.offset = 1}}}, .plain = true});
    Describe(c, name, ACL_FLOAT, {1451, 1451});
    Verify(c);
  }
}

TEST(Movement, NamesWhatIsWrong) {
  const auto refuses = [](const char* name, const char* argument, const Dims& values, const char* text) {
    Case c({.plain = true, .settings = {{"dim", {1}}, {"axes", {0, 1}}}});
    Describe(c, name, ACL_FLOAT, {4, 6});
    ExpectRefusedWithValues(c, argument, values, text);
  };
  refuses("Cat", "dim", {2}, "dim is 2, but must be from -2 to 1");
  refuses("Permute", "dims", {0, -2}, "dims is [0, -2], which names dimension 0 twice");
  refuses("SliceV2", "steps", {1, 0}, "steps is [1, 0], but no entry may be 0");
  refuses("SliceV2", "ends", {1}, "ends is [1], but must have 2 entries");
  refuses("SplitTensor", "splitSections", {0}, "splitSections is 0");
  refuses("Repeat", "repeats", {2}, "repeats is [2], but must have from 2");
  refuses("Roll", "shifts", {1, 2}, "shifts is [1, 2], but must have 1 entries");
  refuses("ConstantPadNd", "pad", {1, 2, 3}, "pad is [1, 2, 3], but must hold at most one pair");
  refuses("ConstantPadNd", "pad", {-4, -3}, "pad is [-4, -3], which is out of range");
  refuses("ReflectionPad1d", "padding", {6, 0}, "padding is [6, 0], but must be less than 6");
  refuses("InplaceIndexFillTensor", "index", {0, 6}, "an entry of index is 6");
}

TEST(Fill, RefusesAValueThatTheTypeCannotHold) {
  Case c;
  Describe(c, "InplaceFillScalar", ACL_INT8, {3});
  c["value"].substitute = c.Scalar("large", 300).value.get();
  ExpectRefused(c, ACLNN_ERR_PARAM_INVALID, "value is 300, which the INT8 of selfRef cannot hold");
}

TEST(Arange, TrustsOutWhereFloat32CountsDifferently) {
  Case c({.plain = true});
  Describe(c, "Arange", ACL_FLOAT, {1, 1, 1, 10});
  c["end"].substitute = c.Scalar("beyond", 10.001 / 1024).value.get();
  Verify(c);
  c["step"].substitute = c.Scalar("zero", 0).value.get();
  ExpectRefused(c, ACLNN_ERR_PARAM_INVALID, "step is 0");
}

}  // namespace
}  // namespace foothill::test
