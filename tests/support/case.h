// One call of an operator, described once: its arguments, the call, and a float64 reference. Tests and
// benchmarks both run these descriptions, which are in tests/cases.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <random>
#include <string>
#include <type_traits>
#include <vector>

#include "acl/acl.h"
#include "support/real.h"
#include "support/tensor.h"

namespace foothill::test {

struct Interval {
  double lowest = -2;
  double highest = 2;
};

struct Argument {
  enum class Role { kInput, kOutput, kUpdated };

  explicit operator bool() const { return tensor != nullptr; }
  // For references. An absent tensor reads as `absent`.
  double operator[](int64_t index) const { return tensor->Get(index); }
  double Or(double absent, int64_t index) const { return tensor ? tensor->Get(index) : absent; }
  // Says what an output should hold; ignored if it is absent. Elements that get no value must stay as they
  // are.
  void Expect(int64_t index, Real value) {
    if (!tensor) return;
    if (expected.empty()) expected.reserve(tensor->count());
    if (index >= std::ssize(expected)) expected.resize(index + 1);
    expected[index] = value;
  }

  // Converts to whichever descriptor type the prototype wants.
  struct Handle {
    template <class T>
    operator const T*() const {
      return static_cast<const T*>(pointer);
    }
    const void* pointer;
  };

  std::string name;
  Role role = Role::kInput;
  bool required = true;
  std::unique_ptr<Tensor> tensor;
  std::shared_ptr<const void> value;  // a scalar or an array
  std::optional<const void*> substitute;
  Reals expected;
};

struct CaseOptions {
  uint64_t seed = 1;
  bool random_layouts = false;   // strides and offsets
  bool random_absences = false;  // of optional arguments
  bool on_device = false;        // aclrtMalloc in place of guard pages
  // Layouts to use for the tensors so named. Only strides, offset and format count.
  std::vector<std::pair<std::string, TensorSpec>> layouts;
  std::vector<std::string> absent;
  std::vector<std::pair<std::string, std::string>>
      in_place;  // an output, and the input whose memory it takes
};

class Case {
 public:
  using Launch = aclnnStatus (*)(void*, uint64_t, aclOpExecutor*, aclrtStream);

  explicit Case(CaseOptions options = {}) : options_(std::move(options)), random_(options_.seed) {}

  Argument& Input(const char* name, aclDataType dtype, const Dims& shape, Interval values = {});
  Argument& Output(const char* name, aclDataType dtype, const Dims& shape);
  Argument& Updated(const char* name, aclDataType dtype, const Dims& shape, Interval values = {});
  // Wraps one of the three above.
  Argument& Optional(Argument& argument);
  Argument& Scalar(const char* name, double value, aclDataType dtype = ACL_DOUBLE);
  Argument& IntArray(const char* name, const Dims& values);
  // A mask that is on for the outputs that are present.
  Argument& MaskOf(const char* name, const std::vector<const Argument*>& outputs);
  // For operators that refuse strides.
  void KeepContiguous() { keep_contiguous_ = true; }

  template <class Plan, class... Args>
  void Call(Plan plan, Launch launch, Args&&... args) {
    launch_ = launch;
    plan_ = [plan, ... held = Hold(args)](uint64_t* size, aclOpExecutor** executor) {
      return plan(Pass(held)..., size, executor);
    };
  }
  void Reference(std::function<void()> reference) { reference_ = std::move(reference); }

  int64_t Draw(int64_t lowest, int64_t highest) {
    return lowest + static_cast<int64_t>(random_() % (highest - lowest + 1));
  }
  template <class T>
  T Pick(std::initializer_list<T> choices) {
    return choices.begin()[Draw(0, std::ssize(choices) - 1)];
  }

  Argument& operator[](const std::string& name);
  std::deque<Argument>& arguments() { return arguments_; }
  void ForEachBuffer(void (Buffer::*action)() const) const;
  // The seed and every tensor's layout: what it takes to repeat a failure.
  std::string Describe() const;

  aclnnStatus Plan(uint64_t* size, aclOpExecutor** executor) const { return plan_(size, executor); }
  Launch launch() const { return launch_; }
  // Fills in `expected` from the tensors' present values.
  void ComputeReference();
  // The first element that is not as expected, or "".
  std::string FirstMismatch() const;

 private:
  template <class T>
  static auto Hold(T& value) {
    if constexpr (std::is_same_v<T, Argument>) {
      return &value;
    } else {
      return value;
    }
  }
  static Argument::Handle Pass(Argument* argument);
  template <class T>
  static T Pass(T value) {
    return value;
  }

  Argument& AddTensor(const char* name, Argument::Role role, aclDataType dtype, const Dims& shape,
                      Interval values);
  TensorSpec ChooseLayout(const Argument& argument, aclDataType dtype, const Dims& shape);

  CaseOptions options_;
  std::mt19937_64 random_;
  bool keep_contiguous_ = false;
  std::deque<Argument> arguments_;
  std::function<aclnnStatus(uint64_t*, aclOpExecutor**)> plan_;
  Launch launch_ = nullptr;
  std::function<void()> reference_;
};

}  // namespace foothill::test

// Both phases of an operator, as the first arguments of Case::Call.
#define PHASES(name) name##GetWorkspaceSize, name
