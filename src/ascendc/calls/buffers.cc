// TPipe, TBufPool, TBuf and TQue.
#include <algorithm>

#include "ascendc/element_types.h"
#include "ascendc/machine/checker.h"
#include "ascendc/watch/watch.h"
#include "core/integer_math.h"

namespace foothill::ascendc {
namespace {

using AscendC::TPosition;

constexpr uint32_t kMostBuffers = 64;

LocalView ViewOf(Core& core, TPosition position, uint32_t begin, uint32_t bytes) {
  const Memory memory = MemoryOf(position);
  core.NoteUse(memory, begin + bytes);
  return {{core.StartOf(memory) + begin, int64_t{2} * bytes}, begin, begin + bytes, position};
}

void RequireOwnArena(const Checker& check, const Arena& arena) {
  check.Require(arena.core == check.core.serial, Rule::kUninitialised,
                "this is a TBufPool that InitBufPool has not set up, or a TPipe that was not constructed "
                "inside this launch of the kernel");
}

int64_t Rounded(int64_t bytes, Memory memory) { return RoundUp(bytes, TraitsOf(memory).alignment); }

bool IsAllOfUb(const Arena& arena) { return arena.begin == 0 && arena.end >= kUbBytes; }

Memory MemoryHeldBy(const Core& core, const Arena& arena) {
  const auto pool = core.cube_pools.find(arena.id);
  return pool != core.cube_pools.end() ? pool->second : Memory::kUb;
}

struct Pipes {
  pipe_t producer;
  pipe_t consumer;
};

// Where the buffers of a queue lie.
TPosition PositionOf(QueueEnds ends) {
  return ends.src == TPosition::GM || MemoryOf(ends.dst) != Memory::kUb ? ends.dst : ends.src;
}

Pipes PipesOf(QueueEnds ends) {
  const TPosition position = PositionOf(ends);
  switch (MemoryOf(position)) {
    case Memory::kUb:
      if (position == TPosition::VECIN)
        return {PIPE_MTE2, ends.dst == TPosition::VECOUT ? PIPE_MTE3 : PIPE_V};
      if (position == TPosition::VECOUT)
        return ends.dst == TPosition::VECIN ? Pipes{PIPE_MTE3, PIPE_MTE2} : Pipes{PIPE_V, PIPE_MTE3};
      return {PIPE_V, PIPE_V};
    case Memory::kL1:
      return {ends.src != TPosition::GM && MemoryOf(ends.src) == Memory::kUb ? PIPE_MTE3 : PIPE_MTE2,
              PIPE_MTE1};
    case Memory::kL0C:
      return {PIPE_M, PIPE_FIX};
    default:
      return {PIPE_MTE1, PIPE_M};
  }
}

void OpenCubeArenas(Core& core) {
  for (size_t i = 0; i < kMemories.size(); ++i)
    core.cube_arenas[i] = {.end = static_cast<uint32_t>(kMemories[i].bytes)};
}

// The arena from which a TPipe or a pool hands out a position.
Arena& ArenaFor(const Checker& check, Arena& owner, TPosition position) {
  RequireOwnArena(check, owner);
  check.Require(position != TPosition::CO2, Rule::kPosition,
                "CO2 is GM on this chip, and has no buffers; Fixpipe writes there");
  const Memory memory = MemoryOf(position);
  const Memory held = MemoryHeldBy(check.core, owner);
  if (memory != Memory::kUb) NoteCubeCode(check);
  if (memory == held) return owner;
  check.Require(held == Memory::kUb && IsAllOfUb(owner), Rule::kPosition, NameOf(position), " is in ",
                TraitsOf(memory).name, ", but this is a pool of ", TraitsOf(held).name);
  return check.core.cube_arenas[static_cast<size_t>(memory)];
}

// Takes `count` pieces from the arena, and returns where the first begins.
uint32_t Reserve(const Checker& check, Arena& arena, Memory memory, int64_t count, int64_t bytes) {
  check.RequireRange("the length", bytes, 0, UINT32_MAX);
  const MemoryTraits& traits = TraitsOf(memory);
  const int64_t total = count * Rounded(bytes, memory);
  const int64_t end = arena.next + total;
  const bool is_whole = arena.end >= traits.bytes;
  const auto describe = [&] {
    return Concat(count, " x ", bytes, " bytes bring the total to ", is_whole ? end : end - arena.begin,
                  ", but ", is_whole ? "" : "this pool of ", traits.name, " holds ",
                  is_whole ? traits.bytes : arena.end - arena.begin);
  };
  if (memory != Memory::kUb && end > arena.end) check.Fail(Rule::kCubeCapacity, describe());
  // A pool's excess would lie over its neighbours. UB's lies nowhere, and does no harm until it is touched.
  if ((end > arena.end && !is_whole) || end > INT32_MAX) check.Fail(Rule::kUbCapacity, describe());
  if (end > traits.bytes) check.Warn(Rule::kUbCapacity, kWholeKernel, describe);
  return std::exchange(arena.next, arena.next + total);
}

BufferSet& AddBuffers(const Checker& check, Arena& arena, TPosition position, int64_t count, int64_t bytes) {
  const Memory memory = MemoryOf(position);
  const uint32_t begin = Reserve(check, ArenaFor(check, arena, position), memory, count, bytes);
  arena.buffers += count;
  if (arena.buffers > kMostBuffers) {
    check.Warn(Rule::kBufferCount, kWholeKernel, [&] {
      return Concat("this makes ", arena.buffers, " buffers, but a TPipe holds at most ", kMostBuffers);
    });
  }
  std::vector<BufferSet>& sets = check.core.buffers;
  BufferSet added{check.call.site,
                  position,
                  begin,
                  static_cast<uint32_t>(Rounded(bytes, memory)),
                  static_cast<uint32_t>(count),
                  arena.id,
                  ++check.core.last_id};
  const auto released =
      std::find_if(sets.begin(), sets.end(), [](const BufferSet& set) { return set.id == 0; });
  return released != sets.end() ? *released = std::move(added) : sets.emplace_back(std::move(added));
}

BufferSet& FindQueue(const Checker& check, QueueHandle queue) {
  check.Require(queue.core == check.core.serial, Rule::kUninitialised,
                "InitBuffer has not set up this queue");
  BufferSet& set = check.core.buffers[queue.slot];
  check.Require(
      set.id == queue.id, Rule::kUninitialised,
      "this queue's buffers were released by Reset or Destroy, and InitBuffer has not set it up again");
  return set;
}

// Which of the queue's buffers the tensor came from.
std::optional<uint32_t> BufferNumber(const BufferSet& queue, const LocalView& tensor) {
  if (tensor.data == nullptr || tensor.buffer_end - tensor.buffer_begin != queue.bytes_each ||
      MemoryOf(tensor.position) != MemoryOf(queue.position))
    return std::nullopt;
  for (uint32_t number = 0; number < queue.count; ++number) {
    // Empty buffers share one address, so any that is taken will do.
    const bool here = queue.begin + number * queue.bytes_each == tensor.buffer_begin;
    if (here && (queue.bytes_each > 0 || queue.buffers[number].is_taken)) return number;
  }
  return std::nullopt;
}

void Pass(const Checker& check, BufferSet& queue, const LocalView& tensor, Pipes pipes) {
  check.Require(tensor.data != nullptr, Rule::kUninitialised, "the tensor was never assigned");
  const std::optional<uint32_t> number = BufferNumber(queue, tensor);
  if (!number || !queue.buffers[*number].is_taken) {
    check.Warn(Rule::kQueue, [&] {
      return Concat(check.Describe("the tensor", tensor), " is not allocated from ", DescribeQueue(queue));
    });
  }
  queue.enqueued.push_back(
      {ViewOf(check.core, tensor.position, tensor.buffer_begin, tensor.buffer_end - tensor.buffer_begin),
       pipes.consumer});
  if (const Watcher* watcher = check.core.watcher)
    queue.enqueued.back().signal = watcher->pipeline.Release(pipes.producer);
  if (std::ssize(queue.enqueued) > queue.depth) {
    check.Warn(Rule::kQueueDepth, queue.begin, [&] {
      return Concat(DescribeQueue(queue), " now holds ", queue.enqueued.size(), " tensors, but its depth is ",
                    queue.depth);
    });
  }
}

}  // namespace

void OpenPipe(Arena& arena, void* pipe) {
  Core* core = Core::Current();
  if (core == nullptr) return;
  arena = {.core = core->serial, .id = ++core->last_id, .end = kUbBytes};
  OpenCubeArenas(*core);
  core->pipe = pipe;
  core->pipe_arena = &arena;
}

void ClosePipe(const void* pipe) {
  Core* core = Core::Current();
  if (core == nullptr || core->pipe != pipe) return;
  OrderAllPipes(*core);
  core->pipe = nullptr;
  core->pipe_arena = nullptr;
}

void* CurrentPipe(const Call& call) {
  const Checker check(call);
  check.Require(check.core.pipe != nullptr, Rule::kUninitialised, "this core has no live TPipe");
  return check.core.pipe;
}

void ResetArena(const Call& call, Arena& arena) {
  const Checker check(call);
  RequireOwnArena(check, arena);
  for (BufferSet& set : check.core.buffers) {
    if (set.arena == arena.id) set.id = 0;
  }
  if (IsAllOfUb(arena) && MemoryHeldBy(check.core, arena) == Memory::kUb) OpenCubeArenas(check.core);
  OrderAllPipes(check.core);
  arena.next = arena.begin;
  arena.buffers = 0;
}

void InitPool(const Call& call, Arena& parent, Arena& pool, int64_t bytes, const Arena* overlaid) {
  InitPoolAt(call, TPosition::VECCALC, parent, pool, bytes, overlaid);
}

void InitPoolAt(const Call& call, TPosition position, Arena& parent, Arena& pool, int64_t bytes,
                const Arena* overlaid) {
  const Checker check(call);
  const Memory memory = MemoryOf(position);
  uint32_t begin = 0;
  if (overlaid != nullptr) {
    RequireOwnArena(check, *overlaid);
    const char* name = TraitsOf(memory).name;
    check.Require(MemoryHeldBy(check.core, *overlaid) == memory, Rule::kPosition, "a pool of ", name,
                  " can overlay only another of ", name);
    check.Require(bytes >= 0 && bytes <= overlaid->end - overlaid->begin,
                  memory == Memory::kUb ? Rule::kUbCapacity : Rule::kCubeCapacity, "the pool has ", bytes,
                  " bytes, but the pool of ", name, " that it overlays holds ",
                  overlaid->end - overlaid->begin);
    begin = overlaid->begin;
  } else {
    begin = Reserve(check, ArenaFor(check, parent, position), memory, 1, bytes);
  }
  pool = {check.core.serial, ++check.core.last_id, begin, begin,
          static_cast<uint32_t>(begin + Rounded(bytes, memory))};
  if (memory != Memory::kUb) check.core.cube_pools[pool.id] = memory;
}

LocalView InitBuffer(const Call& call, Arena& arena, TPosition position, int64_t bytes) {
  const Checker check(call);
  const BufferSet& set = AddBuffers(check, arena, position, 1, bytes);
  return ViewOf(check.core, position, set.begin, set.bytes_each);
}

QueueHandle InitQueue(const Call& call, Arena& arena, TPosition position, int depth, int64_t buffers,
                      int64_t bytes) {
  return InitQueueBetween(call, arena, {position, position}, depth, buffers, bytes);
}

QueueHandle InitQueueBetween(const Call& call, Arena& arena, QueueEnds ends, int depth, int64_t buffers,
                             int64_t bytes) {
  const Checker check(call);
  check.RequireRange("the number of buffers", buffers, 1, UINT8_MAX);
  BufferSet& queue = AddBuffers(check, arena, PositionOf(ends), buffers, bytes);
  queue.producer = PipesOf(ends).producer;
  queue.consumer = PipesOf(ends).consumer;
  queue.is_queue = true;
  queue.depth = std::max(depth, 1);
  queue.buffers.resize(buffers);
  return {check.core.serial, static_cast<uint32_t>(&queue - check.core.buffers.data()), queue.id};
}

LocalView SliceBuffer(const Call& call, const LocalView& buffer, int64_t byte_offset, int64_t elements,
                      int64_t element_bits) {
  const Checker check(call);
  check.RequireCount("the number of elements", elements);
  check.RequireCount("the offset", byte_offset);
  LocalView slice = buffer;
  slice.Advance(byte_offset, 8);
  slice.nibbles = elements * element_bits / 4;
  const int64_t end = byte_offset + BytesForBits(elements * element_bits);
  if (buffer.data != nullptr && end > buffer.buffer_end - buffer.buffer_begin) {
    check.Warn(Rule::kBufferBounds, check.CauseOf(buffer), [&] {
      return Concat("the tensor ends ", end, " bytes into ", check.Describe("its buffer", buffer),
                    ", which is shorter");
    });
  }
  return slice;
}

LocalView PlaceTensor(const Call& call, TPosition position, int64_t byte_offset, int64_t elements,
                      int64_t element_bits) {
  const Checker check(call);
  check.Require(position != TPosition::GM && position != TPosition::CO2 && position <= TPosition::TSCM,
                Rule::kRange, "the position must be one on the chip, such as VECIN or A1");
  check.RequireCount("the number of elements", elements);
  const Memory memory = MemoryOf(position);
  const MemoryTraits& traits = TraitsOf(memory);
  const bool is_ub = memory == Memory::kUb;
  if (!is_ub) NoteCubeCode(check);
  const int64_t bytes = BytesForBits(elements * element_bits);
  const auto describe = [&] {
    return Concat("the tensor has ", bytes, " bytes from ", traits.name, " byte ", byte_offset,
                  ", which is outside the ", traits.bytes, " bytes of ", traits.name);
  };
  if (byte_offset < 0 || byte_offset > INT32_MAX - bytes)
    check.Fail(is_ub ? Rule::kUbBounds : Rule::kCubeBounds, describe());
  if (byte_offset + bytes > traits.bytes)
    check.Warn(is_ub ? Rule::kUbCapacity : Rule::kCubeCapacity, kWholeKernel, describe);
  LocalView view =
      ViewOf(check.core, position, byte_offset, Rounded(byte_offset + bytes, memory) - byte_offset);
  view.nibbles = elements * element_bits / 4;
  return view;
}

LocalView UnallocatedBuffer(const Call& call) {
  const Checker check(call);
  const Arena* pipe = check.core.pipe_arena;
  const uint32_t begin = pipe != nullptr ? std::min<uint32_t>(pipe->next, kUbBytes) : 0;
  return ViewOf(check.core, TPosition::VECCALC, begin, kUbBytes - begin);
}

LocalView AllocTensor(const Call& call, QueueHandle handle) {
  const Checker check(call);
  BufferSet& queue = FindQueue(check, handle);
  for (uint32_t tries = 0; tries < queue.count; ++tries) {
    const uint32_t number = queue.next_to_try;
    queue.next_to_try = number + 1 == queue.count ? 0 : number + 1;
    if (queue.buffers[number].is_taken) continue;
    queue.buffers[number].is_taken = true;
    if (Watcher* watcher = check.core.watcher)
      watcher->pipeline.Acquire(queue.producer, queue.buffers[number].freed);
    return ViewOf(check.core, queue.position, queue.begin + number * queue.bytes_each, queue.bytes_each);
  }
  check.Fail(Rule::kQueue, DescribeQueue(queue), " has no free buffer: all ", queue.count,
             " are waiting for FreeTensor");
}

void FreeTensor(const Call& call, QueueHandle handle, const LocalView& tensor) {
  const Checker check(call);
  BufferSet& queue = FindQueue(check, handle);
  const std::optional<uint32_t> number = BufferNumber(queue, tensor);
  if (!number)
    check.Fail(Rule::kQueue, check.Describe("the tensor", tensor), " does not belong to ",
               DescribeQueue(queue));
  if (!queue.buffers[*number].is_taken)
    check.Fail(Rule::kQueue, check.Describe("the tensor", tensor), " is already free");
  queue.buffers[*number].is_taken = false;
  if (const Watcher* watcher = check.core.watcher)
    queue.buffers[*number].freed = watcher->pipeline.Release(queue.consumer);
}

void EnQue(const Call& call, QueueHandle handle, const LocalView& tensor) {
  const Checker check(call);
  BufferSet& queue = FindQueue(check, handle);
  Pass(check, queue, tensor, {queue.producer, queue.consumer});
}

void EnQueBetween(const Call& call, QueueHandle handle, const LocalView& tensor, QueueEnds ends) {
  const Checker check(call);
  Pass(check, FindQueue(check, handle), tensor, PipesOf(ends));
}

LocalView DeQue(const Call& call, QueueHandle handle) {
  const Checker check(call);
  BufferSet& queue = FindQueue(check, handle);
  if (queue.enqueued.empty())
    check.Fail(Rule::kQueue, DescribeQueue(queue), " is empty: no EnQue came before");
  const BufferSet::Passed& passed = queue.enqueued.front();
  if (Watcher* watcher = check.core.watcher) watcher->pipeline.Acquire(passed.consumer, passed.signal);
  const LocalView tensor = passed.tensor;
  queue.enqueued.pop_front();
  return tensor;
}

QueueCounts CountQueue(const Call& call, QueueHandle handle) {
  const BufferSet& queue = FindQueue(Checker(call), handle);
  return {static_cast<int32_t>(queue.enqueued.size()),
          static_cast<int32_t>(std::ranges::count(queue.buffers, false, &BufferSet::Buffer::is_taken))};
}

}  // namespace foothill::ascendc
