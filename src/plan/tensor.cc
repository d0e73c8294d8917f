#include "plan/tensor.h"

#include "plan/checks.h"

namespace foothill {

Tensor Tensor::With(Layout layout) const {
  Tensor view(name_, operand_, std::move(layout), format_);
  view.keeps_values_ = keeps_values_;
  return view;
}

Dims Tensor::ShapeWith(int dim, int64_t size) const {
  Dims shape = layout_.sizes;
  shape[dim] = size;
  return shape;
}

Tensor Tensor::Slice(int dim, int64_t first, int64_t count, int64_t step) const {
  Tensor view = *this;
  view.layout_.sizes[dim] = count;
  // Strides that are never stepped along may hold any value.
  if (view.numel() == 0) return view;
  view.operand_ = operand_.Advanced(first * layout_.strides[dim]);
  if (count > 1) view.layout_.strides[dim] *= step;
  return view;
}

Tensor Tensor::Viewed(const Dims& shape) const {
  if (const std::optional<Tensor> view = Reshaped(shape)) return *view;
  Reject(name(), " has strides that do not allow the shape ", shape);
}

std::optional<Tensor> Tensor::Reshaped(const Dims& shape) const {
  std::optional<Layout> layout = layout_.Reshaped(shape);
  return layout ? std::optional(With(std::move(*layout))) : std::nullopt;
}

Tensor Tensor::Split(int dim, int64_t outer, int64_t inner) const {
  Tensor view = Repeated(dim, outer);
  view.layout_.sizes[dim + 1] = inner;
  if (numel() > 0 && outer > 1) view.layout_.strides[dim] = inner * layout_.strides[dim];
  return view;
}

Tensor Tensor::Untiled() const {
  Tensor view = *this;
  if (format_ == ACL_FORMAT_FRACTAL_NZ) view.format_ = ACL_FORMAT_ND;
  return view;
}

Tensor Tensor::AsInt4(int dim) const {
  constexpr int64_t kPerWord = 8;
  Require(size(dim) <= 1 || numel() == 0 || layout_.strides[dim] == 1, name_, " has strides ",
          layout_.strides, ", but as it holds packed INT4, its stride along dimension ", dim, " must be 1");
  Require(size(dim) <= kMaxExtent / kPerWord, name_, " has shape ", shape(), ", which is too large");
  Tensor view = *this;
  view.operand_.dtype = ACL_INT4;
  for (int i = 0; i < rank(); ++i)
    view.layout_.strides[i] = size(i) > 1 && numel() > 0 ? kPerWord * layout_.strides[i] : 0;
  view.layout_.sizes[dim] *= kPerWord;
  view.layout_.strides[dim] = 1;
  return view;
}

Tensor Tensor::Transposed() const {
  Tensor view = *this;
  std::swap(view.layout_.sizes[rank() - 2], view.layout_.sizes[rank() - 1]);
  std::swap(view.layout_.strides[rank() - 2], view.layout_.strides[rank() - 1]);
  return view;
}

Tensor Tensor::Repeated(int dim, int64_t count) const {
  Tensor view = *this;
  view.layout_.sizes.insert(view.layout_.sizes.begin() + dim, count);
  view.layout_.strides.insert(view.layout_.strides.begin() + dim, 0);
  return view;
}

}  // namespace foothill
