// How a kernel reads its tiling struct and its tiling key.
#pragma once

#include "engine.h"

namespace foothill::ascendc {

template <class Tiling>
Tiling LoadTiling(const void* source, size_t offset, FOOTHILL_CALL_SITE) {
  Tiling tiling;
  ReadTiling({"GET_TILING_DATA", site}, &tiling, source, offset, sizeof(Tiling));
  return tiling;
}

}  // namespace foothill::ascendc

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and declared names.
#ifndef GET_TILING_DATA_WITH_STRUCT
#define GET_TILING_DATA_WITH_STRUCT(Struct, name, source) \
  [[maybe_unused]] Struct name = ::foothill::ascendc::LoadTiling<Struct>(source, 0)
#endif
#define GET_TILING_DATA_MEMBER(Struct, member, name, source) \
  [[maybe_unused]] auto name =                               \
      ::foothill::ascendc::LoadTiling<decltype(Struct::member)>(source, offsetof(Struct, member))

// Some kernels define GET_TILING_DATA themselves, so ours waits on the preprocessor's macro stack until a
// struct has been named.
#ifdef GET_TILING_DATA
#define FOOTHILL_REVEAL_GET_TILING_DATA
#else
#define GET_TILING_DATA(name, source) GET_TILING_DATA_WITH_STRUCT(FoothillDefaultTiling, name, source)
#pragma push_macro("GET_TILING_DATA")
#if !defined(FOOTHILL_TILING_HEADER) && !defined(FOOTHILL_TILING_STRUCT)
#undef GET_TILING_DATA
#endif
#define FOOTHILL_REVEAL_GET_TILING_DATA \
  _Pragma("pop_macro(\"GET_TILING_DATA\")") _Pragma("push_macro(\"GET_TILING_DATA\")")
#endif

#define REGISTER_TILING_DEFAULT(Struct) \
  FOOTHILL_REVEAL_GET_TILING_DATA using FoothillDefaultTiling [[maybe_unused]] = Struct
#define REGISTER_TILING_FOR_TILINGKEY(condition, Struct) static_assert(sizeof(Struct) > 0)
// NOLINTEND(bugprone-macro-parentheses)

#ifndef TILING_KEY_IS
#if defined(FOOTHILL_OPERATOR_KERNEL)
#define TILING_KEY_IS(key)           \
  (::foothill::ascendc::TilingKeyIs( \
      {"TILING_KEY_IS", ::foothill::ascendc::CallSite::Here(__FILE__, __LINE__)}, key))
#elif defined(TILING_KEY_VAR)
#define TILING_KEY_IS(key) (TILING_KEY_VAR == (key))
#else
#define TILING_KEY_IS(key) (::foothill::ascendc::TilingKey() == static_cast<uint64_t>(key))
#endif
#endif

// foothill-opbuild gives a kernel its host's tiling structs. Elsewhere, these two options do.
#ifdef FOOTHILL_TILING_HEADER
#include FOOTHILL_TILING_HEADER
namespace optiling {}
using namespace optiling;
#endif
#if defined(FOOTHILL_TILING_STRUCT)
#define FoothillDefaultTiling FOOTHILL_TILING_STRUCT
#undef REGISTER_TILING_DEFAULT
#define REGISTER_TILING_DEFAULT(Struct) static_assert(sizeof(Struct) > 0)
#elif defined(FOOTHILL_TILING_HEADER)
using FoothillDefaultTiling = decltype(FoothillRegisteredTiling(std::true_type(), {}));
#endif
