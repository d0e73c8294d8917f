// What comes before a kernel's source when foothill-opbuild compiles it.
#pragma once

#define FOOTHILL_OPERATOR_KERNEL
// These hide launch wrappers that are never called, and often do not compile.
#define ASCENDC_CPU_DEBUG 1
#define __CCE_KT_TEST__ 1

#include "../graph/types.h"
#include "../kernel_operator.h"

// One build serves every key, so in #if this is an error.
#define TILING_KEY_VAR (::foothill::ascendc::TilingKey())

namespace foothill::ascendc {

// Kernels may declare their parameters as pointers of any type.
struct GmAddress {
  template <class T>
  operator T*() const {
    return reinterpret_cast<T*>(address);
  }
  uint8_t* address;
};

}  // namespace foothill::ascendc
