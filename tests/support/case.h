// One call of an operator, described once: its arguments, the call, and a float64 reference. Tests and
// benchmarks both run these descriptions, which are in tests/cases.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <random>

#include "acl/acl.h"
#include "support/argument.h"

namespace foothill::test {

struct Interval {
  double lowest = -2;
  double highest = 2;
  bool or_any_bits = false;  // for half of the elements, unless the case is plain
};

constexpr Interval kAnyBits{-2, 2, true};

// A benchmark's values for what a description would otherwise draw.
using Settings = std::map<std::string, Dims>;

struct CaseOptions {
  uint64_t seed = 1;
  bool random_layouts = false;   // strides and offsets
  bool random_absences = false;  // of optional arguments
  bool on_device = false;        // aclrtMalloc in place of guard pages
  // Layouts to use for the tensors so named. Only strides, offset and format count.
  std::vector<std::pair<std::string, TensorSpec>> layouts;
  std::vector<std::string> absent;
  // An output, and the input whose memory it takes.
  std::vector<std::pair<std::string, std::string>> in_place;
  bool plain = false;  // without the variations that a description would draw
  Settings settings;
};

// What a registered description starts from: the operator, and the type and shape of its main tensor.
struct Subject {
  Phases phases;
  aclDataType dtype = ACL_FLOAT;
  Dims shape;
};

class Case {
 public:
  // An argument of Call: a named one, or a plain number.
  struct Passed {
    Passed(Argument& named) : argument(&named) {}
    Passed(Argument* named_or_null) : argument(named_or_null) {}
    Passed(std::nullptr_t) {}
    Passed(const aclTensor* handle) : value{handle} {}
    Passed(double real) : value{.real = real} {}
    template <class T>
    requires(std::is_integral_v<T> || std::is_enum_v<T>) Passed(T integer)
        : value{.integer = static_cast<int64_t>(integer)} {}

    Argument* argument = nullptr;
    Value value;
  };

  explicit Case(CaseOptions options = {}) : options_(std::move(options)), random_(options_.seed) {}

  void SetSubject(Subject subject) { subject_ = std::move(subject); }
  const Phases& phases() const { return subject_.phases; }
  aclDataType dtype() const { return subject_.dtype; }
  const Dims& shape() const { return subject_.shape; }
  int rank() const { return static_cast<int>(shape().size()); }

  Argument& Input(const std::string& name, aclDataType dtype, const Dims& shape, Interval values = {});
  Argument& Output(const std::string& name, aclDataType dtype, const Dims& shape);
  Argument& Updated(const std::string& name, aclDataType dtype, const Dims& shape, Interval values = {});
  // Wraps one of the three above.
  Argument& Optional(Argument& argument);
  // For one that may be null, but is given.
  static Argument& Nullable(Argument& argument) {
    argument.required = false;
    return argument;
  }
  Argument& List(const char* name, std::vector<Argument*> members);
  Argument& Scalar(const char* name, double value, aclDataType dtype = ACL_DOUBLE);
  Argument& Integer(const char* name, int64_t value);
  Argument& IntArray(const char* name, const Dims& values);
  Argument& FloatArray(const char* name, const std::vector<float>& values);
  Argument& Text(const char* name, const char* literal);
  // A mask that is on for the outputs that are present.
  Argument& MaskOf(const char* name, const std::vector<const Argument*>& outputs);
  // For operators that refuse strides.
  void KeepContiguous() { keep_contiguous_ = true; }
  void LayOut(const std::string& name, const TensorSpec& layout) {
    options_.layouts.emplace_back(name, layout);
  }

  // The subject's operator, or another.
  void Call(std::vector<Passed> arguments);
  template <class... Args>
  void Call(Phases phases, Args&&... args) {
    subject_.phases = std::move(phases);
    Call({Passed(args)...});
  }
  void Reference(std::function<void()> reference) { reference_ = std::move(reference); }

  int64_t Draw(int64_t lowest, int64_t highest) {
    return lowest + static_cast<int64_t>(random_() % (highest - lowest + 1));
  }
  template <class T>
  T Pick(std::initializer_list<T> choices) {
    return choices.begin()[Draw(0, std::ssize(choices) - 1)];
  }
  template <class T>
  T Pick(const std::vector<T>& choices) {
    return choices[Draw(0, std::ssize(choices) - 1)];
  }
  // The same, but a plain case takes the first.
  template <class T>
  T Vary(std::initializer_list<T> choices) {
    return options_.plain ? *choices.begin() : Pick(choices);
  }
  // Never in a plain case, nor in one whose output must match an input to take its memory.
  bool OnceIn(int64_t times) { return !options_.plain && options_.in_place.empty() && Draw(1, times) == 1; }
  // The setting of that name, or else what was drawn.
  Dims Setting(const char* name, const Dims& drawn) const;
  int64_t Setting(const char* name, int64_t drawn) const { return Setting(name, Dims{drawn})[0]; }

  Argument& operator[](const std::string& name);
  std::deque<Argument>& arguments() { return arguments_; }
  void ForEachBuffer(void (Buffer::*action)() const) const;
  // The seed and every argument's form: what it takes to repeat a failure.
  std::string Describe() const;

  aclnnStatus Plan(uint64_t* size, aclOpExecutor** executor) const;
  Phases::Launch launch() const { return phases().launch; }
  // Fills in what is expected, from the tensors' present values.
  void ComputeReference();
  // The first element that is not as expected, or "".
  std::string FirstMismatch() const;

 private:
  Argument& AddTensor(const std::string& name, Argument::Role role, aclDataType dtype, const Dims& shape,
                      Interval values);
  TensorSpec ChooseLayout(const Argument& argument, aclDataType dtype, const Dims& shape);
  void Fill(const Tensor& tensor, Interval values);

  CaseOptions options_;
  std::mt19937_64 random_;
  Subject subject_;
  bool keep_contiguous_ = false;
  std::deque<Argument> arguments_;
  std::vector<Passed> passed_;
  mutable std::vector<Value> values_;  // kept, so that timing a small call times no allocation
  std::function<void()> reference_;
};

}  // namespace foothill::test
