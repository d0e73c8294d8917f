#pragma once

#include <cstdint>
#include <optional>

#include "core/layout.h"
#include "runtime/frame.h"

namespace foothill {

// A tensor while an operator is being planned: an argument, a temporary, a constant, or a view of one of
// those. False for an absent optional argument.
class Tensor {
 public:
  Tensor() = default;

  explicit operator bool() const { return static_cast<bool>(operand_); }

  const char* name() const { return name_; }
  aclDataType dtype() const { return operand_.dtype; }
  aclFormat format() const { return format_; }
  const Layout& layout() const { return layout_; }
  const Dims& shape() const { return layout_.sizes; }
  int rank() const { return layout_.rank(); }
  int64_t numel() const { return layout_.numel(); }
  // A negative dimension counts from the end.
  int64_t size(int dim) const { return shape()[dim < 0 ? dim + rank() : dim]; }
  // The shape, with another size for one dimension.
  Dims ShapeWith(int dim, int64_t size) const;

  // `count` positions along `dim`, which must all exist.
  Tensor Slice(int dim, int64_t first, int64_t count, int64_t step = 1) const;
  Tensor Permuted(const Order& order) const { return With(layout_.Permuted(order)); }
  Tensor Broadcast(const Dims& shape) const { return With(layout_.BroadcastTo(shape)); }
  // Empty where no strides can do it; Planner::AsView then goes through a copy.
  std::optional<Tensor> Reshaped(const Dims& shape) const;
  // The same, where the strides are known to allow it.
  Tensor Viewed(const Dims& shape) const;
  // Makes `dim` two dimensions, whose sizes multiply to its own.
  Tensor Split(int dim, int64_t outer, int64_t inner) const;
  // Inserts a dimension along which every element is the same.
  Tensor Repeated(int dim, int64_t count) const;
  // For a product's weight. Tiling one changes nothing here, so the tag FRACTAL_NZ is dropped.
  Tensor Untiled() const;
  // Reads each INT32 as eight INT4 along `dim`, whose elements must be adjacent.
  Tensor AsInt4(int dim) const;
  // Swaps the last two dimensions.
  Tensor Transposed() const;
  // Rank 0 becomes rank 1.
  Tensor AtLeast1d() const { return rank() > 0 ? *this : Repeated(0, 1); }

 private:
  friend class Planner;

  explicit Tensor(const char* name) : name_(name) {}
  Tensor(const char* name, Operand operand, Layout layout, aclFormat format = ACL_FORMAT_ND)
      : name_(name), operand_(operand), layout_(std::move(layout)), format_(format) {}

  Tensor With(Layout layout) const;

  const char* name_ = "";
  Operand operand_;
  Layout layout_;
  aclFormat format_ = ACL_FORMAT_ND;
  bool keeps_values_ = false;
};

}  // namespace foothill
