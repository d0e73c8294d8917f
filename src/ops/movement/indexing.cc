#include <algorithm>

#include "aclnnop/aclnn_embedding.h"
#include "aclnnop/aclnn_gather_v2.h"
#include "aclnnop/aclnn_index_copy.h"
#include "aclnnop/aclnn_index_fill_tensor.h"
#include "aclnnop/aclnn_index_select.h"
#include "ops/movement/elements.h"
#include "ops/movement/indexed_copy.h"

using namespace foothill;

namespace {

// numpy.take: the shape of `index` replaces the axis.
void PlanTake(Planner& planner, const Tensor& table, int axis, const Tensor& index, const Tensor& out) {
  RequireMovable(table, out);
  const Indices indices = Indices::Of(planner, index, table, table.size(axis));
  Dims shape = table.layout().Without(axis).sizes;
  shape.insert(shape.begin() + axis, index.shape().begin(), index.shape().end());
  RequireShape({out}, shape, Concat(table.name(), " and ", index.name()).c_str());
  PlanGather(planner, out, table, axis, indices);
}

// For the forms that are not in place; the others have no `self`.
void PlanStartFrom(Planner& planner, const Tensor& out, const Tensor& self) {
  RequireAlike({out}, self);
  planner.AllowInPlace(out, {self});
  planner.Copy(out, self);
}

void PlanIndexCopy(Planner& planner, const Tensor& self, int64_t dim, const aclTensor* index_handle,
                   const aclTensor* source_handle, const Tensor& out) {
  const Tensor index = planner.Input("index", index_handle);
  const Tensor source = planner.Input("source", source_handle);
  RequireMovable(out, source);
  RequireRank({index}, 0, 1);
  const int axis = DimensionOf(out, dim);
  const Tensor table = out.AtLeast1d();
  const Indices indices = Indices::Of(planner, index, out, table.size(axis));
  RequireShape({source.AtLeast1d()}, table.ShapeWith(axis, index.numel()),
               Concat(out.name(), " and index").c_str());
  if (self) {
    PlanCheck(planner, indices);
    PlanStartFrom(planner, out, self);
  }
  PlanScatter(planner, table, source.AtLeast1d(), axis, indices);
}

void PlanIndexFill(Planner& planner, const Tensor& self, int64_t dim, const aclIntArray* index,
                   const aclScalar* value, const Tensor& out) {
  const Tensor filling = ElementLike(planner, out, "value", value);
  const int axis = DimensionOf(out, dim);
  const Tensor table = out.AtLeast1d();
  const int64_t size = table.size(axis);
  Dims positions = Planner::IntArrayInput("index", index);
  for (int64_t& position : positions) {
    Require(position >= -size && position < size, "an entry of index is ", position,
            ", which is out of range for a dimension of ", out.name(), " of size ", size);
    if (position < 0) position += size;
  }
  // Repeats would only cost time, and could make the work overflow its count.
  std::sort(positions.begin(), positions.end());
  positions.erase(std::unique(positions.begin(), positions.end()), positions.end());
  const Tensor listed = planner.Constant("index", ACL_INT64, {std::ssize(positions)}, positions.data());
  if (self) PlanStartFrom(planner, out, self);
  PlanScatter(planner, table, filling.Broadcast(table.ShapeWith(axis, listed.numel())), axis,
              Indices::Of(planner, listed, out, size));
}

}  // namespace

aclnnStatus aclnnGatherV2GetWorkspaceSize(const aclTensor* self, int64_t dim, const aclTensor* index,
                                          const aclTensor* out, uint64_t* workspaceSize,
                                          aclOpExecutor** executor) {
  return PlanOperator("aclnnGatherV2", workspaceSize, executor, [&](Planner& planner) {
    const Tensor x = planner.Input("self", self);
    const Tensor y = planner.Output("out", out);
    RequireRank({x}, 1, kMaxRank);
    PlanTake(planner, x, DimensionOf(x, dim), planner.Input("index", index), y);
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnGatherV2)

aclnnStatus aclnnEmbeddingGetWorkspaceSize(const aclTensor* weight, const aclTensor* indices,
                                           const aclTensor* out, uint64_t* workspaceSize,
                                           aclOpExecutor** executor) {
  return PlanOperator("aclnnEmbedding", workspaceSize, executor, [&](Planner& planner) {
    const Tensor table = planner.Input("weight", weight);
    const Tensor index = planner.Input("indices", indices);
    RequireRank({table}, 2, 2);
    PlanTake(planner, table, 0, index, planner.Output("out", out));
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnEmbedding)

aclnnStatus aclnnIndexSelectGetWorkspaceSize(const aclTensor* self, int64_t dim, const aclTensor* index,
                                             const aclTensor* out, uint64_t* workspaceSize,
                                             aclOpExecutor** executor) {
  return PlanOperator("aclnnIndexSelect", workspaceSize, executor, [&](Planner& planner) {
    const Tensor x = planner.Input("self", self);
    const Tensor y = planner.Output("out", out);
    RequireMovable(x, y);
    const Tensor positions = planner.Input("index", index);
    RequireRank({positions}, 0, 1);
    const int axis = DimensionOf(x, dim);
    const Tensor table = x.AtLeast1d();
    Indices indices = Indices::Of(planner, positions, x, table.size(axis));
    // ggml marks an expert that it skips with -1.
    indices.lowest = -1;
    RequireShape({y.AtLeast1d()}, table.ShapeWith(axis, indices.count), "self and index");
    PlanGather(planner, y, table, axis, indices);
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnIndexSelect)

aclnnStatus aclnnIndexCopyGetWorkspaceSize(const aclTensor* self, int64_t dim, const aclTensor* index,
                                           const aclTensor* source, const aclTensor* out,
                                           uint64_t* workspaceSize, aclOpExecutor** executor) {
  return PlanOperator("aclnnIndexCopy", workspaceSize, executor, [&](Planner& planner) {
    const Tensor x = planner.Input("self", self);
    const Tensor y = planner.Output("out", out);
    PlanIndexCopy(planner, x, dim, index, source, y);
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnIndexCopy)

aclnnStatus aclnnInplaceIndexCopyGetWorkspaceSize(const aclTensor* selfRef, int64_t dim,
                                                  const aclTensor* index, const aclTensor* source,
                                                  uint64_t* workspaceSize, aclOpExecutor** executor) {
  return PlanOperator("aclnnInplaceIndexCopy", workspaceSize, executor, [&](Planner& planner) {
    PlanIndexCopy(planner, Tensor(), dim, index, source, planner.Output("selfRef", selfRef));
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnInplaceIndexCopy)

aclnnStatus aclnnIndexFillTensorGetWorkspaceSize(const aclTensor* self, int64_t dim, const aclIntArray* index,
                                                 const aclScalar* value, const aclTensor* out,
                                                 uint64_t* workspaceSize, aclOpExecutor** executor) {
  return PlanOperator("aclnnIndexFillTensor", workspaceSize, executor, [&](Planner& planner) {
    const Tensor x = planner.Input("self", self);
    const Tensor y = planner.Output("out", out);
    PlanIndexFill(planner, x, dim, index, value, y);
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnIndexFillTensor)

aclnnStatus aclnnInplaceIndexFillTensorGetWorkspaceSize(const aclTensor* selfRef, int64_t dim,
                                                        const aclIntArray* index, const aclScalar* value,
                                                        uint64_t* workspaceSize, aclOpExecutor** executor) {
  return PlanOperator("aclnnInplaceIndexFillTensor", workspaceSize, executor, [&](Planner& planner) {
    PlanIndexFill(planner, Tensor(), dim, index, value, planner.Output("selfRef", selfRef));
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnInplaceIndexFillTensor)
