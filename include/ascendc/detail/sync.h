// Which core this is, and ordering within and between cores.
#pragma once

#include "kernel_kind.h"
#include "tensor.h"

namespace foothill::ascendc {

struct BlockIndexVariable {
  operator int64_t() const { return BlockIndex(); }
};

}  // namespace foothill::ascendc

namespace AscendC {

inline int64_t GetBlockIdx() { return engine_::BlockIndex(); }
inline int64_t GetBlockNum() { return engine_::BlockCount(); }

// In ticks of 20 ns.
inline int64_t GetSystemCycle() { return engine_::SystemCycle(); }
// A core starts in the state that this would set.
inline void InitSocState() {}

template <class T>
uint8_t* ParamOffset(uint8_t* gm, int64_t elementsPerCore) {
  return gm + GetBlockIdx() * elementsPerCore * static_cast<int64_t>(sizeof(T));
}

inline void SetSysWorkspace(uint8_t* workspace) { engine_::SystemWorkspace() = workspace; }
inline void SetSysWorkspaceForce(uint8_t* workspace) { SetSysWorkspace(workspace); }
inline uint8_t* GetSysWorkSpacePtr() { return engine_::SystemWorkspace(); }
inline uint8_t* GetUserWorkspace(uint8_t* workspace) {
  return reinterpret_cast<uint8_t*>(reinterpret_cast<uintptr_t>(workspace) + engine_::kSystemWorkspaceBytes);
}

// A core's calls run in program order, so its barriers and flags are only for the checker.
template <pipe_t pipe>
void PipeBarrier(FOOTHILL_CALL_SITE) {
  engine_::PipeBarrier({"PipeBarrier", site}, pipe);
}
template <HardEvent event>
void SetFlag(int64_t id, FOOTHILL_CALL_SITE) {
  engine_::SetFlag({"SetFlag", site}, static_cast<int>(event), id);
}
template <HardEvent event>
void WaitFlag(int64_t id, FOOTHILL_CALL_SITE) {
  engine_::WaitFlag({"WaitFlag", site}, static_cast<int>(event), id);
}

template <pipe_t from, pipe_t to>
struct TQueSync {
  void SetFlag(int64_t id, FOOTHILL_CALL_SITE) const {
    engine_::SetFlag({"SetFlag", site}, 8 * from + to, id);
  }
  void WaitFlag(int64_t id, FOOTHILL_CALL_SITE) const {
    engine_::WaitFlag({"WaitFlag", site}, 8 * from + to, id);
  }
};

template <class T, CacheLine lines, DcciDst target = DcciDst::CACHELINE_ALL>
void DataCacheCleanAndInvalid(const GlobalTensor<T>& gm, FOOTHILL_CALL_SITE) {
  engine_::RefreshCache({"DataCacheCleanAndInvalid", site}, gm.view);
}

template <bool isAIVOnly = true>
static void SyncAll(FOOTHILL_CALL_SITE) {
  engine_::SyncCores({"SyncAll", site}, isAIVOnly, engine_::source_has_cube_code);
}
template <bool isAIVOnly = true>
void SyncAll(const GlobalTensor<int32_t>& gm, const LocalTensor<int32_t>& ub, int64_t usedCores = 0,
             FOOTHILL_CALL_SITE) {
  engine_::SyncAll({"SyncAll", site}, &gm.view, &ub.view, usedCores);
}

template <uint8_t modeId, pipe_t pipe>
void CrossCoreSetFlag(int64_t flagId, FOOTHILL_CALL_SITE) {
  engine_::SignalCores({"CrossCoreSetFlag", site}, modeId, pipe, flagId);
}
template <uint8_t modeId = 0, pipe_t pipe = PIPE_S>
void CrossCoreWaitFlag(int64_t flagId, FOOTHILL_CALL_SITE) {
  engine_::AwaitSignal({"CrossCoreWaitFlag", site}, flagId);
}

template <bool isAIVOnly = true>
void IBSet(const GlobalTensor<int32_t>& gm, const LocalTensor<int32_t>& ub, int64_t blockIdx, int64_t eventId,
           FOOTHILL_CALL_SITE) {
  engine_::CoreFlag({"IBSet", site}, true, gm.view, ub.view, blockIdx, eventId);
}
template <bool isAIVOnly = true>
void IBWait(const GlobalTensor<int32_t>& gm, const LocalTensor<int32_t>& ub, int64_t blockIdx,
            int64_t eventId, FOOTHILL_CALL_SITE) {
  engine_::CoreFlag({"IBWait", site}, false, gm.view, ub.view, blockIdx, eventId);
}

// Some cores arrive and go on, and others wait until all of those have.
template <PipeMode mode>
class GroupBarrier {
 public:
  GroupBarrier(const uint8_t* workspace, int64_t arriveSize, int64_t waitSize)
      : group_{workspace, arriveSize, waitSize} {}

  void Arrive(int64_t index, FOOTHILL_CALL_SITE) const {
    engine_::ArriveAtGroup({"GroupBarrier::Arrive", site}, group_, index);
  }
  void Wait(int64_t index, FOOTHILL_CALL_SITE) {
    engine_::WaitForGroup({"GroupBarrier::Wait", site}, group_, index, ++waits_);
  }
  uint64_t GetWorkspaceLen() const {
    return 512 * (group_.arrivers > group_.waiters ? group_.arrivers : group_.waiters);
  }

 private:
  engine_::Group group_;
  int64_t waits_ = 0;
};

}  // namespace AscendC

using AscendC::GetSysWorkSpacePtr;

// A variable, not a macro, because kernels also declare locals of this name.
inline constexpr foothill::ascendc::BlockIndexVariable block_idx;
inline int64_t get_block_idx() { return AscendC::GetBlockIdx(); }
inline int64_t get_block_num() { return AscendC::GetBlockNum(); }

static inline int64_t get_subblockid(FOOTHILL_CALL_SITE) { return AscendC::GetSubBlockIdx(site); }
static inline int64_t get_subblockdim(FOOTHILL_CALL_SITE) { return AscendC::GetSubBlockNum(site); }

inline void ffts_cross_core_sync(pipe_t pipe, uint64_t message, FOOTHILL_CALL_SITE) {
  foothill::ascendc::SignalCores({"ffts_cross_core_sync", site}, static_cast<int64_t>(message >> 4 & 15),
                                 pipe, static_cast<int64_t>(message >> 8));
}
inline void wait_flag_dev(int64_t id, FOOTHILL_CALL_SITE) {
  foothill::ascendc::AwaitSignal({"wait_flag_dev", site}, id);
}
// The card keeps its signals at this address.
inline void set_ffts_base_addr(uint64_t) {}

inline void pipe_barrier(pipe_t pipe, FOOTHILL_CALL_SITE) {
  foothill::ascendc::PipeBarrier({"pipe_barrier", site}, pipe);
}
inline void set_flag(pipe_t from, pipe_t to, int64_t id, FOOTHILL_CALL_SITE) {
  foothill::ascendc::SetFlag({"set_flag", site}, 8 * from + to, id);
}
inline void wait_flag(pipe_t from, pipe_t to, int64_t id, FOOTHILL_CALL_SITE) {
  foothill::ascendc::WaitFlag({"wait_flag", site}, 8 * from + to, id);
}
