#include <bit>

#include "aclnnop/aclnn_fill_scalar.h"
#include "aclnnop/aclnn_masked_fill_tensor.h"
#include "aclnnop/aclnn_zero.h"
#include "core/block_grid.h"
#include "core/parallel.h"
#include "ops/movement/elements.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/movement/fill.cc"
#include <hwy/foreach_target.h>

#include "core/simd/loops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

template <class Element>
void FillWhere(Element* x, int64_t x_stride, const uint8_t* mask, int64_t mask_stride, int64_t count,
               Element value) {
  int64_t i = 0;
  if constexpr (sizeof(Element) <= 4 && kLanes > 1) {
    using Lane = hwy::UnsignedFromSize<sizeof(Element)>;
    const hn::ScalableTag<Lane> tag;
    const hn::Rebind<uint8_t, decltype(tag)> mask_tag;
    auto* lanes = reinterpret_cast<Lane*>(x);
    const auto filling = Set(tag, std::bit_cast<Lane>(value));
    constexpr int64_t kStep = hn::MaxLanes(tag);
    for (; x_stride == 1 && mask_stride == 1 && i + kStep <= count; i += kStep) {
      PrefetchAhead(lanes + i);
      auto flags = Zero(tag);
      if constexpr (sizeof(Lane) == 1) {
        flags = LoadU(mask_tag, mask + i);
      } else {
        flags = PromoteTo(tag, LoadU(mask_tag, mask + i));
      }
      StoreU(IfThenElse(flags == Zero(tag), LoadU(tag, lanes + i), filling), tag, lanes + i);
    }
  }
  for (; i < count; ++i) {
    // Choosing between addresses takes no branch, which a random mask would defeat.
    const Element* choices[] = {&x[i * x_stride], &value};
    x[i * x_stride] = *choices[mask[i * mask_stride] != 0 ? 1 : 0];
  }
}

void FillBlockWhere(const Matrix& x, const Matrix& mask, int64_t rows, int64_t columns, const void* value) {
  VisitSize(x.dtype, [&]<class Element>() {
    for (int64_t row = 0; row < rows; ++row) {
      FillWhere(static_cast<Element*>(x.data) + row * x.row_stride, x.column_stride,
                static_cast<const uint8_t*>(mask.data) + row * mask.row_stride, mask.column_stride, columns,
                *static_cast<const Element*>(value));
    }
  });
}

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
using namespace foothill;

namespace {

struct MaskedFillPlan {
  Operand x;
  Operand mask;
  Operand value;
  BlockGrid grid;
};

void MaskedFill(const MaskedFillPlan& plan, const Frame& frame) {
  const auto fill = FOOTHILL_DISPATCH(FillBlockWhere);
  ParallelFor(plan.grid.chunk_count(), [&](int64_t chunk) {
    plan.grid.ForEachBlockOf(chunk, [&](const BlockGrid::Block& block) {
      fill(plan.grid.Locate(block, 0, frame.Get(plan.x), plan.x.dtype),
           plan.grid.Locate(block, 1, frame.Get(plan.mask), plan.mask.dtype), block.rows, block.columns,
           frame.Get(plan.value));
    });
  });
}

}  // namespace

aclnnStatus aclnnInplaceFillScalarGetWorkspaceSize(const aclTensor* selfRef, const aclScalar* value,
                                                   uint64_t* workspaceSize, aclOpExecutor** executor) {
  return PlanOperator("aclnnInplaceFillScalar", workspaceSize, executor, [&](Planner& planner) {
    const Tensor x = planner.Output("selfRef", selfRef);
    planner.Copy(x, ElementLike(planner, x, "value", value));
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnInplaceFillScalar)

aclnnStatus aclnnInplaceZeroGetWorkspaceSize(const aclTensor* selfRef, uint64_t* workspaceSize,
                                             aclOpExecutor** executor) {
  return PlanOperator("aclnnInplaceZero", workspaceSize, executor, [&](Planner& planner) {
    const Tensor x = planner.Output("selfRef", selfRef);
    planner.Copy(x, ZeroLike(planner, x));
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnInplaceZero)

aclnnStatus aclnnInplaceMaskedFillTensorGetWorkspaceSize(const aclTensor* selfRef, const aclTensor* mask,
                                                         const aclTensor* value, uint64_t* workspaceSize,
                                                         aclOpExecutor** executor) {
  return PlanOperator("aclnnInplaceMaskedFillTensor", workspaceSize, executor, [&](Planner& planner) {
    const Tensor x = planner.Output("selfRef", selfRef);
    const Tensor flags = planner.Input("mask", mask);
    const Tensor given = planner.Input("value", value);
    RequireMovable(x, x);
    RequireDType({flags}, Types<Bool, int8_t, uint8_t>{});
    RequireBroadcastsTo(flags, x);
    if (given.dtype() != x.dtype()) RequireDType({x, given}, RealTypes{});
    Require(given.numel() == 1, "value has shape ", given.shape(), ", but must have one element");
    if (x.numel() == 0) return;
    Tensor element = given;
    if (given.dtype() != x.dtype()) {
      element = planner.Temporary("value", x.dtype(), given.shape());
      planner.Copy(element, given);
    }
    planner.Run("masked_fill", MaskedFill,
                {planner.AsView(x).operand, planner.AsView(flags).operand, planner.AsView(element).operand,
                 BlockGrid({x.layout(), flags.layout().BroadcastTo(x.shape())}, true)});
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnInplaceMaskedFillTensor)
#endif
