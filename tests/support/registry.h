// One entry for each operator, beside its reference in tests/cases. The generic tests, the fuzzer and the
// benchmark walk the entries.
#pragma once

#include "support/shapes.h"

namespace foothill::test {

using DTypes = std::vector<aclDataType>;

inline const DTypes kFloatTypes = {ACL_FLOAT, ACL_FLOAT16, ACL_BF16};
inline const DTypes kShortFloats = {ACL_FLOAT16, ACL_BF16};
inline const DTypes kSignedTypes = {ACL_FLOAT, ACL_FLOAT16, ACL_BF16,  ACL_DOUBLE,
                                    ACL_INT8,  ACL_INT16,   ACL_INT32, ACL_INT64};
inline const DTypes kOrderedTypes = {ACL_FLOAT, ACL_FLOAT16, ACL_BF16,  ACL_DOUBLE, ACL_INT8,   ACL_INT16,
                                     ACL_INT32, ACL_INT64,   ACL_UINT8, ACL_UINT16, ACL_UINT32, ACL_BOOL};
inline const DTypes kRealTypes = {ACL_FLOAT,  ACL_FLOAT16, ACL_BF16,  ACL_DOUBLE, ACL_INT8,
                                  ACL_INT16,  ACL_INT32,   ACL_INT64, ACL_UINT8,  ACL_UINT16,
                                  ACL_UINT32, ACL_UINT64,  ACL_BOOL};
// Every size of element.
inline const DTypes kMovableTypes = {ACL_FLOAT, ACL_FLOAT16, ACL_BF16,      ACL_INT8,
                                     ACL_INT64, ACL_BOOL,    ACL_COMPLEX64, ACL_COMPLEX128};

// 50 MB of float32.
inline const Dims kLargeMatrix = {4096, 3072};
inline const Dims kLargeImages = {16, 256, 56, 56};

struct Benchmark {
  // A Python expression over the tensors' names that gives the outputs, or the first few. Without one,
  // bench/compare/peers.py may have a longer formulation.
  std::string peer;
  Dims shape = kLargeMatrix;  // for float32; 16-bit types double its first size
  Settings settings;
  std::string note;
};

struct Operator {
  struct Ranks {
    int lowest = 0;
    int highest = 8;
  };

  // Describes a call at a random type and shape, or at these.
  void Describe(Case& call) const;
  void Describe(Case& call, aclDataType dtype, const Dims& shape) const;
  int DrawRank(Case& call) const;

  Phases phases;
  std::function<void(Case&)> describe;  // from the case's subject
  std::vector<Benchmark> benchmarks;
  DTypes types = kFloatTypes;
  Ranks ranks;
  // Each is an output, and an input whose memory it may take.
  std::vector<std::pair<std::string, std::string>> in_place;
  // Tensors whose last size the other arguments do not fix.
  std::vector<std::string> any_shape;
  bool takes_empty_tensors = true;
  // Each output element depends on one element of each input, and the reference holds for any values.
  bool is_formula = false;
};

// Call it to initialise a constant.
bool Register(const std::vector<Operator>& operators);

// By name.
const std::map<std::string, Operator>& Operators();

inline void Describe(Case& call, const std::string& name, aclDataType dtype, const Dims& shape) {
  Operators().at(name).Describe(call, dtype, shape);
}

}  // namespace foothill::test
