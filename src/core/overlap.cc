#include "core/overlap.h"

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <vector>

#include "core/integer_math.h"

namespace foothill {
namespace {

// Decides whether a target is a sum of steps, each taken a bounded number of times.
class StepSums {
 public:
  void Add(int64_t step, int64_t most_times) {
    if (step == 0 || most_times == 0) return;
    step = std::abs(step);
    const auto place =
        std::find_if(terms_.begin(), terms_.end(), [&](const Term& term) { return term.step <= step; });
    if (place != terms_.end() && place->step == step) {
      place->most_times += most_times;
    } else {
      terms_.insert(place, {step, most_times});
    }
  }

  bool Reaches(int64_t target) {
    int64_t reach = 0;
    int64_t divisor = 0;
    for (auto term = terms_.rbegin(); term != terms_.rend(); ++term) {
      term->later_reach = reach;
      term->divisor = divisor = std::gcd(divisor, term->step);
      reach += term->step * term->most_times;
    }
    return target >= 0 && Search(0, target);
  }

 private:
  struct Term {
    int64_t step;
    int64_t most_times;
    int64_t later_reach = 0;  // the largest sum of the shorter steps
    int64_t divisor = 0;      // of this step and all shorter ones
  };

  bool Search(size_t index, int64_t target) {
    if (index == terms_.size()) return target == 0;
    const Term& term = terms_[index];
    if (target % term.divisor != 0) return false;
    const int64_t fewest = DivideRoundingUp(std::max<int64_t>(target - term.later_reach, 0), term.step);
    const int64_t most = std::min(term.most_times, target / term.step);
    for (int64_t times = fewest; times <= most && --steps_left_ > 0; ++times) {
      if (Search(index + 1, target - times * term.step)) return true;
    }
    return false;
  }

  std::vector<Term> terms_;  // longest step first
  int64_t steps_left_ = 1 << 20;
};

}  // namespace

uintptr_t FirstByte(const PlacedView& view) {
  return view.address + view.layout->LowestOffset() * view.element_size;
}

uintptr_t LastByte(const PlacedView& view) {
  return view.address + (view.layout->HighestOffset() + 1) * view.element_size - 1;
}

bool OverlapsItself(const Layout& layout) {
  if (layout.IsContiguous()) return false;
  const Layout sorted = layout.Permuted(layout.MemoryOrder()).Collapsed();
  // Two indices collide if a move forward along the first dimension in which they differ can be undone by
  // moves, either way, along the later ones.
  for (int first = 0; first < sorted.rank(); ++first) {
    StepSums sums;
    sums.Add(sorted.strides[first], sorted.sizes[first] - 2);
    int64_t target = -std::abs(sorted.strides[first]);
    for (int dim = first + 1; dim < sorted.rank(); ++dim) {
      sums.Add(sorted.strides[dim], 2 * (sorted.sizes[dim] - 1));
      target += std::abs(sorted.strides[dim]) * (sorted.sizes[dim] - 1);
    }
    if (sums.Reaches(target)) return true;
  }
  return false;
}

bool Overlap(const PlacedView& first, const PlacedView& second) {
  if (first.layout->numel() == 0 || second.layout->numel() == 0) return false;
  if (LastByte(first) < FirstByte(second) || LastByte(second) < FirstByte(first)) return false;
  // Walk up from the first byte of one view and down from the last byte of the other, and see if they can
  // meet.
  StepSums sums;
  for (const PlacedView* view : {&first, &second}) {
    const Layout layout = view->layout->Collapsed();
    for (int dim = 0; dim < layout.rank(); ++dim) {
      sums.Add(layout.strides[dim] * view->element_size, layout.sizes[dim] - 1);
    }
    sums.Add(1, view->element_size - 1);
  }
  return sums.Reaches(static_cast<int64_t>(LastByte(second) - FirstByte(first)));
}

bool SameElements(const PlacedView& first, const PlacedView& second) {
  return first.address == second.address && first.element_size == second.element_size &&
         (first.layout == second.layout || first.layout->Collapsed() == second.layout->Collapsed());
}

}  // namespace foothill
