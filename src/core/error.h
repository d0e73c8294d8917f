#pragma once

#include <cstdint>
#include <exception>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "acl/acl_base.h"

namespace foothill {

// The one exception that Foothill throws. The C boundary returns its code and keeps its message.
class Error : public std::exception {
 public:
  Error(int32_t code, std::string message) : code_(code), message_(std::move(message)) {}

  int32_t code() const { return code_; }
  const char* what() const noexcept override { return message_.c_str(); }

 private:
  int32_t code_;
  std::string message_;
};

// Describes the exception being handled, whatever its type.
Error CurrentError();

void AppendTo(std::string& text, const char* part);
void AppendTo(std::string& text, std::string_view part);
void AppendTo(std::string& text, int64_t number);
void AppendTo(std::string& text, uint64_t number);
void AppendTo(std::string& text, double number);
void AppendTo(std::string& text, const void* address);
void AppendTo(std::string& text, aclDataType dtype);
void AppendTo(std::string& text, aclFormat format);

template <class Integer>
requires std::is_integral_v<Integer>
void AppendTo(std::string& text, Integer number) {
  AppendTo(text, static_cast<std::conditional_t<std::is_signed_v<Integer>, int64_t, uint64_t>>(number));
}

template <class Shape>
requires std::is_same_v<typename Shape::value_type, int64_t>
void AppendTo(std::string& text, const Shape& shape) {
  text += '[';
  for (size_t i = 0; i < shape.size(); ++i) AppendTo(text += i > 0 ? ", " : "", shape[i]);
  text += ']';
}

template <class... Parts>
std::string Concat(const Parts&... parts) {
  std::string text;
  (AppendTo(text, parts), ...);
  return text;
}

namespace internal {
// By value, so that literals of every length share one instantiation.
template <class Part>
using Decayed = std::conditional_t<std::is_array_v<Part>, const char*, const Part&>;

template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void Throw(int32_t code, Parts... parts) {
  throw Error(code, Concat(parts...));
}
}  // namespace internal

template <class... Parts>
[[noreturn]] inline void Fail(int32_t code, const Parts&... parts) {
  internal::Throw<internal::Decayed<Parts>...>(code, parts...);
}

// The message is put together only on failure.
template <class... Parts>
inline void Check(bool condition, int32_t code, const Parts&... parts) {
  if (!condition) internal::Throw<internal::Decayed<Parts>...>(code, parts...);
}

}  // namespace foothill
