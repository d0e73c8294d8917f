// SoftClip gives y = limit * x / (limit + |x|), and SoftClipGrad its gradient.
#include <algorithm>

#include "register/op_def_registry.h"
#include "soft_clip_tiling.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {

static ge::graphStatus Tile(gert::TilingContext* context) {
  constexpr int64_t kTileLength = 4096;
  const gert::Shape& shape = context->GetOutputShape(0)->GetStorageShape();
  for (size_t i = 0; i < context->GetComputeNodeInputNum(); ++i) {
    if (context->GetInputShape(i)->GetStorageShape() != shape) return ge::GRAPH_FAILED;
  }
  const float limit = *context->GetAttrs()->GetFloat(0);
  if (!(limit > 0)) return ge::GRAPH_FAILED;

  SoftClipTiling tiling;
  tiling.set_length(shape.GetShapeSize());
  tiling.set_tileLength(kTileLength);
  tiling.set_limit(limit);
  tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
  context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());

  const int64_t cores = platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv();
  context->SetBlockDim(std::min(cores, shape.GetShapeSize() / kTileLength + 1));
  return ge::GRAPH_SUCCESS;
}

}  // namespace optiling

namespace ops {

static void AcceptFloats(OpParamDef& operand) {
  operand.ParamType(REQUIRED).DataType({ge::DT_FLOAT16, ge::DT_FLOAT}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
}

class SoftClip : public OpDef {
 public:
  explicit SoftClip(const char* name) : OpDef(name) {
    AcceptFloats(Input("x").AutoContiguous());
    Attr("limit").Float();
    AcceptFloats(Output("y"));
    AICore().SetTiling(optiling::Tile).AddConfig("ascend910b");
  }
};
OP_ADD(SoftClip);

class SoftClipGrad : public OpDef {
 public:
  explicit SoftClipGrad(const char* name) : OpDef(name) {
    AcceptFloats(Input("dy").AutoContiguous());
    AcceptFloats(Input("x").AutoContiguous());
    Attr("limit").Float();
    AcceptFloats(Output("dx"));
    AICore().SetTiling(optiling::Tile).AddConfig("ascend910b");
  }
};
OP_ADD(SoftClipGrad);

}  // namespace ops
