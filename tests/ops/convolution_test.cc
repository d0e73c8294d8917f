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
