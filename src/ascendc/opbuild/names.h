// From an operator's definition to the names of its files, types and macros.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace foothill::tools {

bool IsIdentifier(std::string_view name);
// FooBarV2 gives foo_bar_v2, and BEVPool bev_pool.
std::string SnakeName(std::string_view name);
std::string Capitals(std::string_view name);

struct ElementType {
  int32_t number;
  const char* name;       // after DT_
  const char* in_kernel;  // Null if kernels have no type for it.
};
struct TensorFormat {
  int32_t number;
  const char* name;  // after FORMAT_
};

std::span<const ElementType> ElementTypes();
std::span<const TensorFormat> TensorFormats();
// Null for an unknown number.
const ElementType* FindType(int32_t number);

}  // namespace foothill::tools
