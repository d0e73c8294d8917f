#include "aclnnop/aclnn_avgpool2d.h"
#include "support/verify.h"

namespace foothill::test {
namespace {

TEST(AvgPool2d, DoesNotDriftOverLargeWindows) {
  for (const Dims& plane : {Dims{300, 300}, {1, 200000}, {200000, 1}}) {
    Case c;
    Argument& x = c.Input("self", ACL_FLOAT, {1, plane[0], plane[1]});
    x.tensor->Assign({0.1});
    Argument& out = c.Output("out", ACL_FLOAT, {1, 1, 1});
    c.Call(PHASES(aclnnAvgPool2d), x, c.IntArray("kernelSize", plane), c.IntArray("strides", {1}),
           c.IntArray("paddings", {0}), false, true, 0, 0, out);
    c.Reference([&] { out.Expect(0, x[0]); });
    Verify(c);
  }
}

TEST(Convolution, CrossesTileBoundariesInChannelsAndTaps) {
  for (const int64_t transposed : {0, 1}) {
    Case wide({.plain = true, .settings = {{"transposed", {transposed}}, {"channels", {30}}}});
    Describe(wide, "Convolution", ACL_FLOAT, {1, 35, 19, 17});
    Verify(wide);
    Case long_taps(
        {.plain = true, .settings = {{"transposed", {transposed}}, {"taps", {255}}, {"stride", {3}}}});
    Describe(long_taps, "Convolution", ACL_FLOAT16, {1, 3, 300});
    Verify(long_taps);
  }
}

TEST(Convolution, NamesWhatIsWrong) {
  Case c({.plain = true, .settings = {{"transposed", {1}}}});
  Describe(c, "Convolution", ACL_FLOAT, {1, 4, 6, 6});
  ExpectRefusedWithValues(c, "groups", {3}, "groups is 3, which does not divide");
  ExpectRefusedWithValues(c, "padding", {1, 1, 1, 1}, "padding is [1, 1, 1, 1], but must have one entry");
  ExpectRefusedWithValues(c, "outputPadding", {1}, "outputPadding is [1], but must be less than stride");
  ExpectRefusedWith(c, "input", {.shape = {1, 5, 6, 6}}, "input has 5 channels");
}

TEST(Pools, NameWhatIsWrong) {
  Case c({.plain = true});
  Describe(c, "MaxPool", ACL_FLOAT, {2, 6, 6});
  ExpectRefusedWithValues(c, "kernelShape", {9, 3}, "kernelShape is [9, 3], which does not fit");
  ExpectRefusedWithValues(c, "strides", {1, 0}, "strides is [1, 0], but its entries must be from 1");
  ExpectRefusedWithValues(c, "pads", {0, 0, 0}, "pads is [0, 0, 0], but must have 1, 2 or 4 entries");
  ExpectRefusedWithValues(c, "autoPad", {1}, "autoPad is 1");
  ExpectRefusedWith(c, "self", {.format = ACL_FORMAT_NHWC}, "self has format NHWC");
}

TEST(Resize, RefusesOtherModes) {
  Case c;
  Describe(c, "Resize", ACL_FLOAT, {1, 2, 6, 6});
  c["mode"].substitute = "bicubic";
  ExpectRefused(c, ACLNN_ERR_PARAM_INVALID, "mode is \"bicubic\"");
}

}  // namespace
}  // namespace foothill::test
