#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "support/phases.h"
#include "support/real.h"
#include "support/tensor.h"

namespace foothill::test {

// One named argument of a call and, for an output, what it should hold afterwards.
struct Argument {
  enum class Role { kInput, kOutput, kUpdated };

  explicit operator bool() const { return tensor != nullptr; }
  aclDataType dtype() const { return tensor->dtype(); }
  const Dims& shape() const { return tensor->spec().shape; }
  int64_t count() const { return tensor->count(); }

  // For references. An absent tensor reads as `absent`.
  double operator[](int64_t index) const { return tensor->Get(index); }
  double Or(double absent, int64_t index) const { return tensor ? tensor->Get(index) : absent; }
  int64_t Integer(int64_t index) const { return ToInteger(dtype(), tensor->GetBits(index)); }
  // The element at these coordinates, to which the tensor broadcasts.
  int64_t IndexOf(const Dims& at) const;
  Bits BitsAt(const Dims& at) const { return tensor->GetBits(IndexOf(at)); }

  // Each says what an output should hold, and is ignored if it is absent. Elements after the last that gets a
  // value must stay as they are. Integers and moved data are compared as bits, since a double would lose
  // some.
  void Expect(int64_t index, Real value);
  void ExpectBits(int64_t index, Bits bits);
  void ExpectInteger(int64_t index, int64_t value) { ExpectBits(index, FromInteger(dtype(), value)); }
  int64_t expected_count() const { return std::max(std::ssize(expected), std::ssize(expected_bits)); }
  void ForgetExpectations();
  // The first element that is not as expected, or "".
  std::string FirstMismatch() const;

  // What to pass for it.
  Value Pass();

  std::string name;
  Kind kind = Kind::kTensor;
  Role role = Role::kInput;
  bool required = true;
  bool is_member = false;  // of a list

  std::unique_ptr<Tensor> tensor;
  std::vector<Argument*> members;
  Dims entries;  // of an integer array
  Value number;
  std::shared_ptr<const void> value;  // the handle of anything else
  Dims handle_entries;                // what that was made from
  // These stand in while a test spoils the argument.
  const Tensor* replacement = nullptr;
  std::optional<const void*> substitute;

  Reals expected;
  std::vector<Bits> expected_bits;
  bool checks_sign_of_zero = false;

  // For the memory floor, where an operator need not read or write a tensor in full, once.
  std::optional<double> share_read;
  std::optional<double> share_written;
};

}  // namespace foothill::test
