// The operators of one project's library, turned into the plain values of operator_abi.h.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "../register/op_def.h"
#include "tiling_fields.h"

namespace foothill {
namespace ascendc {

template <class T>
List<T> ListOf(const std::vector<T>& values) {
  return {values.data(), values.size()};
}

struct OperatorRegistration {
  static std::vector<OperatorRegistration>& All() {
    static std::vector<OperatorRegistration> all;
    return all;
  }
  static bool Add(const OperatorRegistration& registration) {
    All().push_back(registration);
    return true;
  }

  const char* name;
  const char* file;
  int line;
  ops::OpDef* (*make)();
};

// Functions that IMPL_OP registers apart from the operator's class.
class Implementation {
 public:
  static Implementation& Of(const char* op) {
    static std::map<std::string, Implementation> all;
    return all[op];
  }

  Implementation& Tiling(ops::TilingFunction function, size_t /*capacity*/ = 0) {
    tiling_ = function;
    return *this;
  }
  template <class Info>
  Implementation& TilingParse(ge::graphStatus (*function)(gert::TilingParseContext*)) {
    make_info_ = []() -> std::shared_ptr<void> { return std::make_shared<Info>(); };
    parse_ = function;
    return *this;
  }
  Implementation& TilingInputsDataDependency(const std::vector<int32_t>& positions) {
    read_inputs_ = positions;
    return *this;
  }
  Implementation& InputsDataDependency(const std::vector<int32_t>&) { return *this; }
  Implementation& InferShape(ops::InferShapeFunction) { return *this; }
  Implementation& InferDataType(ops::InferDataTypeFunction) { return *this; }

 private:
  friend class DescribedOperator;
  ops::TilingFunction tiling_ = nullptr;
  std::shared_ptr<void> (*make_info_)() = nullptr;
  ge::graphStatus (*parse_)(gert::TilingParseContext*) = nullptr;
  std::vector<int32_t> read_inputs_;
};

class DescribedOperator {
 public:
  explicit DescribedOperator(const OperatorRegistration& registration)
      : definition_(registration.make()), implementation_(Implementation::Of(registration.name)) {
    const ops::OpAICoreDef& core = definition_->core_;
    if (core.tiling_ != nullptr) implementation_.tiling_ = core.tiling_;
    inputs_ = Describe(definition_->inputs_, core.config_.inputs_);
    outputs_ = Describe(definition_->outputs_, core.config_.outputs_);
    for (const int32_t position : implementation_.read_inputs_) inputs_.at(position).is_read_by_tiling = true;
    for (const ops::OpAttrDef& attribute : definition_->attributes_)
      attributes_.push_back(
          {attribute.name_.c_str(), attribute.kind_, attribute.is_optional_ || attribute.has_default_});
    spec_ = {registration.name,
             registration.file,
             registration.line,
             ListOf(inputs_),
             ListOf(outputs_),
             ListOf(attributes_),
             this,
             implementation_.tiling_ != nullptr ? &Tile : nullptr};
  }

  const OperatorSpec& spec() const { return spec_; }

 private:
  static std::vector<OperandSpec> Describe(const std::deque<ops::OpParamDef>& operands,
                                           const std::deque<ops::OpParamDef>& for_this_chip) {
    std::vector<OperandSpec> specs;
    for (const ops::OpParamDef& general : operands) {
      const ops::OpParamDef* operand = &general;
      for (const ops::OpParamDef& special : for_this_chip) {
        if (special.name_ == general.name_) operand = &special;
      }
      specs.push_back(operand->spec_);
      specs.back().name = operand->name_.c_str();
      specs.back().types = ListOf(operand->types_);
      specs.back().formats = ListOf(operand->formats_);
    }
    return specs;
  }

  static uint32_t Tile(const void* definition, TilingCall* call) {
    const auto& self = *static_cast<const DescribedOperator*>(definition);
    std::vector<AttributeValue> values(call->attributes.begin(), call->attributes.end());
    for (size_t i = 0; i < values.size(); ++i) {
      const ops::OpAttrDef& attribute = self.definition_->attributes_[i];
      if (values[i].data == nullptr) values[i] = {attribute.default_.data(), attribute.default_count_};
    }
    call->attributes = ListOf(values);

    const Implementation& functions = self.implementation_;
    std::shared_ptr<void> info;
    if (functions.parse_ != nullptr) {
      info = functions.make_info_();
      gert::TilingParseContext parsing(self.spec_.name, info.get());
      if (const ge::graphStatus status = functions.parse_(&parsing)) return status;
    }
    gert::TilingContext context(self.spec_, *call, info.get());
    return functions.tiling_(&context);
  }

  std::unique_ptr<ops::OpDef> definition_;
  Implementation implementation_;
  std::vector<OperandSpec> inputs_;
  std::vector<OperandSpec> outputs_;
  std::vector<AttributeSpec> attributes_;
  OperatorSpec spec_;
};

class DescribedProject {
 public:
  DescribedProject() {
    for (const OperatorRegistration& registration : OperatorRegistration::All()) {
      operators_.emplace_back(registration);
      operator_specs_.push_back(operators_.back().spec());
    }
    for (const TilingRegistration& registration : TilingRegistration::All()) {
      fields_.emplace_back();
      NotedFields() = &fields_.back();
      registration.construct();
      NotedFields() = nullptr;
      tiling_specs_.push_back({registration.op, registration.name, ListOf(fields_.back())});
    }
    spec = {ListOf(operator_specs_), ListOf(tiling_specs_)};
  }

  ProjectSpec spec;

 private:
  std::deque<DescribedOperator> operators_;
  std::deque<std::vector<TilingField>> fields_;
  std::vector<OperatorSpec> operator_specs_;
  std::vector<TilingSpec> tiling_specs_;
};

}  // namespace ascendc
}  // namespace foothill

// Never destroyed: streams may still be running at exit.
extern "C" __attribute__((used)) inline const foothill::ascendc::ProjectSpec* foothillDescribeProject() {
  static const auto* const project = new foothill::ascendc::DescribedProject;
  return &project->spec;
}
