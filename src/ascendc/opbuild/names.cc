#include "names.h"

#include <algorithm>
#include <cctype>

#include "ascendc/graph/types.h"

namespace foothill::tools {
namespace {

constexpr ElementType kTypes[] = {
    {ge::DT_FLOAT, "FLOAT", "float"},
    {ge::DT_FLOAT16, "FLOAT16", "half"},
    {ge::DT_INT8, "INT8", "int8_t"},
    {ge::DT_INT32, "INT32", "int32_t"},
    {ge::DT_UINT8, "UINT8", "uint8_t"},
    {ge::DT_INT16, "INT16", "int16_t"},
    {ge::DT_UINT16, "UINT16", "uint16_t"},
    {ge::DT_UINT32, "UINT32", "uint32_t"},
    {ge::DT_INT64, "INT64", "int64_t"},
    {ge::DT_UINT64, "UINT64", "uint64_t"},
    {ge::DT_DOUBLE, "DOUBLE", "double"},
    {ge::DT_BOOL, "BOOL", "bool"},
    {ge::DT_STRING, "STRING", nullptr},
    {ge::DT_COMPLEX64, "COMPLEX64", "int64_t"},
    {ge::DT_COMPLEX128, "COMPLEX128", nullptr},
    {ge::DT_BF16, "BF16", "bfloat16_t"},
    {ge::DT_INT4, "INT4", "AscendC::int4b_t"},
    {ge::DT_UINT1, "UINT1", "uint8_t"},
    {ge::DT_COMPLEX32, "COMPLEX32", "int32_t"},
    {ge::DT_HIFLOAT8, "HIFLOAT8", nullptr},
    {ge::DT_FLOAT8_E5M2, "FLOAT8_E5M2", nullptr},
    {ge::DT_FLOAT8_E4M3FN, "FLOAT8_E4M3FN", nullptr},
    {ge::DT_FLOAT8_E8M0, "FLOAT8_E8M0", nullptr},
    {ge::DT_FLOAT4_E2M1, "FLOAT4_E2M1", nullptr},
    {ge::DT_FLOAT4_E1M2, "FLOAT4_E1M2", nullptr},
};
constexpr TensorFormat kFormats[] = {
    {ge::FORMAT_NCHW, "NCHW"},
    {ge::FORMAT_NHWC, "NHWC"},
    {ge::FORMAT_ND, "ND"},
    {ge::FORMAT_NC1HWC0, "NC1HWC0"},
    {ge::FORMAT_FRACTAL_Z, "FRACTAL_Z"},
    {ge::FORMAT_HWCN, "HWCN"},
    {ge::FORMAT_NDHWC, "NDHWC"},
    {ge::FORMAT_FRACTAL_NZ, "FRACTAL_NZ"},
    {ge::FORMAT_NCDHW, "NCDHW"},
    {ge::FORMAT_DHWCN, "DHWCN"},
    {ge::FORMAT_NDC1HWC0, "NDC1HWC0"},
    {ge::FORMAT_NCL, "NCL"},
};

bool IsUpper(char c) { return c >= 'A' && c <= 'Z'; }
bool IsLower(char c) { return c >= 'a' && c <= 'z'; }
bool IsDigit(char c) { return c >= '0' && c <= '9'; }

}  // namespace

bool IsIdentifier(std::string_view name) {
  return !name.empty() && !IsDigit(name[0]) && std::all_of(name.begin(), name.end(), [](char c) {
    return IsUpper(c) || IsLower(c) || IsDigit(c) || c == '_';
  });
}

std::string SnakeName(std::string_view name) {
  std::string snake;
  for (size_t i = 0; i < name.size(); ++i) {
    const bool ends_capitals = i > 0 && IsUpper(name[i - 1]) && i + 1 < name.size() && IsLower(name[i + 1]);
    if (IsUpper(name[i]) && i > 0 && (IsLower(name[i - 1]) || IsDigit(name[i - 1]) || ends_capitals))
      snake += '_';
    snake += static_cast<char>(std::tolower(name[i]));
  }
  return snake;
}

std::string Capitals(std::string_view name) {
  std::string capitals(name);
  for (char& c : capitals) c = static_cast<char>(std::toupper(c));
  return capitals;
}

std::span<const ElementType> ElementTypes() { return kTypes; }
std::span<const TensorFormat> TensorFormats() { return kFormats; }

const ElementType* FindType(int32_t number) {
  const auto* found = std::find_if(std::begin(kTypes), std::end(kTypes),
                                   [&](const ElementType& type) { return type.number == number; });
  return found != std::end(kTypes) ? found : nullptr;
}

}  // namespace foothill::tools
