#include "harness.h"

namespace ascendc_test {
namespace {

// Each case gives a call on tensors d, a and b, and its formula on their elements.
#define EXPECT_CALL_IS(call, formula)                                                                 \
  ExpectElements<T>(                                                                                  \
      #call, low,                                                                                     \
      [](auto d, [[maybe_unused]] auto a, [[maybe_unused]] auto b, [[maybe_unused]] int n) { call; }, \
      []([[maybe_unused]] double d, [[maybe_unused]] double a, [[maybe_unused]] double b) -> double { \
        return formula;                                                                               \
      })

template <class T>
void ExpectElements(const char* name, double low,
                    void (*call)(LocalTensor<T>, LocalTensor<T>, LocalTensor<T>, int),
                    double (*formula)(double, double, double)) {
  for (const int count : {1, 8, 37, 133}) {
    GetTPipePtr()->Reset();
    const auto d = Ub<T>(Random(count + 1, low, 9, 1)), a = Ub<T>(Random(count, low, 9, 2)),
               b = Ub<T>(Random(count, 1, 9, 3));
    const Values before = Read(d);
    call(d, a, b, count);
    for (int i = 0; i < count; ++i) {
      const double expected = formula(before[i], a.GetValue(i), b.GetValue(i));
      ASSERT_TRUE(
          IsClose<T>(d.GetValue(i), expected, std::is_integral_v<T> ? 0 : 1 + 0.1 * std::abs(expected)))
          << name;
    }
    ASSERT_EQ(static_cast<double>(d.GetValue(count)), before[count]) << name;
  }
}

template <class T>
void ExpectArithmetic() {
  double low = -9;
  EXPECT_CALL_IS(Add(d, a, b, n), a + b);
  EXPECT_CALL_IS(Sub(d, d, b, n), d - b);
  EXPECT_CALL_IS(Mul(d, a, b, n), a * b);
  EXPECT_CALL_IS(Max(d, a, b, n), std::max(a, b));
  EXPECT_CALL_IS(Min(d, a, b, n), std::min(a, b));
  EXPECT_CALL_IS(MulAddDst(d, a, b, n), d + a * b);
  EXPECT_CALL_IS(FusedMulAdd(d, a, b, n), a * d + b);
  EXPECT_CALL_IS(AddRelu(d, a, b, n), std::max(a + b, 0.0));
  EXPECT_CALL_IS(SubRelu(d, a, b, n), std::max(a - b, 0.0));
  EXPECT_CALL_IS(Adds(d, a, -1.0, n), a - 1);
  EXPECT_CALL_IS(Muls(d, a, 3, n), a * 3);
  EXPECT_CALL_IS(Maxs(d, a, 2, n), std::max(a, 2.0));
  EXPECT_CALL_IS(Mins(d, a, 2, n), std::min(a, 2.0));
  EXPECT_CALL_IS(LeakyRelu(d, a, 2, n), a < 0 ? 2 * a : a);
  EXPECT_CALL_IS(Axpy(d, a, 2, n), d + 2 * a);
  EXPECT_CALL_IS(Abs(d, a, n), std::abs(a));
  EXPECT_CALL_IS(Relu(d, a, n), std::max(a, 0.0));
  EXPECT_CALL_IS(Duplicate(d, 5, n), 5);
  EXPECT_CALL_IS(ClampMin(d, a, 1, n), std::max(a, 1.0));
  EXPECT_CALL_IS(ClampMax(d, a, Filled<uint8_t>(32), 1, n), std::min(a, 1.0));
  if constexpr (std::is_integral_v<T>) {
    EXPECT_CALL_IS(And(d, a, b, n), int(a) & int(b));
    EXPECT_CALL_IS(Or(d, a, b, n), int(a) | int(b));
    EXPECT_CALL_IS(Not(d, a, n), ~int(a));
    EXPECT_CALL_IS(ShiftLeft(d, a, 3, n), a * 8);
    EXPECT_CALL_IS(ShiftRight(d, a, 2, n), std::floor(a / 4));
  } else {
    EXPECT_CALL_IS(Div(d, a, b, n), a / b);
    EXPECT_CALL_IS(Exp(d, a, n), std::exp(a));
    EXPECT_CALL_IS(Sin(d, a, n), std::sin(a));
    EXPECT_CALL_IS(Cos(d, a), std::cos(a));
    EXPECT_CALL_IS(Atan(d, a, Filled<uint8_t>(32), n), std::atan(a));
    EXPECT_CALL_IS(Tanh(d, a, n), std::tanh(a));
    EXPECT_CALL_IS(Erf(d, a, n), std::erf(a));
    EXPECT_CALL_IS(Sigmoid(d, a, n), 1 / (1 + std::exp(-a)));
    EXPECT_CALL_IS(Ceil(d, a, n), std::ceil(a));
    EXPECT_CALL_IS(Floor(d, a, n), std::floor(a));
    EXPECT_CALL_IS(Round(d, a, n), std::nearbyint(a));
    EXPECT_CALL_IS(Sign(d, a, n), std::copysign(1, a));
    EXPECT_CALL_IS(Power(d, a, 3, n), a * a * a);
    EXPECT_CALL_IS(SwiGLU(d, a, b, 0.5F, n), a * b / (1 + std::exp(-0.5 * b)));
    low = 1;
    EXPECT_CALL_IS(Ln(d, a, n), std::log(a));
    EXPECT_CALL_IS(Log(d, a, n), std::log(a));
    EXPECT_CALL_IS(Sqrt(d, a, n), std::sqrt(a));
    EXPECT_CALL_IS(Rsqrt(d, a, n), 1 / std::sqrt(a));
    EXPECT_CALL_IS(Reciprocal(d, a, n), 1 / a);
  }
}
#undef EXPECT_CALL_IS

TEST(Elementwise, CountFormsTouchExactlyCountElements) {
  OnCore(ExpectArithmetic<float>);
  OnCore(ExpectArithmetic<half>);
  OnCore(ExpectArithmetic<int32_t>);
  OnCore(ExpectArithmetic<int16_t>);
}

TEST(Elementwise, SpecialValuesPropagate) {
  OnCore([] {
    const auto x = Ub<float>({NAN, INFINITY, -INFINITY, 0, 200, -200, 0x1p-140, 89}), y = Filled<float>(8);
    const auto nan = testing::IsNan();
    Exp(y, x, 8);
    EXPECT_THAT(Read(y), ElementsAre(nan, INFINITY, 0, 1, INFINITY, 0, 1, INFINITY));
    Ln(y, x, 8);
    EXPECT_THAT(Read(y, 4), ElementsAre(nan, INFINITY, nan, -INFINITY));
    EXPECT_NEAR(y(6), -140 * std::log(2.0), 1e-4);
    Maxs(y, x, 1, 3);
    EXPECT_THAT(Read(y, 3), ElementsAre(nan, INFINITY, 1));
    Duplicate(y, 4096, 8);
    Axpy(y, Filled<half>(8, 3), 0.5, 8);
    EXPECT_THAT(Read(y), Each(4097.5));
  });
}

// Rounds to a multiple of `unit` by the mode's definition.
double RoundedBy(RoundMode mode, double x, double unit) {
  const double scaled = x / unit, inner = std::trunc(scaled);
  const double odd = inner == scaled || std::fmod(inner, 2) != 0 ? inner : inner + std::copysign(1, x);
  const double choices[] = {std::nearbyint(scaled),
                            std::nearbyint(scaled),
                            std::floor(scaled),
                            std::ceil(scaled),
                            std::round(scaled),
                            inner,
                            odd};
  return choices[static_cast<int>(mode)] * unit;
}

template <class To, class From>
void ExpectCast(double range) {
  OnCore([=] {
    Values values = Random(1100, -range, range, 4);
    // Few significant bits make ties common.
    for (size_t i = 0; i < 800; ++i) {
      values[i] = RoundedBy(RoundMode::CAST_TRUNC, values[i],
                            std::ldexp(1, std::ilogb(values[i]) - static_cast<int>(i % 26)));
    }
    const auto src = Ub<From>(values);
    const auto dst = Filled<To>(values.size());
    for (int m = std::is_same_v<To, From> ? 1 : 0; m < 7; ++m) {
      const auto mode = static_cast<RoundMode>(m);
      Cast(dst, src, mode, values.size());
      for (size_t i = 0; i < values.size(); ++i) {
        const auto x = static_cast<double>(src.GetValue(i));
        double expected = RoundedBy(mode, x, 1);
        if constexpr (std::is_integral_v<To>) {
          using Limits = std::numeric_limits<To>;
          expected =
              std::clamp(expected, static_cast<double>(Limits::min()), static_cast<double>(Limits::max()));
        } else if (!std::is_same_v<To, From> && x != 0) {
          const int bits = std::is_same_v<To, float> ? 23 : std::is_same_v<To, half> ? 10 : 7;
          expected =
              RoundedBy(mode, x, std::ldexp(1, std::max(std::ilogb(x), bits == 10 ? -14 : -126) - bits));
        }
        ASSERT_EQ(static_cast<double>(dst.GetValue(i)), expected) << x << " in mode " << m;
      }
    }
  });
}

TEST(Cast, EveryModeFollowsItsDefinition) {
  ExpectCast<half, float>(60000);
  ExpectCast<half, float>(1e-4);
  ExpectCast<bfloat16_t, float>(1e9);
  ExpectCast<float, float>(40);
  ExpectCast<float, half>(100);
  ExpectCast<half, bfloat16_t>(1e-4);
  ExpectCast<int32_t, float>(40);
  ExpectCast<int32_t, float>(5e9);
  ExpectCast<int64_t, float>(5e12);
  ExpectCast<int16_t, float>(40000);
  ExpectCast<int8_t, half>(200);
  ExpectCast<uint8_t, half>(300);
  ExpectCast<half, int8_t>(127);
  ExpectCast<half, int32_t>(60000);
  ExpectCast<float, int32_t>(2e9);
  ExpectCast<bfloat16_t, int64_t>(1e15);
  ExpectCast<int32_t, int64_t>(5e9);
}

TEST(Cast, EdgesOfTheRange) {
  OnCore([] {
    const auto x = Ub<float>({NAN, INFINITY, 70000, -70000});
    const auto narrow = Filled<half>(4);
    const auto whole = Filled<int32_t>(4);
    Cast(narrow, x, RoundMode::CAST_FLOOR, 4);
    EXPECT_THAT(Read(narrow), ElementsAre(testing::IsNan(), INFINITY, 65504, -INFINITY));
    Cast(whole, x, RoundMode::CAST_ROUND, 4);
    EXPECT_THAT(Read(whole), ElementsAre(0, INT32_MAX, 70000, -70000));
    SetDeqScale(half(0.25));
    Cast(narrow, Ub<int32_t>({100000}), RoundMode::CAST_NONE, 1);
    EXPECT_EQ(narrow(0), 24992);
    const auto in_place = Ub<float>(Iota(200));
    Cast(in_place.ReinterpretCast<half>(), in_place, RoundMode::CAST_NONE, 200);
    EXPECT_EQ(Read(in_place.ReinterpretCast<half>(), 200), Iota(200));
    EXPECT_EQ((ScalarCast<float, int32_t, RoundMode::CAST_ROUND>(-2.5F)), -3);
  });
}

TEST(Scalars, HalfRoundTripsAndMixesWithOtherTypes) {
  for (uint32_t bits = 0; bits < 0x7C01; ++bits) {
    const double exact = bits == 0x7C00 ? INFINITY
                                        : std::ldexp(bits < 1024 ? bits : 1024 + bits % 1024,
                                                     std::max<int>(bits / 1024, 1) - 25);
    ASSERT_EQ(__builtin_bit_cast(uint16_t, half(exact)), bits);
    ASSERT_EQ(-half(exact), -exact);
  }
  constexpr half kHalf = 0.5;
  static_assert(kHalf * 3 == 1.5F && half(2049) == 2048 && half(2048) + half(1) == 2048 &&
                bfloat16_t(257) == 256);
  static_assert(min(-1, 2L) == -1 && max(3U, -1L) == 3 && abs(-kHalf) == kHalf && AlignUp(33, 32U) == 64 &&
                Ceil(7, 2) == 4);
  EXPECT_EQ(sqrt(half(9)), 3);
}

}  // namespace
}  // namespace ascendc_test
