// The device compiler's keywords, which mean nothing on a CPU.
#pragma once

#include <cstddef>
#include <cstdint>

// Sources repeat these definitions, which is only legal while they are exactly empty.
#ifndef __aicore__
#define __aicore__
#endif
#ifndef __global__
#define __global__
#endif
#ifndef __vector__
#define __vector__
#endif
#ifndef __gm__
#define __gm__
#endif
#ifndef __ubuf__
#define __ubuf__
#endif
#ifndef __kfc_workspace__
#define __kfc_workspace__
#endif
#ifndef __host_aicore__
#define __host_aicore__
#endif
#ifndef GM_ADDR
#define GM_ADDR __gm__ uint8_t*
#endif

// A kernel may share its name with a function of the C library.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic ignored "-Wbuiltin-declaration-mismatch"
#endif
