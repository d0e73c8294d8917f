#include "cases/elementwise.h"

#include <cmath>

#include "support/element.h"
#include "support/verify.h"

namespace foothill::test {
namespace {

constexpr std::initializer_list<aclDataType> kRealTypes = {
    ACL_FLOAT, ACL_FLOAT16, ACL_BF16,   ACL_DOUBLE, ACL_INT8,   ACL_INT16, ACL_INT32,
    ACL_INT64, ACL_UINT8,   ACL_UINT16, ACL_UINT32, ACL_UINT64, ACL_BOOL};

Dims BroadcastableTo(Case& c, Dims shape) {
  for (int64_t& size : shape) size = c.Draw(0, 2) == 0 ? 1 : size;
  shape.erase(shape.begin(), shape.begin() + (c.Draw(0, 2) == 0 ? c.Draw(0, std::ssize(shape)) : 0));
  return shape;
}

void DescribeRandomBinary(Case& c, aclDataType self_type, aclDataType other_type, aclDataType out_type,
                          double alpha) {
  const Dims shape = RandomShape(c, c.Pick({0, 1, 2, 2, 3, 4, 8}));
  Typed self{self_type, shape};
  Typed other{other_type, BroadcastableTo(c, shape)};
  std::optional<Typed> out = Typed{out_type, shape};
  if (c.Draw(0, 2) == 0) {
    std::swap(self.shape, other.shape);
  } else if (self_type == out_type && c.Draw(0, 1) == 0) {
    out.reset();
  }
  c.Draw(0, 1) == 0 ? Add(c, self, other, alpha, out) : Mul(c, self, other, out);
}

TEST(Binary, BroadcastsFloatsOnRandomViews) {
  VerifyRandomCases(200, [](Case& c) {
    const aclDataType dtype = c.Pick(kFloatTypes);
    const bool mixed = c.Draw(0, 3) == 0;
    DescribeRandomBinary(c, dtype, mixed ? c.Pick(kRealTypes) : dtype, mixed ? c.Pick(kFloatTypes) : dtype,
                         -0.75);
  });
}

TEST(Binary, ComputesEveryOtherRealType) {
  for (const aclDataType dtype : kRealTypes) {
    VerifyRandomCases(12, [&](Case& c) { DescribeRandomBinary(c, dtype, dtype, dtype, 2); });
  }
}

TEST(Binary, SplitsLargeAndTransposedTensors) {
  const Typed big{ACL_FLOAT, {1500, 1401}};
  Case streamed;
  Add(streamed, big, {ACL_FLOAT, {1401}}, 1, big);
  Verify(streamed);

  const Typed cube{ACL_BF16, {3, 130, 201}};
  Case transposed({.layouts = {{"other", {.strides = DenseStrides(cube.shape, {2, 0, 1})}}}});
  Mul(transposed, cube, cube, cube);
  Verify(transposed);
}

TEST(Binary, WrapsIntegersInThePromotedType) {
  const auto check = [](const Typed& self, const Typed& other, double a, double b, double sum) {
    Case c;
    Add(c, self, other, 1, Typed{ACL_INT64, {9}});
    c["self"].tensor->Assign({a});
    c["other"].tensor->Assign({b});
    Verify(c, {{"out", {Exactly(sum)}}});
  };
  check({ACL_INT8, {9}}, {ACL_INT8, {9}}, 100, 100, -56);
  check({ACL_UINT8, {9}}, {ACL_INT8, {9}}, 200, 100, 300);
  check({ACL_INT8, {9}}, {ACL_INT64, {}}, 100, 100, -56);
  check({ACL_INT8, {9}}, {ACL_INT64, {1}}, 100, 100, 200);
  check({ACL_INT32, {9}}, {ACL_INT32, {9}}, 2147483647, 1, -2147483648);
  check({ACL_BOOL, {9}}, {ACL_BOOL, {9}}, 1, 1, 1);
}

TEST(Binary, KeepsEveryBitOfWideTypes) {
  Case integers;
  Mul(integers, {ACL_INT64, {9}}, {ACL_INT64, {9}}, Typed{ACL_INT64, {9}});
  integers["self"].tensor->Assign({4294967297});
  integers["other"].tensor->Assign({-1000003});
  Verify(integers);

  Case doubles;
  Add(doubles, {ACL_DOUBLE, {9}}, {ACL_FLOAT, {9}}, 1, std::nullopt);
  doubles["selfRef"].tensor->Assign({0x1p-40});
  doubles["other"].tensor->Assign({1});
  Verify(doubles, {{"selfRef", {Exactly(1 + 0x1p-40)}}});
}

TEST(Binary, RefusesBadArguments) {
  const Typed matrix{ACL_INT32, {3, 4}};
  Case c;
  Add(c, matrix, matrix, 1, matrix);
  ExpectSpoiledArgumentsRefused(c);
  ExpectRefusedWith(c, "other", {.shape = {3}},
                    "other has shape [3], which does not broadcast with the [3, 4] of self");
  ExpectRefusedWith(c, "other", {ACL_FLOAT},
                    "out has dtype INT32, which cannot hold a result of dtype FLOAT32");
  c["alpha"].substitute = c.Scalar("half", 0.5).value.get();
  ExpectRefused(c, ACLNN_ERR_PARAM_INVALID, "alpha is 0.5, but must be a whole number");

  Case in_place;
  Mul(in_place, matrix, matrix, std::nullopt);
  ExpectSpoiledArgumentsRefused(in_place);
  ExpectRefusedWith(in_place, "other", {.shape = {2, 3, 4}},
                    "selfRef has shape [3, 4], but must have shape [2, 3, 4]");
}

TEST(LeakyRelu, MatchesFloat64OnRandomViews) {
  VerifyRandomCases(120, [](Case& c) {
    const Typed self{c.Pick(kFloatTypes), RandomShape(c, c.Pick({0, 1, 2, 3, 8}))};
    const int64_t form = c.Draw(0, 2);
    form == 0 ? LeakyReluBackward(c, self, 0.2, true)
              : LeakyRelu(c, self, -0.3, form == 1 ? std::optional(self) : std::nullopt);
  });
}

TEST(LeakyRelu, RefusesBadArguments) {
  const Typed self{ACL_FLOAT, {3, 4}};
  Case forward;
  LeakyRelu(forward, self, 0.1, self);
  ExpectSpoiledArgumentsRefused(forward);
  Case backward;
  LeakyReluBackward(backward, self, -0.1);
  ExpectSpoiledArgumentsRefused(backward);
  Case from_result;
  LeakyReluBackward(from_result, self, -0.1, true);
  ExpectRefused(from_result, ACLNN_ERR_PARAM_INVALID, "negativeSlope is -0.1, but with selfIsResult");
}

TEST(Cast, ConvertsEveryPairOfRealTypes) {
  for (const aclDataType from : kRealTypes) {
    for (const aclDataType to : kRealTypes) {
      VerifyRandomCases(3, [&](Case& c) { Cast(c, {from, RandomShape(c, 2, 9000)}, to); });
    }
  }
}

TEST(Cast, WidensAndNarrowsEvery16BitPattern) {
  for (const aclDataType narrow : {ACL_FLOAT16, ACL_BF16}) {
    Case widen;
    Cast(widen, {narrow, {65536}}, ACL_FLOAT);
    for (int bits = 0; bits < 65536; ++bits) Encode(ACL_UINT16, bits, widen["self"].tensor->AddressOf(bits));
    Verify(widen);

    // Each value, the midpoint to the next, and the floats on either side of that.
    Case c;
    Cast(c, {ACL_FLOAT, {65536, 4}}, narrow);
    Reals rounded;
    for (int bits = 0; bits < 65536; ++bits) {
      const double value = widen["self"][bits];
      const auto tie = static_cast<float>(
          std::isfinite(value) ? value + std::copysign(UnitInLastPlace(narrow, value) / 2, value) : value);
      for (const float input :
           {static_cast<float>(value), tie, std::nextafter(tie, 0.0F), std::nextafter(tie, 2 * tie)}) {
        c["self"].tensor->Set(std::ssize(rounded), input);
        rounded.push_back(Exactly(Rounded(narrow, input)));
      }
    }
    Verify(c, {{"out", rounded}});
  }
}

TEST(Cast, NarrowsANaNWithOnlyLowBitsToNaN) {
  for (const aclDataType narrow : {ACL_FLOAT16, ACL_BF16}) {
    Case c;
    Cast(c, {ACL_FLOAT, {19}}, narrow);
    for (int i = 0; i < 19; ++i)
      Encode(ACL_UINT32, i % 2 == 0 ? 0x7F800001 : 0xFFFFFFFF, c["self"].tensor->AddressOf(i));
    Verify(c, {{"out", {NAN}}});
  }
}

TEST(Cast, RoundsWideTypesOnlyOnce) {
  Case c;
  Cast(c, {ACL_DOUBLE, {3}}, ACL_FLOAT16);
  c["self"].tensor->Assign({1 + 0x1p-11 + 0x1p-40, 1e300, -1e-300});
  Verify(c, {{"out", {Exactly(1 + 0x1p-10), INFINITY, Exactly(0)}}});

  Case integer;
  Cast(integer, {ACL_INT32, {1}}, ACL_BF16);
  integer["self"].tensor->Assign({0x1p30 + 0x1p22 + 1});
  Verify(integer, {{"out", {Exactly(0x1p30 + 0x1p23)}}});
}

TEST(Cast, TruncatesAndSaturatesFloats) {
  Case c;
  Cast(c, {ACL_FLOAT, {35}}, ACL_INT32);
  c["self"].tensor->Assign({-2.9, 2.9, 3e9, -INFINITY, NAN});
  Verify(c, {{"out", {Exactly(-2), Exactly(2), Exactly(2147483647), Exactly(-2147483648), Exactly(0)}}});
}

TEST(Cast, RefusesBadArguments) {
  Case c;
  Cast(c, {ACL_FLOAT, {3, 4}}, ACL_FLOAT16);
  ExpectSpoiledArgumentsRefused(c);
  ExpectRefusedWith(c, "out", {ACL_BF16}, "out has dtype BFLOAT16, but dtype says FLOAT16");
}

TEST(InplaceCopy, BroadcastsAndConvertsOnRandomViews) {
  VerifyRandomCases(150, [](Case& c) {
    const Dims shape = RandomShape(c, c.Pick({0, 1, 2, 3, 5}), 30000);
    const aclDataType from = c.Pick(kRealTypes);
    InplaceCopy(c, {c.Pick({from, from, ACL_FLOAT, ACL_BF16}), shape}, {from, BroadcastableTo(c, shape)});
  });
}

TEST(InplaceCopy, StreamsLargeOutputs) {
  for (const aclDataType to : {ACL_DOUBLE, ACL_FLOAT}) {
    Case c;
    InplaceCopy(c, {to, {2100003}}, {to == ACL_FLOAT ? ACL_FLOAT16 : to, {2100003}});
    Verify(c);
  }
}

TEST(InplaceCopy, TransposesEveryElementSize) {
  for (const aclDataType dtype : {ACL_INT8, ACL_INT16, ACL_FLOAT, ACL_DOUBLE}) {
    for (const char* transposed : {"src", "selfRef"}) {
      Case c({.layouts = {{transposed, {.strides = {1, 131}}}}});
      InplaceCopy(c, {dtype, {131, 77}}, {dtype, {131, 77}});
      Verify(c);
    }
  }
  Case streamed({.on_device = true, .layouts = {{"src", {.strides = {1, 1030}}}}});
  InplaceCopy(streamed, {ACL_DOUBLE, {1030, 1024}}, {ACL_DOUBLE, {1030, 1024}});
  Verify(streamed);
}

TEST(InplaceCopy, RefusesBadArguments) {
  Case c;
  InplaceCopy(c, {ACL_FLOAT, {3, 4}}, {ACL_FLOAT, {4}});
  ExpectSpoiledArgumentsRefused(c);
  ExpectRefusedWith(c, "src", {.shape = {2, 3, 4}},
                    "src has shape [2, 3, 4], which does not broadcast to the [3, 4] of selfRef");
}

}  // namespace
}  // namespace foothill::test
