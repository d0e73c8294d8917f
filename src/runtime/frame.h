// Plans hold geometry but no addresses, so that one plan can be launched many times. A Frame supplies the
// addresses.
#pragma once

#include <boost/container/small_vector.hpp>
#include <cstddef>
#include <cstdint>

#include "core/convert.h"
#include "core/dtype.h"

namespace foothill {

// An element of a tensor argument, of the workspace or of the executor's constants. By default, an absent
// optional argument.
struct Operand {
  static constexpr int kAbsent = -1;
  static constexpr int kWorkspace = 0;
  static constexpr int kConstants = 1;
  static constexpr int kFirstArgument = 2;

  explicit operator bool() const { return slot != kAbsent; }

  Operand Advanced(int64_t elements) const {
    const BitPosition position = PositionOf(dtype, elements, bit);
    return {slot, byte_offset + position.byte, dtype, position.bit};
  }

  int slot = kAbsent;
  int64_t byte_offset = 0;
  aclDataType dtype = ACL_DT_UNDEFINED;
  int bit = 0;  // where an element of a packed type starts in its byte
};

// Workspace that a plan has booked for elements of T.
template <class T>
struct Scratch {
  Operand operand;
};

class Frame {
 public:
  using Addresses = boost::container::small_vector<std::byte*, 8>;

  explicit Frame(Addresses addresses) : addresses_(std::move(addresses)) {}

  // Null for an absent operand.
  template <class T = void>
  T* Get(const Operand& operand) const {
    return operand ? reinterpret_cast<T*>(addresses_[operand.slot] + operand.byte_offset) : nullptr;
  }

  // Starts `offset` elements after the operand.
  Matrix MatrixAt(const Operand& operand, int64_t offset, int64_t column_stride = 1,
                  int64_t row_stride = 0) const {
    return {Get<char>(operand) + offset * ElementSize(operand.dtype), operand.dtype, column_stride,
            row_stride};
  }

  // Whether the launch gave up an expendable output; see Planner::DropIfOverlapping.
  bool WasDropped(const Operand& operand) const { return addresses_[operand.slot] == nullptr; }

  template <class T>
  T* Get(const Scratch<T>& scratch) const {
    return Get<T>(scratch.operand);
  }

 private:
  Addresses addresses_;
};

}  // namespace foothill
