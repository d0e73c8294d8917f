// torch.ops.foothill_aclnn: the operators that Python calls, with the arguments of their C prototypes.
#include <aclnnop/aclnn_add_rms_norm.h>
#include <aclnnop/aclnn_apply_rotary_pos_emb_v2.h>
#include <aclnnop/aclnn_batch_matmul.h>
#include <aclnnop/aclnn_batch_norm_reduce.h>
#include <aclnnop/aclnn_clipped_swiglu.h>
#include <aclnnop/aclnn_dequant_bias.h>
#include <aclnnop/aclnn_dequant_swiglu_quant_v2.h>
#include <aclnnop/aclnn_dropout_gen_mask.h>
#include <aclnnop/aclnn_dynamic_quant_v2.h>
#include <aclnnop/aclnn_fast_gelu.h>
#include <aclnnop/aclnn_fast_gelu_backward.h>
#include <aclnnop/aclnn_flash_attention_score.h>
#include <aclnnop/aclnn_flash_attention_score_grad.h>
#include <aclnnop/aclnn_fused_infer_attention_score_v4.h>
#include <aclnnop/aclnn_gather_pa_kv_cache.h>
#include <aclnnop/aclnn_gemma_rms_norm.h>
#include <aclnnop/aclnn_grouped_matmul.h>
#include <aclnnop/aclnn_grouped_matmul_v5.h>
#include <aclnnop/aclnn_interleave_rope.h>
#include <aclnnop/aclnn_kv_rms_norm_rope_cache.h>
#include <aclnnop/aclnn_moe_token_permute.h>
#include <aclnnop/aclnn_moe_token_permute_grad.h>
#include <aclnnop/aclnn_moe_token_unpermute.h>
#include <aclnnop/aclnn_moe_token_unpermute_grad.h>
#include <aclnnop/aclnn_quant_matmul_v5.h>
#include <aclnnop/aclnn_rms_norm.h>
#include <aclnnop/aclnn_rms_norm_grad.h>
#include <aclnnop/aclnn_rope_with_sin_cos_cache_v2.h>
#include <aclnnop/aclnn_rotary_position_embedding.h>
#include <aclnnop/aclnn_rotary_position_embedding_grad.h>
#include <aclnnop/aclnn_scatter_nd_update.h>
#include <aclnnop/aclnn_scatter_pa_kv_cache.h>
#include <aclnnop/aclnn_swi_glu.h>
#include <aclnnop/aclnn_swi_glu_grad.h>
#include <aclnnop/aclnn_sync_batch_norm_gather_stats.h>
#include <aclnnop/aclnn_weight_quant_batch_matmul_v2.h>
#include <torch/library.h>

#include "operators/launch.h"

namespace foothill::bridge {
namespace {

// The type that stands for a C parameter in a schema.
template <class T>
constexpr const char* SchemaTypeOf() {
  using Target = std::remove_const_t<std::remove_pointer_t<T>>;
  if (std::is_same_v<Target, aclTensor>) return "Tensor?";
  if (std::is_same_v<Target, aclTensorList>) return "Tensor[]?";
  if (std::is_same_v<Target, aclIntArray>) return "int[]?";
  if (std::is_pointer_v<T>) return "str?";
  if (std::is_same_v<T, aclDataType>) return "ScalarType";
  if (std::is_same_v<T, bool>) return "bool";
  return std::is_integral_v<T> ? "int" : "float";
}

template <class T>
T ToParameter(Descriptors& describe, const c10::IValue& value) {
  using Target = std::remove_const_t<std::remove_pointer_t<T>>;
  if (value.isNone()) return T{};
  if constexpr (std::is_same_v<Target, aclTensor>) {
    return describe(value.toTensor());
  } else if constexpr (std::is_same_v<Target, aclTensorList>) {
    return describe(value.toTensorVector());
  } else if constexpr (std::is_same_v<Target, aclIntArray>) {
    return describe(c10::IntArrayRef(value.toIntVector()));
  } else if constexpr (std::is_pointer_v<T>) {
    return value.toStringRef().c_str();
  } else if constexpr (std::is_same_v<T, aclDataType>) {
    return AclDtype(value.toScalarType());
  } else if constexpr (std::is_same_v<T, bool>) {
    return value.toBool();
  } else if constexpr (std::is_integral_v<T>) {
    return c10::checked_convert<T>(value.toInt(), "a narrower integer");
  } else {
    return static_cast<T>(value.toDouble());
  }
}

using BoxedPlan = aclnnStatus (*)(Descriptors&, const c10::IValue*, uint64_t*, aclOpExecutor**);

class Launcher final : public c10::OperatorKernel {
 public:
  Launcher(const char* call, BoxedPlan plan, AclnnRun run) : call_(call), plan_(plan), run_(run) {}

  void operator()(const c10::OperatorHandle& op, c10::DispatchKeySet /*keys*/, torch::jit::Stack* stack) {
    const size_t count = op.schema().arguments().size();
    EnterRuntime();
    Descriptors describe(call_);
    uint64_t workspace_size = 0;
    aclOpExecutor* executor = nullptr;
    CheckAcl(plan_(describe, stack->data() + stack->size() - count, &workspace_size, &executor));
    RunPlanned(run_, workspace_size, executor, describe.are_on_npu());
    torch::jit::drop(*stack, count);
  }

 private:
  const char* call_;
  BoxedPlan plan_;
  AclnnRun run_;
};

void DefineLauncher(torch::Library& library, const char* call, std::initializer_list<const char*> types,
                    BoxedPlan plan, AclnnRun run) {
  std::string parameters;
  int number = 0;
  for (const char* type : types) {
    parameters += c10::str(number > 0 ? ", " : "", type, " argument", number);
    ++number;
  }
  library.def(c10::str(call, "(", parameters, ") -> ()").c_str(),
              torch::CppFunction::makeFromBoxedFunctor(std::make_unique<Launcher>(call, plan, run)));
}

// The last two parameters are the workspace's size and the executor.
template <auto kPlan, class... Parameters>
void Bind(torch::Library& library, const char* call, aclnnStatus (* /*plan*/)(Parameters...), AclnnRun run) {
  using List = std::tuple<Parameters...>;
  [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
    const auto plan = [](Descriptors& describe, const c10::IValue* values, uint64_t* size,
                         aclOpExecutor** executor) {
      return kPlan(ToParameter<std::tuple_element_t<kIndex, List>>(describe, values[kIndex])..., size,
                   executor);
    };
    DefineLauncher(library, call, {SchemaTypeOf<std::tuple_element_t<kIndex, List>>()...}, plan, run);
  }
  (std::make_index_sequence<sizeof...(Parameters) - 2>());
}

#define FOOTHILL_BIND(name) Bind<name##GetWorkspaceSize>(library, #name, name##GetWorkspaceSize, name)

TORCH_LIBRARY(foothill_aclnn, library) {
  FOOTHILL_BIND(aclnnAddRmsNorm);
  FOOTHILL_BIND(aclnnApplyRotaryPosEmbV2);
  FOOTHILL_BIND(aclnnBatchMatMul);
  FOOTHILL_BIND(aclnnBatchNormReduce);
  FOOTHILL_BIND(aclnnClippedSwiglu);
  FOOTHILL_BIND(aclnnDequantBias);
  FOOTHILL_BIND(aclnnDequantSwigluQuantV2);
  FOOTHILL_BIND(aclnnDropoutGenMaskV2);
  FOOTHILL_BIND(aclnnDynamicQuantV2);
  FOOTHILL_BIND(aclnnFastGelu);
  FOOTHILL_BIND(aclnnFastGeluBackward);
  FOOTHILL_BIND(aclnnFlashAttentionScoreGradV4);
  FOOTHILL_BIND(aclnnFlashAttentionScoreV4);
  FOOTHILL_BIND(aclnnFusedInferAttentionScoreV4);
  FOOTHILL_BIND(aclnnGatherPaKvCache);
  FOOTHILL_BIND(aclnnGemmaRmsNorm);
  FOOTHILL_BIND(aclnnGroupedMatmul);
  FOOTHILL_BIND(aclnnGroupedMatmulV5);
  FOOTHILL_BIND(aclnnInterleaveRope);
  FOOTHILL_BIND(aclnnKvRmsNormRopeCache);
  FOOTHILL_BIND(aclnnMoeTokenPermute);
  FOOTHILL_BIND(aclnnMoeTokenPermuteGrad);
  FOOTHILL_BIND(aclnnMoeTokenUnpermute);
  FOOTHILL_BIND(aclnnMoeTokenUnpermuteGrad);
  FOOTHILL_BIND(aclnnQuantMatmulV5);
  FOOTHILL_BIND(aclnnRmsNorm);
  FOOTHILL_BIND(aclnnRmsNormGrad);
  FOOTHILL_BIND(aclnnRopeWithSinCosCacheV2);
  FOOTHILL_BIND(aclnnRotaryPositionEmbedding);
  FOOTHILL_BIND(aclnnRotaryPositionEmbeddingGrad);
  FOOTHILL_BIND(aclnnScatterNdUpdate);
  FOOTHILL_BIND(aclnnScatterPaKvCache);
  FOOTHILL_BIND(aclnnSwiGlu);
  FOOTHILL_BIND(aclnnSwiGluGrad);
  FOOTHILL_BIND(aclnnSyncBatchNormGatherStats);
  FOOTHILL_BIND(aclnnWeightQuantBatchMatmulV2);
}

}  // namespace
}  // namespace foothill::bridge
