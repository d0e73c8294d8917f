#include "core/error.h"

#include <array>
#include <cstdio>
#include <new>
#include <system_error>

#include "core/dtype.h"

namespace foothill {

Error CurrentError() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return {ACL_ERROR_BAD_ALLOC, "out of memory"};  // Short enough for a string to hold without allocating.
  } catch (const std::system_error& error) {
    return {ACL_ERROR_RT_RESOURCE_ALLOC_FAIL, Concat("the system refused a resource: ", error.what())};
  } catch (const std::exception& error) {
    return {ACL_ERROR_INTERNAL_ERROR, Concat("unexpected exception: ", error.what())};
  } catch (...) {
    return {ACL_ERROR_INTERNAL_ERROR, "unexpected exception of unknown type"};
  }
}

void AppendTo(std::string& text, const char* part) { text += part; }
void AppendTo(std::string& text, std::string_view part) { text += part; }
void AppendTo(std::string& text, int64_t number) { text += std::to_string(number); }
void AppendTo(std::string& text, uint64_t number) { text += std::to_string(number); }

void AppendTo(std::string& text, double number) {
  std::array<char, 32> digits{};
  std::snprintf(digits.data(), digits.size(), "%g", number);
  text += digits.data();
}

void AppendTo(std::string& text, const void* address) {
  std::array<char, 32> digits{};
  std::snprintf(digits.data(), digits.size(), "%p", address);
  text += address != nullptr ? digits.data() : "null";
}

void AppendTo(std::string& text, aclDataType dtype) {
  const char* name = DTypeName(dtype);
  text += name != nullptr ? name : Concat("unknown (", static_cast<int>(dtype), ")");
}

void AppendTo(std::string& text, aclFormat format) {
  const char* name = FormatName(format);
  text += name != nullptr ? name : Concat("unknown (", static_cast<int>(format), ")");
}

}  // namespace foothill
