#include "support/argument.h"

#include <sstream>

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

template <class T>
void Put(std::vector<T>& values, int64_t count, int64_t index, T value) {
  if (values.empty()) values.reserve(count);
  if (index >= std::ssize(values)) values.resize(index + 1);
  values[index] = value;
}

std::string ToText(Bits bits) {
  std::ostringstream text;
  text << "0x" << std::hex;
  if (bits >> 64 != 0) text << static_cast<uint64_t>(bits >> 64) << ":";
  text << static_cast<uint64_t>(bits);
  return text.str();
}

}  // namespace

int64_t Argument::IndexOf(const Dims& at) const {
  int64_t index = 0;
  const size_t skipped = at.size() - shape().size();
  for (size_t dim = 0; dim < shape().size(); ++dim)
    index = index * shape()[dim] + (shape()[dim] == 1 ? 0 : at[skipped + dim]);
  return index;
}

void Argument::Expect(int64_t index, Real real) {
  if (tensor) Put(expected, count(), index, real);
}

void Argument::ExpectBits(int64_t index, Bits bits) {
  if (tensor) Put(expected_bits, count(), index, bits);
}

void Argument::ForgetExpectations() {
  // Clearing would keep the memory.
  expected = Reals();
  expected_bits = std::vector<Bits>();
}

std::string Argument::FirstMismatch() const {
  if (tensor && role == Role::kOutput && expected_count() != count())
    return "the reference does not cover " + name;
  std::ostringstream text;
  text.precision(10);
  for (int64_t i = 0; i < std::ssize(expected); ++i) {
    const double actual = tensor->Get(i);
    const bool is_wrong_zero = checks_sign_of_zero && expected[i].value == 0 &&
                               (actual != 0 || std::signbit(actual) != std::signbit(expected[i].value));
    if (IsAccurate(dtype(), actual, expected[i]) && !is_wrong_zero) continue;
    text << name << "[" << i << "] is " << actual << ", but should be " << expected[i].value;
    return text.str();
  }
  for (int64_t i = 0; i < std::ssize(expected_bits); ++i) {
    if (tensor->GetBits(i) == expected_bits[i]) continue;
    text << name << "[" << i << "] has the bits " << ToText(tensor->GetBits(i)) << ", but should have "
         << ToText(expected_bits[i]);
    return text.str();
  }
  return "";
}

Value Argument::Pass() {
  if (substitute) return {*substitute};
  if (kind == Kind::kTensor)
    return {replacement != nullptr ? replacement->handle() : (tensor ? tensor->handle() : nullptr)};
  if (kind == Kind::kIntArray && entries != handle_entries) {
    value = {aclCreateIntArray(entries.data(), entries.size()), aclDestroyIntArray};
    handle_entries = entries;
  }
  if (kind == Kind::kList) {
    std::vector<const aclTensor*> handles;
    handles.reserve(members.size());
    for (const Argument* member : members)
      handles.push_back(
          (member->replacement != nullptr ? member->replacement : member->tensor.get())->NewHandle());
    value = {aclCreateTensorList(handles.data(), handles.size()), aclDestroyTensorList};
  }
  return value ? Value{value.get()} : number;
}

}  // namespace foothill::test
