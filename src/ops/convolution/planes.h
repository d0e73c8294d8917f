// Operators that compute dense output planes, a tile at a time.
#pragma once

#include "core/partition.h"
#include "plan/planner.h"

namespace foothill {

// x is [C, H, W] or [N, C, H, W] with planes that are not empty, and is not tagged otherwise.
void RequireImages(const Tensor& x, const Tensor& out);
// The shape of x, with other planes.
Dims WithPlanes(const Tensor& x, int64_t height, int64_t width);

struct Tile {
  int64_t plane;
  Range rows;
  Range columns;
  void* data;  // dense
};

struct OutputPlanes {
  // `compute` fills a tile with elements of `dtype`, on any thread. Each takes about `cost` input elements.
  void ForEachTile(const Frame& frame, aclDataType dtype, int64_t cost,
                   FunctionRef<void(const Tile&)> compute) const;

  Operand operand;
  int64_t count;
  int64_t height;
  int64_t width;
  int64_t widest_tile = kTileElements;
};

}  // namespace foothill
