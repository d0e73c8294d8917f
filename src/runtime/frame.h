// Plans hold geometry but no addresses, so that one plan can be launched many times. A Frame supplies the
// addresses.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "acl/acl_base.h"

namespace foothill {

// The first element of a tensor argument, or a place in the workspace. By default, an absent optional
// argument.
struct Operand {
  static constexpr int kAbsent = -1;
  static constexpr int kWorkspace = 0;

  explicit operator bool() const { return slot != kAbsent; }

  int slot = kAbsent;
  int64_t byte_offset = 0;
  aclDataType dtype = ACL_DT_UNDEFINED;
};

// Workspace that a plan has booked for elements of T.
template <class T>
struct Scratch {
  Operand operand;
};

class Frame {
 public:
  explicit Frame(std::vector<std::byte*> addresses) : addresses_(std::move(addresses)) {}

  // Null for an absent operand.
  template <class T = void>
  T* Get(const Operand& operand) const {
    return operand ? reinterpret_cast<T*>(addresses_[operand.slot] + operand.byte_offset) : nullptr;
  }

  template <class T>
  T* Get(const Scratch<T>& scratch) const {
    return Get<T>(scratch.operand);
  }

 private:
  std::vector<std::byte*> addresses_;
};

}  // namespace foothill
