#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "aclnn/acl_meta.h"
#include "support/buffer.h"
#include "support/element.h"

namespace foothill::test {

using Dims = std::vector<int64_t>;

int64_t Count(const Dims& shape);
// `order` lists the dimensions from outermost to innermost; empty means row-major.
Dims DenseStrides(const Dims& shape, std::vector<int> order = {});
std::string ToText(const Dims& dims);

struct TensorSpec {
  aclDataType dtype = ACL_DT_UNDEFINED;
  Dims shape;
  Dims strides;        // empty means contiguous
  int64_t offset = 0;  // elements of the buffer before the view's lowest
  aclFormat format = ACL_FORMAT_ND;
};

// An aclTensor with memory of its own, whose elements are read and written by row-major index.
class Tensor {
 public:
  Tensor(TensorSpec spec, Memory memory);
  // A second descriptor of the same elements.
  explicit Tensor(const Tensor* original);
  ~Tensor() { aclDestroyTensor(handle_); }
  Tensor(const Tensor&) = delete;
  Tensor& operator=(const Tensor&) = delete;

  aclTensor* handle() const { return handle_; }
  // Another descriptor, for a list to own.
  aclTensor* NewHandle() const;
  const TensorSpec& spec() const { return spec_; }
  aclDataType dtype() const { return spec_.dtype; }
  int64_t count() const { return count_; }
  const Buffer& buffer() const { return *buffer_; }

  char* AddressOf(int64_t index) const;
  double Get(int64_t index) const;
  void Set(int64_t index, double value) const;
  Bits GetBits(int64_t index) const;
  void SetBits(int64_t index, Bits bits) const;
  std::vector<double> Values() const;
  // Repeats `pattern` until the tensor is full.
  void Assign(const std::vector<double>& pattern) const;

 private:
  int64_t OffsetOf(int64_t index) const;

  TensorSpec spec_;
  int64_t count_;
  int64_t element_bits_;
  int64_t first_ = 0;  // the offset of element 0
  bool contiguous_ = false;
  std::shared_ptr<Buffer> buffer_;
  aclTensor* handle_ = nullptr;
};

}  // namespace foothill::test
