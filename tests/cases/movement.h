#pragma once

#include "cases/formula.h"

namespace foothill::test {

// A scalar called "value", and the element of the subject's type that it stands for.
struct Filling {
  Argument* scalar = nullptr;
  Bits bits = 0;
};
Filling DrawFilling(Case& c);

void Cast(Case& c, const Typed& self, aclDataType to);
void InplaceCopy(Case& c, const Typed& to, const Typed& from);

}  // namespace foothill::test
