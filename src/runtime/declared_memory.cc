#include "runtime/declared_memory.h"

#include <map>
#include <mutex>
#include <utility>

#include "core/fork_safe_mutex.h"

namespace foothill {
namespace {

struct Declarations {
  ForkSafeMutex mutex;
  std::multimap<std::pair<uintptr_t, size_t>, DeclaredBlock> blocks;  // by start and size
};

Declarations& declared = *new Declarations;  // Never destroyed: tensors may outlive static destructors.

}  // namespace

void DeclareMemory(const DeclaredBlock& block) {
  const std::lock_guard lock(declared.mutex);
  declared.blocks.emplace(std::pair(block.begin, block.size), block);
}

bool ForgetMemory(uintptr_t begin, size_t size) {
  const std::lock_guard lock(declared.mutex);
  const auto found = declared.blocks.find({begin, size});
  if (found == declared.blocks.end()) return false;
  declared.blocks.erase(found);
  return true;
}

std::optional<DeclaredBlock> FindDeclaredBlock(uintptr_t address) {
  const std::lock_guard lock(declared.mutex);
  const auto after = declared.blocks.upper_bound({address, SIZE_MAX});
  if (after == declared.blocks.begin()) return std::nullopt;
  const DeclaredBlock& block = std::prev(after)->second;
  if (address - block.begin >= block.padded_size) return std::nullopt;
  return block;
}

}  // namespace foothill
