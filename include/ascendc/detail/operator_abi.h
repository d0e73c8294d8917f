// What an operator project's library and libfoothill_ascendc.so say to each other. Installed packages depend
// on every number and layout. Their hosts are C++11 with the old string ABI, so no standard type is here.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../../aclnn/acl_meta.h"

namespace foothill {
namespace ascendc {

template <class T>
struct List {
  const T* begin() const { return items; }
  const T* end() const { return items + count; }
  const T& operator[](size_t index) const { return items[index]; }

  const T* items;
  size_t count;
};

// ---- The definitions

enum class Presence : int32_t { kRequired, kOptional, kList };
enum class Strides : int32_t { kMustBeDense, kMadeDense, kIgnored };
enum class AttributeKind : int32_t { kUnset, kInt, kFloat, kBool, kText, kInts, kFloats, kBools };

struct OperandSpec {
  const char* name;
  List<int32_t> types;  // Entry i of every operand makes one combination.
  List<int32_t> formats;
  Presence presence;
  Strides strides;
  bool is_read_by_tiling;
  bool is_filled;  // with `fill`, before the kernel
  double fill;
};

struct AttributeSpec {
  const char* name;
  AttributeKind kind;
  bool is_optional;
};

struct TilingCall;

struct OperatorSpec {
  const char* name;
  const char* file;
  int32_t line;
  List<OperandSpec> inputs;
  List<OperandSpec> outputs;
  List<AttributeSpec> attributes;
  const void* definition;
  uint32_t (*tile)(const void* definition, TilingCall* call);  // Null if there is no tiling function.
};

// A field of a struct from BEGIN_TILING_DATA_DEF.
struct TilingField {
  const char* owner;
  const char* file;
  const char* type;
  const char* name;
  size_t count;  // 0 unless it is an array
};

// One REGISTER_TILING_DATA_CLASS. The fields of a nested struct come before the field that holds it.
struct TilingSpec {
  const char* op;
  const char* name;
  List<TilingField> fields;
};

struct ProjectSpec {
  List<OperatorSpec> operators;
  List<TilingSpec> tilings;
};

// ---- A call of the tiling function

constexpr size_t kTilingCapacity = 64 << 10;

struct TensorFacts {
  int32_t type;
  int32_t format;
  List<int64_t> shape;
  const void* data;  // Null unless the tiling reads it.
};

// Elements of the kind's own type: int64_t, float, bool or char. Null data stands for the default.
struct AttributeValue {
  const void* data;
  size_t count;
};

struct TilingCall {
  // For each operand: no tensor, one, or a list's.
  List<List<TensorFacts>> inputs;
  List<List<TensorFacts>> outputs;
  List<AttributeValue> attributes;
  void* data;  // kTilingCapacity zeroed bytes

  uint64_t data_size;
  uint64_t key;
  uint64_t block_dim;
  uint64_t workspace_size;
};

// ---- The generated aclnn pair

// One build of a kernel. False if it has no instance for the key. With null addresses it only answers that.
using KernelEntry = bool (*)(uint8_t* const* addresses, uint64_t key);

struct GeneratedOperator {
  const char* call;  // "aclnnAddCustom"
  const char* name;
  const char* kernel_name;
  const ProjectSpec* (*describe)();
  const KernelEntry* kernels;  // One for each combination.
};

// A parameter of phase one; its kind says which member counts.
struct CallArgument {
  const void* pointer;
  int64_t integer;
  double real;
};

#pragma GCC visibility push(default)
aclnnStatus PlanProjectOperator(const GeneratedOperator& op, const CallArgument* arguments,
                                uint64_t* workspace_size, aclOpExecutor** executor) noexcept;
aclnnStatus LaunchProjectOperator(const GeneratedOperator& op, void* workspace, uint64_t workspace_size,
                                  aclOpExecutor* executor, aclrtStream stream) noexcept;
#pragma GCC visibility pop

}  // namespace ascendc
}  // namespace foothill

// Every project's library defines it; see registry.h.
extern "C" __attribute__((visibility("default"))) const foothill::ascendc::ProjectSpec*
foothillDescribeProject();
