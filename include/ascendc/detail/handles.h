// The plain values in which the public templates describe a call to the library. Nothing in
// namespace foothill::ascendc is for kernels to use.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "chip.h"
#include "enums.h"
#include "half.h"

namespace foothill::ascendc {

// Where a call was written. No braced list converts to it, so it never disturbs overload resolution.
class CallSite {
 public:
  static constexpr CallSite Here(const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
    return {Key{}, file, line};
  }
  const char* file;
  int line;

 private:
  enum class Key {};
  constexpr CallSite(Key, const char* file_name, int line_number) : file(file_name), line(line_number) {}
};

// The hidden last parameter of every checked call.
#define FOOTHILL_CALL_SITE ::foothill::ascendc::CallSite site = ::foothill::ascendc::CallSite::Here()

struct Call {
  const char* name;
  CallSite site;
};

template <class T>
struct Identity {
  using type = T;
};
template <class T>
using NotDeduced = typename Identity<T>::type;

template <class...>
inline constexpr bool kNever = false;

enum class Type : uint8_t {
  kInt8,
  kUint8,
  kInt16,
  kUint16,
  kInt32,
  kUint32,
  kInt64,
  kUint64,
  kInt4,
  kHalf,
  kBfloat16,
  kFloat,
};

template <class T>
constexpr Type TypeOf() {
  if constexpr (std::is_same_v<T, float>) {
    return Type::kFloat;
  } else if constexpr (std::is_same_v<T, half>) {
    return Type::kHalf;
  } else if constexpr (std::is_same_v<T, bfloat16_t>) {
    return Type::kBfloat16;
  } else if constexpr (std::is_same_v<T, AscendC::int4b_t>) {
    return Type::kInt4;
  } else {
    static_assert(std::is_integral_v<T>, "the vector unit takes integers, half, bfloat16_t and float");
    return static_cast<Type>(2 * __builtin_ctz(sizeof(T)) + (std::is_signed_v<T> ? 0 : 1));
  }
}
template <class T>
inline constexpr Type kTypeOf = TypeOf<T>();
template <class T>
inline constexpr int64_t kBitsOf = std::is_same_v<T, AscendC::int4b_t> ? 4 : 8 * sizeof(T);

// One element of any type, in the low bytes.
struct Scalar {
  uint64_t bits = 0;
};
template <class T>
Scalar ScalarOf(T value) {
  static_assert(sizeof(T) <= sizeof(uint64_t));
  Scalar scalar;
  __builtin_memcpy(&scalar.bits, &value, sizeof(T));
  return scalar;
}

// The elements that a tensor names.
struct Span {
  uint8_t* data = nullptr;
  int64_t nibbles = 0;       // The tensor's size; negative once it has been advanced past its end.
  bool high_nibble = false;  // Only int4b_t tensors can start in the middle of a byte.

  // Wraps instead of overflowing: a wild offset is reported where it is used.
  void Advance(int64_t elements, int64_t element_bits) {
    const uint64_t step = static_cast<uint64_t>(elements) * static_cast<uint64_t>(element_bits / 4);
    const auto from_byte = static_cast<int64_t>(step + high_nibble);
    data = reinterpret_cast<uint8_t*>(reinterpret_cast<uintptr_t>(data) +
                                      static_cast<uintptr_t>(from_byte >> 1));
    high_nibble = (from_byte & 1) != 0;
    nibbles = static_cast<int64_t>(static_cast<uint64_t>(nibbles) - step);
  }
};

struct LocalView : Span {
  uint32_t buffer_begin = 0;  // The buffer it came from, in bytes from the start of its memory.
  uint32_t buffer_end = 0;
  AscendC::TPosition position = AscendC::TPosition::VECCALC;
};

struct AddressRange {
  uintptr_t begin = 0;
  uintptr_t end = 0;
};

struct GlobalView : Span {
  AddressRange allocation;  // Empty if SetGlobalBuffer's pointer was in none.
  bool sized = false;       // SetGlobalBuffer was given a size.
};

// The lanes that a vector call covers.
struct Lanes {
  enum class Form : uint8_t { kCount, kFirstLanes, kLaneBits, kCoreMask };
  Form form;
  uint64_t low;  // The element count, the number of lanes, or the bits of lanes 0 to 63.
  uint64_t high;
  int64_t repeats;
};
constexpr Lanes Count(int64_t count) { return {Lanes::Form::kCount, static_cast<uint64_t>(count), 0, 0}; }

// A `mask` argument in either spelling, so that each mask form needs one overload.
class Mask {
 public:
  template <class T, std::enable_if_t<std::is_convertible_v<T, uint64_t>, int> = 0>
  constexpr Mask(T lanes) : lanes_{Lanes::Form::kFirstLanes, static_cast<uint64_t>(lanes), 0, 0} {}
  constexpr Mask(const uint64_t* bits) : Mask(bits[0], bits[1]) {}
  constexpr Mask(uint64_t low, uint64_t high) : lanes_{Lanes::Form::kLaneBits, low, high, 0} {}

  constexpr Lanes Repeat(int64_t repeats, bool set_mask = true) const {
    return {set_mask ? lanes_.form : Lanes::Form::kCoreMask, lanes_.low, lanes_.high, repeats};
  }

 private:
  Lanes lanes_;
};

// A UB operand of a vector call. Strides are in blocks, start to start.
struct Operand {
  const LocalView* view = nullptr;  // Null if the call has no such operand.
  Type type = Type::kUint8;
  int64_t block_stride = 1;
  int64_t repeat_stride = 8;
};

}  // namespace foothill::ascendc

namespace AscendC {
// The underscore keeps it clear of the names of kernels that say `using namespace AscendC`.
namespace engine_ = ::foothill::ascendc;
}  // namespace AscendC

// The namespace's name in 2023. It is no alias, because kernels reopen it.
namespace tik2 {
using namespace AscendC;
}
