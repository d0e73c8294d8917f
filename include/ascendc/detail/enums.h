// The enumerations and constants of Ascend C.
#pragma once

#include <cstdint>

#include "chip.h"

enum pipe_t { PIPE_S, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_FIX, PIPE_ALL };
enum event_t : int { EVENT_ID0, EVENT_ID1, EVENT_ID2, EVENT_ID3, EVENT_ID4, EVENT_ID5, EVENT_ID6, EVENT_ID7 };
enum KernelMetaType {
  KERNEL_TYPE_AIV_ONLY,
  KERNEL_TYPE_AIC_ONLY,
  KERNEL_TYPE_MIX_AIV_1_0,
  KERNEL_TYPE_MIX_AIC_1_0,
  KERNEL_TYPE_MIX_AIC_1_1,
  KERNEL_TYPE_MIX_AIC_1_2,
};

namespace AscendC {

enum class TPosition : uint8_t { GM, A1, A2, B1, B2, C1, C2, CO1, CO2, VECIN, VECOUT, VECCALC, LCM, TSCM };
using QuePosition = TPosition;

enum class RoundMode : uint8_t {
  CAST_NONE,
  CAST_RINT,
  CAST_FLOOR,
  CAST_CEIL,
  CAST_ROUND,
  CAST_TRUNC,
  CAST_ODD
};
enum class CMPMODE : uint8_t { LT, GT, EQ, LE, GE, NE };
enum class SELMODE : uint8_t { VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE };
enum class MaskMode : uint8_t { NORMAL, COUNTER };
enum class ReduceOrder : uint8_t { ORDER_VALUE_INDEX, ORDER_INDEX_VALUE, ORDER_ONLY_VALUE, ORDER_ONLY_INDEX };
enum class CacheMode : uint8_t { CACHE_MODE_DISABLE, CACHE_MODE_NORMAL };
enum class CacheRwMode : uint8_t { READ = 1, WRITE, RW };
enum class CacheLine : uint8_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class DcciDst : uint8_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };
enum class DataFormat : uint8_t { ND, NZ, NCHW, NC1HWC0, NHWC };

enum class Hardware : uint8_t { GM, UB, L1, L0A, L0B, L0C, BIAS, FIXBUF };
enum class PipeMode : uint8_t { SCALAR_MODE, MTE3_MODE };

// The value is 8 * from + to, in pipe_t numbers.
enum class HardEvent : uint8_t {
  S_V = 8 * PIPE_S + PIPE_V,
  S_MTE2 = 8 * PIPE_S + PIPE_MTE2,
  S_MTE3 = 8 * PIPE_S + PIPE_MTE3,
  V_S = 8 * PIPE_V + PIPE_S,
  V_V = 8 * PIPE_V + PIPE_V,
  V_MTE2 = 8 * PIPE_V + PIPE_MTE2,
  V_MTE3 = 8 * PIPE_V + PIPE_MTE3,
  MTE2_S = 8 * PIPE_MTE2 + PIPE_S,
  MTE2_V = 8 * PIPE_MTE2 + PIPE_V,
  MTE2_MTE3 = 8 * PIPE_MTE2 + PIPE_MTE3,
  MTE3_S = 8 * PIPE_MTE3 + PIPE_S,
  MTE3_V = 8 * PIPE_MTE3 + PIPE_V,
  MTE3_MTE2 = 8 * PIPE_MTE3 + PIPE_MTE2,
  MTE2_MTE1 = 8 * PIPE_MTE2 + PIPE_MTE1,
  MTE1_MTE2 = 8 * PIPE_MTE1 + PIPE_MTE2,
  MTE3_MTE1 = 8 * PIPE_MTE3 + PIPE_MTE1,
  MTE1_MTE3 = 8 * PIPE_MTE1 + PIPE_MTE3,
  MTE1_M = 8 * PIPE_MTE1 + PIPE_M,
  M_MTE1 = 8 * PIPE_M + PIPE_MTE1,
  MTE1_V = 8 * PIPE_MTE1 + PIPE_V,
  V_MTE1 = 8 * PIPE_V + PIPE_MTE1,
  MTE1_FIX = 8 * PIPE_MTE1 + PIPE_FIX,
  FIX_MTE1 = 8 * PIPE_FIX + PIPE_MTE1,
  MTE2_M = 8 * PIPE_MTE2 + PIPE_M,
  M_MTE2 = 8 * PIPE_M + PIPE_MTE2,
  M_V = 8 * PIPE_M + PIPE_V,
  V_M = 8 * PIPE_V + PIPE_M,
  M_S = 8 * PIPE_M + PIPE_S,
  M_FIX = 8 * PIPE_M + PIPE_FIX,
  FIX_M = 8 * PIPE_FIX + PIPE_M,
  FIX_S = 8 * PIPE_FIX + PIPE_S,
  FIX_FIX = 8 * PIPE_FIX + PIPE_FIX,
  MTE2_FIX = 8 * PIPE_MTE2 + PIPE_FIX,
  FIX_MTE2 = 8 * PIPE_FIX + PIPE_MTE2,
  MTE3_FIX = 8 * PIPE_MTE3 + PIPE_FIX,
  FIX_MTE3 = 8 * PIPE_FIX + PIPE_MTE3,
};
using TEventID = int8_t;

namespace Pattern::Reduce {
struct AR {};  // Over the last axis.
struct RA {};  // Over the first axis.
}  // namespace Pattern::Reduce

inline constexpr int32_t AIC = 1;
inline constexpr int32_t AIV = 2;
inline constexpr int32_t ONE_BLK_SIZE = 32;
inline constexpr int32_t ONE_BYTE_BIT_SIZE = 8;
inline constexpr int32_t ONE_REPEAT_BYTE_SIZE = 256;
inline constexpr int32_t ONE_REPEAT_FLOAT_SIZE = 64;
inline constexpr int32_t ONE_REPEAT_HALF_SIZE = 128;
inline constexpr int32_t B16_BYTE_SIZE = 2;
inline constexpr int32_t B16_DATA_NUM_PER_BLOCK = 16;
inline constexpr int32_t B16_DATA_NUM_PER_REPEAT = 128;
inline constexpr int32_t B32_BYTE_SIZE = 4;
inline constexpr int32_t B32_DATA_NUM_PER_BLOCK = 8;
inline constexpr int32_t B32_DATA_NUM_PER_REPEAT = 64;
inline constexpr int32_t BRCB_BROADCAST_NUMBER = 8;
inline constexpr int32_t DEFAULT_BLK_NUM = 8;
inline constexpr int32_t DEFAULT_BLK_STRIDE = 1;
inline constexpr int32_t DEFAULT_C0_SIZE = 32;
inline constexpr int32_t DEFAULT_REPEAT_STRIDE = 8;
inline constexpr int32_t MAX_REPEAT_TIMES = 255;
inline constexpr int32_t TWO = 2;
inline constexpr float PI = 3.14159265F;
inline constexpr uint32_t TOTAL_UB_SIZE = foothill::ascendc::kUbBytes;
// What is left beside the 8 KiB in which high-level calls work.
inline constexpr uint32_t TOTAL_VEC_LOCAL_SIZE = TOTAL_UB_SIZE - (8 << 10);
inline constexpr uint64_t FULL_MASK = ~uint64_t{0};
inline constexpr uint64_t MASK_PLACEHOLDER = 0;

}  // namespace AscendC
