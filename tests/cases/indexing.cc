#include <algorithm>
#include <set>

#include "aclnnop/aclnn_embedding.h"
#include "aclnnop/aclnn_embedding_renorm.h"
#include "aclnnop/aclnn_gather_v2.h"
#include "aclnnop/aclnn_index_copy.h"
#include "aclnnop/aclnn_index_fill_tensor.h"
#include "aclnnop/aclnn_index_select.h"
#include "cases/movement.h"

namespace foothill::test {
namespace {

// Few enough that a case stays small, with repeats among them.
int64_t DrawIndexCount(Case& c, int64_t size) {
  return size == 0 ? 0 : c.Setting("indices", c.Vary<int64_t>({size + 1, 1, c.Draw(0, 2 * size), size}));
}

Argument& DrawIndices(Case& c, const char* name, const Dims& shape, int64_t size, double lowest = 0) {
  return c.Input(name, c.Vary({ACL_INT64, ACL_INT32}), shape,
                 {lowest - 0.49, static_cast<double>(size) - 0.51});
}

double ShareOf(int64_t part, int64_t whole) { return static_cast<double>(part) / static_cast<double>(whole); }

void Gather(Case& c) {
  const bool embeds = c.phases().name == "Embedding";
  const bool selects = c.phases().name == "IndexSelect";
  const int dim = embeds ? 0 : DrawDimension(c).index;
  const int64_t size = c.shape()[dim];
  Dims index_shape = {DrawIndexCount(c, size)};
  if (!selects && size > 0 && c.rank() < 8 && c.OnceIn(3))
    index_shape = c.OnceIn(3) ? Dims{} : Dims{2, index_shape[0] / 2 + 1};
  Dims shape = c.shape();
  shape.insert(shape.erase(shape.begin() + dim), index_shape.begin(), index_shape.end());

  Argument& table = c.Input(embeds ? "weight" : "self", c.dtype(), c.shape(), kAnyBits);
  Argument& index =
      DrawIndices(c, embeds ? "indices" : "index", index_shape, size, selects && c.OnceIn(2) ? -1 : 0);
  Argument& out = c.Output("out", c.dtype(), shape);
  table.share_read = ShareOf(index.count(), size);
  embeds ? c.Call({table, index, out}) : c.Call({table, c["dim"], index, out});
  c.Reference([&, dim] {
    ForEachLine(table.shape(), dim, [&](const Line& line) {
      for (int64_t i = 0; i < index.count(); ++i)
        out.ExpectBits(line.Resized(index.count())[i],
                       index[i] < 0 ? 0 : table.tensor->GetBits(line[index.Integer(i)]));
    });
  });
}

// Copies self, and then each index in turn.
void ExpectScattered(Case& c, const SelfAndOut& t, int dim, int64_t count,
                     const std::function<int64_t(int64_t)>& index_at,
                     const std::function<Bits(int64_t)>& source_at) {
  if (&t.self == &t.out) {
    t.self.share_read = 0;
    t.self.share_written = ShareOf(count, c.rank() > 0 ? c.shape()[dim] : 1);
  }
  c.Reference([=] {
    for (int64_t i = 0; i < t.out.count(); ++i) t.out.ExpectBits(i, t.self.tensor->GetBits(i));
    ForEachLine(t.out.shape(), dim, [&](const Line& line) {
      for (int64_t i = 0; i < count; ++i)
        t.out.ExpectBits(line[index_at(i)], source_at(line.Resized(count)[i]));
    });
  });
}

void IndexCopy(Case& c) {
  const Dimension dim = DrawDimension(c);
  const int64_t count = c.rank() > 0 ? DrawIndexCount(c, dim.size) : 1;
  const SelfAndOut t(c, kAnyBits);
  Argument& index = DrawIndices(c, "index", {count}, dim.size);
  // With repeats, PyTorch's result is not defined.
  for (int64_t i = 0; c.Setting("indices", 0) > 0 && i < count; ++i)
    index.tensor->Set(i, static_cast<double>(i * 7919 % dim.size));
  Argument& source = c.Input("source", c.dtype(), With(c.shape(), dim.index, count), kAnyBits);
  t.Call(c, {dim.argument, index, source});
  ExpectScattered(
      c, t, dim.index, count, [&](int64_t i) { return index.Integer(i); },
      [&](int64_t i) { return source.tensor->GetBits(i); });
}

void IndexFill(Case& c) {
  const Dimension dim = DrawDimension(c);
  Dims index(DrawIndexCount(c, dim.size));
  for (int64_t i = 0; i < std::ssize(index); ++i)
    index[i] = c.Vary({i * 7919 % dim.size, c.Draw(-dim.size, dim.size - 1)});
  const SelfAndOut t(c, kAnyBits);
  const Filling filling = DrawFilling(c);
  t.Call(c, {dim.argument, c.IntArray("index", index), *filling.scalar});
  ExpectScattered(
      c, t, dim.index, std::ssize(index), [=](int64_t i) { return (index[i] + dim.size) % dim.size; },
      [=](int64_t /*i*/) { return filling.bits; });
}

void EmbeddingRenorm(Case& c) {
  const int64_t width = c.shape()[1];
  const double p = c.Vary({2.0, 1.0, 3.0});
  // Near the norm of a typical row, but not one that a row can have.
  const double largest = c.Vary({0.5, 1.1}) * std::pow(static_cast<double>(width), 1 / p) + 0.0123;
  Argument& table = c.Updated("selfRef", c.dtype(), c.shape());
  Argument& index = DrawIndices(c, "indices", {DrawIndexCount(c, c.shape()[0])}, c.shape()[0]);
  // Once rows have been scaled, a repeated call finds them short enough.
  table.share_read = ShareOf(index.count(), c.shape()[0]);
  table.share_written = 0;
  c.Call({table, index, largest, p});
  c.Reference([=, &table, &index] {
    const std::vector<double> listed = index.tensor->Values();
    const std::set<double> rows(listed.begin(), listed.end());
    ForEachLine(table.shape(), 1, [&](const Line& row) {
      double sum = 0;
      const bool is_listed = rows.contains(static_cast<double>(row.number));
      for (int64_t i = 0; i < width && is_listed; ++i) sum += std::pow(std::abs(table[row[i]]), p);
      const double norm = std::pow(sum, 1 / p);
      for (int64_t i = 0; i < width; ++i)
        table.Expect(row[i],
                     norm > largest ? Real(table[row[i]] * largest / (norm + 1e-7)) : Exactly(table[row[i]]));
    });
  });
}

// Each moves 50 MB of a table four times as large.
const Dims kTable = {65536, 768};
const Settings kQuarter = {{"dim", {0}}, {"indices", {16384}}};

const bool kRegistered = Register({
    {.phases = PHASES(aclnnGatherV2),
     .describe = Gather,
     .benchmarks = {{"self.index_select(0, index)", kTable, kQuarter}},
     .types = kMovableTypes,
     .ranks = {1},
     .any_shape = {"self"}},
    {.phases = PHASES(aclnnIndexSelect),
     .describe = Gather,
     .benchmarks = {{"self.index_select(0, index)", kTable, kQuarter}},
     .types = kMovableTypes,
     .ranks = {1},
     .any_shape = {"self"}},
    {.phases = PHASES(aclnnEmbedding),
     .describe = Gather,
     .benchmarks = {{"F.embedding(indices, weight)", kTable, kQuarter}},
     .types = kMovableTypes,
     .ranks = {2, 2}},
    {.phases = PHASES(aclnnIndexCopy),
     .describe = IndexCopy,
     .types = kMovableTypes,
     .in_place = {{"out", "self"}}},
    {.phases = PHASES(aclnnInplaceIndexCopy),
     .describe = IndexCopy,
     .benchmarks = {{"selfRef.index_copy_(0, index, source)", kTable, kQuarter}},
     .types = kMovableTypes,
     .any_shape = {"selfRef"}},
    {.phases = PHASES(aclnnIndexFillTensor),
     .describe = IndexFill,
     .types = kMovableTypes,
     .in_place = {{"out", "self"}}},
    {.phases = PHASES(aclnnInplaceIndexFillTensor),
     .describe = IndexFill,
     .benchmarks = {{"selfRef.index_fill_(0, torch.arange(16384) * 7919 % len(selfRef), 1)", kTable,
                     kQuarter}},
     .types = kMovableTypes,
     .any_shape = {"selfRef"}},
    {.phases = PHASES(aclnnEmbeddingRenorm),
     .describe = EmbeddingRenorm,
     .benchmarks = {{"torch.embedding_renorm_(selfRef, indices, 0.5 * 768**0.5 + 0.0123, 2)", kTable,
                     kQuarter}},
     .ranks = {2, 2},
     .any_shape = {"selfRef", "indices"}},
});

}  // namespace
}  // namespace foothill::test
