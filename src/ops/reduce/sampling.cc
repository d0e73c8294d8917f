#include <algorithm>
#include <cmath>

#include "aclnnop/aclnn_top_k_top_p_sample.h"
#include "core/parallel.h"
#include "ops/reduce/ranking.h"
#include "plan/planner.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/reduce/sampling.cc"
#include <hwy/foreach_target.h>

#include "ops/reduce/exponentials-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

// Turns logits into e^(logit - their greatest), and returns the sum.
double Exponentiate(float* x, int64_t count) {
  const Floats shift = Splat(ShiftFor(x, count));
  return FoldLong<Adding>(count, [&](int64_t i, auto lanes) FOOTHILL_INLINE {
    const Floats power = math::ExpOfNonPositive(Load(x + i, lanes) - shift);
    Store(power, x + i, lanes);
    return power;
  });
}

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
using namespace foothill;

namespace {

// The card filters by no larger k.
constexpr int64_t kLargestK = 1024;

struct Plan {
  Rows logits;
  Strip top_k;
  Strip top_p;
  Rows q;
  Strip index;
  Rows logits_out;
  int64_t rows;
  int64_t width;
  float epsilon;
};

class Sampler {
 public:
  Sampler(const Plan& plan, const Frame& frame, int64_t row)
      : plan_(plan), frame_(frame), row_(row), logits_(RowOf(plan.logits)) {}

  void Run() {
    double k = 0;
    double p = 0;
    plan_.top_k.ReadInto(frame_, row_, 1, &k);
    plan_.top_p.ReadInto(frame_, row_, 1, &p);
    if (k >= 1 && k <= static_cast<double>(std::min(plan_.width, kLargestK))) {
      KeepGreatest(static_cast<int64_t>(k));
      if (p < 1) Truncate(CountFor(p * total_));
    } else if (p < 1) {
      KeepGreatestFor(p);
    } else {
      WeighAll();
    }
    const auto chosen = static_cast<double>(Choose());
    plan_.index.Write(frame_, row_, 1, &chosen);
    if (plan_.logits_out) WriteLogits();
  }

 private:
  Matrix RowOf(const Rows& rows) const { return frame_.MatrixAt(rows.operand, row_ * rows.stride); }

  float LogitAt(int64_t position) const {
    float logit = 0;
    Visit(FloatTypes{}, logits_.dtype,
          [&]<class T>() { logit = static_cast<float>(static_cast<const T*>(logits_.data)[position]); });
    return logit;
  }

  void WeighAll() {
    weights_.resize(plan_.width);
    Convert({weights_.data(), ACL_FLOAT}, logits_, 1, plan_.width);
    total_ = FOOTHILL_DISPATCH(Exponentiate)(weights_.data(), plan_.width);
  }

  void KeepGreatest(int64_t count) {
    kept_ = Rank(logits_, plan_.width, count, true);
    weights_.resize(count);
    for (int64_t i = 0; i < count; ++i) weights_[i] = LogitAt(kept_[i]);
    total_ = FOOTHILL_DISPATCH(Exponentiate)(weights_.data(), count);
  }

  // A few logits usually hold most of the probability, so the rest are sorted only if those do not.
  void KeepGreatestFor(double p) {
    WeighAll();
    const double wanted = p * total_;
    KeepGreatest(std::min(plan_.width, kLargestK));
    if (total_ < wanted) KeepGreatest(plan_.width);
    Truncate(CountFor(wanted));
  }

  // How many of the greatest weights, and at least one, it takes to reach a sum.
  int64_t CountFor(double wanted) const {
    int64_t count = 1;
    for (double sum = weights_[0]; count < std::ssize(weights_) && sum < wanted; ++count)
      sum += weights_[count];
    return count;
  }

  void Truncate(int64_t count) {
    kept_.resize(count);
    weights_.resize(count);
  }

  int64_t Choose() {
    if (!plan_.q) return kept_.empty() ? Rank(logits_, plan_.width, 1, true)[0] : kept_[0];
    const float* q = plan_.q.At<float>(frame_, row_);
    for (size_t i = 0; i < weights_.size(); ++i) weights_[i] /= std::abs(q[i]) + plan_.epsilon;
    const int64_t best = Rank({weights_.data(), ACL_FLOAT}, std::ssize(weights_), 1, true)[0];
    return kept_.empty() ? best : kept_[best];
  }

  void WriteLogits() const {
    const Matrix out = RowOf(plan_.logits_out);
    const StoreMode mode = StoreModeFor(plan_.rows * plan_.width * sizeof(float));
    if (kept_.empty()) return Convert(out, logits_, 1, plan_.width, mode);
    float hidden = -INFINITY;
    Convert(out, {&hidden, ACL_FLOAT, 0}, 1, plan_.width, mode);
    for (const int64_t position : kept_) static_cast<float*>(out.data)[position] = LogitAt(position);
  }

  const Plan& plan_;
  const Frame& frame_;
  int64_t row_;
  Matrix logits_;
  std::vector<int64_t> kept_;   // positions, greatest logit first; empty if nothing is filtered out
  std::vector<float> weights_;  // of those, in proportion to their probabilities
  double total_ = 0;
};

void Sample(const Plan& plan, const Frame& frame) {
  ParallelRanges(plan.rows, DivideRoundingUp(kChunkElements, plan.width), [&](int64_t begin, int64_t end) {
    for (int64_t row = begin; row < end; ++row) Sampler(plan, frame, row).Run();
  });
}

}  // namespace

aclnnStatus aclnnTopKTopPSampleGetWorkspaceSize(const aclTensor* logits, const aclTensor* topK,
                                                const aclTensor* topP, const aclTensor* q, double eps,
                                                bool isNeedLogits, int64_t /*topKGuess*/,
                                                const aclTensor* logitsSelectIdx,
                                                const aclTensor* logitsTopKPSelect, uint64_t* workspaceSize,
                                                aclOpExecutor** executor) {
  return PlanOperator("aclnnTopKTopPSample", workspaceSize, executor, [&](Planner& planner) {
    const Tensor x = planner.Input("logits", logits);
    const Tensor k = planner.Input("topK", topK);
    const Tensor p = planner.Input("topP", topP);
    const Tensor noise = planner.OptionalInput("q", q);
    const Tensor index = planner.Output("logitsSelectIdx", logitsSelectIdx);
    const Tensor filtered = isNeedLogits ? planner.Output("logitsTopKPSelect", logitsTopKPSelect) : Tensor();
    RequireDType({x, p}, FloatTypes{});
    RequireDType({k}, IndexTypes{});
    RequireDType({noise, filtered}, Types<float>{});
    RequireRank({x}, 2, 2);
    Require(x.size(1) > 0, "logits has shape ", x.shape(), ", so there is nothing to choose from");
    RequireHoldsPositions(index, x.size(1));
    RequireOnePer({k, p, index}, x, x.size(0), "rows");
    RequireSameShape({noise, filtered}, x);
    if (x.numel() == 0) return;
    planner.Run(
        "sample", Sample,
        {planner.AsRows(x), planner.AsStrip(k), planner.AsStrip(p), planner.AsRows(noise),
         planner.AsStrip(index), planner.AsRows(filtered), x.size(0), x.size(1), static_cast<float>(eps)});
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnTopKTopPSample)
#endif
