// The parameter type of a generated launch function where the kernel's own type is unknown to the host.
// Hosts may be C++11.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace foothill {
namespace ascendc {

// Takes the address of a struct, a struct, or a number for a parameter such as a half or an enumeration.
class HostArgument {
 public:
  HostArgument(std::nullptr_t) {}
  template <class T>
  HostArgument(T* address) : address_(address) {}
  template <class T, typename std::enable_if<std::is_class<T>::value, int>::type = 0>
  HostArgument(const T& value) : address_(&value), bytes_(sizeof(T)) {}
  template <class T,
            typename std::enable_if<std::is_arithmetic<T>::value || std::is_enum<T>::value, int>::type = 0>
  HostArgument(T value) : is_number_(true), number_(static_cast<long double>(value)) {}

  template <class T>
  bool Holds() const {
    if (is_number_) return IsNumber<T>::value;
    return std::is_pointer<T>::value || (address_ != nullptr && (bytes_ == 0 || bytes_ == sizeof(T)));
  }
  template <class T>
  T As() const {
    typename std::remove_cv<T>::type value;
    if (is_number_) return Number<T>(IsNumber<T>());
    __builtin_memcpy(static_cast<void*>(&value), std::is_pointer<T>::value ? &address_ : address_,
                     sizeof(value));
    return value;
  }

 private:
  template <class T>
  using IsNumber =
      std::integral_constant<bool, std::is_enum<T>::value || std::is_convertible<long double, T>::value>;

  template <class T>
  T Number(std::true_type) const {
    using Through = typename std::conditional<std::is_enum<T>::value, int64_t, long double>::type;
    return static_cast<T>(static_cast<Through>(number_));
  }
  template <class T>
  T Number(std::false_type) const {
    return T();
  }

  const void* address_ = nullptr;
  size_t bytes_ = 0;
  bool is_number_ = false;
  long double number_ = 0;
};

}  // namespace ascendc
}  // namespace foothill
