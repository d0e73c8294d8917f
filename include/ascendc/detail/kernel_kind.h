// Which kinds of core run a kernel, and which kind this one is. docs/ascendc-cube.md says how that is found.
#pragma once

#include "engine.h"

namespace foothill::ascendc {

// One for each source file. Templates that only a cube core may use set it before main, by naming
// kIsCubeCode, so that a kernel in any other file is known to be for vector cores.
[[maybe_unused]] static bool source_has_cube_code = false;
template <class T, bool kIsCube = true>
static const bool kIsCubeCode = kIsCube && (source_has_cube_code = true);

#define FOOTHILL_ASK(name, fact)                                                                  \
  ::foothill::ascendc::AskOfCore({name, ::foothill::ascendc::CallSite::Here(__FILE__, __LINE__)}, \
                                 ::foothill::ascendc::CoreFact::fact,                             \
                                 ::foothill::ascendc::source_has_cube_code)

// A constant on the card, where the source is compiled for each kind. Here it is one only where it must be.
template <const bool& kHasCubeCode>
struct CoreTypeVariable {
  constexpr operator int32_t() const {
#ifdef __DAV_C220_CUBE__
    return AscendC::AIC;
#else
    if (__builtin_is_constant_evaluated()) return AscendC::AIV;
    return AskOfCore({"g_coreType", CallSite::Here("", 0)}, CoreFact::kIsCube, kHasCubeCode) != 0
               ? AscendC::AIC
               : AscendC::AIV;
#endif
  }
};

}  // namespace foothill::ascendc

namespace AscendC {

// Static, since each file has its own source_has_cube_code.
static inline int64_t GetSubBlockIdx(FOOTHILL_CALL_SITE) {
  return engine_::AskOfCore({"GetSubBlockIdx", site}, engine_::CoreFact::kSubBlock,
                            engine_::source_has_cube_code);
}
static inline int64_t GetSubBlockNum(FOOTHILL_CALL_SITE) {
  return engine_::AskOfCore({"GetSubBlockNum", site}, engine_::CoreFact::kSubBlocks,
                            engine_::source_has_cube_code);
}
static inline int64_t GetTaskRation(FOOTHILL_CALL_SITE) {
  return engine_::AskOfCore({"GetTaskRation", site}, engine_::CoreFact::kSubBlocks,
                            engine_::source_has_cube_code);
}

}  // namespace AscendC

[[maybe_unused]] constexpr foothill::ascendc::CoreTypeVariable<foothill::ascendc::source_has_cube_code>
    g_coreType;

#define ASCEND_IS_AIC (FOOTHILL_ASK("ASCEND_IS_AIC", kIsCube) != 0)
#define ASCEND_IS_AIV (FOOTHILL_ASK("ASCEND_IS_AIV", kIsCube) == 0)
#define ASCEND_IS_NOT_AIC ASCEND_IS_AIV
#define ASCEND_IS_NOT_AIV ASCEND_IS_AIC

#define FOOTHILL_DECLARE_KIND(name, type, is_for_key, key)                                                 \
  (static_cast<void>(::foothill::ascendc::kIsCubeCode < void,                                              \
                     (type) != KERNEL_TYPE_AIV_ONLY && (type) != KERNEL_TYPE_MIX_AIV_1_0 >),               \
   ::foothill::ascendc::DeclareKind({name, ::foothill::ascendc::CallSite::Here(__FILE__, __LINE__)}, type, \
                                    is_for_key, key))
#define KERNEL_TASK_TYPE_DEFAULT(type) FOOTHILL_DECLARE_KIND("KERNEL_TASK_TYPE_DEFAULT", type, false, 0)
#define KERNEL_TASK_TYPE(key, type) FOOTHILL_DECLARE_KIND("KERNEL_TASK_TYPE", type, true, key)
