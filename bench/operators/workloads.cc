#include "operators/workloads.h"

#include <algorithm>

#include "cases/batch_norms.h"
#include "cases/elementwise.h"
#include "cases/movement.h"
#include "cases/quantization.h"
#include "cases/row_norms.h"
#include "cases/rrelu.h"

namespace foothill::bench {
namespace {

using test::Case;
using test::Dims;

constexpr aclDataType kF32 = ACL_FLOAT;
constexpr aclDataType kF16 = ACL_FLOAT16;
constexpr aclDataType kBF16 = ACL_BF16;
constexpr int64_t k16M = 1 << 24;

std::string NameOf(aclDataType dtype) {
  if (dtype == ACL_INT32) return "i32";
  return dtype == kF32 ? "f32" : (dtype == kF16 ? "f16" : "bf16");
}

class Catalog {
 public:
  void Begin(const char* suite) { suite_ = suite; }

  Catalog& Add(const std::string& op, aclDataType dtype, const Dims& shape,
               std::function<void(Case&)> describe) {
    workloads.push_back({suite_,
                         op,
                         NameOf(dtype) + test::ToText(shape),
                         std::move(describe),
                         {.on_device = true, .plain = true}});
    return *this;
  }

  Catalog& Rows(const char* op, void (*describe)(Case&, const test::RowNormSpec&), aclDataType dtype,
                const Dims& shape) {
    return Add(op, dtype, shape, [=](Case& c) { describe(c, {dtype, shape}); });
  }

  Catalog& Channels(const char* op, void (*describe)(Case&, const test::BatchNormSpec&), aclDataType dtype,
                    const Dims& shape, bool training = true) {
    return Add(op, dtype, shape,
               [=](Case& c) { describe(c, {.dtype = dtype, .shape = shape, .training = training}); });
  }

  Catalog& AdaBackward(aclDataType dtype, const Dims& shape) {
    return Rows("AdaLayerNormBackward", test::AdaLayerNormBackward, dtype, shape);
  }

  Catalog& Reduce(aclDataType dtype, const Dims& shape) {
    return Channels("BatchNormReduce", test::BatchNormReduce, dtype, shape);
  }

  Catalog& Dequant(aclDataType out, const Dims& shape, aclDataType bias) {
    return Add("DequantBias", out, shape,
               [=](Case& c) { test::DequantBias(c, out, bias, shape[0], shape[1]); })
        .Note(NameOf(bias) + "-bias");
  }

  Catalog& RRelu(aclDataType dtype, const Dims& shape, bool training = true) {
    return Add(training ? "RReluTraining" : "RReluEvaluation", dtype, shape, [=](Case& c) {
      test::RRelu(c, {dtype, shape, training});
    });
  }

  // These change the workload that was added last.
  Catalog& Note(const std::string& note) {
    workloads.back().variant += "/" + note;
    return *this;
  }

  Catalog& Beside(const char* peer) {
    workloads.back().peer = peer;
    return *this;
  }

  // The maths needs a second pass over these, and no cache can hold them.
  Catalog& ReadsTwice(std::vector<std::string> inputs = {"input", "gradOut"}) {
    workloads.back().describe = [inputs = std::move(inputs), describe = workloads.back().describe](Case& c) {
      describe(c);
      for (test::Argument& argument : c.arguments()) {
        if (std::count(inputs.begin(), inputs.end(), argument.name) > 0) argument.share_read = 2;
      }
    };
    return *this;
  }

  Catalog& LaidOut(const char* note, std::initializer_list<const char*> tensors,
                   const test::TensorSpec& layout) {
    for (const char* tensor : tensors) workloads.back().options.layouts.emplace_back(tensor, layout);
    return Note(note);
  }

  Catalog& ChannelsLast(const Dims& shape) {
    return LaidOut("channels-last", {"x", "input", "gradOut", "output", "gradInput"},
                   {.strides = test::ChannelsLastStrides(shape)});
  }

  Catalog& Unaligned() {
    return LaidOut("unaligned", {"x", "input", "self", "out", "gradInputOut"}, {.offset = 1});
  }

  std::vector<Workload> workloads;

 private:
  std::string suite_;
};

void AddHeadline(Catalog& catalog) {
  catalog.Begin("headline");
  catalog.AdaBackward(kF32, {8, 256, 1152})
      .AdaBackward(kF32, {1, 4096, 3072})
      .AdaBackward(kBF16, {2, 4096, 3072});
  catalog.Reduce(kF32, {32, 64, 112, 112}).Reduce(kBF16, {128, 2048, 7, 7});
  catalog.Reduce(kF16, {64, 256, 56, 56}).ChannelsLast({64, 256, 56, 56});
  catalog.Dequant(kF16, {4096, 4096}, kF32).Dequant(kBF16, {2048, 11008}, ACL_INT32);
  catalog.RRelu(kF32, {k16M}).RRelu(kBF16, {k16M}).RRelu(kF32, {k16M}, false);
}

// Every registered benchmark.
void AddFamilies(Catalog& catalog, const char* suite, aclDataType dtype) {
  catalog.Begin(suite);
  for (const auto& [name, entry] : test::Operators()) {
    for (const test::Benchmark& benchmark : entry.benchmarks) {
      Dims shape = benchmark.shape;
      if (dtype != kF32) shape[0] *= 2;
      catalog.Add(name, dtype, shape, [=, &entry = entry](Case& c) { entry.Describe(c, dtype, shape); });
      catalog.workloads.back().options.settings = benchmark.settings;
      catalog.workloads.back().peer = benchmark.peer;
      if (!benchmark.note.empty()) catalog.Note(benchmark.note);
    }
  }
}

void AddProducts(Catalog& catalog) {
  catalog.Begin("products");
  const auto add = [&](const char* op, aclDataType dtype, const Dims& shape, const test::Settings& settings,
                       const std::string& note, const char* peer) {
    catalog.Add(op, dtype, shape, [=](Case& c) { test::Describe(c, op, dtype, shape); })
        .Note(note)
        .Beside(peer);
    catalog.workloads.back().options.settings = settings;
  };
  const auto mm = [&](aclDataType dtype, const Dims& shape, int64_t columns, bool transposed) {
    add("Mm", dtype, shape, {{"columns", {columns}}, {"transposed", {transposed ? 1 : 0}}},
        std::to_string(columns) + (transposed ? "-transposed" : ""), "self @ mat2");
  };
  for (const bool transposed : {false, true}) {
    mm(kF32, {1024, 1024}, 1024, transposed);
    mm(kF32, {2048, 2048}, 2048, transposed);
    mm(kF32, {1, 4096}, 8192, transposed);
    mm(kF16, {1, 4096}, 16384, transposed);
    mm(kBF16, {1, 4096}, 16384, transposed);
  }
  mm(kF32, {8, 4096}, 4096, true);
  add("Mv", kF32, {8192, 4096}, {}, "vector", "self @ vec");
  add("BatchMatMul", kF32, {32, 256, 256}, {{"columns", {256}}}, "256", "self @ mat2");
  for (const aclDataType weight : {ACL_INT8, ACL_INT4}) {
    // PyTorch has no product for these weights.
    add("WeightQuantBatchMatmulV2", kF16, {1, 4096},
        {{"columns", {24576}}, {"transposed", {1}}, {"right type", {weight}}},
        weight == ACL_INT8 ? "24576-int8" : "24576-int4", "");
    catalog.workloads.back().options.absent = {"antiquantOffset", "bias"};
  }
  add("PromptFlashAttentionV3", kF32, {1, 1, 1, 128},
      {{"queries", {1024}},
       {"keys", {1024}},
       {"key heads", {2}},
       {"group", {4}},
       {"shift", {0}},
       {"mode", {3}}},
      "causal-8x1024",
      "F.scaled_dot_product_attention(*(t.transpose(1, 2) for t in (query, key, value)), is_causal=True, "
      "scale=0.125, enable_gqa=True).transpose(1, 2)");
  add("Convolution", kF32, {8, 128, 28, 28}, {{"channels", {128}}}, "3x3",
      "F.conv2d(input, weight, bias, padding=1)");
}

// What torch_npu's fused operators call, in the type that language models use. The peers are in
// bench/compare/language.py.
void AddLanguage(Catalog& catalog) {
  catalog.Begin("language");
  const auto add = [&](const char* op, const Dims& shape, const test::Settings& settings = {},
                       const char* note = nullptr, aclDataType dtype = kBF16) {
    catalog.Add(op, dtype, shape, [=](Case& c) { test::Describe(c, op, dtype, shape); });
    catalog.workloads.back().options.settings = settings;
    if (note != nullptr) catalog.Note(note);
  };
  const Dims hidden = {4096, 3072}, heads = {1, 3072, 32, 128}, table = {1, 3072, 1, 128};
  for (const char* op : {"SwiGlu", "SwiGluGrad"}) add(op, hidden, {{"dim", {1}}});
  add("ClippedSwiglu", hidden, {{"dim", {1}}, {"interleaved", {0}}});
  for (const char* op : {"FastGelu", "FastGeluBackward", "GemmaRmsNorm"}) add(op, hidden);
  add("DequantSwigluQuant", hidden, {}, nullptr, ACL_INT32);

  add("RotaryPositionEmbedding", heads, {{"mode", {0}}, {"table", table}});
  add("RotaryPositionEmbeddingGrad", heads, {{"mode", {0}}, {"table", table}, {"tables", {0}}});
  add("RotaryPositionEmbeddingGrad", heads, {{"mode", {0}}, {"table", table}}, "with-tables");
  add("ApplyRotaryPosEmbV2", heads, {{"tokens", {3072}}});
  add("InterleaveRope", {1, 32, 4096, 64}, {{"tokens", {4096}}});
  add("RopeWithSinCosCache", {3072, 32, 128}, {{"tokens", {3072}}, {"sections", {}}});

  const test::Settings causal = {{"queries", {1024}}, {"keys", {1024}}, {"key heads", {2}}, {"group", {4}},
                                 {"mode", {3}},       {"shift", {0}},   {"drops", {0}},     {"sinks", {0}},
                                 {"rope", {0}},       {"log sums", {0}}};
  for (const char* op : {"FlashAttentionScoreV4", "FlashAttentionScoreGradV4", "FusedInferAttentionScoreV3"})
    add(op, {1, 1, 1, 128}, causal, "causal-8x1024");
  test::Settings paged = {
      {"sequences", {8}}, {"queries", {1}}, {"keys", {1024}}, {"key heads", {8}}, {"block", {128}}};
  paged.insert(causal.begin(), causal.end());
  add("FusedInferAttentionScoreV3", {8, 1, 1, 128}, paged, "paged-decode");

  add("ScatterNdUpdate", {32768, 1024}, {{"updates", {8192}}, {"distinct", {1}}});
  for (const char* op : {"ScatterPaKvCache", "GatherPaKvCache"})
    add(op, {4096, 8, 128}, {{"tokens", {4096}}, {"blocks", {128}}, {"distinct", {1}}});
  add("KvRmsNormRopeCache", {2, 2048}, {{"tokens", {2048}}, {"blocks", {512}}, {"distinct", {1}}});

  for (const char* op :
       {"MoeTokenPermute", "MoeTokenPermuteGrad", "MoeTokenUnpermute", "MoeTokenUnpermuteGrad"})
    add(op, {2048, 2048});
  const auto grouped = [&](const char* note, const Dims& shape, test::Settings settings) {
    settings.insert({{"rows", {shape[0]}}, {"columns", {768}}, {"groups", {16}}, {"transposed", {0}}});
    add("GroupedMatmulV5", shape, settings, note);
  };
  grouped("16x768", {1024, 1024}, {});
  grouped("16x768-by-depth", {1024, 1024}, {{"by depth", {1}}});
  grouped("16x768-int8", {1024, 1024}, {{"kind", {1}}});
  grouped("16x768-int8-weights", {64, 1024}, {{"kind", {2}}});
  add("QuantMatmulV5", {512, 2048}, {{"rows", {512}}, {"columns", {2048}}, {"transposed", {0}}}, "2048");
  for (const int64_t transposed : {0, 1})
    add("QuantMatmulV5", {1, 4096}, {{"depth", {4096}}, {"columns", {8192}}, {"transposed", {transposed}}},
        transposed == 1 ? "8192-transposed" : "8192");
  add("WeightQuantBatchMatmulV2", {8, 4096},
      {{"columns", {4096}}, {"group", {0}}, {"transposed", {1}}, {"right type", {ACL_INT8}}}, "4096");
  catalog.workloads.back().options.absent = {"antiquantOffset", "bias"};
}

void AddSweep(Catalog& catalog) {
  catalog.Begin("sweep");
  catalog.AdaBackward(kF32, {3, 4099, 1021})
      .AdaBackward(kBF16, {3, 40000, 77})
      .AdaBackward(kF32, {1, 1, k16M})
      .ReadsTwice({"input", "gradOut", "scale", "weightOptional"});
  catalog.AdaBackward(kF32, {1, 64, 200000})
      .ReadsTwice()
      .AdaBackward(kF32, {2, 1000000, 4})
      .AdaBackward(kF32, {12288, 1, 1024});
  catalog.AdaBackward(kF32, {1, 4096, 3072}).Unaligned().AdaBackward(kF32, {10, 4096, 3072});
  catalog.AdaBackward(kF32, {1, 4096, 3072}).LaidOut("transposed", {"gradOut"}, {.strides = {0, 1, 4096}});

  catalog.Reduce(kF32, {96, 3, 224, 224}).Reduce(kF32, {96, 3, 224, 224}).ChannelsLast({96, 3, 224, 224});
  catalog.Reduce(kF32, {1, 1, k16M})
      .Reduce(kF32, {1, 64, 499, 499})
      .Reduce(kF32, {4000000, 4})
      .Reduce(kF32, {2, 4000000, 2});
  catalog.Reduce(kF32, {64, 1024, 14, 14})
      .Reduce(kBF16, {64, 1001, 17, 19})
      .Reduce(kF32, {32, 64, 112, 112})
      .Unaligned();
  catalog.Reduce(kF32, {32, 64, 112, 112}).LaidOut("transposed", {"x"}, {.strides = {12544, 401408, 1, 112}});
  catalog.Reduce(kF32, {320, 64, 112, 112});

  catalog.Dequant(kF16, {4099, 4093}, kF32)
      .Dequant(kF16, {1, k16M}, kF32)
      .Dequant(kBF16, {25000, 3}, ACL_INT32);
  catalog.Dequant(kF16, {25000, 517}, kF16)
      .Dequant(kF16, {4096, 4096}, kF32)
      .Unaligned()
      .Dequant(kF16, {20480, 8192}, kF32);

  catalog.RRelu(kF32, {4000001, 3}).RRelu(kF32, {k16M}).Unaligned().RRelu(kF32, {10 * k16M});
  for (const bool training : {true, false}) {
    catalog.RRelu(kF32, {4096, 4096}, training).LaidOut("transposed", {"self"}, {.strides = {1, 4096}});
  }

  catalog.Rows("LayerNorm", test::LayerNorm, kF32, {1, k16M})
      .ReadsTwice()
      .Rows("LayerNorm", test::LayerNorm, kF32, {2000000, 4});
  catalog.Rows("LayerNorm", test::LayerNorm, kF32, {200000, 64});
  catalog.Channels("BatchNorm", test::BatchNorm, kF32, {128, 2048, 7, 7}).ReadsTwice();
  const test::Typed narrow{kF32, {4000000, 3}};
  catalog.Add("Add", kF32, narrow.shape,
              [=](Case& c) {
                test::Add(c, narrow, {kF32, {3}}, 1, narrow);
              })
      .Note("broadcast")
      .Beside("self + other");
  const test::Typed square{kF32, {4096, 4096}};
  catalog.Add("InplaceCopy", kF32, square.shape, [=](Case& c) { test::InplaceCopy(c, square, square); })
      .LaidOut("transposed", {"src"}, {.strides = {1, 4096}})
      .Beside("selfRef.copy_(src)");
}

}  // namespace

const std::vector<Workload>& Workloads() {
  static const std::vector<Workload> workloads = [] {
    Catalog catalog;
    AddHeadline(catalog);
    AddFamilies(catalog, "families", kF32);
    for (const aclDataType dtype : {kBF16, kF16}) AddFamilies(catalog, "16-bit", dtype);
    AddProducts(catalog);
    AddLanguage(catalog);
    AddSweep(catalog);
    return catalog.workloads;
  }();
  return workloads;
}

}  // namespace foothill::bench
