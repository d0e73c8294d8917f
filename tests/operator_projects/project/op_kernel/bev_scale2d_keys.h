#pragma once

#include "ascendc/host_api/tiling/template_argument.h"

struct ScaleTiling {
  int64_t length;
};

ASCENDC_TPL_ARGS_DECL(BEVScale2d,
                      ASCENDC_TPL_UINT_DECL(FACTOR, ASCENDC_TPL_8_BW, ASCENDC_TPL_UI_RANGE, 1, 0, 20),
                      ASCENDC_TPL_BOOL_DECL(NEGATES, 0, 1), );
ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_UINT_SEL(FACTOR, ASCENDC_TPL_UI_MIX, 1, 2, 4, 10),
                                     ASCENDC_TPL_BOOL_SEL(NEGATES, 0)),
                ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_BOOL_SEL(NEGATES, 0, 1),
                                     ASCENDC_TPL_UINT_SEL(FACTOR, ASCENDC_TPL_UI_LIST, 7), ), );
