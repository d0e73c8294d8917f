// Extensions include this for what it brings in.
#pragma once

#include "../framework/utils/OpPreparation.h"
