#include <cmath>

#include "cases/movement.h"
#include "support/verify.h"

namespace foothill::test {
namespace {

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

// A processor's own conversion flushes subnormals, and one among normal numbers sends them all another way.
TEST(Cast, KeepsALoneSubnormalInAnyLane) {
  for (int lane = 0; lane < 32; ++lane) {
    Case c;
    Cast(c, {ACL_FLOAT, {32}}, ACL_BF16);
    c["self"].tensor->Assign({1 + 0x1p-8, 1 + 0x3p-8});
    c["self"].tensor->Set(lane, 0x3p-134);
    Reals rounded;
    for (int i = 0; i < 32; ++i) rounded.push_back(Exactly(i == lane ? 0x1p-132 : 1 + i % 2 * 0x1p-6));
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
}

TEST(InplaceCopy, StreamsATransposedSource) {
  for (const aclDataType dtype : {ACL_INT16, ACL_FLOAT, ACL_DOUBLE}) {
    const Dims shape{1030, 8192 / SizeOf(dtype)};
    Case c({.on_device = true, .layouts = {{"src", {.strides = {1, 1030}}}}});
    InplaceCopy(c, {dtype, shape}, {dtype, shape});
    Verify(c);
  }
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
