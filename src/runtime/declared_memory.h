// Host memory that stands for device memory, and whose owner has said where it ends, so that kernels on it
// can be checked. It lacks the padding that the card would add.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

namespace foothill {

struct DeclaredBlock {
  uintptr_t begin;
  size_t size;
  size_t padded_size;  // on the card
  const char* origin;  // never freed
};

void DeclareMemory(const DeclaredBlock& block);
// False if no such block was declared.
bool ForgetMemory(uintptr_t begin, size_t size);

// The block that holds the address, or else whose padding would.
std::optional<DeclaredBlock> FindDeclaredBlock(uintptr_t address);

}  // namespace foothill
