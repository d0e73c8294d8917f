// Shapes, tensors and attributes, as tiling and inference functions see them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <stdexcept>
#include <vector>

#include "../graph/types.h"

namespace gert {

class Shape {
 public:
  static constexpr size_t kMaxDimNum = 25;

  Shape() = default;
  Shape(std::initializer_list<int64_t> dims) {
    for (const int64_t dim : dims) AppendDim(dim);
  }

  size_t GetDimNum() const { return rank_; }
  bool IsScalar() const { return rank_ == 0; }
  // Past the rank it is 0, unless SetDim has been there.
  int64_t GetDim(size_t index) const { return index < kMaxDimNum ? dims_[index] : INT64_MIN; }
  int64_t GetShapeSize() const {
    int64_t size = 1;
    for (size_t i = 0; i < rank_; ++i) {
      if (__builtin_mul_overflow(size, dims_[i], &size)) return INT64_MIN;
    }
    return size;
  }

  void SetDimNum(size_t rank) { rank_ = rank == 0 ? 0 : Checked(rank - 1) + 1; }
  void SetScalar() { rank_ = 0; }
  void SetDim(size_t index, int64_t value) { (*this)[index] = value; }
  Shape& AppendDim(int64_t value) {
    SetDim(rank_, value);
    ++rank_;
    return *this;
  }
  int64_t& operator[](size_t index) { return dims_[Checked(index)]; }
  const int64_t& operator[](size_t index) const { return dims_[Checked(index)]; }

  bool operator==(const Shape& other) const {
    return rank_ == other.rank_ && __builtin_memcmp(dims_, other.dims_, rank_ * sizeof(int64_t)) == 0;
  }
  bool operator!=(const Shape& other) const { return !(*this == other); }

 private:
  static size_t Checked(size_t index) {
    if (index >= kMaxDimNum) throw std::out_of_range("a gert::Shape has dimensions 0 to 24 only");
    return index;
  }

  size_t rank_ = 0;
  int64_t dims_[kMaxDimNum] = {};
};

// Nothing is tiled here, so the two shapes are one.
class StorageShape {
 public:
  const Shape& GetStorageShape() const { return shape_; }
  const Shape& GetOriginShape() const { return shape_; }
  Shape& MutableStorageShape() { return shape_; }
  Shape& MutableOriginShape() { return shape_; }

 private:
  Shape shape_;
};

class StorageFormat {
 public:
  explicit StorageFormat(ge::Format format) : format_(format) {}
  ge::Format GetStorageFormat() const { return format_; }
  ge::Format GetOriginFormat() const { return format_; }

 private:
  ge::Format format_;
};

class CompileTimeTensorDesc : public StorageFormat {
 public:
  CompileTimeTensorDesc(ge::DataType type, ge::Format format) : StorageFormat(format), type_(type) {}
  ge::DataType GetDataType() const { return type_; }
  void SetDataType(ge::DataType type) { type_ = type; }
  const StorageFormat& GetFormat() const { return *this; }

 private:
  ge::DataType type_;
};

class Tensor : public CompileTimeTensorDesc, public StorageShape {
 public:
  Tensor(ge::DataType type, ge::Format format, const void* data)
      : CompileTimeTensorDesc(type, format), data_(data) {}

  const StorageShape& GetShape() const { return *this; }
  int64_t GetShapeSize() const { return GetStorageShape().GetShapeSize(); }
  // In bytes.
  size_t GetSize() const {
    const int bits = GetDataType() == ge::DT_UINT1              ? 1
                     : ge::GetSizeByDataType(GetDataType()) < 0 ? 4
                                                                : 8 * ge::GetSizeByDataType(GetDataType());
    return static_cast<size_t>((GetShapeSize() * bits + 7) / 8);
  }
  // Null unless the input is ValueDepend.
  template <class T>
  const T* GetData() const {
    return static_cast<const T*>(data_);
  }
  const void* GetAddr() const { return data_; }

 private:
  const void* data_;
};

class ContinuousVector {
 public:
  ContinuousVector(const void* data, size_t size) : data_(data), size_(size) {}
  size_t GetSize() const { return size_; }
  size_t GetCapacity() const { return size_; }
  const void* GetData() const { return data_; }

 private:
  const void* data_;
  size_t size_;
};

template <class T>
class TypedContinuousVector : public ContinuousVector {
 public:
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): the interface has both.
  const T* GetData() const { return static_cast<const T*>(ContinuousVector::GetData()); }
};

// Attributes are numbered in the order of their definition. As on the card, nothing checks the type asked
// for.
class RuntimeAttrs {
 public:
  size_t GetAttrNum() const { return values_.size(); }
  template <class T>
  const T* GetAttrPointer(size_t index) const {
    return index < values_.size() ? static_cast<const T*>(values_[index]) : nullptr;
  }
  const int64_t* GetInt(size_t index) const { return GetAttrPointer<int64_t>(index); }
  const float* GetFloat(size_t index) const { return GetAttrPointer<float>(index); }
  const bool* GetBool(size_t index) const { return GetAttrPointer<bool>(index); }
  const char* GetStr(size_t index) const { return GetAttrPointer<char>(index); }
  const TypedContinuousVector<int64_t>* GetListInt(size_t index) const {
    return GetAttrPointer<TypedContinuousVector<int64_t>>(index);
  }
  const TypedContinuousVector<float>* GetListFloat(size_t index) const {
    return GetAttrPointer<TypedContinuousVector<float>>(index);
  }

 private:
  friend class OperatorContext;
  std::vector<const void*> values_;
};

}  // namespace gert
