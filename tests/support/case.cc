#include "support/case.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>
#include <sstream>
#include <stdexcept>

#include "support/element.h"

namespace foothill::test {
namespace {

// Half a unit in the last place, plus 1e-5 of the terms' magnitudes.
bool IsAccurate(aclDataType dtype, double actual, Real expected) {
  if (std::isnan(expected.value)) return std::isnan(actual);
  if (std::isinf(expected.value)) return actual == expected.value;
  const double slack = 1e-5 * expected.magnitude;
  if (std::isinf(actual)) return Rounded(dtype, expected.value + std::copysign(slack, actual)) == actual;
  const double unit = UnitInLastPlace(dtype, std::abs(expected.value) + slack);
  return std::abs(actual - expected.value) <= unit / 2 + slack;
}

}  // namespace

TensorSpec Case::ChooseLayout(const Argument& argument, aclDataType dtype, const Dims& shape) {
  for (const auto& [name, layout] : options_.layouts) {
    if (name == argument.name) return {dtype, shape, layout.strides, layout.offset, layout.format};
  }
  TensorSpec spec{dtype, shape, DenseStrides(shape)};
  if (!options_.random_layouts) return spec;
  spec.offset = Pick<int64_t>({0, 0, 1, 4, 13});
  if (shape.empty() || keep_contiguous_) return spec;

  std::vector<int> order(shape.size());
  std::iota(order.begin(), order.end(), 0);
  if (Draw(0, 3) == 0) std::shuffle(order.begin(), order.end(), random_);
  Dims padded = shape;
  const auto some_dim = [&] { return Draw(0, std::ssize(shape) - 1); };
  if (Draw(0, 3) == 0) padded[some_dim()] += Draw(1, 5);
  spec.strides = DenseStrides(padded, order);

  const int64_t oddity = Draw(0, 11);
  const bool shares_memory = std::any_of(options_.in_place.begin(), options_.in_place.end(),
                                         [&](const auto& pair) { return pair.second == argument.name; });
  if (oddity == 0)
    std::for_each(spec.strides.begin(), spec.strides.end(), [](int64_t& stride) { stride *= 2; });
  if (oddity == 1) spec.strides[some_dim()] *= -1;
  if (oddity == 2 && argument.role == Argument::Role::kInput && !shares_memory) spec.strides[some_dim()] = 0;
  for (size_t dim = 0; dim < shape.size(); ++dim) {
    if (shape[dim] == 1 && Draw(0, 1) == 0) spec.strides[dim] = Draw(0, 1000);
  }
  return spec;
}

Argument& Case::AddTensor(const char* name, Argument::Role role, aclDataType dtype, const Dims& shape,
                          Interval values) {
  Argument& argument = arguments_.emplace_back();
  argument.name = name;
  argument.role = role;
  for (const auto& [output, input] : options_.in_place) {
    if (output != name) continue;
    argument.tensor = std::make_unique<Tensor>((*this)[input].tensor.get());
    return argument;
  }

  const Memory guarded = Pick({Memory::kEndsAtGuard, Memory::kEndsAtGuard, Memory::kStartsAtGuard});
  argument.tensor = std::make_unique<Tensor>(ChooseLayout(argument, dtype, shape),
                                             options_.on_device ? Memory::kDevice : guarded);
  const Buffer& buffer = argument.tensor->buffer();
  // All ones is NaN in every float type, so stray reads and missing writes both show.
  std::memset(buffer.data(), 0xFF, buffer.size());
  if (role == Argument::Role::kOutput) return argument;

  const auto draw = [&] {
    return values.lowest + static_cast<double>(random_() >> 11) * 0x1p-53 * (values.highest - values.lowest);
  };
  const int64_t count = argument.tensor->count();
  const int64_t size = SizeOf(dtype);
  // Large dense tensors repeat a prime number of values, which is quicker and lines up with no shape.
  constexpr int64_t kPeriod = 262147;
  if (count > kPeriod && buffer.size() == count * size) {
    for (int64_t i = 0; i < kPeriod; ++i) Encode(dtype, draw(), buffer.data() + i * size);
    for (int64_t i = kPeriod; i < count; i += kPeriod)
      std::memcpy(buffer.data() + i * size, buffer.data(), std::min(kPeriod, count - i) * size);
  } else {
    for (int64_t i = 0; i < count; ++i) argument.tensor->Set(i, draw());
  }
  return argument;
}

Argument& Case::Input(const char* name, aclDataType dtype, const Dims& shape, Interval values) {
  return AddTensor(name, Argument::Role::kInput, dtype, shape, values);
}

Argument& Case::Output(const char* name, aclDataType dtype, const Dims& shape) {
  return AddTensor(name, Argument::Role::kOutput, dtype, shape, {});
}

Argument& Case::Updated(const char* name, aclDataType dtype, const Dims& shape, Interval values) {
  return AddTensor(name, Argument::Role::kUpdated, dtype, shape, values);
}

Argument& Case::Optional(Argument& argument) {
  argument.required = false;
  const bool listed = std::count(options_.absent.begin(), options_.absent.end(), argument.name) > 0;
  if (listed || (options_.random_absences && Draw(0, 3) == 0)) argument.tensor = nullptr;
  return argument;
}

Argument& Case::Scalar(const char* name, double value, aclDataType dtype) {
  uint64_t element = 0;
  Encode(dtype, value, &element);
  return arguments_.emplace_back(
      Argument{.name = name, .value = {aclCreateScalar(&element, dtype), aclDestroyScalar}});
}

Argument& Case::IntArray(const char* name, const Dims& values) {
  return arguments_.emplace_back(
      Argument{.name = name, .value = {aclCreateIntArray(values.data(), values.size()), aclDestroyIntArray}});
}

Argument& Case::MaskOf(const char* name, const std::vector<const Argument*>& outputs) {
  std::array<bool, 8> mask{};
  for (size_t i = 0; i < outputs.size(); ++i) mask.at(i) = static_cast<bool>(*outputs[i]);
  return arguments_.emplace_back(Argument{
      .name = name, .value = {aclCreateBoolArray(mask.data(), outputs.size()), aclDestroyBoolArray}});
}

Argument::Handle Case::Pass(Argument* argument) {
  return {
      argument->substitute.value_or(argument->tensor ? argument->tensor->handle() : argument->value.get())};
}

Argument& Case::operator[](const std::string& name) {
  for (Argument& argument : arguments_) {
    if (argument.name == name) return argument;
  }
  throw std::logic_error("the case has no argument called " + name);
}

void Case::ForEachBuffer(void (Buffer::*action)() const) const {
  for (const Argument& argument : arguments_) {
    if (argument) (argument.tensor->buffer().*action)();
  }
}

std::string Case::Describe() const {
  std::ostringstream text;
  text << "seed " << options_.seed;
  for (const Argument& argument : arguments_) {
    if (!argument) continue;
    const TensorSpec& spec = argument.tensor->spec();
    text << "\n  " << argument.name << ": dtype " << spec.dtype << ", shape " << ToText(spec.shape)
         << ", strides " << ToText(spec.strides) << ", offset " << spec.offset;
  }
  return text.str();
}

void Case::ComputeReference() {
  for (Argument& argument : arguments_) argument.expected.clear();
  reference_();
}

std::string Case::FirstMismatch() const {
  for (const Argument& argument : arguments_) {
    if (argument && argument.role == Argument::Role::kOutput &&
        std::ssize(argument.expected) != argument.tensor->count()) {
      return "the reference does not cover " + argument.name;
    }
    for (int64_t i = 0; i < std::ssize(argument.expected); ++i) {
      if (IsAccurate(argument.tensor->dtype(), argument[i], argument.expected[i])) continue;
      std::ostringstream text;
      text.precision(10);
      text << argument.name << "[" << i << "] is " << argument[i] << ", but should be "
           << argument.expected[i].value;
      return text.str();
    }
  }
  return "";
}

}  // namespace foothill::test
