#include "kernel_operator.h"
#include "kernel_operator_list_tensor_intf.h"

constexpr int32_t INT_MAX = 2147483647;

extern "C" __global__ __aicore__ void probe(GM_ADDR extra, GM_ADDR parts, GM_ADDR /*sizes*/,
                                            __gm__ float* seen, GM_ADDR workspace, GM_ADDR tiling) {
  GET_TILING_DATA(data, tiling);
  if constexpr (TILING_KEY_IS(7)) {
    if (AscendC::GetBlockIdx() != 0) return;
    ASSERT(data.count == INT_MAX)
    for (int i = 0; i < data.count; ++i) *seen++ = data.seen[i];
    *seen++ = data.inner.flag ? data.inner.colour : 0;
    *seen++ = AscendC::GetBlockNum();
    *seen++ = extra != nullptr;
    *seen++ = workspace == GetSysWorkSpacePtr();

    const AscendC::ListTensorDesc list(parts);
    uint64_t shape[8] = {};
    AscendC::TensorDesc<float> second;
    second.SetShapeAddr(shape);
    list.GetDesc(second, 1);
    *seen++ = list.GetSize();
    *seen++ = second.GetShape(1);
    *seen++ = list.GetDataPtr<float>(1)[2];
    *reinterpret_cast<uint8_t**>(workspace) = workspace;
  }
}
