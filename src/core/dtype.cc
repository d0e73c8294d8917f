#include "core/dtype.h"

#include <algorithm>

namespace foothill {
namespace {

struct DTypeInfo {
  aclDataType dtype;
  const char* name;
  int64_t size;
};

constexpr DTypeInfo kDTypes[] = {
    {ACL_FLOAT, "FLOAT32", 4},
    {ACL_FLOAT16, "FLOAT16", 2},
    {ACL_INT8, "INT8", 1},
    {ACL_INT32, "INT32", 4},
    {ACL_UINT8, "UINT8", 1},
    {ACL_INT16, "INT16", 2},
    {ACL_UINT16, "UINT16", 2},
    {ACL_UINT32, "UINT32", 4},
    {ACL_INT64, "INT64", 8},
    {ACL_UINT64, "UINT64", 8},
    {ACL_DOUBLE, "DOUBLE", 8},
    {ACL_BOOL, "BOOL", 1},
    {ACL_STRING, "STRING", 0},
    {ACL_COMPLEX64, "COMPLEX64", 8},
    {ACL_COMPLEX128, "COMPLEX128", 16},
    {ACL_BF16, "BFLOAT16", 2},
    {ACL_INT4, "INT4", 0},
    {ACL_UINT1, "UINT1", 0},
    {ACL_COMPLEX32, "COMPLEX32", 4},
    {ACL_HIFLOAT8, "HIFLOAT8", 1},
    {ACL_FLOAT8_E5M2, "FLOAT8_E5M2", 1},
    {ACL_FLOAT8_E4M3FN, "FLOAT8_E4M3FN", 1},
    {ACL_FLOAT8_E8M0, "FLOAT8_E8M0", 1},
    {ACL_FLOAT6_E3M2, "FLOAT6_E3M2", 0},
    {ACL_FLOAT6_E2M3, "FLOAT6_E2M3", 0},
    {ACL_FLOAT4_E2M1, "FLOAT4_E2M1", 0},
    {ACL_FLOAT4_E1M2, "FLOAT4_E1M2", 0},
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

DTypeInfo InfoOf(aclDataType dtype) {
  for (const DTypeInfo& info : kDTypes) {
    if (info.dtype == dtype) return info;
  }
  return {dtype, nullptr, 0};
}

}  // namespace

const char* DTypeName(aclDataType dtype) { return InfoOf(dtype).name; }

int64_t ElementSize(aclDataType dtype) { return InfoOf(dtype).size; }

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
