// TPipe and the buffers, pools and queues that it carves out of the memories on the chip.
#pragma once

#include "tensor.h"

namespace foothill::ascendc {

constexpr AscendC::TPosition PositionIn(AscendC::Hardware memory) {
  using AscendC::TPosition;
  constexpr TPosition kPositions[] = {TPosition::GM, TPosition::VECCALC, TPosition::A1, TPosition::A2,
                                      TPosition::B2, TPosition::CO1,     TPosition::C2, TPosition::GM};
  return kPositions[static_cast<int>(memory)];
}
class BufferOwner;

}  // namespace foothill::ascendc

namespace AscendC {

template <TPosition pos, uint32_t bufferIds = 4>
class TBufPool;

template <TPosition src, TPosition dst, int32_t depth, auto mask = 0>
class TQueBind {
 public:
  template <class T>
  LocalTensor<T> AllocTensor(FOOTHILL_CALL_SITE) const {
    return LocalTensor<T>(engine_::AllocTensor({"AllocTensor", site}, handle_));
  }
  template <class T>
  void AllocTensor(LocalTensor<T>& tensor, FOOTHILL_CALL_SITE) const {
    tensor = AllocTensor<T>(site);
  }
  template <class T>
  void FreeTensor(const LocalTensor<T>& tensor, FOOTHILL_CALL_SITE) const {
    engine_::FreeTensor({"FreeTensor", site}, handle_, tensor.view);
  }
  template <class T>
  bool EnQue(const LocalTensor<T>& tensor, FOOTHILL_CALL_SITE) const {
    engine_::EnQue({"EnQue", site}, handle_, tensor.view);
    return true;
  }
  template <TPosition from, TPosition to, class T>
  bool EnQue(const LocalTensor<T>& tensor, FOOTHILL_CALL_SITE) const {
    engine_::EnQueBetween({"EnQue", site}, handle_, tensor.view, {from, to});
    return true;
  }
  template <class T>
  LocalTensor<T> DeQue(FOOTHILL_CALL_SITE) const {
    return LocalTensor<T>(engine_::DeQue({"DeQue", site}, handle_));
  }
  template <TPosition, TPosition, class T>
  LocalTensor<T> DeQue(FOOTHILL_CALL_SITE) const {
    return DeQue<T>(site);
  }
  template <class T>
  void DeQue(LocalTensor<T>& tensor, FOOTHILL_CALL_SITE) const {
    tensor = DeQue<T>(site);
  }

  int32_t GetTensorCountInQue(FOOTHILL_CALL_SITE) const {
    return engine_::CountQueue({"GetTensorCountInQue", site}, handle_).enqueued;
  }
  bool HasTensorInQue(FOOTHILL_CALL_SITE) const { return GetTensorCountInQue(site) > 0; }
  bool VacantInQue(FOOTHILL_CALL_SITE) const { return GetTensorCountInQue(site) < depth; }
  bool HasIdleBuffer(FOOTHILL_CALL_SITE) const {
    return engine_::CountQueue({"HasIdleBuffer", site}, handle_).free_buffers > 0;
  }
  void FreeAllEvent() const {}

 private:
  friend engine_::BufferOwner;
  engine_::QueueHandle handle_;
};

template <TPosition pos, int32_t depth, auto mask = 0>
class TQue : public TQueBind<pos == TPosition::VECIN ? TPosition::GM : pos,
                             pos == TPosition::VECOUT ? TPosition::GM : pos, depth, mask> {};

template <TPosition src, int32_t depth = 1, auto mask = 0>
using TSCM = TQueBind<src, TPosition::TSCM, depth, mask>;

template <TPosition pos = TPosition::LCM>
class TBuf {
 public:
  // A TBuf that was never set up gives an empty tensor, which is refused where it is used.
  template <class T>
  LocalTensor<T> Get() const {
    return LocalTensor<T>(view_);
  }
  template <class T>
  LocalTensor<T> Get(int64_t elements, FOOTHILL_CALL_SITE) const {
    return LocalTensor<T>(engine_::SliceBuffer({"Get", site}, view_, 0, elements, engine_::kBitsOf<T>));
  }
  template <class T>
  LocalTensor<T> GetWithOffset(int64_t elements, int64_t byteOffset, FOOTHILL_CALL_SITE) const {
    return LocalTensor<T>(
        engine_::SliceBuffer({"GetWithOffset", site}, view_, byteOffset, elements, engine_::kBitsOf<T>));
  }

  // Kernels also use a TBuf as a queue that always holds its one buffer.
  template <class T>
  LocalTensor<T> AllocTensor() const {
    return Get<T>();
  }
  template <class T>
  LocalTensor<T> DeQue() const {
    return Get<T>();
  }
  template <class T>
  bool EnQue(const LocalTensor<T>&) const {
    return true;
  }
  template <class T>
  void FreeTensor(const LocalTensor<T>&) const {}

 private:
  friend engine_::BufferOwner;
  engine_::LocalView view_;
};

}  // namespace AscendC

namespace foothill::ascendc {

// What TPipe and TBufPool have in common.
class BufferOwner {
  using TPosition = AscendC::TPosition;

 public:
  template <TPosition src, TPosition dst, int32_t depth, auto mask>
  bool InitBuffer(AscendC::TQueBind<src, dst, depth, mask>& queue, int64_t num, int64_t bytes,
                  FOOTHILL_CALL_SITE) {
    queue.handle_ = InitQueueBetween({"InitBuffer", site}, arena_, {src, dst}, depth, num, bytes);
    return true;
  }
  template <TPosition pos>
  bool InitBuffer(AscendC::TBuf<pos>& buffer, int64_t bytes, FOOTHILL_CALL_SITE) {
    buffer.view_ = ascendc::InitBuffer({"InitBuffer", site}, arena_, pos, bytes);
    return true;
  }
  // A TBuf set up like a queue takes the room of `num` buffers, and is the first.
  template <TPosition pos>
  bool InitBuffer(AscendC::TBuf<pos>& buffer, int64_t num, int64_t bytes, FOOTHILL_CALL_SITE) {
    AscendC::TQueBind<pos, pos, 1> queue;
    InitBuffer(queue, num, bytes, site);
    buffer.view_ = queue.template AllocTensor<uint8_t>(site).view;
    return true;
  }
  template <TPosition pos, uint32_t bufferIds>
  bool InitBufPool(AscendC::TBufPool<pos, bufferIds>& pool, int64_t bytes, FOOTHILL_CALL_SITE) {
    InitPoolAt({"InitBufPool", site}, pos, arena_, pool.arena_, bytes, nullptr);
    return true;
  }
  template <TPosition pos, uint32_t bufferIds>
  bool InitBufPool(AscendC::TBufPool<pos, bufferIds>& pool, int64_t bytes, const BufferOwner& overlaid,
                   FOOTHILL_CALL_SITE) {
    InitPoolAt({"InitBufPool", site}, pos, arena_, pool.arena_, bytes, &overlaid.arena_);
    return true;
  }
  void Reset(FOOTHILL_CALL_SITE) { ResetArena({"Reset", site}, arena_); }

 protected:
  Arena arena_;
};

}  // namespace foothill::ascendc

namespace AscendC {

template <TPosition pos, uint32_t bufferIds>
class TBufPool : public engine_::BufferOwner {};

class TPipe : public engine_::BufferOwner {
 public:
  TPipe(FOOTHILL_SYNC_MODE) { Init(sync); }
  TPipe(const TPipe&) = default;
  TPipe& operator=(const TPipe&) = default;
  ~TPipe() { engine_::ClosePipe(this); }

  void Init(FOOTHILL_SYNC_MODE) {
    engine_::WatchCore(sync);
    engine_::OpenPipe(arena_, this);
  }
  void Destroy(FOOTHILL_CALL_SITE) { engine_::ResetArena({"Destroy", site}, arena_); }

  TEventID FetchEventID(HardEvent event, FOOTHILL_CALL_SITE) const {
    return static_cast<TEventID>(
        engine_::ChooseEventId({"FetchEventID", site}, static_cast<int>(event), false));
  }
  template <HardEvent event>
  TEventID FetchEventID(FOOTHILL_CALL_SITE) const {
    return FetchEventID(event, site);
  }
  template <HardEvent event>
  TEventID AllocEventID(FOOTHILL_CALL_SITE) const {
    return static_cast<TEventID>(
        engine_::ChooseEventId({"AllocEventID", site}, static_cast<int>(event), true));
  }
  template <HardEvent event>
  void ReleaseEventID(int64_t id, FOOTHILL_CALL_SITE) const {
    engine_::ReleaseEventId({"ReleaseEventID", site}, static_cast<int>(event), id);
  }
};

inline TPipe* GetTPipePtr(FOOTHILL_CALL_SITE) {
  return static_cast<TPipe*>(engine_::CurrentPipe({"GetTPipePtr", site}));
}

// Hands out a memory from its start, for kernels that have no TPipe.
template <Hardware memory = Hardware::UB>
class LocalMemAllocator {
 public:
  LocalMemAllocator(FOOTHILL_SYNC_MODE) : sync_(sync) {}

  template <TPosition pos, class T>
  LocalTensor<T> Alloc(int64_t elements, FOOTHILL_CALL_SITE) {
    const LocalTensor<T> tensor(pos, next_, elements, site, sync_);
    next_ += engine_::RoundUpToBlock((elements * engine_::kBitsOf<T> + 7) / 8);
    return tensor;
  }
  template <TPosition pos, class T, int64_t elements>
  LocalTensor<T> Alloc(FOOTHILL_CALL_SITE) {
    return Alloc<pos, T>(elements, site);
  }
  template <class T>
  LocalTensor<T> Alloc(int64_t elements, FOOTHILL_CALL_SITE) {
    return Alloc<engine_::PositionIn(memory), T>(elements, site);
  }
  template <class T, int64_t elements>
  LocalTensor<T> Alloc(FOOTHILL_CALL_SITE) {
    return Alloc<T>(elements, site);
  }
  uint32_t GetCurAddr() const { return static_cast<uint32_t>(next_); }

 private:
  engine_::SyncMode sync_;
  int64_t next_ = 0;
};

// Lends the UB that InitBuffer has not handed out.
template <class T, TPosition pos>
bool PopStackBuffer(LocalTensor<T>& tensor, FOOTHILL_CALL_SITE) {
  tensor.view = engine_::UnallocatedBuffer({"PopStackBuffer", site});
  return tensor.GetSize() > 0;
}

}  // namespace AscendC

using AscendC::GetTPipePtr;
