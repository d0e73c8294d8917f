#include "aclnnop/aclnn_rotary_position_embedding.h"
#include "support/registry.h"

namespace foothill::test {
namespace {

void Rotary(Case& c) {
  const int64_t half = (c.shape().back() + 1) / 2;
  const Dims shape = With(c.shape(), c.rank() - 1, 2 * half);
  const int64_t mode = c.Setting("mode", c.Draw(0, 1));
  const Dims table = c.Setting("table", c.Draw(0, 1) == 0 ? shape : With(BroadcastableTo(c, shape), 0, 1));
  const aclDataType table_type = c.Vary({c.dtype(), c.dtype(), ACL_FLOAT});
  Argument& x = c.Input("x", c.dtype(), shape);
  Argument& cos = c.Input("cos", table_type, table);
  Argument& sin = c.Input("sin", table_type, table);
  Argument& out = c.Output("out", c.dtype(), shape);
  c.Call({x, cos, sin, c.Integer("mode", mode), out});
  c.Reference([&, half, mode] {
    ForEachIndex(x.shape(), [&](const Dims& at, int64_t i) {
      const bool is_first = mode == 0 ? at.back() < half : at.back() % 2 == 0;
      const int64_t distance = mode == 0 ? half : 1;
      const double rotated = is_first ? -x[i + distance] : x[i - distance];
      out.Expect(i, Real(x[i] * cos[cos.IndexOf(at)]) + rotated * sin[sin.IndexOf(at)]);
    });
  });
}

const Dims kHeads = {1, 3072, 32, 128};
const Dims kTable = {1, 3072, 1, 128};

const bool kRegistered = Register({
    {.phases = PHASES(aclnnRotaryPositionEmbedding),
     .describe = Rotary,
     .benchmarks = {{"(x * cos).addcmul_(torch.cat((-x[..., 64:], x[..., :64]), -1), sin)",
                     kHeads,
                     {{"mode", {0}}, {"table", kTable}},
                     "halves"},
                    {"(x * cos).addcmul_(torch.stack((-x[..., 1::2], x[..., ::2]), -1).flatten(-2), sin)",
                     kHeads,
                     {{"mode", {1}}, {"table", kTable}},
                     "neighbours"}},
     .ranks = {1},
     .in_place = {{"out", "x"}}},
});

}  // namespace
}  // namespace foothill::test
