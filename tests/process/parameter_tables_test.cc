// What only the reference pages' parameter tables forbid: strict mode refuses it, and the default does not.
#include "cases/quantization.h"
#include "cases/row_norms.h"
#include "cases/rrelu.h"
#include "process/child.h"
#include "support/verify.h"

namespace foothill::test {
namespace {

using Describe = std::function<void(Case&)>;

void ExpectPlanned(Case& c) {
  uint64_t size = 0;
  aclOpExecutor* executor = nullptr;
  EXPECT_EQ(c.Plan(&size, &executor), 0) << aclGetRecentErrMsg();
  Must(aclDestroyAclOpExecutor(executor));
}

// An empty `refusal` means that strict mode accepts it too.
void ExpectInStrictMode(const std::string& refusal, const Describe& describe,
                        const CaseOptions& options = {}) {
  SCOPED_TRACE(refusal);
  for (const bool strict : {false, true}) {
    WithVariable("FOOTHILL_CHECK", strict ? "strict" : "default", [&] {
      Case c(options);
      describe(c);
      strict && !refusal.empty() ? ExpectRefused(c, 161002, "strict mode: " + refusal) : ExpectPlanned(c);
    });
  }
}

CaseOptions Tagged(aclFormat format, const std::vector<std::string>& names) {
  CaseOptions options;
  for (const std::string& name : names) options.layouts.push_back({name, {.format = format}});
  return options;
}

void Ada(Case& c) { AdaLayerNormBackward(c, {ACL_FLOAT, {2, 3, 8}}); }

TEST(ParameterTables, AdaLayerNormBackward) {
  for (const std::string name :
       {"gradOut", "input", "rstd", "mean", "scale", "shift", "weightOptional", "biasOptional",
        "gradInputOut", "gradScaleOut", "gradShiftOut", "gradWeightOut", "gradBiasOut"}) {
    ExpectInStrictMode(name + " has format NHWC", Ada, Tagged(ACL_FORMAT_NHWC, {name}));
  }
  ExpectInStrictMode("shift has format FRACTAL_NZ", Ada, Tagged(ACL_FORMAT_FRACTAL_NZ, {"shift"}));
  ExpectInStrictMode("", Ada, Tagged(ACL_FORMAT_NCL, {"gradOut", "input", "mean"}));
  for (const std::string name : {"mean", "rstd"}) {
    for (const Dims& shape : {Dims{6}, Dims{2, 3}, Dims{3, 2, 1}}) {
      ExpectInStrictMode(name + " has shape", [&](Case& c) {
        Ada(c);
        c[name].tensor = std::make_unique<Tensor>(TensorSpec{ACL_FLOAT, shape}, Memory::kDevice);
      });
    }
  }
}

TEST(ParameterTables, DequantBias) {
  for (const std::string name : {"x", "weightScale", "activateScaleOptional", "biasOptional", "out"}) {
    for (const int64_t rows : {0, 2}) {
      ExpectInStrictMode(
          name + " has format HWCN", [&](Case& c) { DequantBias(c, ACL_FLOAT16, ACL_FLOAT, rows, 8); },
          Tagged(ACL_FORMAT_HWCN, {name}));
    }
  }
}

TEST(ParameterTables, RReluWithNoise) {
  const auto call = [](const RReluSpec& spec) { return [spec](Case& c) { RRelu(c, spec); }; };
  const std::vector<std::string> all = {"self", "noise", "out"};
  ExpectInStrictMode("", call({ACL_FLOAT, {1, 1, 2, 4}}), Tagged(ACL_FORMAT_NCHW, all));
  ExpectInStrictMode("self has format NCHW at rank 2", call({ACL_FLOAT, {2, 4}}),
                     Tagged(ACL_FORMAT_NCHW, all));
  for (const bool in_place : {false, true}) {
    RReluSpec spec{.dtype = ACL_FLOAT, .shape = {2, 4}, .in_place = in_place, .bound_type = ACL_INT32};
    ExpectInStrictMode("lower has dtype INT32", call(spec));
    spec.bound_type = ACL_FLOAT16;
    ExpectInStrictMode(in_place ? "lower has dtype FLOAT16" : "", call(spec));
    spec.bound_type = ACL_DOUBLE;
    ExpectInStrictMode("", call(spec));
    spec.noise_shape = {8};
    ExpectInStrictMode(in_place ? "" : "noise has shape [8]", call(spec));
  }
}

}  // namespace
}  // namespace foothill::test
