#pragma once

#include <cstdint>

#include "core/layout.h"
#include "runtime/descriptors.h"

namespace foothill {

// A tensor argument while its operator is being planned. False for an absent optional one.
class Tensor {
 public:
  Tensor() = default;

  explicit operator bool() const { return geometry_ != nullptr; }

  const char* name() const { return name_; }
  aclDataType dtype() const { return geometry_->dtype; }
  aclFormat format() const { return geometry_->format; }
  const Layout& layout() const { return geometry_->layout; }
  const Dims& shape() const { return layout().sizes; }
  int rank() const { return layout().rank(); }
  int64_t numel() const { return layout().numel(); }
  // A negative dimension counts from the end.
  int64_t size(int dim) const { return shape()[dim < 0 ? dim + rank() : dim]; }

 private:
  friend class Planner;

  explicit Tensor(const char* name, const TensorGeometry* geometry = nullptr, int index = -1)
      : name_(name), geometry_(geometry), index_(index) {}

  const char* name_ = "";
  const TensorGeometry* geometry_ = nullptr;
  int index_ = -1;
};

}  // namespace foothill
