// A list of tensors as a kernel gets it: a table of 8-byte words in GM. The first is the byte offset of the
// data pointers. Before those, each tensor has a word with its rank and its index, and then its dimensions.
#pragma once

#include "debug.h"
#include "tensor.h"

namespace AscendC {

template <class T>
class TensorDesc {
 public:
  // Where ListTensorDesc::GetDesc puts the dimensions.
  void SetShapeAddr(uint64_t* dimensions) { dimensions_ = dimensions; }
  uint64_t GetDim() const { return rank_; }
  uint64_t GetIndex() const { return index_; }
  uint64_t GetShape(uint32_t dimension) const { return dimensions_[dimension]; }
  T* GetDataPtr() const { return data_; }

 private:
  friend class ListTensorDesc;
  uint64_t* dimensions_ = nullptr;
  uint32_t rank_ = 0;
  uint32_t index_ = 0;
  T* data_ = nullptr;
};

class ListTensorDesc {
 public:
  ListTensorDesc() = default;
  ListTensorDesc(const void* table, uint32_t bytes = 0, uint32_t tensors = 0) { Init(table, bytes, tensors); }
  // The table says both sizes itself.
  void Init(const void* table, uint32_t /*bytes*/ = 0, uint32_t /*tensors*/ = 0) {
    words_.SetGlobalBuffer(static_cast<const uint64_t*>(table));
  }

  uint32_t GetSize(FOOTHILL_CALL_SITE) const {
    const int64_t end = FirstPointer(site);
    uint32_t count = 0;
    for (int64_t word = 1; word < end; word = NextShape(word, site)) ++count;
    return count;
  }
  template <class T>
  T* GetDataPtr(uint32_t index, FOOTHILL_CALL_SITE) const {
    const uint32_t size = GetSize(site);
    engine_::Assertion{{"GetDataPtr", site}, "the list has such a tensor"}(
        index < size, "the index is %u, but the size is %u", index, size);
    return reinterpret_cast<T*>(Word(FirstPointer(site) + index, site));
  }
  template <class T>
  void GetDesc(TensorDesc<T>& desc, uint32_t index, FOOTHILL_CALL_SITE) const {
    desc.data_ = GetDataPtr<T>(index, site);
    int64_t word = 1;
    for (uint32_t i = 0; i < index; ++i) word = NextShape(word, site);
    desc.rank_ = static_cast<uint32_t>(Word(word, site));
    desc.index_ = index;
    for (uint32_t i = 0; i < desc.rank_ && desc.dimensions_ != nullptr; ++i)
      desc.dimensions_[i] = Word(word + 1 + i, site);
  }

 private:
  uint64_t Word(int64_t index, engine_::CallSite site) const {
    return engine_::LoadElement<uint64_t>({"ListTensorDesc", site}, words_.view, index);
  }
  int64_t FirstPointer(engine_::CallSite site) const { return static_cast<int64_t>(Word(0, site) / 8); }
  int64_t NextShape(int64_t word, engine_::CallSite site) const {
    return word + 1 + static_cast<uint32_t>(Word(word, site));
  }

  GlobalTensor<uint64_t> words_;
};

}  // namespace AscendC
