// The least time in which an operator's bytes can be moved: a loop that reads its inputs and writes its
// outputs in step, on the same buffers and threads, and computes nothing.
#pragma once

#include <cstdint>
#include <vector>

namespace foothill::bench {

struct Bytes {
  char* data;
  int64_t size;
};

struct Traffic {
  std::vector<Bytes> reads;
  std::vector<Bytes> writes;
};

struct FloorVariant {
  bool streamed_stores;
  int64_t prefetch_bytes;
};

// Always with the machine's widest vectors, whichever instruction set the operators are held to.
void MoveBytes(const Traffic& traffic, FloorVariant variant);

}  // namespace foothill::bench
