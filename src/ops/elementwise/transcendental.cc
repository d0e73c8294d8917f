// Exponentials, logarithms and trigonometry.
#include "aclnnop/aclnn_acos.h"
#include "aclnnop/aclnn_atan.h"
#include "aclnnop/aclnn_cos.h"
#include "aclnnop/aclnn_erf.h"
#include "aclnnop/aclnn_exp.h"
#include "aclnnop/aclnn_log.h"
#include "aclnnop/aclnn_sin.h"
#include "aclnnop/aclnn_tanh.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/elementwise/transcendental.cc"
#include <hwy/foreach_target.h>

#include "ops/elementwise/engine/map-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE::formulas {
namespace {

struct Exp : Unary<> {
  static HWY_INLINE Floats Apply(Floats x) { return math::Exp(x); }
};

struct Log : Unary<> {
  static HWY_INLINE Floats Apply(Floats x) { return math::Log(x); }
};

struct Sin : Unary<> {
  static HWY_INLINE Floats Apply(Floats x) { return math::Sin(x); }
};

struct Cos : Unary<> {
  static HWY_INLINE Floats Apply(Floats x) { return math::Cos(x); }
};

struct Tanh : Unary<> {
  static HWY_INLINE Floats Apply(Floats x) { return math::Tanh(x); }
};

struct Atan : Unary<> {
  static HWY_INLINE Floats Apply(Floats x) { return math::Atan(x); }
};

struct Acos : Unary<> {
  static HWY_INLINE Floats Apply(Floats x) { return math::Acos(x); }
};

struct Erf : Unary<> {
  static HWY_INLINE Floats Apply(Floats x) { return math::Erf(x); }
};

}  // namespace
}  // namespace foothill::HWY_NAMESPACE::formulas
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
using namespace foothill;

FOOTHILL_UNARY(Exp)
FOOTHILL_UNARY(Log)
FOOTHILL_UNARY(Sin)
FOOTHILL_UNARY(Cos)
FOOTHILL_UNARY(Tanh)
FOOTHILL_UNARY(Atan)
FOOTHILL_UNARY(Acos)
FOOTHILL_UNARY(Erf)
#endif
