// Probe writes into its output what its tiling function and its kernel were given.
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {

enum class Colour : int16_t { kNone, kRed = -3 };
constexpr int kSlots = 4 * 6;

BEGIN_TILING_DATA_DEF(Inner)
TILING_DATA_FIELD_DEF(bool, flag)
TILING_DATA_FIELD_DEF(Colour, colour)
END_TILING_DATA_DEF
REGISTER_TILING_DATA_CLASS(InnerOp, Inner)

// arithmetic.cpp has another struct of this name.
BEGIN_TILING_DATA_DEF(TilingData)
TILING_DATA_FIELD_DEF(unsigned char, count);
TILING_DATA_FIELD_DEF_STRUCT(Inner, inner);
TILING_DATA_FIELD_DEF_ARR(double, kSlots, seen);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Probe, TilingData)

struct ChipInfo {
  uint32_t cores;
};

static ge::graphStatus Parse(gert::TilingParseContext* context) {
  context->GetCompiledInfo<ChipInfo>()->cores =
      platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv();
  return ge::GRAPH_SUCCESS;
}

static ge::graphStatus Tile(gert::TilingContext* context) {
  const gert::RuntimeAttrs& attributes = *context->GetAttrs();
  const std::string mode = attributes.GetStr(3);
  if (mode == "fail") return ge::GRAPH_FAILED;
  if (mode == "throw") throw std::runtime_error("no luck");
  const gert::TypedContinuousVector<int64_t>& axes = *attributes.GetListInt(4);
  const auto& weights = *attributes.GetAttrPointer<gert::ContinuousVector>(5);
  const size_t last = context->GetComputeNodeInputNum() - 1;
  const std::vector<double> seen = {
      static_cast<double>(*attributes.GetAttrPointer<int32_t>(0)),
      *attributes.GetFloat(1),
      static_cast<double>(*attributes.GetBool(2)),
      static_cast<double>(mode.size()),
      static_cast<double>(axes.GetData()[axes.GetSize() - 1]),
      static_cast<const float*>(weights.GetData())[weights.GetSize() - 1],
      static_cast<double>(context->GetOptionalInputShape(0) != nullptr),
      static_cast<double>(context->GetDynamicInputShape(1, 1)->GetStorageShape().GetDim(1)),
      static_cast<double>(last),
      static_cast<double>(context->GetInputTensor(last)->GetData<int64_t>()[1]),
      static_cast<double>(context->GetCompileInfo<ChipInfo>()->cores)};

  TilingData tiling;
  tiling.set_count(seen.size());
  tiling.inner.set_flag(true);
  tiling.inner.set_colour(Colour::kRed);
  std::copy(seen.begin(), seen.end(), tiling.get_seen());
  tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
  if (mode != "no size") context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
  if (mode != "no blocks") context->SetBlockDim(3);
  context->SetTilingKey(mode == "odd key" ? 9 : 7);
  context->GetWorkspaceSizes(1)[0] = 100;
  return ge::GRAPH_SUCCESS;
}

IMPL_OP_OPTILING(Probe).Tiling(Tile).TilingParse<ChipInfo>(Parse);

}  // namespace optiling

namespace ge {
static graphStatus InferShape(gert::InferShapeContext* context) {
  *context->GetOutputShape(0) = {32};
  return GRAPH_SUCCESS;
}
IMPL_OP_INFERSHAPE(Probe).InferShape(InferShape);
}  // namespace ge

namespace ops {

// Inputs, attributes and outputs are interleaved on purpose.
class Probe : public OpDef {
 public:
  explicit Probe(const char* name) : OpDef(name) {
    Output("seen").DataType({ge::DT_FLOAT}).InitValue(0);
    Attr("count").Int();
    Input("extra").ParamType(OPTIONAL).DataType({ge::DT_FLOAT});
    Attr("scale").AttrType(OPTIONAL).Float(1);
    Input("parts").ParamType(DYNAMIC).DataType({ge::DT_FLOAT});
    Attr("default").Bool();
    Attr("mode").AttrType(OPTIONAL).String("usual");
    Attr("axes").AttrType(OPTIONAL).ListInt({5, 6});
    Attr("weights").AttrType(REQUIRED).ListFloat();
    Input("sizes").DataType({ge::DT_INT64}).ValueDepend(REQUIRED);
    AICore().AddConfig("ascend310p");
  }
};
OP_ADD(Probe);

}  // namespace ops
