// Gram is x * transpose(x), on cube cores.
#include "register/op_def_registry.h"
#include "tiling/tiling_api.h"

using namespace matmul_tiling;

namespace optiling {

BEGIN_TILING_DATA_DEF(GramTiling)
TILING_DATA_FIELD_DEF_STRUCT(TCubeTiling, cube);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Gram, GramTiling)

static ge::graphStatus TileGram(gert::TilingContext* context) {
  const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
  const int32_t rows = shape.GetDim(0);
  MultiCoreMatmulTiling chooser;
  const auto type = static_cast<DataType>(context->GetInputDesc(0)->GetDataType());
  chooser.SetAType(TPosition::GM, CubeFormat::ND, type);
  chooser.SetBType(TPosition::GM, CubeFormat::ND, type, true);
  chooser.SetShape(rows, rows, shape.GetDim(1));
  chooser.SetSingleShape(16, rows, -1);
  GramTiling tiling;
  if (chooser.GetTiling(tiling.cube) == -1) return ge::GRAPH_FAILED;
  tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
  context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
  return context->SetBlockDim(tiling.cube.get_usedCoreNum());
}

}  // namespace optiling

namespace ops {

class Gram : public OpDef {
 public:
  explicit Gram(const char* name) : OpDef(name) {
    Input("x").DataType({ge::DT_INT8});
    Output("y").DataType({ge::DT_INT32});
    AICore().SetTiling(optiling::TileGram).AddConfig("ascend910b");
  }
};
OP_ADD(Gram);

}  // namespace ops
