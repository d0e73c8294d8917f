// Scalars, arrays and lists.
#include "aclnn/acl_meta.h"
#include "runtime/api_guard.h"
#include "runtime/descriptors.h"

using namespace foothill;

namespace {

constexpr uint64_t kMaxEntries = uint64_t{1} << 28;

// A list's members must be alive, or null.
template <class Member>
void CheckMember(const void* handle) {
  if (handle != nullptr) handles::Find<Member>("an entry of value", handle);
}

template <class Handle, class Descriptor, class Member = void, class Element>
Handle* CreateArray(const char* call, const Element* values, uint64_t count) {
  return GuardValue(call, [&] {
    CheckArrayArgument("value", values, count, kMaxEntries);
    auto array = std::make_shared<Descriptor>();
    array->values.assign(values, values + count);
    if constexpr (!std::is_void_v<Member>) {
      for (const void* member : array->values) CheckMember<Member>(member);
    }
    return static_cast<Handle*>(handles::Add(std::move(array)));
  });
}

template <class Descriptor, class Member = void>
aclnnStatus Destroy(const char* call, const char* name, const void* handle) {
  if (handle == nullptr) return ACLNN_SUCCESS;
  return GuardWithoutFloats(call, [&] {
    const auto removed = handles::Remove<Descriptor>(name, handle);
    if constexpr (!std::is_void_v<Member>) {
      for (const void* member : removed->values) handles::Discard(Member::kKind, member);
    }
  });
}

template <class Descriptor>
aclnnStatus GetSize(const char* call, const void* handle, uint64_t* size) {
  return Guard(call, [&] {
    NonNull("size", size, ACLNN_ERR_PARAM_NULLPTR) =
        handles::Find<Descriptor>("array", handle)->values.size();
  });
}

}  // namespace

aclScalar* aclCreateScalar(void* value, aclDataType dataType) {
  return GuardValue(__func__, [&] {
    return static_cast<aclScalar*>(handles::Add(std::make_shared<Scalar>(Scalar::From(value, dataType))));
  });
}

aclnnStatus aclDestroyScalar(const aclScalar* scalar) { return Destroy<Scalar>(__func__, "scalar", scalar); }

aclIntArray* aclCreateIntArray(const int64_t* value, uint64_t size) {
  return CreateArray<aclIntArray, IntArray>(__func__, value, size);
}

aclnnStatus aclDestroyIntArray(const aclIntArray* array) {
  return Destroy<IntArray>(__func__, "array", array);
}

aclnnStatus aclGetIntArraySize(const aclIntArray* array, uint64_t* size) {
  return GetSize<IntArray>(__func__, array, size);
}

aclFloatArray* aclCreateFloatArray(const float* value, uint64_t size) {
  return CreateArray<aclFloatArray, FloatArray>(__func__, value, size);
}

aclnnStatus aclDestroyFloatArray(const aclFloatArray* array) {
  return Destroy<FloatArray>(__func__, "array", array);
}

aclnnStatus aclGetFloatArraySize(const aclFloatArray* array, uint64_t* size) {
  return GetSize<FloatArray>(__func__, array, size);
}

aclBoolArray* aclCreateBoolArray(const bool* value, uint64_t size) {
  return CreateArray<aclBoolArray, BoolArray>(__func__, value, size);
}

aclnnStatus aclDestroyBoolArray(const aclBoolArray* array) {
  return Destroy<BoolArray>(__func__, "array", array);
}

aclnnStatus aclGetBoolArraySize(const aclBoolArray* array, uint64_t* size) {
  return GetSize<BoolArray>(__func__, array, size);
}

aclTensorList* aclCreateTensorList(const aclTensor* const* value, uint64_t size) {
  return CreateArray<aclTensorList, TensorList, TensorDescriptor>(__func__, value, size);
}

aclnnStatus aclDestroyTensorList(const aclTensorList* array) {
  return Destroy<TensorList, TensorDescriptor>(__func__, "array", array);
}

aclnnStatus aclGetTensorListSize(const aclTensorList* array, uint64_t* size) {
  return GetSize<TensorList>(__func__, array, size);
}

aclScalarList* aclCreateScalarList(const aclScalar* const* value, uint64_t size) {
  return CreateArray<aclScalarList, ScalarList, Scalar>(__func__, value, size);
}

aclnnStatus aclDestroyScalarList(const aclScalarList* array) {
  return Destroy<ScalarList, Scalar>(__func__, "array", array);
}

aclnnStatus aclGetScalarListSize(const aclScalarList* array, uint64_t* size) {
  return GetSize<ScalarList>(__func__, array, size);
}
