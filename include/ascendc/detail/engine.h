// What libfoothill_ascendc.so does for the public templates. All checks and arithmetic are behind these
// functions, so kernels compile quickly and run as fast at -O0. No standard library type crosses here.
// Compiled kernels depend on every name, number and layout, so only add; src/ascendc/stable_abi.cc pins them.
#pragma once

#include "../kernel_tiling/kernel_tiling.h"
#include "handles.h"

#pragma GCC visibility push(default)
namespace foothill::ascendc {

// ---- This core

int64_t BlockIndex();
int64_t BlockCount();
uint64_t TilingKey();
bool TilingKeyIs(const Call& call, uint64_t key);
int64_t SystemCycle();
uint8_t*& SystemWorkspace();
void WarnFieldWraps(const CallSite& site, int64_t value, uint64_t kept, int bits);

enum class CoreFact : uint8_t { kIsCube, kSubBlock, kSubBlocks };
int64_t AskOfCore(const Call& call, CoreFact fact, bool source_has_cube_code);
void DeclareKind(const Call& call, KernelMetaType type, bool is_for_key, uint64_t key);

// ---- Buffers and queues

// The memory that a TBufPool hands out, or the UB that a TPipe does.
struct Arena {
  uint64_t core = 0;  // Which run of which core it belongs to; 0 before it is set up.
  uint32_t id = 0;
  uint32_t begin = 0;
  uint32_t next = 0;
  uint32_t end = 0;
  uint32_t buffers = 0;
};
struct QueueHandle {
  uint64_t core = 0;
  uint32_t slot = 0;
  uint32_t id = 0;
};

// How the source was compiled. It is made where the kernel is written, as a default argument.
struct SyncMode {
  bool is_automatic;
};
#ifdef FOOTHILL_NO_AUTO_SYNC
#define FOOTHILL_SYNC_MODE ::foothill::ascendc::SyncMode sync = {false}
#else
#define FOOTHILL_SYNC_MODE ::foothill::ascendc::SyncMode sync = {true}
#endif
// Starts the checks of pipes and of unwritten memory. Kernels that were compiled before it existed do not
// tell the library of their barriers, and so go without.
void WatchCore(SyncMode sync);

void OpenPipe(Arena& arena, void* pipe);
void ClosePipe(const void* pipe);
void* CurrentPipe(const Call& call);
void ResetArena(const Call& call, Arena& arena);
void InitPool(const Call& call, Arena& parent, Arena& pool, int64_t bytes, const Arena* overlaid);
void InitPoolAt(const Call& call, AscendC::TPosition position, Arena& parent, Arena& pool, int64_t bytes,
                const Arena* overlaid);
LocalView InitBuffer(const Call& call, Arena& arena, AscendC::TPosition position, int64_t bytes);
QueueHandle InitQueue(const Call& call, Arena& arena, AscendC::TPosition position, int depth, int64_t buffers,
                      int64_t bytes);
// The positions between which a queue, or one EnQue, passes a tensor.
struct QueueEnds {
  AscendC::TPosition src;
  AscendC::TPosition dst;
};
QueueHandle InitQueueBetween(const Call& call, Arena& arena, QueueEnds ends, int depth, int64_t buffers,
                             int64_t bytes);
LocalView SliceBuffer(const Call& call, const LocalView& buffer, int64_t byte_offset, int64_t elements,
                      int64_t element_bits);
LocalView PlaceTensor(const Call& call, AscendC::TPosition position, int64_t byte_offset, int64_t elements,
                      int64_t element_bits);
LocalView UnallocatedBuffer(const Call& call);

struct QueueCounts {
  int32_t enqueued;
  int32_t free_buffers;
};
LocalView AllocTensor(const Call& call, QueueHandle queue);
void FreeTensor(const Call& call, QueueHandle queue, const LocalView& tensor);
void EnQue(const Call& call, QueueHandle queue, const LocalView& tensor);
void EnQueBetween(const Call& call, QueueHandle queue, const LocalView& tensor, QueueEnds ends);
LocalView DeQue(const Call& call, QueueHandle queue);
QueueCounts CountQueue(const Call& call, QueueHandle queue);

// ---- Single elements and copies

AddressRange FindAllocation(const void* pointer);
// The checked address of the byte in which element `index` starts.
void* ElementAddress(const Call& call, const LocalView& tensor, int64_t index, int64_t element_bits,
                     bool write);
void* ElementAddress(const Call& call, const GlobalView& tensor, int64_t index, int64_t element_bits,
                     bool write);
// For a reference, which may be read or written.
void* ElementReference(const Call& call, const LocalView& tensor, int64_t index, int64_t element_bits);
// The kernel has a pointer into the buffer, and the checker cannot see what it does with that.
void ExposeBuffer(const LocalView& tensor);
void ReadTiling(const Call& call, void* tiling, const void* source, size_t offset, size_t bytes);

// One side of a copy: exactly one is set.
struct CopyEnd {
  CopyEnd(const LocalView& view) : local(&view) {}
  CopyEnd(const GlobalView& view) : global(&view) {}
  const LocalView* local = nullptr;
  const GlobalView* global = nullptr;
};
// In the units of the call's own parameter struct.
struct CopyShape {
  int64_t pieces;
  int64_t length;
  int64_t src_gap;
  int64_t dst_gap;
};
struct Padding {
  bool fill = false;
  int64_t left = 0;
  int64_t right = 0;
  Scalar value;
};
enum class Atomic : uint8_t { kNone, kAdd, kMax, kMin };

void CopyElements(const Call& call, CopyEnd dst, CopyEnd src, int64_t count, int64_t element_bits);
void CopyBlocks(const Call& call, CopyEnd dst, CopyEnd src, const CopyShape& shape);
void CopyBytes(const Call& call, CopyEnd dst, CopyEnd src, const CopyShape& shape, const Padding& padding,
               int64_t element_bytes);
void FillGlobal(const Call& call, const GlobalView& dst, int64_t count, Type type, Scalar value);
void SetAtomic(const Call& call, Atomic mode, Type type);

// ---- Vector calls

// `d` is the destination's old value, `a` the first source and `b` the second source or the scalar.
enum class Op : uint8_t {
  kAdd,
  kSub,
  kMul,
  kDiv,
  kMax,
  kMin,
  kAddRelu,
  kSubRelu,
  kLeakyRelu,
  kMulAddDst,    // a * b + d
  kFusedMulAdd,  // a * d + b
  kAbs,
  kRelu,
  kExp,
  kLn,
  kSqrt,
  kRsqrt,
  kReciprocal,
  kAnd,
  kOr,
  kXor,
  kNot,
  kShiftLeft,
  kShiftRight,
  kCopy,
  kFill,
};

// The element-wise functions of the high-level interface.
enum class Function : uint8_t {
  kSin,
  kCos,
  kTan,
  kAsin,
  kAcos,
  kAtan,
  kSinh,
  kCosh,
  kTanh,
  kLog,
  kLog2,
  kLog10,
  kErf,
  kErfc,
  kSigmoid,
  kSilu,
  kSign,
  kRound,
  kFloor,
  kCeil,
  kTrunc,
  kFrac,
  kPower,
  kSwiGlu,
  kFmod,
  kFasterGelu,
};

void SetMaskMode(const Call& call, AscendC::MaskMode mode);
void SetMask(const Call& call, const Lanes& lanes, Type type);
void SetDequantScale(const Call& call, float scale);

void Elementwise(const Call& call, Op op, const Lanes& lanes, const Operand& dst, const Operand& a,
                 const Operand& b, Scalar scalar);
void Progression(const Call& call, const Lanes& lanes, const Operand& dst, Scalar first, Scalar step);
void Cast(const Call& call, AscendC::RoundMode mode, const Lanes& lanes, const Operand& dst,
          const Operand& src);
Scalar CastScalar(AscendC::RoundMode mode, Type to, Type from, Scalar value);

void Compare(const Call& call, AscendC::CMPMODE mode, const Lanes& lanes, const LocalView& bits,
             const Operand& a, const Operand& b, Scalar scalar);
void Select(const Call& call, AscendC::SELMODE mode, const Lanes& lanes, const Operand& dst,
            const LocalView& bits, const Operand& a, const Operand& b, Scalar scalar);

struct GatherPattern {
  const LocalView* bits;  // Null for a numbered pattern.
  int64_t number;
  int64_t repeat_stride;
};
uint64_t GatherMask(const Call& call, const LocalView& dst, const Operand& src, const GatherPattern& pattern,
                    bool counted, int64_t count, int64_t repeats);
void Gather(const Call& call, const Lanes& lanes, const Operand& dst, const LocalView& src,
            const LocalView& offsets, int64_t base);
void TransposeSquare(const Call& call, const Operand& dst, const LocalView& src);
void BroadcastToBlocks(const Call& call, const Operand& dst, const LocalView& src, int64_t repeats);

enum class Reduction : uint8_t { kSum, kMax, kMin };
enum class ReduceGroup : uint8_t { kPair, kBlock, kRepeat };
void ReduceAll(const Call& call, Reduction reduction, const Lanes& lanes, const LocalView& dst,
               const Operand& src, const LocalView& work, bool with_index);
void ReduceGroups(const Call& call, Reduction reduction, ReduceGroup group, AscendC::ReduceOrder order,
                  const Lanes& lanes, const LocalView& dst, int64_t dst_repeat_stride, const Operand& src);

struct MergeLists {
  const LocalView* lists[4];
  const uint16_t* lengths;
  bool stop_when_exhausted;
  int64_t valid_bits;
  int64_t repeats;
};
void SortGroups(const Call& call, const LocalView& dst, const Operand& scores, const LocalView& indices,
                int64_t repeats, bool as_one_group);
void MergeSorted(const Call& call, Type type, const LocalView& dst, const MergeLists& merge);
const uint16_t* MergedCounts(const Call& call);
void ExtractRecords(const Call& call, const Operand& scores, const LocalView& indices,
                    const LocalView& records, int64_t repeats);

// ---- High-level calls. A null temporary means that the card would use the unallocated UB.

struct Rows {
  int64_t count;
  int64_t length;
  int64_t pitch;
};
struct NormOperands {
  Type type;
  const LocalView* output;
  const LocalView* mean;
  const LocalView* variance;
  const LocalView* input;
  const LocalView* gamma;
  const LocalView* beta;
  const LocalView* temporary;
  float epsilon;
};

void CheckTemporary(const Call& call, const LocalView* temporary);
// An absent source is replaced by `scalar`.
void ApplyFunction(const Call& call, Function function, int64_t count, const Operand& dst, const Operand& a,
                   const Operand& b, double scalar);
void Broadcast(const Call& call, const Operand& dst, const LocalView& src, const uint32_t* dst_shape,
               const uint32_t* src_shape, int dims, int axis);
void ReduceAxis(const Call& call, Reduction reduction, const LocalView& dst, const Operand& src,
                const Rows& rows, bool across_rows);
void SoftMax(const Call& call, const Operand& dst, const Operand& sum, const Operand& max,
             const LocalView& src, const Rows& rows);
// `last_row`, unless it is null, gets a copy of the result's.
void RunningSum(const Call& call, const Operand& dst, const LocalView* last_row, const LocalView& src,
                const Rows& rows, bool across_rows);
void PadRows(const Call& call, const Operand& dst, const LocalView& src, const Rows& rows,
             const Padding& padding);
void UnpadRows(const Call& call, const Operand& dst, const LocalView& src, const Rows& rows, int64_t left,
               int64_t right);
// Multiplies each column of int32_t by its scale.
void Dequantize(const Call& call, const Operand& dst, const LocalView& src, const Operand& scales,
                const Rows& rows);
// Layer norm, or RMS norm when there is no mean.
void RowNorm(const Call& call, const NormOperands& operands, const Rows& rows);
void BatchNorm(const Call& call, const NormOperands& operands, const BatchNormTiling& tiling,
               bool basic_block);

// ---- Synchronisation

void PipeBarrier(const Call& call, pipe_t pipe);
void SetFlag(const Call& call, int event, int64_t id);
void WaitFlag(const Call& call, int event, int64_t id);
int ChooseEventId(const Call& call, int event, bool reserve);
void ReleaseEventId(const Call& call, int event, int64_t id);
void SyncAll(const Call& call, const GlobalView* flags, const LocalView* scratch, int64_t cores);
void SyncCores(const Call& call, bool vector_cores_only, bool source_has_cube_code);
void SignalCores(const Call& call, int64_t mode, pipe_t pipe, int64_t id);
void AwaitSignal(const Call& call, int64_t id);
void CoreFlag(const Call& call, bool raise, const GlobalView& flags, const LocalView& scratch, int64_t core,
              int64_t event);
struct Group {
  const void* address;  // It names the barrier.
  int64_t arrivers;
  int64_t waiters;
};
void ArriveAtGroup(const Call& call, const Group& group, int64_t arriver);
// Until every arriver has come `times` times.
void WaitForGroup(const Call& call, const Group& group, int64_t waiter, int64_t times);
void RefreshCache(const Call& call, const GlobalView& view);

// ---- Debugging

struct PrintArgument {
  enum class Kind : uint8_t { kNone, kInteger, kReal, kText, kPointer };
  Kind kind = Kind::kNone;
  int bytes = 8;
  int64_t integer = 0;
  double real = 0;
  const void* pointer = nullptr;
};
// Argument lists end with a kNone entry.
void Print(const char* format, const PrintArgument* arguments);
[[noreturn]] void FailAssertion(const Call& call, const char* condition, const char* format,
                                const PrintArgument* arguments);
void DumpTensor(const Call& call, CopyEnd tensor, Type type, uint32_t tag, int64_t count, int64_t row_length);

}  // namespace foothill::ascendc
#pragma GCC visibility pop
