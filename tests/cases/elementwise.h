#pragma once

#include "support/case.h"

namespace foothill::test {

struct Typed {
  aclDataType dtype;
  Dims shape;
};

// Without `out`, each describes the in-place form.
void LeakyRelu(Case& c, const Typed& self, double slope, const std::optional<Typed>& out);
void Add(Case& c, const Typed& self, const Typed& other, double alpha, const std::optional<Typed>& out);
void Mul(Case& c, const Typed& self, const Typed& other, const std::optional<Typed>& out);

void LeakyReluBackward(Case& c, const Typed& self, double slope, bool self_is_result = false);
void Cast(Case& c, const Typed& self, aclDataType to);
void InplaceCopy(Case& c, const Typed& to, const Typed& from);

}  // namespace foothill::test
