// What an operator project's host code includes. See docs/operator-projects.md.
#pragma once

// Hosts use these without including them.
#include <algorithm>
#include <cstring>
#include <map>
#include <string>
#include <vector>

#include "../graph/tensor.h"
#include "op_def.h"
#include "tilingdata_base.h"

#ifdef FOOTHILL_OPERATOR_HOST
#include "../detail/registry.h"

#define FOOTHILL_PASTE_NOW(a, b) a##b
#define FOOTHILL_PASTE(a, b) FOOTHILL_PASTE_NOW(a, b)

#define OP_ADD(Op, ...)                                                                      \
  static const bool foothill_operator_##Op = ::foothill::ascendc::OperatorRegistration::Add( \
      {#Op, __FILE__, __LINE__, []() -> ::ops::OpDef* { return new Op(#Op); }})
#define IMPL_OP(Op)                                                                                         \
  static const ::foothill::ascendc::Implementation& FOOTHILL_PASTE(foothill_implementation_, __COUNTER__) = \
      ::foothill::ascendc::Implementation::Of(#Op)
#else
// A kernel may come by this header too.
#define OP_ADD(Op, ...) static_assert(sizeof(Op) > 0, "")
#endif

#define IMPL_OP_OPTILING(Op) IMPL_OP(Op)
#define IMPL_OP_INFERSHAPE(Op) IMPL_OP(Op)
#define DEVICE_IMPL_OP_OPTILING(Op) IMPL_OP(Op)
