// Only errors are printed: launch macros log each library that they look for in vain.
#pragma once

#include <cstdio>

#define FOOTHILL_UNPRINTED(...) static_cast<void>(sizeof(std::printf(__VA_ARGS__)))
#define ASCEND_LOGD(...) FOOTHILL_UNPRINTED(__VA_ARGS__)
#define ASCEND_LOGI(...) FOOTHILL_UNPRINTED(__VA_ARGS__)
#define ASCEND_LOGW(...) FOOTHILL_UNPRINTED(__VA_ARGS__)
#define ASCEND_LOGE(...) static_cast<void>((std::fprintf(stderr, __VA_ARGS__), std::fputc('\n', stderr)))
