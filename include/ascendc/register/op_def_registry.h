#pragma once

#error \
    "Foothill does not support the operator-project registry (OpDef, OP_ADD, gert::TilingContext): fill the tiling struct in the host program and launch the kernel directly"
