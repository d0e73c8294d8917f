// What tiling and inference functions are given. An index that names nothing gives null.
#pragma once

#include <deque>
#include <vector>

#include "../detail/operator_abi.h"
#include "../tiling/platform/platform_ascendc.h"
#include "tensors.h"

namespace gert {

// Inputs have two numberings. The Required, Optional and Dynamic calls go by position in the definition. In
// the other, each tensor of a list has a number, and an absent optional input keeps its own.
class OperatorContext {
 public:
  OperatorContext(const foothill::ascendc::OperatorSpec& op, const foothill::ascendc::TilingCall& call)
      : name_(op.name), inputs_(op.inputs, call.inputs), outputs_(op.outputs, call.outputs) {
    for (size_t i = 0; i < call.attributes.count; ++i) {
      const foothill::ascendc::AttributeValue& value = call.attributes[i];
      lists_.emplace_back(value.data, value.count);
      attributes_.values_.push_back(
          op.attributes[i].kind >= foothill::ascendc::AttributeKind::kInts ? &lists_.back() : value.data);
    }
  }
  OperatorContext(const OperatorContext&) = delete;
  OperatorContext& operator=(const OperatorContext&) = delete;

  const char* GetNodeName() const { return name_; }
  const char* GetNodeType() const { return name_; }
  size_t GetComputeNodeInputNum() const { return inputs_.numbered.size(); }
  size_t GetComputeNodeOutputNum() const { return outputs_.numbered.size(); }
  const RuntimeAttrs* GetAttrs() const { return &attributes_; }

  const Tensor* GetInputTensor(size_t index) const { return inputs_.Numbered(index); }
  const Tensor* GetRequiredInputTensor(size_t position) const { return inputs_.At(position, 0); }
  const Tensor* GetOptionalInputTensor(size_t position) const { return inputs_.At(position, 0); }
  const Tensor* GetDynamicInputTensor(size_t position, size_t member) const {
    return inputs_.At(position, member);
  }

  const CompileTimeTensorDesc* GetInputDesc(size_t index) const { return GetInputTensor(index); }
  const CompileTimeTensorDesc* GetRequiredInputDesc(size_t position) const { return inputs_.At(position, 0); }
  const CompileTimeTensorDesc* GetOptionalInputDesc(size_t position) const { return inputs_.At(position, 0); }
  const CompileTimeTensorDesc* GetDynamicInputDesc(size_t position, size_t member) const {
    return inputs_.At(position, member);
  }
  const CompileTimeTensorDesc* GetOutputDesc(size_t index) const { return outputs_.Numbered(index); }

 protected:
  struct Operands {
    Operands(foothill::ascendc::List<foothill::ascendc::OperandSpec> specs,
             foothill::ascendc::List<foothill::ascendc::List<foothill::ascendc::TensorFacts>> given)
        : defined(given.count) {
      for (size_t position = 0; position < given.count; ++position) {
        for (const foothill::ascendc::TensorFacts& facts : given[position]) {
          tensors.emplace_back(static_cast<ge::DataType>(facts.type), static_cast<ge::Format>(facts.format),
                               facts.data);
          for (const int64_t size : facts.shape) tensors.back().MutableStorageShape().AppendDim(size);
          defined[position].push_back(&tensors.back());
          numbered.push_back(&tensors.back());
        }
        if (given[position].count == 0 && specs[position].presence != foothill::ascendc::Presence::kList)
          numbered.push_back(nullptr);
      }
    }
    Tensor* Numbered(size_t index) const { return index < numbered.size() ? numbered[index] : nullptr; }
    Tensor* At(size_t position, size_t member) const {
      return position < defined.size() && member < defined[position].size() ? defined[position][member]
                                                                            : nullptr;
    }

    std::deque<Tensor> tensors;
    std::vector<std::vector<Tensor*>> defined;
    std::vector<Tensor*> numbered;
  };

  const char* name_;
  Operands inputs_;
  Operands outputs_;
  std::deque<ContinuousVector> lists_;
  RuntimeAttrs attributes_;
};

class TilingData {
 public:
  explicit TilingData(foothill::ascendc::TilingCall& call) : call_(call) {}
  void* GetData() const { return call_.data; }
  size_t GetCapacity() const { return foothill::ascendc::kTilingCapacity; }
  size_t GetDataSize() const { return call_.data_size; }
  void SetDataSize(size_t bytes) { call_.data_size = bytes; }
  template <class T>
  ge::graphStatus Append(const T& value) {
    if (call_.data_size > GetCapacity() || sizeof(T) > GetCapacity() - call_.data_size)
      return ge::GRAPH_FAILED;
    __builtin_memcpy(static_cast<char*>(call_.data) + call_.data_size, &value, sizeof(T));
    call_.data_size += sizeof(T);
    return ge::GRAPH_SUCCESS;
  }

 private:
  foothill::ascendc::TilingCall& call_;
};

// For the function that IMPL_OP_OPTILING's TilingParse names. It runs before each tiling.
class TilingParseContext {
 public:
  TilingParseContext(const char* name, void* info) : name_(name), info_(info) {}
  const char* GetNodeName() const { return name_; }
  fe::PlatFormInfos* GetPlatformInfo() const { return &platform_; }
  template <class T>
  T* GetCompiledInfo() const {
    return static_cast<T*>(info_);
  }

 private:
  const char* name_;
  void* info_;
  mutable fe::PlatFormInfos platform_;
};

class TilingContext : public OperatorContext {
 public:
  TilingContext(const foothill::ascendc::OperatorSpec& op, foothill::ascendc::TilingCall& call,
                const void* compile_info)
      : OperatorContext(op, call), call_(call), data_(call), compile_info_(compile_info) {}
  ~TilingContext() { call_.workspace_size = workspaces_[0]; }

  const StorageShape* GetInputShape(size_t index) const { return GetInputTensor(index); }
  const StorageShape* GetRequiredInputShape(size_t position) const { return inputs_.At(position, 0); }
  const StorageShape* GetOptionalInputShape(size_t position) const { return inputs_.At(position, 0); }
  const StorageShape* GetDynamicInputShape(size_t position, size_t member) const {
    return inputs_.At(position, member);
  }
  const StorageShape* GetOutputShape(size_t index) const { return outputs_.Numbered(index); }

  fe::PlatFormInfos* GetPlatformInfo() const { return &platform_; }
  template <class T = void>
  const T* GetCompileInfo() const {
    return static_cast<const T*>(compile_info_);
  }

  TilingData* GetRawTilingData() { return &data_; }
  template <class T>
  T* GetTilingData() {
    static_assert(sizeof(T) <= foothill::ascendc::kTilingCapacity, "a tiling has at most 64 KiB");
    data_.SetDataSize(sizeof(T));
    return static_cast<T*>(data_.GetData());
  }
  // The first is what the caller is told to allocate.
  size_t* GetWorkspaceSizes(size_t count) { return count <= kMostWorkspaces ? workspaces_ : nullptr; }

  ge::graphStatus SetBlockDim(uint32_t blocks) {
    call_.block_dim = blocks;
    return ge::GRAPH_SUCCESS;
  }
  uint32_t GetBlockDim() const { return static_cast<uint32_t>(call_.block_dim); }
  ge::graphStatus SetTilingKey(uint64_t key) {
    call_.key = key;
    return ge::GRAPH_SUCCESS;
  }
  uint64_t GetTilingKey() const { return call_.key; }

  // These steer the card's scheduler, and change no result.
  ge::graphStatus SetLocalMemorySize(uint32_t) { return ge::GRAPH_SUCCESS; }
  ge::graphStatus SetScheduleMode(uint32_t) { return ge::GRAPH_SUCCESS; }
  ge::graphStatus SetNeedAtomic(bool) { return ge::GRAPH_SUCCESS; }

 private:
  static constexpr size_t kMostWorkspaces = 16;

  foothill::ascendc::TilingCall& call_;
  TilingData data_;
  const void* compile_info_;
  size_t workspaces_[kMostWorkspaces] = {};
  mutable fe::PlatFormInfos platform_;
};

// Inference functions only have to compile: an aclnn caller brings the outputs.
class InferShapeContext : public OperatorContext {
 public:
  using OperatorContext::OperatorContext;
  const Shape* GetInputShape(size_t index) const { return ShapeOf(inputs_.Numbered(index)); }
  const Shape* GetRequiredInputShape(size_t position) const { return ShapeOf(inputs_.At(position, 0)); }
  const Shape* GetOptionalInputShape(size_t position) const { return ShapeOf(inputs_.At(position, 0)); }
  const Shape* GetDynamicInputShape(size_t position, size_t member) const {
    return ShapeOf(inputs_.At(position, member));
  }
  Shape* GetOutputShape(size_t index) { return ShapeOf(outputs_.Numbered(index)); }

 private:
  static Shape* ShapeOf(Tensor* tensor) {
    return tensor != nullptr ? &tensor->MutableStorageShape() : nullptr;
  }
};

class InferDataTypeContext : public OperatorContext {
 public:
  using OperatorContext::OperatorContext;
  ge::DataType GetInputDataType(size_t index) const { return TypeOf(inputs_.Numbered(index)); }
  ge::DataType GetRequiredInputDataType(size_t position) const { return TypeOf(inputs_.At(position, 0)); }
  ge::DataType GetOptionalInputDataType(size_t position) const { return TypeOf(inputs_.At(position, 0)); }
  ge::DataType GetDynamicInputDataType(size_t position, size_t member) const {
    return TypeOf(inputs_.At(position, member));
  }
  ge::DataType GetOutputDataType(size_t index) const { return TypeOf(outputs_.Numbered(index)); }
  ge::graphStatus SetOutputDataType(size_t index, ge::DataType type) {
    if (outputs_.Numbered(index) == nullptr) return ge::GRAPH_FAILED;
    outputs_.Numbered(index)->SetDataType(type);
    return ge::GRAPH_SUCCESS;
  }

 private:
  static ge::DataType TypeOf(const Tensor* tensor) {
    return tensor != nullptr ? tensor->GetDataType() : ge::DT_UNDEFINED;
  }
};

}  // namespace gert
