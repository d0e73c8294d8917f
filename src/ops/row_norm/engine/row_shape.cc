#include "ops/row_norm/engine/row_shape.h"

#include <algorithm>

namespace foothill {

RowShape RowShape::Trailing(const Tensor& x, const Dims& normalized, const char* source) {
  const Dims& shape = x.shape();
  Require(!normalized.empty(), source, " is [], but must cover at least one dimension");
  Require(
      normalized.size() <= shape.size() && std::equal(normalized.rbegin(), normalized.rend(), shape.rbegin()),
      source, " is ", normalized, ", but must equal the last dimensions of ", x.name(), ", whose shape is ",
      shape);
  const int row_rank = static_cast<int>(normalized.size());
  return {1, Product({shape.begin(), shape.end() - row_rank}), Product(normalized), row_rank};
}

RowShape RowShape::Adaptive(const Tensor& x, Tensors per_batch) {
  RequireRank({x}, 2, kMaxRank);
  Dims kept = x.shape();
  kept[x.rank() - 2] = 1;
  Dims dropped = kept;
  dropped.erase(dropped.end() - 2);
  for (const Tensor& tensor : per_batch) {
    Require(tensor.shape() == kept || tensor.shape() == dropped, tensor.name(), " has shape ", tensor.shape(),
            ", but must have shape ", dropped, " or ", kept, " when ", x.name(), " has shape ", x.shape());
  }
  return {Product({kept.begin(), kept.end() - 2}), x.size(-2), x.size(-1), 1};
}

}  // namespace foothill
