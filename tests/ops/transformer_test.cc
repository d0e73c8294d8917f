// A tiny Llama, called as llama.cpp calls one, against the same model in float64.
#include <algorithm>
#include <numeric>

#include "aclnnop/aclnn_add.h"
#include "aclnnop/aclnn_cast.h"
#include "aclnnop/aclnn_embedding.h"
#include "aclnnop/aclnn_fused_infer_attention_score_v2.h"
#include "aclnnop/aclnn_index_copy.h"
#include "aclnnop/aclnn_matmul.h"
#include "aclnnop/aclnn_mm.h"
#include "aclnnop/aclnn_mul.h"
#include "aclnnop/aclnn_rms_norm.h"
#include "aclnnop/aclnn_rotary_position_embedding.h"
#include "aclnnop/aclnn_silu.h"
#include "aclnnop/aclnn_softmax.h"
#include "aclnnop/aclnn_weight_quant_batch_matmul_v2.h"
#include "runtime/fixtures.h"

namespace foothill::test {
namespace {

constexpr int64_t kHeads = 4, kKeyHeads = 2, kGroup = kHeads / kKeyHeads, kHead = 16;
constexpr int64_t kWidth = kHeads * kHead, kKeyWidth = kKeyHeads * kHead, kHidden = 96;
constexpr int64_t kVocabulary = 50, kContext = 32, kPrompt = 14, kLayers = 2;
constexpr double kEpsilon = 1e-5, kScale = 0.25;

using Values = std::vector<double>;

double Angle(int64_t position, int64_t i) {
  return static_cast<double>(position) * std::pow(100.0, -static_cast<double>(i - i % 2) / kHead);
}

// Owns every tensor, and queues calls on one stream.
class Device {
 public:
  const Tensor& New(aclDataType dtype, const Dims& shape, const Dims& strides = {}) {
    return tensors_.emplace_back(TensorSpec{dtype, shape, strides}, Memory::kDevice);
  }
  const Tensor& Random(aclDataType dtype, const Dims& shape, double lowest, double highest,
                       const Dims& strides = {}) {
    const Tensor& tensor = New(dtype, shape, strides);
    for (int64_t i = 0; i < tensor.count(); ++i)
      tensor.Set(i, std::uniform_real_distribution(lowest, highest)(random_));
    return tensor;
  }
  // It lasts until the next call.
  aclTensor* View(const Tensor& of, const Dims& shape, const Dims& strides = {}) {
    return views_.emplace_back(NewView(of, shape, strides), aclDestroyTensor).get();
  }
  aclTensorList* ListOf(const Tensor& of, const Dims& shape) {
    const aclTensor* member = NewView(of, shape, {});
    return lists_.emplace_back(aclCreateTensorList(&member, 1), aclDestroyTensorList).get();
  }

  template <class Plan, class... Arguments>
  void Call(Plan plan, Phases::Launch launch, Arguments... arguments) {
    uint64_t size = 0;
    aclOpExecutor* executor = nullptr;
    Must(plan(arguments..., &size, &executor));
    Must(launch(workspace_.data(), size, executor, stream));
    views_.clear();
    lists_.clear();
  }

  const OwnedStream stream;

 private:
  static aclTensor* NewView(const Tensor& of, const Dims& shape, const Dims& strides) {
    return aclCreateTensor(shape.data(), shape.size(), of.dtype(), strides.empty() ? nullptr : strides.data(),
                           0, ACL_FORMAT_ND, nullptr, 0, of.AddressOf(0));
  }

  std::mt19937 random_{5};
  const Buffer workspace_{1 << 20, Memory::kDevice};
  std::deque<Tensor> tensors_;
  std::vector<std::unique_ptr<aclTensor, decltype(&aclDestroyTensor)>> views_;
  std::vector<std::unique_ptr<aclTensorList, decltype(&aclDestroyTensorList)>> lists_;
};

#define CALL(name, ...) device_.Call(name##GetWorkspaceSize, name, __VA_ARGS__)

// [depth, columns], stored column by column.
struct Weight {
  Weight(Device& device, aclDataType dtype, int64_t depth, int64_t columns)
      : limit(dtype == ACL_FLOAT16 ? 0.25 : (dtype == ACL_INT8 ? 127 : 7)),
        values(device.Random(dtype, {depth, columns}, -limit, limit, {1, depth})),
        scales(dtype == ACL_FLOAT16 ? nullptr
                                    : &device.Random(ACL_FLOAT16, {depth / 32, columns}, 0.1 / limit,
                                                     0.3 / limit, {1, depth / 32})) {}

  Values Apply(const Values& x) const {
    const int64_t columns = values.spec().shape[1];
    Values y(columns);
    for (int64_t i = 0; i < values.count(); ++i)
      y[i % columns] += x[i / columns] * values.Get(i) *
                        (scales != nullptr ? scales->Get(i / columns / 32 * columns + i % columns) : 1);
    return y;
  }

  double limit;
  const Tensor& values;
  const Tensor* scales;
};

struct Layer {
  Layer(Device& d, aclDataType t)
      : query(d, t, kWidth, kWidth),
        key(d, t, kWidth, kKeyWidth),
        value(d, t, kWidth, kKeyWidth),
        mix(d, t, kWidth, kWidth),
        gate(d, t, kWidth, kHidden),
        up(d, t, kWidth, kHidden),
        down(d, t, kHidden, kWidth),
        keys(d.Random(ACL_FLOAT16, {kContext, kKeyWidth}, 0, 0)),
        values(d.Random(ACL_FLOAT16, {kContext, kKeyWidth}, 0, 0)) {}

  Weight query, key, value, mix, gate, up, down;
  const Tensor& keys;
  const Tensor& values;
  std::vector<Values> exact_keys, exact_values;
};

// What changes from one batch of tokens to the next.
struct Inputs {
  Inputs(Device& d, int64_t count)
      : rows(count),
        tokens(d.New(ACL_INT32, {rows})),
        positions(d.New(ACL_INT64, {rows})),
        cos(d.New(ACL_FLOAT, {rows, 1, kHead})),
        sin(d.New(ACL_FLOAT, {rows, 1, kHead})),
        mask(d.New(ACL_FLOAT16, {rows, kContext})) {}

  static int64_t TokenAt(int64_t position) { return position * 7 % kVocabulary; }

  void StartAt(int64_t first) const {
    for (int64_t row = 0, position = first; row < rows; ++row, ++position) {
      tokens.Set(row, static_cast<double>(TokenAt(position)));
      positions.Set(row, static_cast<double>(position));
      for (int64_t i = 0; i < kHead; ++i) {
        cos.Set(row * kHead + i, std::cos(Angle(position, i)));
        sin.Set(row * kHead + i, std::sin(Angle(position, i)));
      }
      for (int64_t j = 0; j < kContext; ++j) mask.Set(row * kContext + j, j <= position ? 0 : -HUGE_VAL);
    }
  }

  int64_t rows;
  const Tensor &tokens, &positions, &cos, &sin, &mask;
};

// The type of the weights, and whether attention is fused.
class Transformer : public testing::TestWithParam<std::tuple<aclDataType, bool>> {
 protected:
  Transformer() {
    for (int i = 0; i < kLayers; ++i) layers_.emplace_back(device_, std::get<0>(GetParam()));
  }

  const Tensor& QueueLogits(const Inputs& in) {
    const Tensor& x = device_.New(ACL_FLOAT, {in.rows, kWidth});
    CALL(aclnnEmbedding, table_.handle(), in.tokens.handle(), x.handle());
    for (const Layer& layer : layers_) {
      const Tensor& h = Normalized(x);
      CALL(aclnnInplaceIndexCopy, layer.keys.handle(), 0, in.positions.handle(),
           Cast(Rotated(Times(h, layer.key), in), ACL_FLOAT16).handle());
      CALL(aclnnInplaceIndexCopy, layer.values.handle(), 0, in.positions.handle(),
           Cast(Times(h, layer.value), ACL_FLOAT16).handle());
      const Tensor& query = Rotated(Times(h, layer.query), in);
      const Tensor& attended =
          std::get<1>(GetParam()) ? AttendFused(query, layer, in) : AttendInSteps(query, layer, in);
      CALL(aclnnInplaceAdd, x.handle(), Times(attended, layer.mix).handle(), one_.get());
      const Tensor& g = Normalized(x);
      const Tensor& gate = Times(g, layer.gate);
      CALL(aclnnSilu, gate.handle(), gate.handle());
      CALL(aclnnInplaceMul, gate.handle(), Times(g, layer.up).handle());
      CALL(aclnnInplaceAdd, x.handle(), Times(gate, layer.down).handle(), one_.get());
    }
    return Times(Normalized(x), head_);
  }

  // It must be called for each position in turn.
  Values ExactLogits(int64_t position) {
    Values x(kWidth);
    for (int64_t i = 0; i < kWidth; ++i) x[i] = table_.Get(Inputs::TokenAt(position) * kWidth + i);
    const auto add = [&](const Values& y) {
      std::transform(x.begin(), x.end(), y.begin(), x.begin(), std::plus());
    };
    for (Layer& layer : layers_) {
      const Values h = ExactNorm(x);
      layer.exact_keys.push_back(ExactRotation(layer.key.Apply(h), position));
      layer.exact_values.push_back(layer.value.Apply(h));
      add(layer.mix.Apply(ExactAttention(ExactRotation(layer.query.Apply(h), position), layer)));
      const Values g = ExactNorm(x), gate = layer.gate.Apply(g);
      Values hidden = layer.up.Apply(g);
      for (int64_t i = 0; i < kHidden; ++i) hidden[i] *= gate[i] / (1 + std::exp(-gate[i]));
      add(layer.down.Apply(hidden));
    }
    return head_.Apply(ExactNorm(x));
  }

  void ExpectLogits(const Tensor& logits, int64_t first) {
    Must(aclrtSynchronizeStream(device_.stream));
    for (int64_t row = 0; row < logits.spec().shape[0]; ++row) {
      const Values exact = ExactLogits(first + row);
      // The logits spread by about 1, and the cache is rounded to float16.
      for (int64_t i = 0; i < kVocabulary; ++i)
        ASSERT_NEAR(logits.Get(row * kVocabulary + i), exact[i], 0.01) << "at position " << first + row;
    }
  }

  Device device_;

 private:
  const Tensor& Cast(const Tensor& x, aclDataType dtype) {
    const Tensor& y = device_.New(dtype, x.spec().shape);
    CALL(aclnnCast, x.handle(), dtype, y.handle());
    return y;
  }

  const Tensor& Times(const Tensor& x, const Weight& weight) {
    const Tensor& y = device_.New(weight.scales != nullptr ? ACL_FLOAT16 : ACL_FLOAT,
                                  {x.spec().shape[0], weight.values.spec().shape[1]});
    if (weight.scales == nullptr) {
      CALL(aclnnMm, x.handle(), weight.values.handle(), y.handle(), 2);
      return y;
    }
    CALL(aclnnWeightQuantBatchMatmulV2, Cast(x, ACL_FLOAT16).handle(), weight.values.handle(),
         weight.scales->handle(), nullptr, nullptr, nullptr, nullptr, 32, y.handle());
    return Cast(y, ACL_FLOAT);
  }

  const Tensor& Normalized(const Tensor& x) {
    const Tensor& y = device_.New(ACL_FLOAT, x.spec().shape);
    CALL(aclnnRmsNorm, x.handle(), gamma_.handle(), kEpsilon, y.handle(),
         device_.New(ACL_FLOAT, {x.spec().shape[0], 1}).handle());
    return y;
  }

  const Tensor& Rotated(const Tensor& x, const Inputs& in) {
    const Tensor& y = device_.New(ACL_FLOAT, x.spec().shape);
    const Dims heads = {in.rows, x.spec().shape[1] / kHead, kHead};
    CALL(aclnnRotaryPositionEmbedding, device_.View(x, heads), in.cos.handle(), in.sin.handle(), 1,
         device_.View(y, heads));
    return y;
  }

  const Tensor& AttendFused(const Tensor& query, const Layer& layer, const Inputs& in) {
    const Tensor& half = Cast(query, ACL_FLOAT16);
    const Tensor& out = device_.New(ACL_FLOAT16, query.spec().shape);
    const Dims heads = {1, in.rows, kHeads, kHead}, cache = {1, kContext, kKeyHeads, kHead};
    const auto no = nullptr;
    CALL(aclnnFusedInferAttentionScoreV2, device_.View(half, heads), device_.ListOf(layer.keys, cache),
         device_.ListOf(layer.values, cache),
         device_.View(in.mask, {1, kHeads, in.rows, kContext}, {0, 0, kContext, 1}), no, no, no, no, no, no,
         no, no, no, no, no, no, no, no, no, no, no, no, no, no, kHeads, kScale, 65535, 65535, "BSND",
         kKeyHeads, 0, 0, 0, 0, false, 0, 0, device_.View(out, heads), no);
    return Cast(out, ACL_FLOAT);
  }

  const Tensor& AttendInSteps(const Tensor& query, const Layer& layer, const Inputs& in) {
    const Tensor& scores = device_.New(ACL_FLOAT, {kKeyHeads, kGroup, in.rows, kContext});
    const Tensor& out = device_.New(ACL_FLOAT, query.spec().shape);
    const Dims heads = {kKeyHeads, kGroup, in.rows, kHead}, strides = {kGroup * kHead, kHead, kWidth, 1};
    CALL(aclnnMatmul, device_.View(query, heads, strides),
         device_.View(layer.keys, {kKeyHeads, 1, kHead, kContext}, {kHead, 0, 1, kKeyWidth}), scores.handle(),
         1);
    CALL(aclnnInplaceMuls, scores.handle(), scale_.get());
    CALL(aclnnInplaceAdd, scores.handle(), in.mask.handle(), one_.get());
    CALL(aclnnSoftmax, scores.handle(), -1, scores.handle());
    CALL(aclnnMatmul, scores.handle(),
         device_.View(layer.values, {kKeyHeads, 1, kContext, kHead}, {kHead, 0, kKeyWidth, 1}),
         device_.View(out, heads, strides), 1);
    return out;
  }

  Values ExactNorm(Values x) const {
    const double root = std::sqrt(std::inner_product(x.begin(), x.end(), x.begin(), 0.0) / kWidth + kEpsilon);
    for (int64_t i = 0; i < kWidth; ++i) x[i] *= gamma_.Get(i) / root;
    return x;
  }

  static Values ExactRotation(const Values& x, int64_t position) {
    Values y(x.size());
    for (int64_t i = 0; i < std::ssize(x); ++i) {
      const double angle = Angle(position, i % kHead);
      y[i] = x[i] * std::cos(angle) + (i % 2 == 0 ? -x[i + 1] : x[i - 1]) * std::sin(angle);
    }
    return y;
  }

  static Values ExactAttention(const Values& query, const Layer& layer) {
    Values out(kWidth);
    for (int64_t head = 0; head < kHeads; ++head) {
      const int64_t own = head * kHead, shared = head / kGroup * kHead;
      double total = 0;
      for (size_t j = 0; j < layer.exact_keys.size(); ++j) {
        const double weight = std::exp(
            kScale * std::inner_product(&query[own], &query[own] + kHead, &layer.exact_keys[j][shared], 0.0));
        total += weight;
        for (int64_t i = 0; i < kHead; ++i) out[own + i] += weight * layer.exact_values[j][shared + i];
      }
      for (int64_t i = 0; i < kHead; ++i) out[own + i] /= total;
    }
    return out;
  }

  static std::shared_ptr<aclScalar> ScalarOf(float value) {
    return {aclCreateScalar(&value, ACL_FLOAT), aclDestroyScalar};
  }

  const Tensor& table_ = device_.Random(ACL_FLOAT, {kVocabulary, kWidth}, -1, 1);
  const Tensor& gamma_ = device_.Random(ACL_FLOAT, {kWidth}, 0.5, 1.5);
  const Weight head_{device_, std::get<0>(GetParam()), kWidth, kVocabulary};
  std::deque<Layer> layers_;
  const std::shared_ptr<aclScalar> one_ = ScalarOf(1), scale_ = ScalarOf(kScale);
};

INSTANTIATE_TEST_SUITE_P(, Transformer,
                         testing::Combine(testing::Values(ACL_FLOAT16, ACL_INT8, ACL_INT4), testing::Bool()));

TEST_P(Transformer, ReadsAPromptAndThenDecodesDirectlyAndFromAGraph) {
  const Inputs prompt(device_, kPrompt), token(device_, 1);
  prompt.StartAt(0);
  ExpectLogits(QueueLogits(prompt), 0);
  token.StartAt(kPrompt);
  ExpectLogits(QueueLogits(token), kPrompt);

  aclmdlRI graph = nullptr;
  Must(aclmdlRICaptureBegin(device_.stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));
  const Tensor& logits = QueueLogits(token);
  Must(aclmdlRICaptureEnd(device_.stream, &graph));
  for (int64_t position = kPrompt + 1; position < kPrompt + 5; ++position) {
    token.StartAt(position);
    Must(aclmdlRIExecuteAsync(graph, device_.stream));
    ExpectLogits(logits, position);
  }
  Must(aclmdlRIDestroy(graph));
}

}  // namespace
}  // namespace foothill::test
