// The one set of vector maths. Each function is within 4 units in the last place for every float, and follows
// C at NaN, the infinities and the zeros. The polynomials are minimax fits of the relative error.
#if defined(FOOTHILL_CORE_SIMD_MATH_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef FOOTHILL_CORE_SIMD_MATH_INL_H_
#undef FOOTHILL_CORE_SIMD_MATH_INL_H_
#else
#define FOOTHILL_CORE_SIMD_MATH_INL_H_
#endif

#include <cmath>
#include <limits>

#include "core/simd/doubles-inl.h"
// Must follow highway.h.
#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {

namespace math {

constexpr float kInfinity = std::numeric_limits<float>::infinity();
constexpr float kNan = std::numeric_limits<float>::quiet_NaN();

// For vectors of any type, and for plain numbers. NaN wins.
template <class V>
HWY_INLINE V Larger(V a, V b) {
  if constexpr (std::is_arithmetic_v<V>) {
    return a > b || std::isnan(a) ? a : b;
  } else if constexpr (hwy::IsFloat<hn::TFromV<V>>()) {
    return IfThenElse(Or(a > b, IsNaN(a)), a, b);
  } else {
    return Max(a, b);
  }
}

template <class V>
HWY_INLINE V Smaller(V a, V b) {
  if constexpr (std::is_arithmetic_v<V>) {
    return a < b || std::isnan(a) ? a : b;
  } else if constexpr (hwy::IsFloat<hn::TFromV<V>>()) {
    return IfThenElse(Or(a < b, IsNaN(a)), a, b);
  } else {
    return Min(a, b);
  }
}

// Keeps NaN, as x86's Min and Max do with their second operand.
HWY_INLINE Floats AtMost(Floats x, float limit) {
  if constexpr (HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2) return Min(Splat(limit), x);
  return IfThenElse(x > Splat(limit), Splat(limit), x);
}
HWY_INLINE Floats AtLeast(Floats x, float limit) {
  if constexpr (HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2) return Max(Splat(limit), x);
  return IfThenElse(x < Splat(limit), Splat(limit), x);
}

// a * b + c with the product exact, on every processor.
HWY_INLINE Floats Fma(Floats a, Floats b, Floats c) {
#if FOOTHILL_HAS_HALF_AND_FMA
  return MulAdd(a, b, c);
#else
  return RoundToFloats(ToDoubles(a) * ToDoubles(b) + ToDoubles(c));
#endif
}

// The lowest coefficient comes first.
template <class... Higher>
HWY_INLINE Floats Polynomial(Floats x, float lowest, Higher... higher) {
  if constexpr (sizeof...(Higher) == 0) {
    return Splat(lowest);
  } else {
    return Fma(Polynomial(x, higher...), x, Splat(lowest));
  }
}

#if FOOTHILL_HAS_HALF_AND_FMA
HWY_INLINE Floats Round(Floats x) { return hn::Round(x); }
HWY_INLINE Floats Floor(Floats x) { return hn::Floor(x); }
#else
// Highway's portable ones lose the sign of zero, and misround just below a half.
HWY_INLINE Floats Round(Floats x) {
  const Floats all_whole = Splat(0x1p23F);
  return IfThenElse(Abs(x) < all_whole, CopySignToAbs((Abs(x) + all_whole) - all_whole, x), x);
}
HWY_INLINE Floats Floor(Floats x) {
  const Floats nearest = math::Round(x);
  return IfThenElse(nearest > x, nearest - Splat(1), nearest);
}
#endif
HWY_INLINE Floats Ceil(Floats x) { return Neg(math::Floor(Neg(x))); }

// A whole number near x * factor, below 2^21 in size.
class NearestWhole {
 public:
  HWY_INLINE NearestWhole(Floats x, float factor, int bias)
      : shift_(Splat(0x1.8p23F + static_cast<float>(bias))), shifted_(Fma(x, Splat(factor), shift_)) {}

  HWY_INLINE Floats value() const { return shifted_ - shift_; }
  // The number plus the bias, in two's complement, in the lowest 22 bits.
  HWY_INLINE Words bits() const { return BitCast(WordTag(), shifted_); }

 private:
  Floats shift_;
  Floats shifted_;
};

// e^(x + tail) * 2^headroom = (1 + fraction) * power. The tail is what x lost in rounding. Callers bound x,
// and choose the headroom so that `power` is a normal float and only their last step overflows or underflows.
struct Exponential {
  HWY_INLINE Exponential(Floats x, int headroom, Floats tail = Splat(-0.0F)) {
    const NearestWhole whole(x, 0x1.715476p0F, 127 + headroom);
    const Floats n = whole.value();
    const Floats r = Fma(n, Splat(0x1.05c61p-29F), Fma(n, Splat(-0x1.62e43p-1F), x)) + tail;
    fraction = Fma(
        r * r, Polynomial(r, 4.9999997e-1F, 1.6666545e-1F, 4.1667443e-2F, 8.366446e-3F, 1.3870207e-3F), r);
    power = BitCast(FloatTag(), hn::ShiftLeft<23>(whole.bits()));
  }

  HWY_INLINE Floats value() const { return Fma(fraction, power, power); }
  HWY_INLINE Floats Minus(float term) const { return Fma(fraction, power, power - Splat(term)); }

  // Multiplies by a power of two, even if `power` was out of range before.
  HWY_INLINE void Rescale(Floats factor) {
    power = BitCast(FloatTag(),
                    BitCast(WordTag(), power) + BitCast(WordTag(), factor) - BitCast(WordTag(), Splat(1)));
  }

  Floats fraction;
  Floats power;
};

// Below this, e^x is nothing even beside x.
constexpr float kVanishing = -120;

// Zero outright for -infinity, which fills masked rows: underflow is slow on some processors.
HWY_INLINE Floats UnlessVanishing(Floats x, Floats factor) {
  return IfThenZeroElse(x < Splat(kVanishing), factor);
}

HWY_INLINE Floats ExpOfNonPositive(Floats x) {
  return Exponential(AtLeast(x, kVanishing), 64).value() * UnlessVanishing(x, Splat(0x1p-64F));
}

HWY_INLINE Floats Exp(Floats x) {
  const auto negative = x < Zeros();
  Exponential e(AtLeast(AtMost(x, 100), kVanishing), 0);
  e.Rescale(IfThenElse(negative, Splat(0x1p64F), Splat(0x1p-64F)));
  return e.value() * UnlessVanishing(x, IfThenElse(negative, Splat(0x1p-64F), Splat(0x1p64F)));
}

HWY_INLINE Floats Expm1(Floats x) {
  return CopySign(Exponential(AtLeast(AtMost(x, 89), -20), -1).Minus(0.5F) * Splat(2), x);
}

// x = mantissa * 2^exponent, with the mantissa near 1. For any x that has no finite logarithm, the exponent
// is that logarithm.
struct Factors {
  HWY_INLINE explicit Factors(Floats x) {
    const auto is_tiny = x < Splat(0x1p-126F);
    const Words bits = BitCast(WordTag(), IfThenElse(is_tiny, x * Splat(0x1p24F), x));
    const Ints power =
        hn::ShiftRight<23>(BitCast(IntTag(), bits - BitCast(WordTag(), Splat(0x1.6a09e6p-1F))));
    mantissa = BitCast(FloatTag(), bits - hn::ShiftLeft<23>(BitCast(WordTag(), power)));
    const Floats special =
        IfThenElse(x == Zeros(), Splat(-kInfinity), Or(x, VecFromMask(FloatTag(), x < Zeros())));
    exponent = IfThenElse(And(x > Zeros(), x < Splat(kInfinity)),
                          ToFloats(power) - IfThenElseZero(is_tiny, Splat(24)), special);
  }

  Floats mantissa;
  Floats exponent;
};

// Twice the series of atanh.
HWY_INLINE Floats Log(Floats x) {
  const Factors f(x);
  const Floats s = (f.mantissa - Splat(1)) / (f.mantissa + Splat(1));
  return Fma(f.exponent, Splat(M_LN2),
             Fma(s * s * s, Polynomial(s * s, 2.0F / 3, 2.0F / 5, 2.0F / 7, 2.0F / 9), s + s));
}

// log(1 + e^x)
HWY_INLINE Floats LogOfOnePlusExp(Floats x) {
  const Floats t = ExpOfNonPositive(Or(x, Splat(-0.0F)));
  const Floats rest = Polynomial(t, -4.9999648e-1F, 3.332133e-1F, -2.4857217e-1F, 1.9153848e-1F,
                                 -1.3754188e-1F, 7.920883e-2F, -3.00683e-2F, 5.3654225e-3F);
  return AtLeast(x, 0) + Fma(t * rest, t, t);
}

HWY_INLINE Floats Tanh(Floats x) {
  const Floats t = Exponential(Splat(2) * AtMost(Abs(x), 10), 0).Minus(1);
  return CopySignToAbs(t / (t + Splat(2)), x);
}

// factor / (1 + e^(x + tail)). Both sides of the fraction shrink where the exponential might overflow.
HWY_INLINE Floats OverOnePlusExp(Floats factor, Floats x, Floats tail = Splat(-0.0F)) {
  const Floats scale = IfThenElse(x > Zeros(), Splat(0x1p-48F), Splat(1));
  Exponential e(AtLeast(AtMost(x, -kVanishing), -80), 0, tail);
  e.Rescale(scale);
  return factor / (e.value() + scale) * IfThenZeroElse(x > Splat(-kVanishing), scale);
}

HWY_INLINE Floats Sigmoid(Floats x) { return OverOnePlusExp(Splat(1), Neg(x)); }
HWY_INLINE Floats Silu(Floats x) { return OverOnePlusExp(x, Neg(x)); }

// Its derivative. That changes sign near -1.28, so it is exact only beside the sigmoid, not beside itself.
HWY_INLINE Floats SiluSlope(Floats x) {
  const Floats small = ExpOfNonPositive(Neg(Abs(x)));
  const Floats larger = Splat(1) / (Splat(1) + small), smaller = small * larger;
  return MulAdd(x * larger, smaller, IfThenElse(x < Zeros(), smaller, larger));
}

HWY_INLINE Floats Erf(Floats x) {
  const Floats a = AtMost(Abs(x), 4);
  const Floats log_of_erfc = a * Polynomial(a, -1.1283792F, -6.3661516e-1F, -1.0282924e-1F, 1.9379932e-2F,
                                            -3.092205e-4F, -1.161454e-3F, 3.4351376e-4F, -3.481962e-5F);
  return CopySign(Exponential(log_of_erfc, 0).Minus(1), x);
}

// max(x, 0) less |x| times the normal tail beyond |x|. By way of erf, negative results would cancel away.
HWY_INLINE Floats Gelu(Floats x) {
  const Floats a = AtMost(Abs(x), 16);
  const Floats u = a / (a + Splat(4));
  // The tail is u * ratio * e^(-a^2 / 2). What u lost in rounding matters less and less as a grows.
  const Floats fading = (Splat(1) - u) * (Splat(1) - u);
  const Floats lost = Fma(Neg(u), a, Fma(u, Splat(-4), a)) * fading * (fading * Splat(0.5F));
  const Floats ratio =
      Polynomial(Splat(0.5F) - u, 7.5528514e-1F, 1.2157933e+0F, 1.5485455e+0F, 1.4921787e+0F, 9.665421e-1F,
                 2.4097832e-1F, -2.2590962e-1F, -2.0136437e-1F, 5.125403e-2F, 6.292105e-2F);
  const Floats half = a * Splat(-0.5F);
  const Exponential density(a * half, 64, Fma(a, half, Neg(a * half)));
  const Floats scaled = Fma(u, ratio, lost) * density.power;
  return Fma(Fma(scaled, density.fraction, scaled), Splat(-0x1p-64F),
             x * IfThenElseZero(x > Zeros(), Splat(1)));
}

// x * sigmoid(x * (c1 + c3 * x^2)). The exponential magnifies errors, so each step keeps what it lost.
HWY_INLINE Floats TanhGelu(Floats x) {
  const Floats c1 = Splat(0x1.98844p0F);
  const Floats c3 = Splat(0x1.2444f2p-4F);
  const Floats a = AtLeast(AtMost(Neg(x), 12), -12);
  const Floats square = a * a;
  const Floats sum = Fma(c3, square, c1);
  // c1 ends in zeros, so c1 - sum is exact.
  const Floats sum_tail = Fma(c3, Fma(a, a, Neg(square)), Fma(c3, square, c1 - sum)) +
                          Polynomial(square, 0x1.33d436p-20F, 0x1.49b16ap-29F);
  return OverOnePlusExp(x, a * sum, Fma(a, sum_tail, Fma(a, sum, Neg(a * sum))));
}

// sin(a + quarter_turns * pi / 2), for a from 0 to kLargestReducedAngle.
constexpr float kLargestReducedAngle = 0x1p20F;
HWY_INLINE Floats TurnedSine(Floats a, int quarter_turns) {
  const NearestWhole turns(a, 0x1.45f306p-1F, quarter_turns);
  const Floats n = turns.value();
  const Floats r =
      Fma(n, Splat(0x1.ee59dap-50F), Fma(n, Splat(0x1.777a5cp-25F), Fma(n, Splat(-0x1.921fb6p0F), a)));
  const Floats square = r * r;
  const Floats sine = Fma(r * square, Polynomial(square, -1.6666646e-1F, 8.331664e-3F, -1.9452078e-4F), r);
  const Floats cosine = Polynomial(square, 1.0F, -0.5F, 4.166663e-2F, -1.3886634e-3F, 2.4360568e-5F);
  const Words quadrant = turns.bits();
  const auto is_odd = RebindMask(FloatTag(), TestBit(quadrant, Set(WordTag(), 1)));
  return Xor(IfThenElse(is_odd, cosine, sine),
             And(BitCast(FloatTag(), hn::ShiftLeft<30>(quadrant)), Splat(-0.0F)));
}

// Larger angles go to the C library. Its f64 names are the usual functions under symbols that no Ascend C
// kernel replaces.
HWY_INLINE Floats MendLargeAngles(Floats result, Floats x, _Float64 (*function)(_Float64)) {
  if (HWY_LIKELY(AllFalse(FloatTag(), Abs(x) > Splat(kLargestReducedAngle)))) return result;
  const auto mend = [=](float value, float angle) {
    return std::abs(angle) > kLargestReducedAngle ? static_cast<float>(function(angle)) : value;
  };
  return PerLane(mend, result, x);
}

HWY_INLINE Floats Sin(Floats x) {
  return MendLargeAngles(Xor(TurnedSine(Abs(x), 0), And(x, Splat(-0.0F))), x, sinf64);
}
HWY_INLINE Floats Cos(Floats x) { return MendLargeAngles(TurnedSine(Abs(x), 1), x, cosf64); }

HWY_INLINE Floats Atan(Floats x) { return hn::Atan(FloatTag(), x); }
HWY_INLINE Floats Acos(Floats x) { return hn::Acos(FloatTag(), x); }

// To 32 bits.
HWY_INLINE Doubles WideLog(Floats x) {
  const Factors f(x);
  const Doubles mantissa = ToDoubles(f.mantissa);
  const Doubles s = (mantissa - SplatDoubles(1)) / (mantissa + SplatDoubles(1));
  Doubles series = SplatDoubles(2.0 / 11);
#pragma GCC unroll 5
  for (int odd = 9; odd > 0; odd -= 2) series = MulAdd(series, s * s, SplatDoubles(2.0 / odd));
  return MulAdd(ToDoubles(f.exponent), SplatDoubles(M_LN2), s * series);
}

// To 32 bits, wherever the result is near the range of float.
HWY_INLINE hn::Vec<DoubleTag> WideExp(hn::Vec<DoubleTag> x) {
  const DoubleTag tag;
  const hn::RebindToUnsigned<DoubleTag> bits_tag;
  const auto limit = Set(tag, 200);
  const auto clamped = IfThenElse(Abs(x) > limit, CopySignToAbs(limit, x), x);
  const auto shift = Set(tag, 0x1.8p52 + 1023);
  const auto shifted = MulAdd(clamped, Set(tag, M_LOG2E), shift);
  const auto r = NegMulAdd(shifted - shift, Set(tag, M_LN2), clamped);
  constexpr double kFactorials[] = {1, 1, 2, 6, 24, 120, 720, 5040, 40320};
  auto series = Set(tag, 1 / kFactorials[8]);
#pragma GCC unroll 8
  for (int n = 7; n >= 0; --n) series = MulAdd(series, r, Set(tag, 1 / kFactorials[n]));
  return series * BitCast(tag, hn::ShiftLeft<52>(BitCast(bits_tag, shifted)));
}

// A power that a float can hold comes out exactly.
HWY_INLINE Floats Pow(Floats x, Floats y) {
  const Doubles logarithm = WideLog(Abs(x)) * ToDoubles(y);
  const Floats power = RoundToFloats({WideExp(logarithm.low), WideExp(logarithm.high)});
  const Floats size = IfThenElse(Or(y == Zeros(), Abs(x) == Splat(1)), Splat(1), power);
  const auto is_whole = math::Round(y) == y;
  const auto is_odd = AndNot(math::Round(y * Splat(0.5F)) == y * Splat(0.5F), is_whole);
  const auto has_no_root = AndNot(is_whole, And(x<Zeros(), x> Splat(-kInfinity)));
  return IfThenElse(has_no_root, Splat(kNan), IfThenElse(is_odd, CopySign(size, x), size));
}

}  // namespace math

}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
