// Device and pinned host memory. On the CPU device both are ordinary pages; what makes them special is that
// their bounds are known.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

namespace foothill {

enum class MemoryKind { kDevice, kPinnedHost };

struct MemoryBlock {
  uintptr_t begin;
  size_t size;         // as asked for
  size_t padded_size;  // what the card would have reserved
  MemoryKind kind;
  int32_t device = 0;  // for memory from CUDA
  bool freed = false;
  bool is_reserved = false;  // Then it is a run of mappings, or if `freed`, the addresses between two runs.
};

const char* AllocatorName(MemoryKind kind);

// On the CPU device the block is `size` rounded up to 32 bytes, plus `extra_padding`.
void* Allocate(MemoryKind kind, size_t size, size_t extra_padding);
// Waits for all queued work first.
void Free(MemoryKind kind, const char* name, void* pointer);

// For virtual memory. Replaces the blocks that lie within `size` bytes of `begin`.
void ReplaceBlocks(uintptr_t begin, size_t size, const std::vector<MemoryBlock>& blocks);
// Counts memory as used although no block holds it, and undoes that.
void Charge(size_t size);
void Refund(size_t size);
// Rises whenever a block ends.
uint64_t ReleaseCount();

// The block that holds the address, padding included. Recently freed blocks are found too.
std::optional<MemoryBlock> FindBlock(const void* address);

// Whoever holds it keeps the block's addresses usable, though not its contents, after it is freed. Null for
// memory that is not from Allocate.
std::shared_ptr<const void> KeepAddressesOf(const void* address);

// Checks that the bytes from pointer + begin up to pointer + end stay in the live block that holds `pointer`,
// or in its padding. Memory from elsewhere passes, because its bounds are unknown; the result is then false.
bool CheckBounds(int32_t code, const char* name, const void* pointer, int64_t begin, int64_t end);

// In strict mode and on the CUDA device, fails unless the pointer is on the side that the call takes it to be
// on.
void CheckOnDevice(int32_t code, const char* name, const void* pointer);
void CheckOnHost(int32_t code, const char* name, const void* pointer);
// Fails if the pointer is in the memory of a GPU other than `device`.
void CheckOnGpu(int32_t code, const char* name, const void* pointer, int32_t device);
// Turns CheckOnDevice off, for a framework whose tensors live in its own memory.
void AcceptHostMemory();

// All ones is NaN in every float type.
constexpr int kPoisonByte = 0xFF;
void Poison(void* memory, size_t bytes);

struct LiveBlocks {
  size_t count = 0;
  size_t bytes = 0;
};
LiveBlocks LiveBlocksOf(MemoryKind kind);

struct MemoryUsage {
  size_t free;
  size_t total;
};
// Every device draws on the one memory of the machine, as far as the process's limits let it.
MemoryUsage CurrentMemoryUsage();

}  // namespace foothill
