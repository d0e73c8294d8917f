#pragma once

#include <gmock/gmock.h>

#include <cmath>
#include <functional>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "acl/acl.h"
#include "ascendc/kernel_operator.h"
#include "ascendc/tikicpulib.h"
#include "ascendc/tiling/tiling_api.h"
#include "foothill/foothill.h"

namespace ascendc_test {

using namespace AscendC;
using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using Values = std::vector<double>;

// Runs `body` as a kernel. Gives the error's text, or nothing.
inline std::string FailureOf(const std::function<void()>& body, int cores = 1) {
  return FOOTHILL_TRY_RUN_KF(body, cores) == 0 ? "" : aclGetRecentErrMsg();
}
inline void OnCores(int cores, const std::function<void()>& body) { EXPECT_EQ(FailureOf(body, cores), ""); }

// What a launch that succeeds prints to standard error.
inline std::string WarningsOf(const std::function<void()>& body, int cores = 1) {
  testing::internal::CaptureStderr();
  const std::string failure = FailureOf(body, cores);
  std::string warnings = testing::internal::GetCapturedStderr();
  EXPECT_EQ(failure, "");
  return warnings;
}

// Runs `body` on one core with a live TPipe, once for each instruction set.
inline void OnCore(const std::function<void()>& body) {
  for (int i = 0; const char* set = foothillGetAvailableInstructionSet(i); ++i) {
    SCOPED_TRACE(set);
    ASSERT_EQ(foothillSetInstructionSet(set), ACL_SUCCESS);
    OnCores(1, [&] {
      const TPipe pipe;
      body();
    });
  }
  foothillSetInstructionSet(foothillGetAvailableInstructionSet(0));
}

template <class T>
LocalTensor<T> Ub(const Values& values) {
  TBuf<> buffer;
  GetTPipePtr()->InitBuffer(buffer, values.size() * sizeof(T));
  const LocalTensor<T> tensor = buffer.Get<T>(values.size());
  for (size_t i = 0; i < values.size(); ++i) tensor.SetValue(i, values[i]);
  return tensor;
}
template <class T>
LocalTensor<T> Filled(size_t count, double value = 0) {
  return Ub<T>(Values(count, value));
}

template <class Tensor>
Values Read(const Tensor& tensor, size_t count) {
  Values values(count);
  for (size_t i = 0; i < count; ++i) values[i] = static_cast<double>(tensor.GetValue(i));
  return values;
}
template <class Tensor>
Values Read(const Tensor& tensor) {
  return Read(tensor, tensor.GetSize());
}

template <class T>
class Gm : public GlobalTensor<T> {
 public:
  explicit Gm(const Values& values) : data(static_cast<T*>(GmAlloc(values.size() * sizeof(T)))) {
    std::copy(values.begin(), values.end(), data);
    this->SetGlobalBuffer(data, values.size());
  }
  ~Gm() { GmFree(data); }
  Gm(const Gm&) = delete;
  Values Contents() const { return Values(data, data + this->GetSize()); }
  T* data;
};

inline Values Iota(size_t count, double first = 0) {
  Values values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

inline Values Random(size_t count, double low, double high, unsigned seed) {
  std::mt19937 generator(seed);
  Values values(count);
  for (double& value : values) value = std::uniform_real_distribution<double>(low, high)(generator);
  return values;
}

// Half a unit in the last place of T, plus 1e-5 of the terms' magnitude.
template <class T>
testing::AssertionResult IsClose(double actual, double expected, double magnitude) {
  const double rounding =
      sizeof(T) == 2 ? 0x1p-11 * std::abs(expected) + 0x1p-25 : 0x1p-24 * std::abs(expected);
  if (std::abs(actual - expected) <= rounding + 1e-5 * magnitude) return testing::AssertionSuccess();
  return testing::AssertionFailure() << actual << " should be " << expected;
}

}  // namespace ascendc_test
