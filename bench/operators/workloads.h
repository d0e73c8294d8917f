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
  std::string peer;  // see test::Benchmark
};

// "headline": the cases that the README quotes. "families": the other operators' entries, in float32.
// "16-bit": the same in bfloat16 and float16. "sweep": awkward shapes.
const std::vector<Workload>& Workloads();

}  // namespace foothill::bench
