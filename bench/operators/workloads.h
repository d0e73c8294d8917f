#pragma once

#include <functional>
#include <string>
#include <vector>

#include "support/case.h"

namespace foothill::bench {

struct Workload {
  std::string name() const { return suite + "/" + op + "/" + variant; }

  std::string suite;
  std::string op;
  std::string variant;
  std::function<void(test::Case&)> describe;
  test::CaseOptions options;
  // The inputs over which the maths needs a second pass, and which no cache can hold.
  std::vector<std::string> read_twice;
};

// "headline": the cases that the README quotes. "families": every other operator. "sweep": awkward shapes.
const std::vector<Workload>& Workloads();

}  // namespace foothill::bench
