// AddInto adds `step` to `total` in place, in several types. BEVScale2d is a template kernel behind a
// hand-written wrapper.
#include "bev_scale2d_keys.h"
#include "register/op_def_registry.h"

namespace optiling {

BEGIN_TILING_DATA_DEF(TilingData)
TILING_DATA_FIELD_DEF(uint32_t, length);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(AddInto, TilingData)

static ge::graphStatus TileAddInto(gert::TilingContext* context) {
  TilingData tiling;
  tiling.set_length(context->GetInputTensor(1)->GetShapeSize());
  tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
  context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
  return context->SetBlockDim(1);
}

static ge::graphStatus TileScale(gert::TilingContext* context) {
  const int64_t factor = *context->GetAttrs()->GetInt(0);
  context->GetTilingData<ScaleTiling>()->length =
      context->GetOutputShape(0)->GetStorageShape().GetShapeSize();
  context->SetTilingKey(GET_TPL_TILING_KEY(factor < 0 ? -factor : factor, factor < 0));
  return context->SetBlockDim(1);
}

}  // namespace optiling

namespace ops {

class AddInto : public OpDef {
 public:
  explicit AddInto(const char* name) : OpDef(name) {
    Input("total").DataType({ge::DT_FLOAT, ge::DT_FLOAT, ge::DT_INT32});
    Input("step").DataType({ge::DT_FLOAT, ge::DT_FLOAT16, ge::DT_INT32}).AutoContiguous();
    Output("total").DataType({ge::DT_FLOAT, ge::DT_FLOAT, ge::DT_INT32});
    AICore().SetTiling(optiling::TileAddInto).AddConfig("ascend910b");
  }
};
OP_ADD(AddInto);

class BEVScale2d : public OpDef {
 public:
  explicit BEVScale2d(const char* name) : OpDef(name) {
    Input("x").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
    Attr("factor").Int();
    Output("y").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
    AICore().SetTiling(optiling::TileScale).AddConfig("ascend910b");
  }
};
OP_ADD(BEVScale2d);

}  // namespace ops
