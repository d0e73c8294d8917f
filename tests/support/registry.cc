#include "support/registry.h"

#include <algorithm>
#include <stdexcept>

namespace foothill::test {
namespace {

std::map<std::string, Operator>& Entries() {
  static std::map<std::string, Operator> entries;
  return entries;
}

}  // namespace

int Operator::DrawRank(Case& call) const {
  const int common = std::clamp(call.Pick({1, 2, 2, 3, 3, 4}), ranks.lowest, ranks.highest);
  return call.Draw(0, 3) > 0 ? common : static_cast<int>(call.Draw(ranks.lowest, ranks.highest));
}

void Operator::Describe(Case& call) const {
  const aclDataType dtype = call.Pick(types);
  Describe(call, dtype, RandomShape(call, DrawRank(call)));
}

void Operator::Describe(Case& call, aclDataType dtype, const Dims& shape) const {
  call.SetSubject({phases, dtype, shape});
  describe(call);
  if (call.phases().name != phases.name)
    throw std::logic_error("the entry of " + phases.name + " calls " + call.phases().name);
}

bool Register(const std::vector<Operator>& operators) {
  for (const Operator& entry : operators) {
    if (!Entries().emplace(entry.phases.name, entry).second)
      throw std::logic_error(entry.phases.name + " has two entries");
  }
  return true;
}

const std::map<std::string, Operator>& Operators() { return Entries(); }

}  // namespace foothill::test
