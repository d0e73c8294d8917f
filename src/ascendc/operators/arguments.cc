#include "ascendc/operators/arguments.h"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "ascendc/operand_names.h"

namespace foothill::ascendc {
namespace {

GivenOperand TakeOperand(Planner& planner, const OperandSpec& spec, bool is_written, const void* handle) {
  GivenOperand operand{&spec, is_written};
  if (spec.presence == Presence::kList) {
    const auto* list = static_cast<const aclTensorList*>(handle);
    operand.tensors = is_written ? planner.OutputList(spec.name, list) : planner.InputList(spec.name, list);
  } else if (handle != nullptr || spec.presence == Presence::kRequired) {
    const auto* tensor = static_cast<const aclTensor*>(handle);
    operand.tensors = {is_written ? planner.Output(spec.name, tensor) : planner.Input(spec.name, tensor)};
  }
  for (const Tensor& tensor : operand.tensors) {
    RequireRank({tensor}, 0, kMaxRank);
    RequireSameDType({tensor}, operand.tensors[0]);
  }
  return operand;
}

template <class T, class Values>
GivenAttribute Holding(const Values& values) {
  GivenAttribute attribute{std::vector<int64_t>(values.size() + 1), values.size()};
  std::copy(values.begin(), values.end(), reinterpret_cast<T*>(attribute.words.data()));
  return attribute;
}

GivenAttribute TakeAttribute(const AttributeSpec& spec, const CallArgument& argument) {
  if (spec.kind >= AttributeKind::kText && argument.pointer == nullptr) {
    Check(spec.is_optional, ACLNN_ERR_PARAM_NULLPTR, spec.name, " is null");
    return {};
  }
  switch (spec.kind) {
    // clang-format off
    case AttributeKind::kFloat: return Holding<float>(std::array{argument.real});
    case AttributeKind::kText: return Holding<char>(std::string_view(static_cast<const char*>(argument.pointer)));
    case AttributeKind::kInts: return Holding<int64_t>(handles::Find<IntArray>(spec.name, argument.pointer)->values);
    case AttributeKind::kFloats: return Holding<float>(handles::Find<FloatArray>(spec.name, argument.pointer)->values);
    case AttributeKind::kBools: return Holding<bool>(handles::Find<BoolArray>(spec.name, argument.pointer)->values);
    default: return Holding<int64_t>(std::array{argument.integer});
      // clang-format on
  }
}

// Clients tag ordinary tensors by their rank, so one plain format serves for another.
bool Fits(aclFormat given, aclFormat defined) {
  return given == defined ||
         (IsPlainFormat(given) && (IsPlainFormat(defined) || FormatName(defined) == nullptr));
}

// Keeps the combinations whose entry in `entries` fits. `earlier` are the operands that have narrowed them.
template <class Value, class Entry, class Fit>
void Narrow(std::vector<size_t>& combinations, const Tensor& tensor, const char* property, Value value,
            const Entry& entry, const Fit& fits, std::string& earlier) {
  std::vector<size_t> kept;
  std::vector<Value> allowed;
  for (const size_t combination : combinations) {
    const Value defined = entry(combination);
    if (fits(value, defined)) kept.push_back(combination);
    if (std::count(allowed.begin(), allowed.end(), defined) == 0) allowed.push_back(defined);
  }
  if (kept.empty()) {
    std::string choices;
    for (size_t i = 0; i < allowed.size(); ++i)
      choices += Concat(i == 0 ? "" : i + 1 < allowed.size() ? ", " : " or ", allowed[i]);
    Reject(tensor.name(), " has ", property, " ", value, ", but must be ", choices, earlier);
  }
  if (kept.size() < combinations.size())
    earlier += Concat(earlier.empty() ? " when " : " and ", tensor.name(), " is ", value);
  combinations = kept;
}

}  // namespace

OperatorArguments::OperatorArguments(Planner& planner, const OperatorSpec& op,
                                     const CallArgument* arguments) {
  for (const OperandSpec& input : op.inputs) {
    operands.push_back(
        TakeOperand(planner, input, FindOperand(input.name, op.outputs) >= 0, arguments++->pointer));
  }
  for (const AttributeSpec& attribute : op.attributes)
    attributes.push_back(TakeAttribute(attribute, *arguments++));
  for (const OperandSpec& output : op.outputs) {
    const int input = FindOperand(output.name, op.inputs);
    operands.push_back(input >= 0 ? GivenOperand{&output, true, operands[input].tensors, input}
                                  : TakeOperand(planner, output, true, arguments++->pointer));
  }
}

size_t OperatorArguments::ChooseCombination() const {
  std::vector<size_t> combinations(operands[0].spec->types.count);
  std::iota(combinations.begin(), combinations.end(), 0);
  std::string earlier;
  for (const GivenOperand& operand : operands) {
    const OperandSpec& spec = *operand.spec;
    for (const Tensor& tensor : operand.tensors) {
      Narrow(
          combinations, tensor, "dtype", tensor.dtype(),
          [&](size_t i) { return static_cast<aclDataType>(spec.types[i]); }, std::equal_to(), earlier);
      Narrow(
          combinations, tensor, "format", tensor.format(), [&](size_t i) { return FormatIn(spec, i); }, Fits,
          earlier);
    }
  }
  const auto exact_formats = [&](size_t combination) {
    return std::count_if(operands.begin(), operands.end(), [&](const GivenOperand& operand) {
      return !operand.tensors.empty() && operand.tensors[0].format() == FormatIn(*operand.spec, combination);
    });
  };
  return *std::max_element(combinations.begin(), combinations.end(),
                           [&](size_t a, size_t b) { return exact_formats(a) < exact_formats(b); });
}

std::string OperatorArguments::DescribeTensors() const {
  std::string text;
  for (const GivenOperand& operand : operands) {
    if (operand.same_as >= 0) continue;
    for (const Tensor& tensor : operand.tensors)
      text += Concat(text.empty() ? "" : ", ", tensor.name(), " ", tensor.dtype(), tensor.shape());
  }
  return text;
}

}  // namespace foothill::ascendc
