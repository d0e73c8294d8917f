#include "runtime/descriptors.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "core/convert.h"
#include "core/dtype.h"
#include "core/error.h"
#include "core/integer_math.h"

namespace foothill {
namespace {

constexpr int32_t kInvalid = ACLNN_ERR_PARAM_INVALID;
constexpr uint64_t kMostDimensions = 1024;  // Operators have lower limits, and their own messages.

void ReadDims(Dims& dims, const char* name, const int64_t* values, uint64_t count) {
  CheckArrayArgument(name, values, count, kMostDimensions);
  dims.resize(count, boost::container::default_init);
  for (uint64_t i = 0; i < count; ++i) dims[i] = values[i];
}

void CheckSizes(const Dims& sizes) {
  int64_t count = 1;
  for (const int64_t size : sizes) {
    Check(size >= 0, kInvalid, "viewDims is ", sizes, ", but sizes must not be negative");
    const bool overflows = __builtin_mul_overflow(count, std::max<int64_t>(size, 1), &count);
    Check(!overflows && count < kMaxExtent, kInvalid, "viewDims is ", sizes,
          ", whose element count overflows");
  }
}

void CheckExtent(const Layout& layout, int64_t offset) {
  const auto magnitude = [](int64_t value) { return std::abs(std::max(value, -kMaxExtent)); };
  int64_t extent = magnitude(offset);
  const int rank = layout.numel() > 0 ? layout.rank() : 0;
  for (int dim = 0; dim < rank && extent < kMaxExtent; ++dim)
    extent += std::min(SaturatingProduct(magnitude(layout.strides[dim]), layout.sizes[dim] - 1), kMaxExtent);
  Check(extent < kMaxExtent, kInvalid, "viewDims ", layout.sizes, " with stride ", layout.strides,
        " and offset ", offset, " overflow the address space");
}

template <class T>
T RealValueOf(const char* name, Scalar scalar) {
  if (scalar.dtype == ACL_COMPLEX32 || scalar.dtype == ACL_COMPLEX64 || scalar.dtype == ACL_COMPLEX128) {
    const int64_t part_size = ElementSize(scalar.dtype) / 2;
    scalar.dtype = part_size == 2 ? ACL_FLOAT16 : (part_size == 4 ? ACL_FLOAT : ACL_DOUBLE);
    const double imaginary = Scalar::From(scalar.bytes.data() + part_size, scalar.dtype).ToDouble(name);
    Check(imaginary == 0, kInvalid, name, " has the imaginary part ", imaginary, ", but must be real");
  }
  Check(RealTypes::Has(scalar.dtype), kInvalid, name, " has dtype ", scalar.dtype,
        ", which scalars do not support");
  T value{};
  Convert({&value, DTypeOf<T>()}, {scalar.bytes.data(), scalar.dtype}, 1, 1);
  return value;
}

}  // namespace

void CheckArrayArgument(const char* name, const void* values, uint64_t count, uint64_t most) {
  Check(count <= most, kInvalid, name, " is said to have ", count, " entries, but the limit is ", most);
  Check(values != nullptr || count == 0, ACLNN_ERR_PARAM_NULLPTR, name, " is null, but is said to have ",
        count, " entries");
}

TensorGeometry::TensorGeometry(const int64_t* view_dims, uint64_t rank, aclDataType dtype,
                               const int64_t* strides, int64_t offset, aclFormat format,
                               const int64_t* storage_sizes, uint64_t storage_rank)
    : dtype(dtype), offset(offset), format(format) {
  ReadDims(layout.sizes, "viewDims", view_dims, rank);
  CheckSizes(layout.sizes);
  strides != nullptr ? ReadDims(layout.strides, "stride", strides, rank)
                     : void(layout = Layout::Contiguous(layout.sizes));
  CheckExtent(layout, offset);
  storage_sizes != nullptr ? ReadDims(storage_dims, "storageDims", storage_sizes, storage_rank)
                           : void(storage_dims = layout.sizes);
  start = PositionOf(dtype, offset);
  if (layout.numel() == 0) return;

  first_byte = PositionOf(dtype, offset + layout.LowestOffset()).byte;
  const BitPosition end = PositionOf(dtype, offset + layout.HighestOffset() + 1);
  end_byte = end.byte + (end.bit > 0 ? 1 : 0);
  if (ElementSize(dtype) == 0) packed_bytes = Layout::Contiguous({end_byte - first_byte});
}

bool TensorGeometry::operator==(const TensorGeometry& other) const {
  return layout == other.layout && dtype == other.dtype && offset == other.offset && format == other.format &&
         storage_dims == other.storage_dims;
}

Scalar Scalar::From(const void* value, aclDataType dtype) {
  Check(value != nullptr, ACLNN_ERR_PARAM_NULLPTR, "value is null");
  Check(ElementSize(dtype) > 0, kInvalid, "dataType is ", dtype, ", which scalars do not support");
  Scalar scalar{dtype, {}};
  std::memcpy(scalar.bytes.data(), value, ElementSize(dtype));
  return scalar;
}

double Scalar::ToDouble(const char* name) const { return RealValueOf<double>(name, *this); }

int64_t Scalar::ToInteger(const char* name) const { return RealValueOf<int64_t>(name, *this); }

}  // namespace foothill
