// Integer and bit-level work. These loops are simple enough for the compiler to vectorise.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <functional>

#include "ascendc/element_types.h"
#include "ascendc/kernels/kernels.h"

namespace foothill::ascendc {
namespace {

using AscendC::CMPMODE;

template <class T>
struct Run {
  // Calls formula(a, b, d) for each element.
  template <class Formula>
  void operator()(Formula formula) const {
    const Run run = *this;  // Stores through a byte pointer could otherwise change the bounds.
    if (run.b != nullptr) {
      for (int64_t i = 0; i < run.count; ++i)
        run.dst[i] = static_cast<T>(formula(run.a[i], run.b[i], run.dst[i]));
    } else {
      for (int64_t i = 0; i < run.count; ++i)
        run.dst[i] = static_cast<T>(formula(run.a[i], run.scalar, run.dst[i]));
    }
  }

  T* dst;
  const T* a;
  const T* b;
  T scalar;
  int64_t count;
};

template <class T>
Run<T> MakeRun(void* dst, const void* a, const void* b, Scalar scalar, int64_t count) {
  return {static_cast<T*>(dst), static_cast<const T*>(a), static_cast<const T*>(b), ValueOf<T>(scalar),
          count};
}

// Unsigned and at least as wide as int, so that arithmetic wraps.
template <class T>
using Wrapping = std::common_type_t<unsigned, std::make_unsigned_t<T>>;

// The operations whose bits do not depend on the sign. Returns false for the others.
template <class T>
bool MapBits(Op op, const Run<T>& run) {
  using W = Wrapping<T>;
  switch (op) {
    // clang-format off
    case Op::kAdd: run([](W a, W b, W) { return a + b; }); break;
    case Op::kSub: run([](W a, W b, W) { return a - b; }); break;
    case Op::kMul: run([](W a, W b, W) { return a * b; }); break;
    case Op::kMulAddDst: run([](W a, W b, W d) { return a * b + d; }); break;
    case Op::kFusedMulAdd: run([](W a, W b, W d) { return a * d + b; }); break;
    case Op::kAnd: run([](T a, T b, T) { return a & b; }); break;
    case Op::kOr: run([](T a, T b, T) { return a | b; }); break;
    case Op::kXor: run([](T a, T b, T) { return a ^ b; }); break;
    case Op::kNot: run([](T a, T, T) { return ~a; }); break;
    case Op::kShiftLeft: run([](W a, W b, W) { return b < 8 * sizeof(T) ? a << b : 0; }); break;
    case Op::kCopy: std::memmove(run.dst, run.a, run.count * sizeof(T)); break;
    case Op::kFill: std::fill_n(run.dst, run.count, T{run.scalar}); break;
    default: return false;
      // clang-format on
  }
  return true;
}

template <class T>
void MapNumbers(Op op, const Run<T>& run) {
  using W = Wrapping<T>;
  constexpr T kZero = 0;
  constexpr T kBits = 8 * sizeof(T);
  const auto negated = [](T a) { return static_cast<T>(0 - static_cast<W>(a)); };
  const auto is_negative = [](T a) { return std::less<T>()(a, 0); };
  switch (op) {
    // clang-format off
    case Op::kMax: return run([](T a, T b, T) { return a > b ? a : b; });
    case Op::kMin: return run([](T a, T b, T) { return a < b ? a : b; });
    case Op::kRelu: return run([](T a, T, T) { return a > 0 ? a : kZero; });
    case Op::kAbs: return run([&](T a, T, T) { return is_negative(a) ? negated(a) : a; });
    case Op::kAddRelu: return run([](W a, W b, W) { return std::max<T>(a + b, 0); });
    case Op::kSubRelu: return run([](W a, W b, W) { return std::max<T>(a - b, 0); });
    case Op::kLeakyRelu: return run([&](T a, W b, T) { return is_negative(a) ? static_cast<T>(a * b) : a; });
    case Op::kShiftRight: return run([&](T a, T b, T) -> T { return b < kBits ? a >> b : is_negative(a) ? -1 : 0; });
    // clang-format on
    default:
      // Unused lanes often hold zeros, so division must not trap.
      return run([&](T a, T b, T) -> T {
        return b == 0 ? 0 : is_negative(b) && negated(b) == 1 ? negated(a) : a / b;
      });
  }
}

template <class T, class Relation>
void CompareBy(Relation relation, uint8_t* bits, const T* a, const T* b, T scalar, int64_t count) {
  constexpr int64_t kChunk = 64;
  for (int64_t first = 0; first < count; first += kChunk) {
    const int64_t length = std::min(kChunk, count - first);
    std::array<uint8_t, kChunk> holds = {};
    if (b != nullptr) {
      for (int64_t i = 0; i < length; ++i) holds[i] = relation(Widened(a[first + i]), Widened(b[first + i]));
    } else {
      for (int64_t i = 0; i < length; ++i) holds[i] = relation(Widened(a[first + i]), Widened(scalar));
    }
    for (int64_t i = 0; i < length; i += 8) {
      uint64_t eight = 0;
      std::memcpy(&eight, &holds[i], 8);
      // The multiplication gathers the low bit of each byte into the top byte.
      bits[(first + i) / 8] = eight * 0x0102040810204080 >> 56;
    }
  }
}

}  // namespace

void MapElements(Op op, Type type, void* dst, const void* a, const void* b, Scalar scalar, int64_t count) {
  if (IsFloat(type) && TraitsOf(op).domain != Domain::kBits)
    return MapFloats(op, type, dst, a, b, scalar, count);
  if (VisitWidth(type, [&]<class T>() { return MapBits(op, MakeRun<T>(dst, a, b, scalar, count)); })) return;
  VisitInteger(type, [&]<class T>() { MapNumbers(op, MakeRun<T>(dst, a, b, scalar, count)); });
}

void CompareElements(CMPMODE mode, Type type, uint8_t* bits, const void* a, const void* b, Scalar scalar,
                     int64_t count) {
  VisitNumber(type, [&]<class T>() {
    const auto by = [&](auto relation) {
      CompareBy(relation, bits, static_cast<const T*>(a), static_cast<const T*>(b), ValueOf<T>(scalar),
                count);
    };
    switch (mode) {
      // clang-format off
      case CMPMODE::LT: return by(std::less());
      case CMPMODE::GT: return by(std::greater());
      case CMPMODE::EQ: return by(std::equal_to());
      case CMPMODE::LE: return by(std::less_equal());
      case CMPMODE::GE: return by(std::greater_equal());
      default: return by(std::not_equal_to());
        // clang-format on
    }
  });
}

void SelectElements(Type type, void* dst, const uint8_t* bits, const void* a, const void* b, Scalar scalar,
                    int64_t count) {
  VisitWidth(type, [&]<class T>() {
    const Run<T> run = MakeRun<T>(dst, a, b, scalar, count);
    for (int64_t i = 0; i < run.count; ++i) {
      const auto takes_a = static_cast<T>(0 - static_cast<T>(bits[i >> 3] >> (i & 7) & 1));
      run.dst[i] = (run.a[i] & takes_a) | ((run.b != nullptr ? run.b[i] : run.scalar) & ~takes_a);
    }
  });
}

void ReduceRows(Reduction reduction, Type type, void* results, const void* src, const Rows& rows) {
  if (IsFloat(type)) return ReduceFloatRows(reduction, type, results, src, rows);
  VisitInteger(type, [&]<class T>() {
    for (int64_t row = 0; row < rows.count; ++row) {
      const T* first = static_cast<const T*>(src) + row * rows.pitch;
      const T* last = first + rows.length;
      T& result = static_cast<T*>(results)[row];
      if (reduction == Reduction::kSum) {
        Wrapping<T> sum = 0;
        for (; first != last; ++first) sum += *first;
        result = static_cast<T>(sum);
      } else {
        result =
            reduction == Reduction::kMax ? *std::max_element(first, last) : *std::min_element(first, last);
      }
    }
  });
}

int64_t FindFirst(Type type, const void* src, int64_t count, Scalar value) {
  return VisitNumber(type, [&]<class T>() -> int64_t {
    const auto* first = static_cast<const T*>(src);
    const auto wanted = Widened(ValueOf<T>(value));
    const auto matches = [&](T element) {
      return Widened(element) == wanted || std::isnan(Widened(element));
    };
    return std::find_if(first, first + count - 1, matches) - first;
  });
}

}  // namespace foothill::ascendc
