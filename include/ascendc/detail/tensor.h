// LocalTensor and GlobalTensor: cheap handles that remember the buffer or allocation they came from.
#pragma once

#include "engine.h"

namespace foothill::ascendc {

template <class T, class View>
T LoadElement(const Call& call, const View& view, int64_t index) {
  const void* address = ElementAddress(call, view, index, kBitsOf<T>, false);
  if constexpr (kBitsOf<T> == 4) {
    return *static_cast<const uint8_t*>(address) >> 4 * ((index ^ view.high_nibble) & 1);
  } else {
    std::remove_cv_t<T> value;
    __builtin_memcpy(static_cast<void*>(&value), address, sizeof(T));
    return value;
  }
}

template <class T, class View>
void StoreElement(const Call& call, const View& view, int64_t index, const T& value) {
  void* address = ElementAddress(call, view, index, kBitsOf<T>, true);
  if constexpr (kBitsOf<T> == 4) {
    const int shift = 4 * static_cast<int>((index ^ view.high_nibble) & 1);
    auto& byte = *static_cast<uint8_t*>(address);
    byte = static_cast<uint8_t>((byte & ~(15 << shift)) | (value & 15) << shift);
  } else {
    __builtin_memcpy(address, &value, sizeof(T));
  }
}

template <class T>
constexpr int64_t ElementsIn(const Span& span) {
  return span.nibbles > 0 ? span.nibbles / (kBitsOf<T> / 4) : 0;
}
template <class T>
constexpr int64_t NibblesIn(uint64_t elements) {
  constexpr uint64_t kLimit = uint64_t{1} << 48;
  return static_cast<int64_t>(elements < kLimit ? elements : kLimit) * (kBitsOf<T> / 4);
}

template <class T, class Kind>
struct Expression;

}  // namespace foothill::ascendc

namespace AscendC {

template <class T>
class LocalTensor {
 public:
  using PrimType = T;

  LocalTensor() = default;
  explicit LocalTensor(const engine_::LocalView& from) : view(from) {}
  LocalTensor(TPosition position, int64_t byteOffset, int64_t elements, FOOTHILL_CALL_SITE,
              FOOTHILL_SYNC_MODE)
      : view(engine_::PlaceTensor({"LocalTensor", site}, position, byteOffset, elements,
                                  engine_::kBitsOf<T>)) {
    engine_::WatchCore(sync);
  }

  // `z = x + y` writes into z's memory; see expressions.h.
  template <class U, class Kind>
  const LocalTensor& operator=(const engine_::Expression<U, Kind>& expression) const {
    expression.WriteTo(*this);
    return *this;
  }

  LocalTensor operator[](int64_t offset) const {
    LocalTensor rest = *this;
    rest.view.Advance(offset, engine_::kBitsOf<T>);
    return rest;
  }
  T& operator()(int64_t index, FOOTHILL_CALL_SITE) const {
    static_assert(engine_::kBitsOf<T> != 4, "use GetValue and SetValue on int4b_t tensors");
    return *static_cast<T*>(
        engine_::ElementReference({"operator()", site}, view, index, engine_::kBitsOf<T>));
  }
  T GetValue(int64_t index, FOOTHILL_CALL_SITE) const {
    return engine_::LoadElement<T>({"GetValue", site}, view, index);
  }
  template <class U = T>
  void SetValue(int64_t index, U value, FOOTHILL_CALL_SITE) const {
    engine_::StoreElement({"SetValue", site}, view, index, static_cast<T>(value));
  }

  template <class U>
  LocalTensor<U> ReinterpretCast() const {
    return LocalTensor<U>(view);
  }
  uint32_t GetSize() const { return static_cast<uint32_t>(engine_::ElementsIn<T>(view)); }
  void SetSize(uint32_t elements) { view.nibbles = engine_::NibblesIn<T>(elements); }
  uint32_t GetLength() const { return static_cast<uint32_t>(engine_::ElementsIn<uint8_t>(view)); }
  int32_t GetPosition() const { return static_cast<int32_t>(view.position); }
  uint64_t GetPhyAddr(int64_t offset = 0) const {
    engine_::ExposeBuffer(view);
    return reinterpret_cast<uintptr_t>((*this)[offset].view.data);
  }

  engine_::LocalView view;
};

template <class T>
class GlobalTensor {
 public:
  using PrimType = T;

  void SetGlobalBuffer(const T* buffer) {
    view = {};
    view.data = reinterpret_cast<uint8_t*>(const_cast<std::remove_cv_t<T>*>(buffer));
    view.allocation = engine_::FindAllocation(view.data);
  }
  void SetGlobalBuffer(const T* buffer, uint64_t elements) {
    SetGlobalBuffer(buffer);
    view.nibbles = engine_::NibblesIn<T>(elements);
    view.sized = true;
  }

  GlobalTensor operator[](int64_t offset) const {
    GlobalTensor rest = *this;
    rest.view.Advance(offset, engine_::kBitsOf<T>);
    return rest;
  }
  T& operator()(int64_t index, FOOTHILL_CALL_SITE) const {
    static_assert(engine_::kBitsOf<T> != 4, "use GetValue and SetValue on int4b_t tensors");
    return *static_cast<T*>(
        engine_::ElementAddress({"operator()", site}, view, index, engine_::kBitsOf<T>, false));
  }
  T GetValue(int64_t index, FOOTHILL_CALL_SITE) const {
    return engine_::LoadElement<T>({"GetValue", site}, view, index);
  }
  void SetValue(int64_t index, T value, FOOTHILL_CALL_SITE) const {
    engine_::StoreElement({"SetValue", site}, view, index, value);
  }

  template <class U>
  GlobalTensor<U> ReinterpretCast() const {
    GlobalTensor<U> cast;
    cast.view = view;
    return cast;
  }
  uint64_t GetSize() const { return view.sized ? static_cast<uint64_t>(engine_::ElementsIn<T>(view)) : 0; }
  T* GetPhyAddr(int64_t offset = 0) const { return reinterpret_cast<T*>((*this)[offset].view.data); }
  template <CacheRwMode = CacheRwMode::RW>
  void SetL2CacheHint(CacheMode) const {}

  union {
    engine_::GlobalView view = {};
    T* address_;  // The view's first member, under the name by which kernels read it.
  };
};

}  // namespace AscendC

namespace foothill::ascendc {

template <class T>
Operand OperandOf(const AscendC::LocalTensor<T>& tensor, int64_t block_stride = 1,
                  int64_t repeat_stride = 8) {
  return {&tensor.view, kTypeOf<T>, block_stride, repeat_stride};
}

}  // namespace foothill::ascendc
