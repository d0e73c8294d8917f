// aclTensorDesc and aclDataBuffer, in which callers keep shapes and addresses.
#include <algorithm>

#include "acl/acl_op.h"
#include "core/dtype.h"
#include "core/layout.h"
#include "runtime/api_guard.h"
#include "runtime/handle_table.h"

using namespace foothill;

namespace {

constexpr int32_t kInvalid = ACL_ERROR_INVALID_PARAM;
constexpr int kMostDimensions = 128;

struct TensorDesc {
  static constexpr HandleKind kKind = HandleKind::kTensorDesc;

  aclDataType dtype;
  aclFormat format;
  Dims shape;
  int64_t elements;
};

struct DataBuffer {
  static constexpr HandleKind kKind = HandleKind::kDataBuffer;

  void* data;
  size_t size;
};

int64_t CountElements(const Dims& shape) {
  if (std::any_of(shape.begin(), shape.end(), [](int64_t size) { return size <= 0; })) return 0;
  int64_t count = 1;
  for (const int64_t size : shape) {
    Check(!__builtin_mul_overflow(count, size, &count) && count <= INT64_MAX / 128, kInvalid, "dims is ",
          shape, ", whose size overflows");
  }
  return count;
}

// Gives `otherwise` for a bad handle.
template <class Value, class Read>
Value ReadDesc(const char* call, const aclTensorDesc* desc, Value otherwise, const Read& read) {
  Guard(call, [&] { otherwise = read(*handles::Find<TensorDesc>("desc", desc)); });
  return otherwise;
}

int64_t DimensionOf(const TensorDesc& desc, size_t index) {
  Check(index < desc.shape.size(), kInvalid, "index is ", index, ", but the shape is ", desc.shape);
  return desc.shape[index];
}

}  // namespace

aclTensorDesc* aclCreateTensorDesc(aclDataType dataType, int numDims, const int64_t* dims, aclFormat format) {
  return GuardValue(__func__, [&] {
    Check(numDims >= 0 && numDims <= kMostDimensions, kInvalid, "numDims is ", numDims,
          ", but must be from 0 to ", kMostDimensions);
    Check(numDims == 0 || dims != nullptr, kInvalid, "dims is null, but numDims is ", numDims);
    const Dims shape(dims, dims + numDims);
    return static_cast<aclTensorDesc*>(handles::Add(
        std::make_shared<TensorDesc>(TensorDesc{dataType, format, shape, CountElements(shape)})));
  });
}

void aclDestroyTensorDesc(const aclTensorDesc* desc) {
  if (desc != nullptr) Guard(__func__, [&] { handles::Remove<TensorDesc>("desc", desc); });
}

aclDataType aclGetTensorDescType(const aclTensorDesc* desc) {
  return ReadDesc(__func__, desc, ACL_DT_UNDEFINED, [](const TensorDesc& found) { return found.dtype; });
}

aclFormat aclGetTensorDescFormat(const aclTensorDesc* desc) {
  return ReadDesc(__func__, desc, ACL_FORMAT_UNDEFINED, [](const TensorDesc& found) { return found.format; });
}

size_t aclGetTensorDescSize(const aclTensorDesc* desc) {
  return ReadDesc(__func__, desc, size_t{0}, [](const TensorDesc& found) {
    return (found.elements * ElementBits(found.dtype) + 7) / 8;
  });
}

size_t aclGetTensorDescElementCount(const aclTensorDesc* desc) {
  return ReadDesc(__func__, desc, size_t{0}, [](const TensorDesc& found) { return found.elements; });
}

size_t aclGetTensorDescNumDims(const aclTensorDesc* desc) {
  return ReadDesc(__func__, desc, size_t{0}, [](const TensorDesc& found) { return found.shape.size(); });
}

aclError aclGetTensorDescDimV2(const aclTensorDesc* desc, size_t index, int64_t* dimSize) {
  return Guard(__func__, [&] {
    NonNull("dimSize", dimSize) = DimensionOf(*handles::Find<TensorDesc>("desc", desc), index);
  });
}

int64_t aclGetTensorDescDim(const aclTensorDesc* desc, size_t index) {
  return ReadDesc(__func__, desc, int64_t{-1},
                  [&](const TensorDesc& found) { return DimensionOf(found, index); });
}

aclDataBuffer* aclCreateDataBuffer(void* data, size_t size) {
  return GuardValue(__func__, [&] {
    return static_cast<aclDataBuffer*>(handles::Add(std::make_shared<DataBuffer>(DataBuffer{data, size})));
  });
}

aclError aclUpdateDataBuffer(aclDataBuffer* dataBuffer, void* data, size_t size) {
  return Guard(__func__, [&] { *handles::Find<DataBuffer>("dataBuffer", dataBuffer) = {data, size}; });
}

aclError aclDestroyDataBuffer(const aclDataBuffer* dataBuffer) {
  return Guard(__func__, [&] { handles::Remove<DataBuffer>("dataBuffer", dataBuffer); });
}

void* aclGetDataBufferAddr(const aclDataBuffer* dataBuffer) {
  return GuardValue(__func__, [&] { return handles::Find<DataBuffer>("dataBuffer", dataBuffer)->data; });
}

size_t aclGetDataBufferSizeV2(const aclDataBuffer* dataBuffer) {
  return GuardValue(__func__, [&] { return handles::Find<DataBuffer>("dataBuffer", dataBuffer)->size; });
}
