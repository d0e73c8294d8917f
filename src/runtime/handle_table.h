// Handles are serial numbers, not addresses. None is ever reused or dereferenced, so a stale or foreign one
// gets a message that says which it is.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

namespace foothill {

enum class HandleKind : uint8_t {
  kContext,
  kStream,
  kEvent,
  kGraph,
  kPhysicalMemory,
  kBinary,
  kFunction,
  kKernelArguments,
  kTensorDesc,
  kDataBuffer,
  kTensor,
  kScalar,
  kIntArray,
  kFloatArray,
  kBoolArray,
  kTensorList,
  kScalarList,
  kExecutor,
};

namespace handles {

void* AddErased(HandleKind kind, std::shared_ptr<void> object);
std::shared_ptr<void> FindErased(HandleKind kind, const char* name, const void* handle);
std::shared_ptr<void> RemoveErased(HandleKind kind, const char* name, const void* handle);
void ReplaceErased(HandleKind kind, const char* name, const void* handle, std::shared_ptr<void> object);

// A handle that is never issued.
void* Reserved(HandleKind kind);

const char* NounOf(HandleKind kind);
std::vector<const void*> Alive(HandleKind kind);

// Unlike Remove, does nothing if the handle is not alive.
void Discard(HandleKind kind, const void* handle);

// Each T names its kind in T::kKind. `name` is the argument that carried the handle, for messages.
template <class T>
void* Add(std::shared_ptr<T> object) {
  return AddErased(T::kKind, std::move(object));
}

template <class T>
std::shared_ptr<T> Find(const char* name, const void* handle) {
  return std::static_pointer_cast<T>(FindErased(T::kKind, name, handle));
}

template <class T>
std::shared_ptr<T> Remove(const char* name, const void* handle) {
  return std::static_pointer_cast<T>(RemoveErased(T::kKind, name, handle));
}

template <class T>
void Replace(const char* name, const void* handle, std::shared_ptr<T> object) {
  ReplaceErased(T::kKind, name, handle, std::move(object));
}

}  // namespace handles
}  // namespace foothill
