#include "runtime/descriptors.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "core/convert.h"
#include "core/dtype.h"
#include "core/error.h"

namespace foothill {
namespace {

constexpr int32_t kInvalid = ACLNN_ERR_PARAM_INVALID;
constexpr uint64_t kMostDimensions = 1024;  // Operators have lower limits, and their own messages.

Dims ReadDims(const char* name, const int64_t* values, uint64_t count) {
  CheckArrayArgument(name, values, count, kMostDimensions);
  return {values, values + count};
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
  // Doubles cannot overflow here, and the limit need not be exact.
  double extent = std::abs(static_cast<double>(offset));
  for (int dim = 0; dim < layout.rank() && layout.numel() > 0; ++dim) {
    extent += std::abs(static_cast<double>(layout.strides[dim])) * static_cast<double>(layout.sizes[dim] - 1);
  }
  Check(extent < static_cast<double>(kMaxExtent), kInvalid, "viewDims ", layout.sizes, " with stride ",
        layout.strides, " and offset ", offset, " overflow the address space");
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

TensorGeometry TensorGeometry::From(const int64_t* view_dims, uint64_t rank, aclDataType dtype,
                                    const int64_t* strides, int64_t offset, aclFormat format,
                                    const int64_t* storage_dims, uint64_t storage_rank) {
  Dims sizes = ReadDims("viewDims", view_dims, rank);
  CheckSizes(sizes);
  Layout layout = strides != nullptr ? Layout{std::move(sizes), ReadDims("stride", strides, rank)}
                                     : Layout::Contiguous(sizes);
  CheckExtent(layout, offset);
  Dims storage = storage_dims != nullptr ? ReadDims("storageDims", storage_dims, storage_rank) : layout.sizes;
  TensorGeometry geometry{std::move(layout), dtype, offset, format, std::move(storage)};
  geometry.start = PositionOf(dtype, offset);
  if (geometry.layout.numel() == 0) return geometry;

  geometry.first_byte = PositionOf(dtype, offset + geometry.layout.LowestOffset()).byte;
  const BitPosition end = PositionOf(dtype, offset + geometry.layout.HighestOffset() + 1);
  geometry.end_byte = end.byte + (end.bit > 0 ? 1 : 0);
  if (ElementSize(dtype) == 0)
    geometry.packed_bytes =
        std::make_shared<Layout>(Layout::Contiguous({geometry.end_byte - geometry.first_byte}));
  return geometry;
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
