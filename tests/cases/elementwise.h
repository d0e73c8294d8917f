#pragma once

#include "cases/formula.h"

namespace foothill::test {

// Without `out`, each describes the in-place form.
void LeakyRelu(Case& c, const Typed& self, double slope, const std::optional<Typed>& out);
void Add(Case& c, const Typed& self, const Typed& other, double alpha, const std::optional<Typed>& out);
void Mul(Case& c, const Typed& self, const Typed& other, const std::optional<Typed>& out);

void LeakyReluBackward(Case& c, const Typed& self, double slope, bool self_is_result = false);

}  // namespace foothill::test
