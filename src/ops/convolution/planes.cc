#include "ops/convolution/planes.h"

#include "core/parallel.h"
#include "core/thread_scratch.h"

namespace foothill {

void RequireImages(const Tensor& x, const Tensor& out) {
  RequireRank({x}, 3, 4);
  Require(x.size(-2) > 0 && x.size(-1) > 0, x.name(), " has shape ", x.shape(),
          ", but its planes must not be empty");
  for (const Tensor& tensor : {x, out})
    Require(tensor.format() != ACL_FORMAT_NHWC, tensor.name(),
            " has format NHWC, but must be NCHW; strides may still put the channels last");
}

Dims WithPlanes(const Tensor& x, int64_t height, int64_t width) {
  Dims shape = x.ShapeWith(x.rank() - 2, height);
  shape.back() = width;
  return shape;
}

void OutputPlanes::ForEachTile(const Frame& frame, aclDataType dtype, int64_t cost,
                               FunctionRef<void(const Tile&)> compute) const {
  const Partition runs = Partition::AtMost(width, widest_tile);
  const Partition bands = Partition::AtMost(height, kTileElements / runs.size);
  const int64_t numel = count * height * width;
  const StoreMode mode = StoreModeFor(numel * ElementSize(operand.dtype));
  const int64_t grain = ChunkElementsFor(numel) / (runs.size * bands.size) / cost + 1;
  ParallelRanges(count * bands.count * runs.count, grain, [&](int64_t begin, int64_t end) {
    ThreadScratch scratch;
    void* data = scratch.Take<char>(kTileElements * ElementSize(dtype));
    for (int64_t i = begin; i < end; ++i) {
      const Tile tile{i / runs.count / bands.count, bands[i / runs.count % bands.count], runs[i % runs.count],
                      data};
      compute(tile);
      const int64_t first = (tile.plane * height + tile.rows.begin) * width + tile.columns.begin;
      Convert(frame.MatrixAt(operand, first, 1, width), {data, dtype, 1, tile.columns.size()},
              tile.rows.size(), tile.columns.size(), mode);
    }
  });
}

}  // namespace foothill
