#include <algorithm>

#include "aclnn/acl_meta.h"
#include "runtime/api_guard.h"
#include "runtime/descriptors.h"

using namespace foothill;

namespace {

template <class T>
T& Result(const char* name, T* pointer) {
  return NonNull(name, pointer, ACLNN_ERR_PARAM_NULLPTR);
}

aclnnStatus Inspect(const char* call, const aclTensor* tensor,
                    FunctionRef<void(const TensorGeometry&)> read) {
  return Guard(call, [&] { read(handles::Find<TensorDescriptor>("tensor", tensor)->geometry); });
}

void HandOver(const Dims& dims, int64_t*& values, uint64_t& count) {
  values = new int64_t[dims.size()];
  std::copy(dims.begin(), dims.end(), values);
  count = dims.size();
}

}  // namespace

aclTensor* aclCreateTensor(const int64_t* viewDims, uint64_t viewDimsNum, aclDataType dataType,
                           const int64_t* stride, int64_t offset, aclFormat format,
                           const int64_t* storageDims, uint64_t storageDimsNum, void* tensorData) {
  void* handle = nullptr;
  GuardWithoutFloats(__func__, [&] {
    handle = handles::Add(std::make_shared<TensorDescriptor>(
        tensorData, viewDims, viewDimsNum, dataType, stride, offset, format, storageDims, storageDimsNum));
  });
  return static_cast<aclTensor*>(handle);
}

aclnnStatus aclInitTensor(aclTensor* tensor, const int64_t* viewDims, uint64_t viewDimsNum,
                          aclDataType dataType, const int64_t* stride, int64_t offset, aclFormat format,
                          const int64_t* storageDims, uint64_t storageDimsNum, void* tensorData) {
  return Guard(__func__, [&] {
    const auto old = handles::Find<TensorDescriptor>("tensor", tensor);
    const TensorGeometry geometry(viewDims, viewDimsNum, dataType, stride, offset, format, storageDims,
                                  storageDimsNum);
    if (geometry == old->geometry) {
      old->storage = tensorData;
    } else {
      // Executors keep the old descriptor: their plans do not fit the new storage.
      handles::Replace("tensor", tensor, std::make_shared<TensorDescriptor>(tensorData, geometry));
    }
  });
}

aclnnStatus aclDestroyTensor(const aclTensor* tensor) {
  if (tensor == nullptr) return ACLNN_SUCCESS;
  return GuardWithoutFloats(__func__, [&] { handles::Remove<TensorDescriptor>("tensor", tensor); });
}

aclnnStatus aclSetRawTensorAddr(aclTensor* tensor, void* addr) {
  return Guard(__func__, [&] { handles::Find<TensorDescriptor>("tensor", tensor)->storage = addr; });
}

aclnnStatus aclGetViewShape(const aclTensor* tensor, int64_t** viewDims, uint64_t* viewDimsNum) {
  return Inspect(__func__, tensor, [&](const TensorGeometry& geometry) {
    HandOver(geometry.layout.sizes, Result("viewDims", viewDims), Result("viewDimsNum", viewDimsNum));
  });
}

aclnnStatus aclGetStorageShape(const aclTensor* tensor, int64_t** storageDims, uint64_t* storageDimsNum) {
  return Inspect(__func__, tensor, [&](const TensorGeometry& geometry) {
    HandOver(geometry.storage_dims, Result("storageDims", storageDims),
             Result("storageDimsNum", storageDimsNum));
  });
}

aclnnStatus aclGetViewStrides(const aclTensor* tensor, int64_t** stridesValue, uint64_t* stridesNum) {
  return Inspect(__func__, tensor, [&](const TensorGeometry& geometry) {
    HandOver(geometry.layout.strides, Result("stridesValue", stridesValue), Result("stridesNum", stridesNum));
  });
}

aclnnStatus aclGetViewOffset(const aclTensor* tensor, int64_t* offset) {
  return Inspect(__func__, tensor,
                 [&](const TensorGeometry& geometry) { Result("offset", offset) = geometry.offset; });
}

aclnnStatus aclGetFormat(const aclTensor* tensor, aclFormat* format) {
  return Inspect(__func__, tensor,
                 [&](const TensorGeometry& geometry) { Result("format", format) = geometry.format; });
}

aclnnStatus aclGetDataType(const aclTensor* tensor, aclDataType* dataType) {
  return Inspect(__func__, tensor,
                 [&](const TensorGeometry& geometry) { Result("dataType", dataType) = geometry.dtype; });
}
