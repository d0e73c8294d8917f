#include "aclnnop/aclnn_dequant_bias.h"
#include "ops/quant/dequant_bias/plan.h"

using namespace foothill;

constexpr int64_t kMaxRows = 25000;

aclnnStatus aclnnDequantBiasGetWorkspaceSize(const aclTensor* x, const aclTensor* weightScale,
                                             const aclTensor* activateScaleOptional,
                                             const aclTensor* biasOptional, int64_t outputDtype,
                                             const aclTensor* out, uint64_t* workspaceSize,
                                             aclOpExecutor** executor) {
  return PlanOperator("aclnnDequantBias", workspaceSize, executor, [&](Planner& planner) {
    const Tensor input = planner.Input("x", x);
    const Tensor weight_scale = planner.Input("weightScale", weightScale);
    const Tensor activate_scale = planner.OptionalInput("activateScaleOptional", activateScaleOptional);
    const Tensor bias = planner.OptionalInput("biasOptional", biasOptional);
    const Tensor output = planner.Output("out", out);

    RequireDType({input}, Types<int32_t>{});
    RequireDType({weight_scale}, Types<float, BFloat16>{});
    RequireDType({activate_scale}, Types<float>{});
    RequireDType({bias}, Types<float, BFloat16, Half, int32_t>{});
    RequireDType({output}, DequantBiasPlan::OutTypes{});
    const aclDataType paired = weight_scale.dtype() == ACL_FLOAT ? ACL_FLOAT16 : ACL_BF16;
    Require(outputDtype == paired, "outputDtype is ", outputDtype, ", but must be ", static_cast<int>(paired),
            " (", paired, ") when weightScale is ", weight_scale.dtype());
    Require(output.dtype() == paired, "out has dtype ", output.dtype(), ", but outputDtype says ", paired);

    RequireRank({input}, 2, 2);
    RequireRank({weight_scale, activate_scale, bias}, 1, 1);
    const int64_t rows = input.size(0);
    const int64_t columns = input.size(1);
    Require(rows <= kMaxRows, "x has ", rows, " rows, but the limit is ", kMaxRows);
    RequireOnePer({weight_scale, bias}, input, columns, "columns");
    RequireOnePer({activate_scale}, input, rows, "rows");
    RequireSameShape({output}, input);
    RequireContiguous({input, weight_scale, activate_scale, bias, output});
    InStrictMode([&] { RequireNdFormat({input, weight_scale, activate_scale, bias, output}); });
    if (input.numel() == 0) return;

    planner.Run("dequant_bias", DequantBiasOnCpu,
                {.x = planner.AsDense(input),
                 .weight_scale = planner.AsStrip(weight_scale),
                 .activate_scale = planner.AsDense(activate_scale),
                 .bias = planner.AsStrip(bias),
                 .out = planner.AsDense(output),
                 .grid = {rows, columns}});
  });
}

FOOTHILL_DEFINE_LAUNCH(aclnnDequantBias)
