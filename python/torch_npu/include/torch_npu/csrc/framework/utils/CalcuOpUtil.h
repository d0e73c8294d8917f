// Extensions include this for what it brings in.
#pragma once

#include "OpPreparation.h"

// Launch macros use these names unqualified.
using std::string;
using std::tuple;
using std::vector;
