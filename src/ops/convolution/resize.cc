#include <algorithm>
#include <cmath>
#include <string_view>

#include "aclnnop/aclnn_resize.h"
#include "aclnnop/aclnn_upsample_nearest_2d.h"
#include "core/thread_scratch.h"
#include "ops/convolution/planes.h"
#include "runtime/api_guard.h"

using namespace foothill;

namespace {

struct Plan {
  Operand x;
  int64_t height;  // of x
  int64_t width;
  OutputPlanes out;
};

// floor(i * from / to) for each i of a range, without a division for each.
void FindNearest(int64_t* sources, Range range, int64_t from, int64_t to) {
  const __int128_t start = __int128_t{range.begin} * from;
  auto source = static_cast<int64_t>(start / to);
  auto remainder = static_cast<int64_t>(start % to);
  for (int64_t i = 0; i < range.size(); ++i) {
    sources[i] = source;
    remainder += from % to;
    source += from / to + (remainder >= to ? 1 : 0);
    remainder -= remainder >= to ? to : 0;
  }
}

template <class Element>
void PickNearest(const Plan& plan, const Element* x, const Tile& tile) {
  const int64_t width = tile.columns.size();
  ThreadScratch scratch;
  auto* rows = scratch.Take<int64_t>(tile.rows.size());
  auto* columns = scratch.Take<int64_t>(width);
  FindNearest(rows, tile.rows, plan.height, plan.out.height);
  FindNearest(columns, tile.columns, plan.width, plan.out.width);
  auto* out = static_cast<Element*>(tile.data);
  for (int64_t r = 0; r < tile.rows.size(); ++r, out += width) {
    const Element* from = x + (tile.plane * plan.height + rows[r]) * plan.width;
    if (r > 0 && rows[r] == rows[r - 1]) {
      std::copy_n(out - width, width, out);
      continue;
    }
#pragma GCC unroll 4
    for (int64_t i = 0; i < width; ++i) out[i] = from[columns[i]];
  }
}

void Nearest(const Plan& plan, const Frame& frame) {
  VisitSize(plan.x.dtype, [&]<class Element>() {
    plan.out.ForEachTile(frame, plan.x.dtype, 1,
                         [&](const Tile& tile) { PickNearest(plan, frame.Get<Element>(plan.x), tile); });
  });
}

// The two pixels whose centres lie around that of an output pixel.
struct Neighbours {
  static Neighbours Of(int64_t i, int64_t from, int64_t to) {
    const double ratio = static_cast<double>(from) / static_cast<double>(to);
    const double position = std::max((static_cast<double>(i) + 0.5) * ratio - 0.5, 0.0);
    const int64_t first = std::min(static_cast<int64_t>(position), from - 1);
    const double share = position - static_cast<double>(first);
    return {first, std::min(first + 1, from - 1), static_cast<float>(1 - share), static_cast<float>(share)};
  }

  int64_t first;
  int64_t second;
  float first_weight;
  float second_weight;
};

template <class T>
void Interpolate(const Plan& plan, const T* x, const Tile& tile) {
  const int64_t width = tile.columns.size();
  ThreadScratch scratch;
  auto* columns = scratch.Take<Neighbours>(width);
  for (int64_t i = 0; i < width; ++i)
    columns[i] = Neighbours::Of(tile.columns.begin + i, plan.width, plan.out.width);
  // The last even and the last odd row of x that were needed, at the width of the tile.
  const std::array lines = {scratch.Take<float>(width), scratch.Take<float>(width)};
  std::array<int64_t, 2> held = {-1, -1};
  const auto stretched = [&](int64_t row) {
    float* line = lines[row % 2];
    if (std::exchange(held[row % 2], row) == row) return line;
    const T* from = x + (tile.plane * plan.height + row) * plan.width;
    for (int64_t i = 0; i < width; ++i) {
      const Neighbours& n = columns[i];
      line[i] = static_cast<float>(from[n.first]) * n.first_weight +
                static_cast<float>(from[n.second]) * n.second_weight;
    }
    return line;
  };
  auto* out = static_cast<float*>(tile.data);
  for (int64_t row = tile.rows.begin; row < tile.rows.end; ++row, out += width) {
    const Neighbours n = Neighbours::Of(row, plan.height, plan.out.height);
    const float* above = stretched(n.first);
    const float* below = stretched(n.second);
    for (int64_t i = 0; i < width; ++i) out[i] = above[i] * n.first_weight + below[i] * n.second_weight;
  }
}

void Bilinear(const Plan& plan, const Frame& frame) {
  Visit(FloatTypes{}, plan.x.dtype, [&]<class T>() {
    plan.out.ForEachTile(frame, ACL_FLOAT, 1,
                         [&](const Tile& tile) { Interpolate(plan, frame.Get<T>(plan.x), tile); });
  });
}

void PlanResize(Planner& planner, bool is_bilinear, const Tensor& x, const Tensor& out) {
  if (is_bilinear) RequireDType({x}, FloatTypes{});
  if (out.numel() == 0) return;
  const int64_t height = out.size(-2);
  const int64_t width = out.size(-1);
  planner.Run("resize", is_bilinear ? Bilinear : Nearest,
              {planner.AsDense(x),
               x.size(-2),
               x.size(-1),
               {planner.AsDense(out), out.numel() / height / width, height, width}});
}

}  // namespace

aclnnStatus aclnnUpsampleNearest2dGetWorkspaceSize(const aclTensor* self, const aclIntArray* outputSize,
                                                   const aclTensor* out, uint64_t* workspaceSize,
                                                   aclOpExecutor** executor) {
  return PlanOperator("aclnnUpsampleNearest2d", workspaceSize, executor, [&](Planner& planner) {
    const Tensor x = planner.Input("self", self);
    const Tensor y = planner.Output("out", out);
    RequireMovable(x, y);
    RequireImages(x, y);
    const Dims size = Planner::IntArrayInput("outputSize", outputSize);
    RequireEntries("outputSize", size, 2, "height and width");
    RequireShape({y}, WithPlanes(x, size[0], size[1]), "self and outputSize");
    PlanResize(planner, false, x, y);
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnUpsampleNearest2d)

aclnnStatus aclnnResizeGetWorkspaceSize(const aclTensor* self, const aclFloatArray* scales, const char* mode,
                                        const aclTensor* out, uint64_t* workspaceSize,
                                        aclOpExecutor** executor) {
  return PlanOperator("aclnnResize", workspaceSize, executor, [&](Planner& planner) {
    const Tensor x = planner.Input("self", self);
    const Tensor y = planner.Output("out", out);
    RequireMovable(x, y);
    const std::vector<float> factors = handles::Find<FloatArray>("scales", scales)->values;
    const std::string_view method = &NonNull("mode", mode, ACLNN_ERR_PARAM_NULLPTR);
    Require(method == "nearest" || method == "bilinear", "mode is \"", method,
            "\", but must be \"nearest\" or \"bilinear\"");
    RequireImages(x, y);
    RequireRank({y}, x.rank(), x.rank());
    Require(std::ssize(factors) == x.rank(), "scales has ", factors.size(), " entries, but self has rank ",
            x.rank());
    for (int dim = 0; dim < x.rank(); ++dim) {
      const bool scales_planes = dim >= x.rank() - 2;
      Require(scales_planes || factors[dim] == 1, "scales[", dim, "] is ", factors[dim],
              ", but only height and width can be scaled");
      // Clients round differently, and some work the scale out from the sizes.
      const double exact = static_cast<double>(x.size(dim)) * factors[dim];
      Require(std::abs(static_cast<double>(y.size(dim)) - exact) < 1, "out has shape ", y.shape(),
              ", but self has shape ", x.shape(), " and scales[", dim, "] is ", factors[dim]);
    }
    PlanResize(planner, method == "bilinear", x, y);
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnResize)
