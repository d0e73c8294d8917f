#include "support/tensor.h"

#include <cmath>
#include <cstring>
#include <numeric>

namespace foothill::test {

int64_t Count(const Dims& shape) {
  return std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies());
}

Dims DenseStrides(const Dims& shape, std::vector<int> order) {
  if (order.empty()) {
    order.resize(shape.size());
    std::iota(order.begin(), order.end(), 0);
  }
  Dims strides(shape.size());
  int64_t stride = 1;
  for (auto dim = order.rbegin(); dim != order.rend(); ++dim) {
    strides[*dim] = stride;
    stride *= shape[*dim];
  }
  return strides;
}

std::string ToText(const Dims& dims) {
  std::string text;
  for (const int64_t dim : dims) text += (text.empty() ? "" : ",") + std::to_string(dim);
  return "[" + text + "]";
}

Tensor::Tensor(TensorSpec spec, Memory memory)
    : spec_(std::move(spec)),
      count_(Count(spec_.shape)),
      element_bits_(BitsOf(spec_.dtype)),
      first_(spec_.offset) {
  if (spec_.strides.empty()) spec_.strides = DenseStrides(spec_.shape);
  int64_t length = spec_.offset + (count_ > 0 ? 1 : 0);
  for (size_t dim = 0; dim < spec_.shape.size() && count_ > 0; ++dim) {
    const int64_t reach = (spec_.shape[dim] - 1) * spec_.strides[dim];
    length += std::abs(reach);
    if (reach < 0) first_ -= reach;
  }
  buffer_ = std::make_shared<Buffer>((length * element_bits_ + 7) / 8, memory);
  contiguous_ = spec_.strides == DenseStrides(spec_.shape);
  handle_ = NewHandle();
}

Tensor::Tensor(const Tensor* original)
    : spec_(original->spec_),
      count_(original->count_),
      element_bits_(original->element_bits_),
      first_(original->first_),
      contiguous_(original->contiguous_),
      buffer_(original->buffer_),
      handle_(NewHandle()) {}

aclTensor* Tensor::NewHandle() const {
  const int64_t length = buffer_->size() * 8 / element_bits_;
  aclTensor* handle =
      aclCreateTensor(spec_.shape.data(), spec_.shape.size(), spec_.dtype, spec_.strides.data(), first_,
                      spec_.format, &length, 1, buffer_->device_data());
  Must(handle == nullptr ? -1 : 0);
  return handle;
}

int64_t Tensor::OffsetOf(int64_t index) const {
  int64_t offset = contiguous_ ? index : 0;
  for (size_t dim = spec_.shape.size(); !contiguous_ && dim-- > 0; index /= spec_.shape[dim]) {
    offset += index % spec_.shape[dim] * spec_.strides[dim];
  }
  return first_ + offset;
}

char* Tensor::AddressOf(int64_t index) const { return buffer_->data() + OffsetOf(index) * element_bits_ / 8; }

// Elements that share a byte fill it from its lowest bit.
Bits Tensor::GetBits(int64_t index) const {
  Bits bits = 0;
  std::memcpy(&bits, AddressOf(index), (element_bits_ + 7) / 8);
  return element_bits_ < 8 ? (bits >> OffsetOf(index) * element_bits_ % 8) % (1 << element_bits_) : bits;
}

void Tensor::SetBits(int64_t index, Bits bits) const {
  if (element_bits_ < 8)
    bits = *AddressOf(index) ^ (GetBits(index) ^ bits % (1 << element_bits_))
                                   << OffsetOf(index) * element_bits_ % 8;
  std::memcpy(AddressOf(index), &bits, (element_bits_ + 7) / 8);
}

double Tensor::Get(int64_t index) const {
  return element_bits_ < 8 ? static_cast<double>(ToInteger(dtype(), GetBits(index)))
                           : Decode(dtype(), AddressOf(index));
}

void Tensor::Set(int64_t index, double value) const {
  element_bits_ < 8 ? SetBits(index, FromInteger(dtype(), std::llrint(value)))
                    : Encode(dtype(), value, AddressOf(index));
}

std::vector<double> Tensor::Values() const {
  std::vector<double> values(count_);
  for (int64_t i = 0; i < count_; ++i) values[i] = Get(i);
  return values;
}

void Tensor::Assign(const std::vector<double>& pattern) const {
  for (int64_t i = 0; i < count_; ++i) Set(i, pattern[i % pattern.size()]);
}

}  // namespace foothill::test
