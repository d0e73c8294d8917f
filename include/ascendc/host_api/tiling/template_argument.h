// Tiling keys that choose the arguments of a template kernel. The host packs one choice into a key, and the
// kernel's build has an instance for every choice that ASCENDC_TPL_SEL allows.
#pragma once

#include <cstddef>
#include <cstdint>

namespace foothill {
namespace ascendc {

constexpr uint64_t PackedKey(uint64_t key) { return key; }
template <class Value, class... Rest>
constexpr uint64_t PackedKey(uint64_t key, Value value, Rest... rest) {
  return PackedKey(((key ^ key >> 29) + static_cast<uint64_t>(value) + 1) * 0x9E3779B97F4A7C15, rest...);
}

}  // namespace ascendc
}  // namespace foothill

#define GET_TPL_TILING_KEY(...) ::foothill::ascendc::PackedKey(0, __VA_ARGS__)

#define ASCENDC_TPL_1_BW 1
#define ASCENDC_TPL_2_BW 2
#define ASCENDC_TPL_4_BW 4
#define ASCENDC_TPL_8_BW 8
// A count of ranges and their ends; single values; or the first and then the second.
#define ASCENDC_TPL_UI_RANGE 0
#define ASCENDC_TPL_UI_LIST 1
#define ASCENDC_TPL_UI_MIX 2

#ifdef FOOTHILL_OPERATOR_KERNEL
#include "../../detail/template_choices.h"

#define ASCENDC_TPL_ARGS_DECL(op, ...)                     \
  struct FoothillTemplateParameters {                      \
    static constexpr const char* kNames[] = {__VA_ARGS__}; \
  };
#define ASCENDC_TPL_DTYPE_DECL(name, ...) #name
#define ASCENDC_TPL_FORMAT_DECL(name, ...) #name
#define ASCENDC_TPL_UINT_DECL(name, ...) #name
#define ASCENDC_TPL_BOOL_DECL(name, ...) #name

#define ASCENDC_TPL_SEL(...)                                                       \
  struct FoothillTemplateChoices {                                                 \
    static constexpr ::foothill::ascendc::Selection kSelections[] = {__VA_ARGS__}; \
  };
#define ASCENDC_TPL_ARGS_SEL(...)  \
  ::foothill::ascendc::Selection { \
    { __VA_ARGS__ }                \
  }
#define ASCENDC_TPL_UINT_SEL(name, ...) ::foothill::ascendc::AllowedValues(#name, __VA_ARGS__)
#define ASCENDC_TPL_DTYPE_SEL(name, ...) \
  ::foothill::ascendc::AllowedValues(#name, ASCENDC_TPL_UI_LIST, __VA_ARGS__)
#define ASCENDC_TPL_FORMAT_SEL ASCENDC_TPL_DTYPE_SEL
#define ASCENDC_TPL_BOOL_SEL ASCENDC_TPL_DTYPE_SEL
#define ASCENDC_TPL_TILING_STRUCT_SEL(Struct) ::foothill::ascendc::AllowedValues()
#define ASCENDC_TPL_KERNEL_TYPE_SEL(type) ::foothill::ascendc::AllowedValues()
#else
#define ASCENDC_TPL_ARGS_DECL(...)
#define ASCENDC_TPL_SEL(...)
#endif
