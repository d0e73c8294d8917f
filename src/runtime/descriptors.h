// What the aclCreate calls make.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "aclnn/acl_meta.h"
#include "core/dtype.h"
#include "core/layout.h"
#include "runtime/handle_table.h"

namespace foothill {

struct TensorGeometry {
  // Checks the arguments of aclCreateTensor.
  TensorGeometry(const int64_t* view_dims, uint64_t rank, aclDataType dtype, const int64_t* strides,
                 int64_t offset, aclFormat format, const int64_t* storage_sizes, uint64_t storage_rank);

  bool operator==(const TensorGeometry& other) const;

  Layout layout;
  aclDataType dtype;
  int64_t offset;
  aclFormat format;
  Dims storage_dims;  // Only reported back: clients fill it in too loosely to check against.

  // The bytes that the elements span, counted from the tensor's address.
  BitPosition start = {};  // of element 0
  int64_t first_byte = 0;
  int64_t end_byte = 0;
  std::optional<Layout> packed_bytes;  // all of those, if elements share bytes
};

// Executors share it, so they see a new address, and keep working once the handle is destroyed.
struct TensorDescriptor {
  static constexpr HandleKind kKind = HandleKind::kTensor;

  template <class... Geometry>
  explicit TensorDescriptor(void* data, const Geometry&... parts) : geometry(parts...), storage(data) {}

  const TensorGeometry geometry;
  std::atomic<void*> storage;
};

struct Scalar {
  static constexpr HandleKind kKind = HandleKind::kScalar;

  static Scalar From(const void* value, aclDataType dtype);
  static Scalar Of(double value) { return From(&value, ACL_DOUBLE); }

  // These fail for a value that is not real; `name` is for that message.
  double ToDouble(const char* name) const;
  int64_t ToInteger(const char* name) const;

  aclDataType dtype;
  alignas(8) std::array<std::byte, 16> bytes;
};

template <class Element, HandleKind kArrayKind>
struct Array {
  static constexpr HandleKind kKind = kArrayKind;

  std::vector<Element> values;
};

using IntArray = Array<int64_t, HandleKind::kIntArray>;
using FloatArray = Array<float, HandleKind::kFloatArray>;
using BoolArray = Array<bool, HandleKind::kBoolArray>;
using TensorList = Array<const aclTensor*, HandleKind::kTensorList>;
using ScalarList = Array<const aclScalar*, HandleKind::kScalarList>;

// Refuses a null array with elements, and a count that can only be garbage, before anything reads that far.
void CheckArrayArgument(const char* name, const void* values, uint64_t count, uint64_t most);

}  // namespace foothill
