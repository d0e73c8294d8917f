// The element-wise functions of the high-level interface. Those without a vector form are computed in double.
#include <cmath>

#include "ascendc/calls/lane_watch.h"
#include "ascendc/kernels/kernels.h"
#include "core/integer_math.h"

namespace foothill::ascendc {
namespace {

// Tilings that leave the high-level calls to find their own temporary keep about this much UB free.
constexpr int64_t kImplicitTemporaryBytes = 8 << 10;

// The f64 spellings are the ordinary double functions under other symbols. An extern "C" kernel named tanh
// would replace the plain one throughout the process.
double Evaluate(Function function, double a, double b, double beta) {
  switch (function) {
    // clang-format off
    case Function::kTan: return tanf64(a);
    case Function::kAsin: return asinf64(a);
    case Function::kSinh: return sinhf64(a);
    case Function::kCosh: return coshf64(a);
    case Function::kLog2: return log2f64(a);
    case Function::kLog10: return log10f64(a);
    case Function::kErfc: return erfcf64(a);
    case Function::kSign: return a > 0 ? 1 : a < 0 ? -1 : a;
    case Function::kTrunc: return truncf64(a);
    case Function::kFrac: return a - truncf64(a);
    case Function::kPower: return powf64(a, b);
    case Function::kSwiGlu: return a * b / (1 + expf64(-beta * b));
    case Function::kFasterGelu: return a / (1 + expf64(-1.702 * a));
    case Function::kFmod: return fmodf64(a, b);
    default: return NAN;
      // clang-format on
  }
}

}  // namespace

void CheckTemporary(const Call& call, const LocalView* temporary) {
  const Checker check(call);
  if (temporary != nullptr) {
    check.Local("the temporary buffer", *temporary,
                temporary->data == nullptr || temporary->nibbles > 0 ? 1 : 0);
    return;
  }
  const int64_t unallocated = kUbBytes - (check.core.pipe_arena != nullptr ? check.core.pipe_arena->next : 0);
  if (unallocated >= kImplicitTemporaryBytes) return;
  check.Warn(Rule::kTemporary, kWholeKernel, [&] {
    return Concat("with no temporary buffer the card works in the unallocated UB, but only ",
                  std::max<int64_t>(unallocated, 0), " bytes are left");
  });
}

void ApplyFunction(const Call& call, Function function, int64_t count, const Operand& dst, const Operand& a,
                   const Operand& b, double scalar) {
  const Checker check(call);
  RequireArithmeticType(check, dst.type);
  const bool integer_power = function == Function::kPower && dst.type == Type::kInt32;
  if (!integer_power) RequireFloatType(check, dst.type);
  const Repeats repeats(check, Count(count), BitsOf(dst.type));
  const Strided to = repeats.Bind("dst", dst);
  const Strided first = repeats.Bind(b.view != nullptr ? "src0" : "src", a);
  const Strided second = repeats.Bind("src1", b);
  if (check.core.watcher != nullptr) WatchLanes(check, repeats, to, first, second);
  repeats.Map(to, first, second, [&](void* d, const void* x, const void* y, int64_t, int64_t length) {
    if (!integer_power && MapFunction(function, dst.type, d, x, length)) return;
    const auto run = [&]<class T>() {
      const auto at = [&](const void* source, int64_t i) -> double {
        return source != nullptr ? static_cast<double>(Widened(static_cast<const T*>(source)[i])) : scalar;
      };
      for (int64_t i = 0; i < length; ++i) {
        if constexpr (std::is_integral_v<T>) {
          static_cast<T*>(d)[i] =
              static_cast<T>(IntegerPower(static_cast<T>(at(x, i)), static_cast<T>(at(y, i))));
        } else {
          static_cast<T*>(d)[i] = Narrowed<T>(Evaluate(function, at(x, i), at(y, i), scalar));
        }
      }
    };
    integer_power ? run.template operator()<int32_t>() : VisitFloat(dst.type, run);
  });
}

}  // namespace foothill::ascendc
