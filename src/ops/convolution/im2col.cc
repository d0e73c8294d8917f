#include <algorithm>
#include <cstring>

#include "aclnnop/aclnn_im2col.h"
#include "ops/convolution/planes.h"
#include "ops/convolution/window.h"

using namespace foothill;

namespace {

// Each tap of each channel makes one plane of the output.
struct Plan {
  Operand x;
  OutputPlanes out;
  Window vertical;
  Window horizontal;
};

template <class Element>
void Unfold(const Plan& plan, const Element* x, const Tile& tile) {
  const Window& down = plan.vertical;
  const Window& across = plan.horizontal;
  const int64_t column_tap = tile.plane % across.taps;
  const int64_t row_tap = tile.plane / across.taps % down.taps;
  const Element* plane = x + tile.plane / across.taps / down.taps * down.size * across.size;
  const Range rows = down.OutputsInside(row_tap).Within(tile.rows);
  const Range columns = across.OutputsInside(column_tap).Within(tile.columns);
  auto* out = static_cast<Element*>(tile.data);
  const int64_t width = tile.columns.size();
  if (rows.size() * columns.size() < tile.rows.size() * width)
    std::memset(out, 0, tile.rows.size() * width * sizeof(Element));
  for (int64_t row = rows.begin; row < rows.end && columns.size() > 0; ++row) {
    const Element* from = plane + (down.Start(row) + row_tap * down.dilation) * across.size +
                          across.Start(columns.begin) + column_tap * across.dilation;
    Element* to = out + (row - tile.rows.begin) * width + (columns.begin - tile.columns.begin);
    if (const int64_t stride = across.stride; stride == 1) {
      std::copy_n(from, columns.size(), to);
    } else {
      for (int64_t i = 0; i < columns.size(); ++i) to[i] = from[i * stride];
    }
  }
}

void Im2col(const Plan& plan, const Frame& frame) {
  VisitSize(plan.x.dtype, [&]<class Element>() {
    plan.out.ForEachTile(frame, plan.x.dtype, 1,
                         [&](const Tile& tile) { Unfold(plan, frame.Get<Element>(plan.x), tile); });
  });
}

}  // namespace

aclnnStatus aclnnIm2colGetWorkspaceSize(const aclTensor* self, const aclIntArray* kernelSize,
                                        const aclIntArray* dilation, const aclIntArray* padding,
                                        const aclIntArray* stride, const aclTensor* out,
                                        uint64_t* workspaceSize, aclOpExecutor** executor) {
  return PlanOperator("aclnnIm2col", workspaceSize, executor, [&](Planner& planner) {
    const Tensor x = planner.Input("self", self);
    const Tensor y = planner.Output("out", out);
    RequireMovable(x, y);
    RequireImages(x, y);
    const auto [down, across] = WindowsOver(x, {"kernelSize", kernelSize}, {"stride", stride},
                                            {"padding", padding}, {"dilation", dilation}, false);
    Dims shape = x.layout().Dimensions(0, x.rank() - 2).sizes;
    shape.back() = SaturatingProduct(shape.back(), down.taps * across.taps);
    shape.push_back(SaturatingProduct(down.outputs, across.outputs));
    RequireShape({y}, shape, "self and its windows");
    if (y.numel() == 0) return;
    planner.Run("im2col", Im2col,
                {planner.AsDense(x),
                 {planner.AsDense(y), y.numel() / shape.back(), down.outputs, across.outputs},
                 down,
                 across});
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnIm2col)
