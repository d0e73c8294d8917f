#include "ops/experts/grouped_product.h"

#include "core/parallel.h"
#include "ops/matrix/quantized.h"

namespace foothill {
namespace {

void MultiplyGroup(const GroupedProduct& plan, const Frame& frame, const Group& group, Range rows,
                   Range columns) {
  const auto operand = [&](const PerGroup& matrices) { return matrices.Of(group.number, group.first); };
  const auto matrix = [&](const PerGroup& matrices) { return operand(matrices).At(frame); };
  const MatrixOperand left = operand(plan.left), right = operand(plan.right);
  if (!IsFloating(left.operand.dtype)) {
    return MultiplyTile(IntegerProduct{group.shape,
                                       IntegersOf(left, frame),
                                       IntegersOf(right, frame),
                                       matrix(plan.out),
                                       matrix(plan.bias),
                                       matrix(plan.scales),
                                       {},
                                       matrix(plan.row_scales)},
                        rows, columns);
  }
  Factor factor = right.At(frame);
  if (!IsFloating(right.operand.dtype))
    factor = QuantizedMatrix{right.At(frame), right.operand.bit, matrix(plan.scales), matrix(plan.offsets),
                             plan.weight_group_sizes[group.number]};
  MultiplyTile(MatrixProduct{group.shape, left.At(frame), factor, matrix(plan.out), matrix(plan.bias)}, rows,
               columns);
}

void ZeroSpareRows(const GroupedProduct& plan, const Frame& frame, const Group& last) {
  const int64_t first = last.first + last.shape.rows;
  float zero = 0;
  if (!plan.divides_depth && first < plan.total && last.shape.columns > 0)
    Convert(plan.out.Of(0, first).At(frame), {&zero, ACL_FLOAT, 0, 0}, plan.total - first,
            last.shape.columns);
}

}  // namespace

std::vector<Group> ListGroups(const GroupedProduct& plan, const int64_t* list) {
  const bool is_numbered = plan.list_kind == GroupList::kNumberedSizes;
  const int64_t count = std::ssize(plan.shapes);
  std::vector<Group> groups;
  for (int64_t i = 0, first = 0; i < count; ++i) {
    const int64_t number = list != nullptr && is_numbered ? list[2 * i] : i;
    Require(number >= 0 && number < count, "row ", i, " of groupList names group ", number,
            ", but there are ", count);
    Group& group = groups.emplace_back(Group{number, first, plan.shapes[number]});
    int64_t& size = plan.divides_depth ? group.shape.depth : group.shape.rows;
    if (list != nullptr) {
      const int64_t entry = list[is_numbered ? 2 * i + 1 : i],
                    least = plan.list_kind == GroupList::kEnds ? first : 0;
      const int64_t lowest = least + std::max<int64_t>(size, 0),
                    highest = size >= 0 ? lowest : least + plan.total - first;
      Require(entry >= lowest && entry <= highest, "entry ", i, " of groupList is ", entry,
              ", but after those before it, and for these tensors, it must be from ", lowest, " to ",
              highest);
      size = entry - least;
    }
    first += size;
  }
  return groups;
}

void MultiplyGroups(const GroupedProduct& plan, const Frame& frame) {
  struct Tile {
    const Group* group;
    Range rows, columns;
  };
  const std::vector<Group> groups = ListGroups(plan, frame.Get<int64_t>(plan.list));
  std::vector<Tile> tiles;
  for (const Group& group : groups) {
    ForEachSmallTile(group.shape, {0, group.shape.rows}, {0, group.shape.columns},
                     [&](Range rows, Range columns) {
                       tiles.push_back({&group, rows, columns});
                     });
  }
  ZeroSpareRows(plan, frame, groups.back());
  if (std::ssize(tiles) >= int64_t{4} * ThreadCount()) {
    return ParallelFor(std::ssize(tiles), [&](int64_t i) {
      MultiplyGroup(plan, frame, *tiles[i].group, tiles[i].rows, tiles[i].columns);
    });
  }
  for (const Group& group : groups)
    ParallelTiles(1, group.shape, [&](int64_t, Range rows, Range columns) {
      MultiplyGroup(plan, frame, group, rows, columns);
    });
}

}  // namespace foothill
