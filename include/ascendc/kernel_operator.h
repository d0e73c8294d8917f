// Ascend C on a CPU. See docs/ascendc.md. The Matmul object is in lib/matmul_intf.h.
#pragma once

#if __cplusplus < 201703L
#error "Ascend C needs C++17 or later"
#endif

#ifndef __CCE_AICORE__
#define __CCE_AICORE__ 220
#endif
#if !defined(__DAV_C220_VEC__) && !defined(__DAV_C220_CUBE__)
#define __DAV_C220_VEC__
#endif

// The device compiler accepts narrowing in braces and unqualified template calls, and kernels rely on both.
#ifdef __clang__
#pragma clang diagnostic ignored "-Wc++11-narrowing"
#pragma clang diagnostic ignored "-Wc++20-extensions"
#else
#pragma GCC diagnostic ignored "-Wnarrowing"
#endif

#include "detail/copy.h"
#include "detail/cube.h"
#include "detail/debug.h"
#include "detail/elementwise.h"
#include "detail/expressions.h"
#include "detail/high_level.h"
#include "detail/kernel_kind.h"
#include "detail/pipe.h"
#include "detail/qualifiers.h"
#include "detail/reduce.h"
#include "detail/scalar.h"
#include "detail/select.h"
#include "detail/sort.h"
#include "detail/sync.h"
#include "detail/tensor_list.h"
#include "detail/tiling_access.h"

// Before C++20, g++ parses an unqualified `ReduceSum<float>(...)` only if it can already see a template of
// that name. Define FOOTHILL_NO_GLOBAL_CALLS if one of these clashes with a class of yours.
#if !defined(__clang__) && __cplusplus < 202002L && !defined(FOOTHILL_NO_GLOBAL_CALLS)
using AscendC::Abs, AscendC::Add, AscendC::Adds, AscendC::And, AscendC::ArithProgression, AscendC::Axpy,
    AscendC::BlockReduceMax, AscendC::BlockReduceMin, AscendC::BlockReduceSum, AscendC::Brcb,
    AscendC::BroadCast, AscendC::Cast, AscendC::Compare, AscendC::CompareScalar, AscendC::Copy,
    AscendC::CreateVecIndex, AscendC::DataCopy, AscendC::DataCopyPad, AscendC::Div, AscendC::Duplicate,
    AscendC::Exp, AscendC::Fixpipe, AscendC::Gather, AscendC::GatherMask, AscendC::InitOutput, AscendC::Ln,
    AscendC::Max, AscendC::Maxs, AscendC::Min, AscendC::Mins, AscendC::Mul, AscendC::MulAddDst, AscendC::Muls,
    AscendC::Or, AscendC::PairReduceSum, AscendC::ReduceMax, AscendC::ReduceMin, AscendC::ReduceSum,
    AscendC::RepeatReduceSum, AscendC::Select, AscendC::Sqrt, AscendC::Sub, AscendC::WholeReduceMax,
    AscendC::WholeReduceMin, AscendC::WholeReduceSum;
#endif
