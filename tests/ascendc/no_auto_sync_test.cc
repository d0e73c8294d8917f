// What the compiler makes of --cce-auto-sync=off.
#define FOOTHILL_NO_AUTO_SYNC

#include "strictly.h"

namespace ascendc_test {
namespace {

TEST(WithoutAutoSync, ScalarsAndDependentVectorCallsNeedOrderingToo) {
  using enum HardEvent;
  const std::vector<std::pair<const char*, void (*)()>> orderings = {
      {"of MTE2_S", &Flag<MTE2_S>},
      {"of S_V", &Flag<S_V>},
      {"PipeBarrier<PIPE_V>", [] { PipeBarrier<PIPE_V>(); }},
      {"of V_S", &Flag<V_S>},
      {"of S_MTE3", &Flag<S_MTE3>},
  };
  for (size_t removed = 0; removed <= orderings.size(); ++removed) {
    const Gm<float> gm(Iota(64));
    const std::string failure = StrictFailureOf([&] {
      const TPipe pipe;
      const auto x = Fresh(64), y = Fresh(64), z = Fresh(64);
      const auto order = [&](size_t i) { i != removed ? orderings[i].second() : void(); };
      DataCopy(x, gm, 64), order(0);
      x.SetValue(0, x.GetValue(5)), order(1);
      Abs(y, x, 64), Abs(z, x, 64), order(2);
      Add(z, z, y, 64), order(3);
      z.SetValue(1, z.GetValue(0)), order(4);
      DataCopy(gm, z, 64);
    });
    if (removed < orderings.size()) {
      EXPECT_THAT(failure, HasSubstr(orderings[removed].first));
    } else {
      EXPECT_EQ(failure, "");
      EXPECT_THAT(Values(gm.data, gm.data + 3), ElementsAre(10, 10, 4));
    }
  }
}

}  // namespace
}  // namespace ascendc_test
