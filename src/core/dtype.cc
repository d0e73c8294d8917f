#include "core/dtype.h"

#include <algorithm>

namespace foothill {
namespace {

struct DTypeInfo {
  aclDataType dtype;
  const char* name;
  uint8_t bits;
};

constexpr DTypeInfo kDTypes[] = {
    {ACL_FLOAT, "FLOAT32", 32},
    {ACL_FLOAT16, "FLOAT16", 16},
    {ACL_INT8, "INT8", 8},
    {ACL_INT32, "INT32", 32},
    {ACL_UINT8, "UINT8", 8},
    {ACL_INT16, "INT16", 16},
    {ACL_UINT16, "UINT16", 16},
    {ACL_UINT32, "UINT32", 32},
    {ACL_INT64, "INT64", 64},
    {ACL_UINT64, "UINT64", 64},
    {ACL_DOUBLE, "DOUBLE", 64},
    {ACL_BOOL, "BOOL", 8},
    {ACL_STRING, "STRING", 0},
    {ACL_COMPLEX64, "COMPLEX64", 64},
    {ACL_COMPLEX128, "COMPLEX128", 128},
    {ACL_BF16, "BFLOAT16", 16},
    {ACL_INT4, "INT4", 4},
    {ACL_UINT1, "UINT1", 1},
    {ACL_COMPLEX32, "COMPLEX32", 32},
    {ACL_HIFLOAT8, "HIFLOAT8", 8},
    {ACL_FLOAT8_E5M2, "FLOAT8_E5M2", 8},
    {ACL_FLOAT8_E4M3FN, "FLOAT8_E4M3FN", 8},
    {ACL_FLOAT8_E8M0, "FLOAT8_E8M0", 8},
    {ACL_FLOAT6_E3M2, "FLOAT6_E3M2", 6},
    {ACL_FLOAT6_E2M3, "FLOAT6_E2M3", 6},
    {ACL_FLOAT4_E2M1, "FLOAT4_E2M1", 4},
    {ACL_FLOAT4_E1M2, "FLOAT4_E1M2", 4},
    {ACL_DT_UNDEFINED, "UNDEFINED", 0},
};

struct FormatInfo {
  aclFormat format;
  const char* name;
};

constexpr FormatInfo kFormats[] = {
    {ACL_FORMAT_ND, "ND"},
    {ACL_FORMAT_NCHW, "NCHW"},
    {ACL_FORMAT_NHWC, "NHWC"},
    {ACL_FORMAT_NCL, "NCL"},
    {ACL_FORMAT_NC, "NC"},
    {ACL_FORMAT_NCDHW, "NCDHW"},
    {ACL_FORMAT_NDHWC, "NDHWC"},
    {ACL_FORMAT_HWCN, "HWCN"},
    {ACL_FORMAT_NC1HWC0, "NC1HWC0"},
    {ACL_FORMAT_FRACTAL_Z, "FRACTAL_Z"},
    {ACL_FORMAT_NC1HWC0_C04, "NC1HWC0_C04"},
    {ACL_FORMAT_FRACTAL_NZ, "FRACTAL_NZ"},
    {ACL_FORMAT_NDC1HWC0, "NDC1HWC0"},
    {ACL_FORMAT_FRACTAL_NZ_C0_16, "FRACTAL_NZ_C0_16"},
    {ACL_FORMAT_FRACTAL_NZ_C0_32, "FRACTAL_NZ_C0_32"},
    {ACL_FORMAT_FRACTAL_NZ_C0_2, "FRACTAL_NZ_C0_2"},
    {ACL_FORMAT_FRACTAL_NZ_C0_4, "FRACTAL_NZ_C0_4"},
    {ACL_FORMAT_FRACTAL_NZ_C0_8, "FRACTAL_NZ_C0_8"},
    {ACL_FORMAT_UNDEFINED, "UNDEFINED"},
    {ACL_FRACTAL_Z_3D, "FRACTAL_Z_3D"},
};

}  // namespace

constexpr std::array<uint8_t, 64> internal::kBitsOfDType = [] {
  std::array<uint8_t, 64> table{};
  for (const DTypeInfo& info : kDTypes) {
    if (info.bits > 0) table.at(info.dtype) = info.bits;
  }
  return table;
}();

const char* DTypeName(aclDataType dtype) {
  for (const DTypeInfo& info : kDTypes) {
    if (info.dtype == dtype) return info.name;
  }
  return nullptr;
}

BitPosition PositionOf(aclDataType dtype, int64_t index, int first_bit) {
  // Eight elements at a time, because a count of bits could overflow.
  const int64_t rest = (index & 7) * ElementBits(dtype) + first_bit;
  return {(index >> 3) * ElementBits(dtype) + rest / 8, static_cast<int>(rest % 8)};
}

const char* FormatName(aclFormat format) {
  for (const FormatInfo& info : kFormats) {
    if (info.format == format) return info.name;
  }
  return nullptr;
}

aclFormat FormatForRank(int rank) {
  constexpr std::array kFromRank2 = {ACL_FORMAT_NC, ACL_FORMAT_NCL, ACL_FORMAT_NCHW, ACL_FORMAT_NCDHW};
  return rank >= 2 && rank <= 5 ? kFromRank2[rank - 2] : ACL_FORMAT_ND;
}

bool IsPlainFormat(aclFormat format) {
  constexpr std::array kPlain = {ACL_FORMAT_ND,    ACL_FORMAT_NC,   ACL_FORMAT_NCL,   ACL_FORMAT_NCHW,
                                 ACL_FORMAT_NCDHW, ACL_FORMAT_NHWC, ACL_FORMAT_NDHWC, ACL_FORMAT_HWCN};
  return std::find(kPlain.begin(), kPlain.end(), format) != kPlain.end();
}

}  // namespace foothill
