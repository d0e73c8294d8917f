#include "compare/onednn.h"

#ifndef FOOTHILL_HAS_ONEDNN

std::function<void()> foothill::bench::OneDnnPeer(const std::string& /*op*/, test::Case& /*call*/) {
  return {};
}
std::string foothill::bench::OneDnnVersion() { return ""; }

#else

#include <dnnl.hpp>

namespace foothill::bench {
namespace {

using dnnl::algorithm;
using dnnl::memory;
using test::Case;
using test::Dims;
using Arguments = std::unordered_map<int, memory>;

const dnnl::engine& Engine() {
  static const dnnl::engine engine(dnnl::engine::kind::cpu, 0);
  return engine;
}

memory::data_type TypeOf(aclDataType dtype) {
  if (dtype == ACL_INT32) return memory::data_type::s32;
  if (dtype == ACL_BF16) return memory::data_type::bf16;
  return dtype == ACL_FLOAT16 ? memory::data_type::f16 : memory::data_type::f32;
}

// The elements of a contiguous tensor from `first` on, in another shape.
memory Wrap(const test::Argument& argument, const Dims& shape, int64_t first = 0) {
  return {{shape, TypeOf(argument.tensor->dtype()), test::DenseStrides(shape)},
          Engine(),
          argument.tensor->AddressOf(first)};
}

memory Wrap(const test::Argument& argument) {
  const test::TensorSpec& spec = argument.tensor->spec();
  return {{spec.shape, TypeOf(spec.dtype), spec.strides}, Engine(), argument.tensor->AddressOf(0)};
}

memory Floats(int64_t count, const std::function<double(int64_t)>& value_of) {
  memory floats({{count}, memory::data_type::f32, memory::format_tag::a}, Engine());
  for (int64_t i = 0; i < count; ++i)
    static_cast<float*>(floats.get_data_handle())[i] = static_cast<float>(value_of(i));
  return floats;
}

struct Program {
  void operator()() const {
    for (const auto& [primitive, arguments] : steps) primitive.execute(stream, arguments);
    stream.wait();
  }

  std::vector<std::pair<dnnl::primitive, Arguments>> steps;
  mutable dnnl::stream stream{Engine()};
};

// A layer norm backward for each batch. In its favour, folding scale into the weights and turning its two
// column sums into the four small gradients are left out of the time.
Program AdaLayerNormBackward(Case& c) {
  const Dims& shape = c["input"].tensor->spec().shape;
  const int64_t rows = shape[1], width = shape[2];
  const auto flags = dnnl::normalization_flags::use_scale | dnnl::normalization_flags::use_shift;
  const memory::desc data = Wrap(c["input"], {rows, width}).get_desc();
  const dnnl::layer_normalization_forward::primitive_desc forward(
      {dnnl::prop_kind::forward_training, data, 0.0F, flags}, Engine());
  const dnnl::layer_normalization_backward backward(
      {{dnnl::prop_kind::backward, data, data, 0.0F, flags}, Engine(), forward});
  const auto zero = [](int64_t) { return 0; };
  Program program;
  for (int64_t batch = 0; batch < shape[0] && shape[0] <= 64; ++batch) {
    const auto part = [&](const char* name) { return Wrap(c[name], {rows, width}, batch * rows * width); };
    program.steps.emplace_back(
        backward,
        Arguments{
            {DNNL_ARG_SRC, part("input")},
            {DNNL_ARG_DIFF_DST, part("gradOut")},
            {DNNL_ARG_DIFF_SRC, part("gradInputOut")},
            {DNNL_ARG_MEAN, Floats(rows, [&](int64_t i) { return c["mean"][batch * rows + i]; })},
            {DNNL_ARG_VARIANCE,
             Floats(rows, [&](int64_t i) { return std::pow(c["rstd"][batch * rows + i], -2); })},
            {DNNL_ARG_SCALE,
             Floats(width,
                    [&](int64_t i) { return c["weightOptional"][i] * (1 + c["scale"][batch * width + i]); })},
            {DNNL_ARG_SHIFT, Floats(width, zero)},
            {DNNL_ARG_DIFF_SCALE, Floats(width, zero)},
            {DNNL_ARG_DIFF_SHIFT, Floats(width, zero)}});
  }
  return program;
}

Program BatchNormReduce(Case& c) {
  const memory x = Wrap(c["x"]);
  Dims reduced(x.get_desc().dims().size(), 1);
  reduced[1] = c["sum"].tensor->count();
  Program program;
  for (const bool squares : {false, true}) {
    const memory out = Wrap(c[squares ? "squareSum" : "sum"], reduced);
    const algorithm kind = squares ? algorithm::reduction_norm_lp_power_p_sum : algorithm::reduction_sum;
    program.steps.emplace_back(dnnl::reduction({{kind, x.get_desc(), out.get_desc(), 2, 0}, Engine()}),
                               Arguments{{DNNL_ARG_SRC, x}, {DNNL_ARG_DST, out}});
  }
  return program;
}

// One binary primitive with the other two steps fused on.
Program DequantBias(Case& c) {
  const memory x = Wrap(c["x"]), out = Wrap(c["out"]);
  const Dims shape = x.get_desc().dims();
  std::vector<std::pair<algorithm, memory>> steps = {
      {algorithm::binary_mul, Wrap(c["weightScale"], {1, shape[1]})},
      {algorithm::binary_mul, Wrap(c["activateScaleOptional"], {shape[0], 1})}};
  steps.insert(c["biasOptional"].tensor->dtype() == ACL_INT32 ? steps.begin() : steps.end(),
               {algorithm::binary_add, Wrap(c["biasOptional"], {1, shape[1]})});
  Arguments arguments{{DNNL_ARG_SRC_0, x}, {DNNL_ARG_SRC_1, steps[0].second}, {DNNL_ARG_DST, out}};
  dnnl::post_ops fused;
  for (int i = 0; i < 2; ++i) {
    fused.append_binary(steps[i + 1].first, steps[i + 1].second.get_desc());
    arguments[DNNL_ARG_ATTR_MULTIPLE_POST_OP(i) | DNNL_ARG_SRC_1] = steps[i + 1].second;
  }
  dnnl::primitive_attr attributes;
  attributes.set_post_ops(fused);
  return {{{dnnl::binary({{steps[0].first, x.get_desc(), steps[0].second.get_desc(), out.get_desc()},
                          attributes,
                          Engine()}),
            arguments}}};
}

Program RReluEvaluation(Case& c) {
  const memory x = Wrap(c["self"]), out = Wrap(c["out"]);
  if (x.get_desc() != out.get_desc()) return {};
  constexpr float kSlope = (0.125F + 1.0F / 3) / 2;
  return {
      {{dnnl::eltwise_forward(
            {{dnnl::prop_kind::forward_inference, algorithm::eltwise_relu, x.get_desc(), kSlope}, Engine()}),
        {{DNNL_ARG_SRC, x}, {DNNL_ARG_DST, out}}}}};
}

}  // namespace

std::function<void()> OneDnnPeer(const std::string& op, Case& call) {
  const std::unordered_map<std::string, Program (*)(Case&)> builders = {
      {"AdaLayerNormBackward", AdaLayerNormBackward},
      {"BatchNormReduce", BatchNormReduce},
      {"DequantBias", DequantBias},
      {"RReluEvaluation", RReluEvaluation}};
  const auto builder = builders.find(op);
  if (builder == builders.end()) return {};
  try {
    const Program program = builder->second(call);
    return program.steps.empty() ? std::function<void()>() : program;
  } catch (const dnnl::error& error) {
    // It has no 16-bit kernels for some processors.
    if (error.status == dnnl_unimplemented) return {};
    throw;
  }
}

std::string OneDnnVersion() {
  return std::to_string(dnnl::version()->major) + "." + std::to_string(dnnl::version()->minor);
}

}  // namespace foothill::bench

#endif
