// ops::OpDef, the definition of an operator, and its builders.
#pragma once

#include <cstring>
#include <deque>
#include <string>
#include <vector>

#include "contexts.h"

namespace foothill {
namespace ascendc {

class DescribedOperator;

// The builder with that name, which is added if it is new.
template <class Builder>
Builder& Named(std::deque<Builder>& builders, const char* name) {
  for (Builder& builder : builders) {
    if (builder.name() == name) return builder;
  }
  builders.emplace_back(name);
  return builders.back();
}

}  // namespace ascendc
}  // namespace foothill

namespace ops {

enum Option { IGNORE, OPTIONAL, REQUIRED, DYNAMIC };

using TilingFunction = ge::graphStatus (*)(gert::TilingContext*);
using InferShapeFunction = ge::graphStatus (*)(gert::InferShapeContext*);
using InferDataTypeFunction = ge::graphStatus (*)(gert::InferDataTypeContext*);

class OpParamDef {
 public:
  explicit OpParamDef(const char* name) : name_(name) {}
  const std::string& name() const { return name_; }

  OpParamDef& ParamType(Option option) {
    using foothill::ascendc::Presence;
    spec_.presence = option == DYNAMIC    ? Presence::kList
                     : option == REQUIRED ? Presence::kRequired
                                          : Presence::kOptional;
    return *this;
  }
  OpParamDef& DataType(const std::vector<ge::DataType>& types) {
    types_.assign(types.begin(), types.end());
    return *this;
  }
  OpParamDef& Format(const std::vector<ge::Format>& formats) {
    formats_.assign(formats.begin(), formats.end());
    return *this;
  }
  // It serves graphs, whose shapes may be unknown.
  OpParamDef& UnknownShapeFormat(const std::vector<ge::Format>&) { return *this; }
  OpParamDef& AutoContiguous() {
    spec_.strides = foothill::ascendc::Strides::kMadeDense;
    return *this;
  }
  OpParamDef& IgnoreContiguous() {
    spec_.strides = foothill::ascendc::Strides::kIgnored;
    return *this;
  }
  OpParamDef& ValueDepend(Option option, int /*scope*/ = 0) {
    spec_.is_read_by_tiling = option != IGNORE;
    return *this;
  }
  OpParamDef& InitValue(uint64_t value) {
    spec_.is_filled = true;
    spec_.fill = static_cast<double>(value);
    return *this;
  }

 private:
  friend class foothill::ascendc::DescribedOperator;
  std::string name_;
  std::vector<int32_t> types_;
  std::vector<int32_t> formats_;
  foothill::ascendc::OperandSpec spec_ = {};
};

enum DependScope { ALL, TILING };

class OpAttrDef {
  using Kind = foothill::ascendc::AttributeKind;

 public:
  explicit OpAttrDef(const char* name) : name_(name) {}
  const std::string& name() const { return name_; }

  OpAttrDef& AttrType(Option option) {
    is_optional_ = option != REQUIRED;
    return *this;
  }
  // Callers always pass numbers, so only the defaults of text and lists are ever used.
  OpAttrDef& Int(int64_t = 0) { return Is(Kind::kInt); }
  OpAttrDef& Float(float = 0) { return Is(Kind::kFloat); }
  OpAttrDef& Bool(bool = false) { return Is(Kind::kBool); }
  OpAttrDef& String() { return Is(Kind::kText); }
  OpAttrDef& String(const char* fallback) { return Is<char>(Kind::kText, std::string(fallback)); }
  OpAttrDef& ListInt() { return Is(Kind::kInts); }
  OpAttrDef& ListInt(const std::vector<int64_t>& fallback) { return Is<int64_t>(Kind::kInts, fallback); }
  OpAttrDef& ListFloat() { return Is(Kind::kFloats); }
  OpAttrDef& ListFloat(const std::vector<float>& fallback) { return Is<float>(Kind::kFloats, fallback); }
  OpAttrDef& ListBool() { return Is(Kind::kBools); }
  OpAttrDef& ListBool(const std::vector<bool>& fallback) { return Is<bool>(Kind::kBools, fallback); }

 private:
  friend class foothill::ascendc::DescribedOperator;

  OpAttrDef& Is(Kind kind) {
    kind_ = kind;
    return *this;
  }
  template <class T, class Values>
  OpAttrDef& Is(Kind kind, const Values& fallback) {
    has_default_ = true;
    default_count_ = fallback.size();
    default_.assign(fallback.size() + 1, 0);
    for (size_t i = 0; i < fallback.size(); ++i) {
      const T value = fallback[i];
      std::memcpy(reinterpret_cast<char*>(default_.data()) + i * sizeof(T), &value, sizeof(T));
    }
    return Is(kind);
  }

  std::string name_;
  Kind kind_ = Kind::kUnset;
  bool is_optional_ = false;
  bool has_default_ = false;
  std::vector<int64_t> default_ = {0};  // Room for elements of any kind, and then zeros.
  size_t default_count_ = 0;
};

// Only a chip's own operand lists matter here; the flags steer the card's compiler.
class OpAICoreConfig {
 public:
  OpAICoreConfig() = default;
  explicit OpAICoreConfig(const char* /*unit*/) {}
  OpParamDef& Input(const char* name) { return foothill::ascendc::Named(inputs_, name); }
  OpParamDef& Output(const char* name) { return foothill::ascendc::Named(outputs_, name); }
  OpAICoreConfig& DynamicCompileStaticFlag(bool) { return *this; }
  OpAICoreConfig& DynamicFormatFlag(bool) { return *this; }
  OpAICoreConfig& DynamicRankSupportFlag(bool) { return *this; }
  OpAICoreConfig& DynamicShapeSupportFlag(bool) { return *this; }
  OpAICoreConfig& NeedCheckSupportFlag(bool) { return *this; }
  OpAICoreConfig& PrecisionReduceFlag(bool) { return *this; }
  OpAICoreConfig& ExtendCfgInfo(const char* /*key*/, const char* /*value*/) { return *this; }

 private:
  friend class foothill::ascendc::DescribedOperator;
  std::deque<OpParamDef> inputs_;
  std::deque<OpParamDef> outputs_;
};

class OpAICoreDef {
 public:
  OpAICoreDef& SetTiling(TilingFunction function) {
    tiling_ = function;
    return *this;
  }
  OpAICoreDef& AddConfig(const char* unit, const OpAICoreConfig& config = OpAICoreConfig()) {
    if (std::strcmp(unit, "ascend910b") == 0) config_ = config;
    return *this;
  }

 private:
  friend class foothill::ascendc::DescribedOperator;
  TilingFunction tiling_ = nullptr;
  OpAICoreConfig config_;
};

class OpDef {
 public:
  explicit OpDef(const char* /*name*/) {}
  virtual ~OpDef() = default;

  OpParamDef& Input(const char* name) { return foothill::ascendc::Named(inputs_, name); }
  OpParamDef& Output(const char* name) { return foothill::ascendc::Named(outputs_, name); }
  OpAttrDef& Attr(const char* name) { return foothill::ascendc::Named(attributes_, name); }
  OpAICoreDef& AICore() { return core_; }
  OpDef& SetInferShape(InferShapeFunction) { return *this; }
  OpDef& SetInferDataType(InferDataTypeFunction) { return *this; }

 private:
  friend class foothill::ascendc::DescribedOperator;
  std::deque<OpParamDef> inputs_;
  std::deque<OpParamDef> outputs_;
  std::deque<OpAttrDef> attributes_;
  OpAICoreDef core_;
};

}  // namespace ops
