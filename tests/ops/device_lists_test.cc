// Slots, positions and sizes are device data, so only a kernel can check them. It must do so before it
// writes.
#include "support/verify.h"

namespace foothill::test {
namespace {

struct Spoiled {
  const char* op;
  const char* list;
  double value;
  Dims shape;
};

TEST(DeviceLists, FailTheStreamWithNothingWritten) {
  const Spoiled spoiled[] = {{"ScatterNdUpdate", "indices", 1e6, {6, 4}},
                             {"ScatterNdUpdate", "indices", -1, {6, 4}},
                             {"ScatterPaKvCache", "slotMapping", 1e6, {6, 2, 16}},
                             {"GatherPaKvCache", "seqLens", 1e6, {6, 2, 16}},
                             {"KvRmsNormRopeCache", "index", 1e6, {2, 3}},
                             {"RopeWithSinCosCache", "positions", 1e6, {6, 2, 16}},
                             {"MoeTokenUnpermute", "sortedIndices", -2, {6, 4}},
                             {"MoeTokenUnpermuteGrad", "sortedIndices", -2, {6, 4}},
                             {"GroupedMatmulV5", "groupList", 1e6, {6, 32}},
                             {"GroupedMatmulV5", "groupList", -1, {6, 32}}};
  for (const auto& [op, list, value, shape] : spoiled) {
    Case c({.on_device = true, .plain = true});
    Describe(c, op, ACL_FLOAT16, shape);
    SCOPED_TRACE(c.Describe());
    c[list].tensor->Set(c[list].count() - 1, value);
    ExpectStreamFailure(c, list);
  }
}

TEST(DeviceLists, NameABlockThatTheCacheLacks) {
  Case c({.on_device = true, .plain = true});
  Describe(c, "GatherPaKvCache", ACL_FLOAT16, {6, 2, 16});
  for (int64_t i = 0; i < c["blockTables"].count(); ++i) c["blockTables"].tensor->Set(i, 1e6);
  ExpectStreamFailure(c, "is 1000000, but keyCache has");
}

}  // namespace
}  // namespace foothill::test
