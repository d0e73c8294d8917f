// Calls the operators of project/ by name, as PyTorch's bindings do. FOOTHILL_TEST_PACKAGE names their
// library.
#include <dlfcn.h>
#include <gmock/gmock.h>

#include <cstdlib>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "acl/acl.h"
#include "aclnn/acl_meta.h"
#include "foothill/foothill.h"

namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using Shape = std::vector<int64_t>;

template <class T>
class Tensor {
 public:
  Tensor(aclDataType dtype, const std::vector<T>& values, Shape shape = {}, const Shape& strides = {},
         aclFormat format = ACL_FORMAT_ND)
      : count_(values.size()) {
    if (shape.empty()) shape = {std::ssize(values)};
    if (count_ > 0) {
      EXPECT_EQ(aclrtMalloc(&data_, count_ * sizeof(T), ACL_MEM_MALLOC_HUGE_FIRST), ACL_SUCCESS);
      EXPECT_EQ(aclrtMemcpy(data_, count_ * sizeof(T), values.data(), count_ * sizeof(T),
                            ACL_MEMCPY_HOST_TO_DEVICE),
                ACL_SUCCESS);
    }
    handle = aclCreateTensor(shape.data(), shape.size(), dtype, strides.empty() ? nullptr : strides.data(), 0,
                             format, shape.data(), shape.size(), data_);
  }
  Tensor(const Tensor&) = delete;
  ~Tensor() {
    aclDestroyTensor(handle);
    if (data_ != nullptr) aclrtFree(data_);
  }

  std::vector<T> Values() const { return {static_cast<T*>(data_), static_cast<T*>(data_) + count_}; }

  aclTensor* handle;

 private:
  size_t count_;
  void* data_ = nullptr;
};

template <class T>
std::vector<T> Counting(size_t count, T first) {
  std::vector<T> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

class ProjectOperator : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_EQ(aclrtSetDevice(0), ACL_SUCCESS);
    ASSERT_EQ(aclrtCreateStream(&stream), ACL_SUCCESS);
    const char* path = std::getenv("FOOTHILL_TEST_PACKAGE");
    ASSERT_NE(path, nullptr);
    library = dlopen(path, RTLD_NOW);
    ASSERT_NE(library, nullptr) << dlerror();
  }
  void TearDown() override {
    if (workspace != nullptr) aclrtFree(workspace);
    aclrtDestroyStream(stream);
  }

  // Gives "status: message", or nothing.
  template <class... Arguments>
  std::string Call(const std::string& name, Arguments... arguments) {
    const auto plan = reinterpret_cast<aclnnStatus (*)(Arguments..., uint64_t*, aclOpExecutor**)>(
        dlsym(library, (name + "GetWorkspaceSize").c_str()));
    const auto run = reinterpret_cast<aclnnStatus (*)(void*, uint64_t, aclOpExecutor*, aclrtStream)>(
        dlsym(library, name.c_str()));
    aclOpExecutor* executor = nullptr;
    int status = plan(arguments..., &workspace_size, &executor);
    if (workspace != nullptr) aclrtFree(std::exchange(workspace, nullptr));
    if (status == 0 && workspace_size > 0)
      status = aclrtMalloc(&workspace, workspace_size, ACL_MEM_MALLOC_HUGE_FIRST);
    if (status == 0) status = run(workspace, workspace_size, executor, stream);
    if (status == 0) status = aclrtSynchronizeStream(stream);
    return status == 0 ? "" : std::to_string(status) + ": " + aclGetRecentErrMsg();
  }

  std::string Probe(const Tensor<float>& seen, const aclTensor* extra, const char* mode,
                    const aclIntArray* axes, bool has_weights = true) {
    const Tensor<float> first(ACL_FLOAT, {1}), second(ACL_FLOAT, Counting(6, 10.F), {2, 3}),
        third(ACL_FLOAT, {2});
    const Tensor<int64_t> sizes(ACL_INT64, {8, 9});
    const aclTensor* members[] = {first.handle, second.handle, third.handle};
    const aclTensorList* parts = aclCreateTensorList(members, 3);
    const float values[] = {0.5F, 0.75F};
    const aclFloatArray* weights = aclCreateFloatArray(values, 2);
    std::string result = Call("aclnnProbe", extra, parts, sizes.handle, int64_t{-12}, 2.5, true, mode, axes,
                              has_weights ? weights : nullptr, seen.handle);
    aclDestroyFloatArray(weights);
    aclDestroyTensorList(parts);
    return result;
  }

  void* library = nullptr;
  aclrtStream stream = nullptr;
  void* workspace = nullptr;
  uint64_t workspace_size = 0;
};

TEST_F(ProjectOperator, RunsAProductOnCubeCores) {
  const Tensor<int8_t> x(ACL_INT8, Counting<int8_t>(40 * 3, -60), {40, 3});
  const Tensor<int32_t> y(ACL_INT32, std::vector<int32_t>(1600), {40, 40});
  ASSERT_EQ(Call("aclnnGram", x.handle, y.handle), "");
  std::vector<int32_t> expected(1600);
  for (int i = 0; i < 3 * 1600; ++i) expected[i / 3] += (i / 120 * 3 + i % 3 - 60) * (i % 120 - 60);
  EXPECT_EQ(y.Values(), expected);
}

TEST_F(ProjectOperator, HandsEveryKindOfArgumentToTheTilingAndTheKernel) {
  const Tensor<float> seen(ACL_FLOAT, std::vector<float>(19, -1)), extra(ACL_FLOAT, {1});
  const int64_t axis = 4;
  const aclIntArray* axes = aclCreateIntArray(&axis, 1);
  ASSERT_EQ(Probe(seen, extra.handle, "abc", axes), "");
  aclDestroyIntArray(axes);
  EXPECT_THAT(seen.Values(), ElementsAre(-12, 2.5, 1, 3, 4, 0.75, 1, 3, 4, 9, 48, -3, 3, 1, 1, 3, 3, 12, 0));
  EXPECT_EQ(workspace_size, 100U);
  EXPECT_EQ(*static_cast<void**>(workspace), workspace);
}

TEST_F(ProjectOperator, TakesNullForAbsentInputsAndForDefaults) {
  const Tensor<float> seen(ACL_FLOAT, std::vector<float>(18));
  ASSERT_EQ(Probe(seen, nullptr, nullptr, nullptr), "");
  EXPECT_THAT(seen.Values(), ElementsAre(-12, 2.5, 1, 5, 6, 0.75, 0, 3, 4, 9, 48, -3, 3, 0, 1, 3, 3, 12));
  EXPECT_EQ(Probe(seen, nullptr, nullptr, nullptr, false), "161001: aclnnProbe: weights is null");
}

TEST_F(ProjectOperator, ExplainsAFailedTilingAndWritesNothing) {
  const Tensor<float> seen(ACL_FLOAT, std::vector<float>(18, -1));
  EXPECT_THAT(Probe(seen, nullptr, "fail", nullptr),
              AllOf(testing::StartsWith("561002"), HasSubstr("op_host/probe.cpp:"),
                    HasSubstr("returned GRAPH_FAILED"), HasSubstr("parts[1] FLOAT32[2, 3]")));
  EXPECT_THAT(Probe(seen, nullptr, "throw", nullptr),
              AllOf(HasSubstr("threw an exception"), HasSubstr("no luck")));
  EXPECT_THAT(Probe(seen, nullptr, "no blocks", nullptr), HasSubstr("left blockDim at 0"));
  EXPECT_THAT(seen.Values(), testing::Each(-1));
}

TEST_F(ProjectOperator, ChecksTheKernelAgainstItsTiling) {
  const Tensor<float> seen(ACL_FLOAT, std::vector<float>(18));
  EXPECT_THAT(Probe(seen, nullptr, "no size", nullptr),
              AllOf(testing::StartsWith("507035"), HasSubstr("op_kernel/probe.cpp:"),
                    HasSubstr("the 0 bytes from the tiling function")));
  setenv("FOOTHILL_ASCENDC_CHECK", "strict", 1);
  EXPECT_EQ(Probe(seen, nullptr, "usual", nullptr), "");
  EXPECT_THAT(Probe(seen, nullptr, "odd key", nullptr),
              HasSubstr("the tiling key is 9, but no TILING_KEY_IS names it"));
  unsetenv("FOOTHILL_ASCENDC_CHECK");
}

TEST_F(ProjectOperator, RunsTheBuildForTheGivenTypesInPlace) {
  const Tensor<float> total(ACL_FLOAT, Counting(16, 0.5F)), step(ACL_FLOAT, std::vector<float>(16, 1));
  const Tensor<aclFloat16> half_step(ACL_FLOAT16, std::vector(16, aclFloatToFloat16(2)));
  const Tensor<int32_t> count(ACL_INT32, Counting(16, 1 << 30)), ones(ACL_INT32, std::vector(16, 1));
  ASSERT_EQ(Call("aclnnAddInto", total.handle, step.handle), "");
  ASSERT_EQ(Call("aclnnAddInto", total.handle, half_step.handle), "");
  ASSERT_EQ(Call("aclnnAddInto", count.handle, ones.handle), "");
  EXPECT_EQ(total.Values(), Counting(16, 3.5F));
  EXPECT_EQ(count.Values(), Counting(16, (1 << 30) + 1));
  EXPECT_EQ(workspace_size, 0U);
  ASSERT_EQ(Call("aclnnAddInto", total.handle, total.handle), "");
  EXPECT_EQ(total.Values()[1], 9);
}

TEST_F(ProjectOperator, RefusesWhatTheDefinitionDoesNotList) {
  const Tensor<float> floats(ACL_FLOAT, Counting(8, 0.F)),
      tiled(ACL_FLOAT, Counting(8, 0.F), {}, {}, ACL_FORMAT_FRACTAL_NZ);
  const Tensor<int32_t> integers(ACL_INT32, Counting(8, 0));
  const Tensor<double> doubles(ACL_DOUBLE, Counting(8, 0.0));
  EXPECT_EQ(Call("aclnnAddInto", doubles.handle, floats.handle),
            "161002: aclnnAddInto: total has dtype DOUBLE, but must be FLOAT32 or INT32");
  EXPECT_EQ(
      Call("aclnnAddInto", floats.handle, integers.handle),
      "161002: aclnnAddInto: step has dtype INT32, but must be FLOAT32 or FLOAT16 when total is FLOAT32");
  EXPECT_THAT(Call("aclnnAddInto", floats.handle, tiled.handle),
              HasSubstr("step has format FRACTAL_NZ, but must be ND"));
  EXPECT_EQ(Call("aclnnAddInto", floats.handle, nullptr), "161001: aclnnAddInto: step is null");
}

TEST_F(ProjectOperator, MakesStridedTensorsDenseAndWarnsWhereTheCardWouldNot) {
  const Tensor<float> total(ACL_FLOAT, Counting(8, 0.F), {2, 4}),
      step(ACL_FLOAT, Counting(8, 0.F), {2, 4}, {1, 2});
  testing::internal::CaptureStderr();
  EXPECT_EQ(Call("aclnnAddInto", total.handle, step.handle), "");
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
  EXPECT_THAT(total.Values(), ElementsAre(0, 3, 6, 9, 5, 8, 11, 14));
  testing::internal::CaptureStderr();
  EXPECT_EQ(Call("aclnnAddInto", step.handle, total.handle), "");
  EXPECT_THAT(testing::internal::GetCapturedStderr(),
              HasSubstr("total has shape [2, 4] and strides [1, 2], but must be contiguous"));
  EXPECT_THAT(step.Values(), ElementsAre(0, 6, 5, 11, 10, 16, 15, 21));
}

TEST_F(ProjectOperator, DoesNothingForEmptyOutputs) {
  const Tensor<float> empty(ACL_FLOAT, {}, {0, 3});
  EXPECT_EQ(Probe(empty, nullptr, "fail", nullptr), "");
}

TEST_F(ProjectOperator, ReportsAKernelThatLeavesItsTensor) {
  const Tensor<float> total(ACL_FLOAT, Counting(8, 0.F)), step(ACL_FLOAT, Counting(800, 0.F));
  EXPECT_THAT(Call("aclnnAddInto", total.handle, step.handle),
              AllOf(HasSubstr("kernel add_into, core 0: DataCopy at"), HasSubstr("[gm-bounds]")));
}

TEST_F(ProjectOperator, LeavesAloneWhatFollowsDeclaredMemory) {
  std::vector<float> memory = Counting(16, 0.F);
  const int64_t length = 5;
  const Tensor<float> step(ACL_FLOAT, std::vector<float>(length, 10));
  aclTensor* total =
      aclCreateTensor(&length, 1, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, &length, 1, memory.data());
  ASSERT_EQ(foothillDeclareMemory(memory.data(), length * sizeof(float), 64, "a test"), ACL_SUCCESS);
  EXPECT_EQ(Call("aclnnAddInto", total, step.handle), "");
  EXPECT_EQ(foothillForgetMemory(memory.data(), length * sizeof(float)), ACL_SUCCESS);
  EXPECT_EQ(foothillForgetMemory(memory.data(), length * sizeof(float)), ACL_ERROR_INVALID_PARAM);
  aclDestroyTensor(total);
  memory.resize(8);
  EXPECT_THAT(memory, ElementsAre(10, 11, 12, 13, 14, 5, 6, 7));
}

TEST_F(ProjectOperator, ChoosesATemplateKernelsArgumentsByTheKey) {
  const Tensor<float> x(ACL_FLOAT, {1, 2}), y(ACL_FLOAT, {0, 0});
  for (const int64_t factor : {2, 3, 4, 10, 7, -7}) {
    ASSERT_EQ(Call("aclnnBEVScale2d", x.handle, y.handle, factor), "");
    EXPECT_THAT(y.Values(), ElementsAre(factor + 0.5, 2 * factor + 0.5));
  }
  for (const int64_t factor : {5, -2})
    EXPECT_THAT(Call("aclnnBEVScale2d", x.handle, y.handle, factor), HasSubstr("no ASCENDC_TPL_SEL allows"));
}

}  // namespace
