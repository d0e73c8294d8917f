// Kernels announce themselves when the library is loaded, so that there is no table to extend.
#pragma once

#include <initializer_list>
#include <string_view>
#include <typeinfo>

#include "runtime/accelerator.h"

namespace foothill::cuda {

// Books what a plan's kernels need beyond the plan.
class Workspace {
 public:
  explicit Workspace(Accelerator::BookBytes book) : book_(book) {}

  // Absent for a count of 0.
  template <class T>
  Scratch<T> Book(int64_t count) const {
    return {book_(count, sizeof(T))};
  }

 private:
  Accelerator::BookBytes book_;
};

using Step = Accelerator::Step;
using StepMaker = Step (*)(const void* plan, const Workspace& workspace);

bool RegisterStepMaker(const std::type_info& plan, StepMaker maker,
                       std::initializer_list<std::string_view> operators);

// `kPrepare` fixes the launch geometry in phase one, and returns the step that launches. The CUDA device then
// offers `operators`; others that make the same kind of plan are still refused.
template <class Plan, Step (*kPrepare)(const Plan&, const Workspace&)>
bool Register(std::initializer_list<std::string_view> operators = {}) {
  const StepMaker maker = [](const void* plan, const Workspace& workspace) {
    return kPrepare(*static_cast<const Plan*>(plan), workspace);
  };
  return RegisterStepMaker(typeid(Plan), maker, operators);
}

}  // namespace foothill::cuda
