#include "ops/movement/indexed_copy.h"

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "core/parallel.h"
#include "core/partition.h"
#include "core/walk.h"

namespace foothill {
namespace {

constexpr int kTo = 0;
constexpr int kFrom = 1;

struct Plan {
  Operand to;
  Operand from;
  Indices indices;
  bool scatters;
  Axis indexed;
  Axis inner;  // of the other dimensions
  Walk outer;
  // Whether `inner` is the inner loop, which then moves a run for each index.
  bool moves_runs;
  Partition inner_parts;
  // A gather cuts the indices into ranges. A scatter deals them out by value, so that equal ones stay in
  // order on one thread.
  Partition index_parts;
  int64_t hands;
  StoreMode mode;
};

template <class Element>
class Copier {
 public:
  Copier(const Plan& plan, const Frame& frame, const Offsets& offsets, int64_t hand)
      : plan_(plan),
        to_(frame.Get<Element>(plan.to) + offsets[kTo]),
        from_(frame.Get<Element>(plan.from) + offsets[kFrom]),
        indices_(frame.Get(plan.indices.operand)),
        hand_(hand) {}

  void CopyRuns(Range positions, int64_t length) const {
    const int64_t to_step = plan_.inner.strides[kTo];
    const bool is_short = length * sizeof(Element) < 64;
    for (int64_t i = NextOwn(positions.begin, positions.end), next = 0; i < positions.end; i = next) {
      next = NextOwn(i + 1, positions.end);
      const int64_t index = plan_.indices.At(indices_, i);
      Element* to = to_ + (plan_.scatters ? index : i) * plan_.indexed.strides[kTo];
      const Element* from = index < 0 ? &kZero : from_ + SourceOf(i);
      const int64_t from_step = index < 0 ? 0 : plan_.inner.strides[kFrom];
      // No hardware can foresee where later runs start.
      if (constexpr int64_t kAhead = 8; !plan_.scatters && i + kAhead < positions.end)
        __builtin_prefetch(from_ + SourceOf(i + kAhead));
      if (is_short) {
        for (int64_t j = 0; j < length; ++j) to[j * to_step] = from[j * from_step];
      } else {
        const int64_t to_next = next < positions.end ? SourceOf(next) - SourceOf(i) : 0;
        Convert({to, plan_.to.dtype, to_step},
                {const_cast<Element*>(from), plan_.to.dtype, from_step, to_next}, 1, length, plan_.mode);
      }
    }
  }

  template <class Index>
  void CopyElements(Range positions, int64_t length) const {
    const auto* indices = static_cast<const Index*>(indices_);
    const int64_t to_step = plan_.indexed.strides[kTo];
    const int64_t from_step = plan_.indexed.strides[kFrom];
    for (int64_t j = 0; j < length; ++j) {
      Element* to = to_ + j * plan_.inner.strides[kTo];
      const Element* from = from_ + j * plan_.inner.strides[kFrom];
      if (plan_.scatters) {
        for (int64_t i = positions.begin; i < positions.end; ++i)
          to[indices[i] * to_step] = from[i * from_step];
      } else {
        for (int64_t i = positions.begin; i < positions.end; ++i)
          to[i * to_step] = indices[i] < 0 ? kZero : from[indices[i] * from_step];
      }
    }
  }

 private:
  static constexpr Element kZero{};

  // Hashed, because indices are often evenly spaced.
  int64_t HandOf(int64_t index) const {
    return static_cast<int64_t>(static_cast<uint64_t>(index) * 0x9E3779B97F4A7C15 >> 56) & (plan_.hands - 1);
  }

  int64_t NextOwn(int64_t i, int64_t end) const {
    while (plan_.hands > 1 && i < end && HandOf(plan_.indices.At(indices_, i)) != hand_) ++i;
    return i;
  }

  int64_t SourceOf(int64_t i) const {
    return (plan_.scatters ? i : std::max<int64_t>(plan_.indices.At(indices_, i), 0)) *
           plan_.indexed.strides[kFrom];
  }

  const Plan& plan_;
  Element* to_;
  const Element* from_;
  const void* indices_;
  int64_t hand_;
};

void CopyByIndices(const Plan& plan, const Frame& frame) {
  plan.indices.Check(frame);
  const int64_t shares = plan.index_parts.count * plan.hands;
  const int64_t tasks = plan.outer.count() * plan.inner_parts.count * shares;
  const int64_t task_size = DivideRoundingUp(plan.inner_parts.size * plan.index_parts.size, plan.hands);
  ParallelRanges(tasks, DivideRoundingUp(kChunkElements, task_size), [&](int64_t begin, int64_t end) {
    VisitSize(plan.to.dtype, [&]<class Element>() {
      for (int64_t task = begin; task < end; ++task) {
        const Range inner = plan.inner_parts[task / shares % plan.inner_parts.count];
        const Offsets offsets =
            plan.inner.Advance(plan.outer.At(task / shares / plan.inner_parts.count), inner.begin);
        const Copier<Element> copier(plan, frame, offsets, task % plan.hands);
        const Range positions = plan.index_parts[task % plan.index_parts.count];
        if (plan.moves_runs) {
          copier.CopyRuns(positions, inner.size());
        } else {
          Visit(IndexTypes{}, plan.indices.operand.dtype,
                [&]<class Index>() { copier.template CopyElements<Index>(positions, inner.size()); });
        }
      }
    });
  });
}

void CheckOnly(const Indices& indices, const Frame& frame) { indices.Check(frame); }

void PlanCopyByIndices(Planner& planner, const View& to, const View& from, int axis, const Indices& indices,
                       bool scatters) {
  const int64_t moved = (scatters ? from : to).layout.numel();
  if (moved == 0) return PlanCheck(planner, indices);
  Plan plan{to.operand, from.operand, indices, scatters};
  for (const auto& [view, layout] : {std::pair(kTo, &to.layout), std::pair(kFrom, &from.layout)})
    plan.indexed.strides[view] = layout->sizes[axis] > 1 ? layout->strides[axis] : 0;
  // An empty table has no strides to speak of, and no index into it is valid but -1.
  const Layout table = (scatters ? to : from).layout.Without(axis);
  const Layout safe_table = indices.limit > 0 ? table : Layout{table.sizes, Dims(table.sizes.size(), 0)};
  plan.outer =
      scatters ? Walk({safe_table, from.layout.Without(axis)}) : Walk({to.layout.Without(axis), safe_table});
  plan.inner = plan.outer.TakeInnermost();
  const bool inner_is_closer = std::abs(plan.inner.strides[kTo]) < std::abs(plan.indexed.strides[kTo]);
  plan.moves_runs = plan.inner.size > 1 && (inner_is_closer || indices.count == 1);

  const int64_t chunk = ChunkElementsFor(moved);
  plan.inner_parts = plan.moves_runs
                         ? Partition::AtMost(plan.inner.size, chunk, 64)
                         : Partition::AtMost(plan.inner.size, DivideRoundingUp(chunk, indices.count));
  const Partition ranges = Partition::AtMost(indices.count, DivideRoundingUp(chunk, plan.inner_parts.size));
  plan.index_parts = scatters ? Partition::AtMost(indices.count, indices.count) : ranges;
  // Every hand looks at every index.
  const int64_t most_hands =
      scatters && plan.moves_runs ? std::clamp<int64_t>(plan.inner_parts.size / 64, 1, 64) : 1;
  plan.hands = static_cast<int64_t>(std::bit_floor<uint64_t>(std::min(most_hands, ranges.count)));
  plan.mode = StoreModeFor(moved * ElementSize(to.operand.dtype));
  planner.Run(scatters ? "scatter" : "gather", CopyByIndices, std::move(plan));
}

}  // namespace

Indices Indices::Of(Planner& planner, const Tensor& index, const Tensor& table, int64_t limit) {
  RequireDType({index}, IndexTypes{});
  RequireRank({index}, 0, kMaxRank);
  return {planner.AsDense(index), index.numel(), limit, index.name(), table.name()};
}

void Indices::Check(const Frame& frame) const {
  const void* data = frame.Get(operand);
  for (int64_t i = 0; i < count; ++i) {
    const int64_t index = At(data, i);
    if (index < lowest || index >= limit)
      Reject("element ", i, " of ", name, " is ", index, ", which is out of range for a dimension of ",
             table_name, " of size ", limit);
  }
}

void PlanCheck(Planner& planner, const Indices& indices) { planner.Run("check_indices", CheckOnly, indices); }

void PlanGather(Planner& planner, const Tensor& out, const Tensor& table, int axis, const Indices& indices) {
  const View from = planner.AsView(table);
  PlanCopyByIndices(planner, planner.AsView(out, table.ShapeWith(axis, indices.count)), from, axis, indices,
                    false);
}

void PlanScatter(Planner& planner, const Tensor& table, const Tensor& source, int axis,
                 const Indices& indices) {
  const View to = planner.AsView(table);
  PlanCopyByIndices(planner, to, planner.AsView(source), axis, indices, true);
}

}  // namespace foothill
