#include "support/case.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>
#include <sstream>
#include <stdexcept>

namespace foothill::test {
TensorSpec Case::ChooseLayout(const Argument& argument, aclDataType dtype, const Dims& shape) {
  for (const auto& [name, layout] : options_.layouts) {
    if (name == argument.name) return {dtype, shape, layout.strides, layout.offset, layout.format};
  }
  TensorSpec spec{dtype, shape, DenseStrides(shape)};
  if (!options_.random_layouts) return spec;
  spec.offset = Pick<int64_t>({0, 0, 1, 4, 13});
  if (shape.empty() || keep_contiguous_) return spec;

  std::vector<int> order(shape.size());
  std::iota(order.begin(), order.end(), 0);
  if (Draw(0, 3) == 0) std::shuffle(order.begin(), order.end(), random_);
  Dims padded = shape;
  const auto some_dim = [&] { return Draw(0, std::ssize(shape) - 1); };
  if (Draw(0, 3) == 0) padded[some_dim()] += Draw(1, 5);
  spec.strides = DenseStrides(padded, order);

  const int64_t oddity = Draw(0, 11);
  const bool shares_memory = std::any_of(options_.in_place.begin(), options_.in_place.end(),
                                         [&](const auto& pair) { return pair.second == argument.name; });
  if (oddity == 0)
    std::for_each(spec.strides.begin(), spec.strides.end(), [](int64_t& stride) { stride *= 2; });
  if (oddity == 1) spec.strides[some_dim()] *= -1;
  if (oddity == 2 && argument.role == Argument::Role::kInput && !shares_memory) spec.strides[some_dim()] = 0;
  for (size_t dim = 0; dim < shape.size(); ++dim) {
    if (shape[dim] == 1 && Draw(0, 1) == 0) spec.strides[dim] = Draw(0, 1000);
  }
  return spec;
}

Argument& Case::AddTensor(const std::string& name, Argument::Role role, aclDataType dtype, const Dims& shape,
                          Interval values) {
  Argument& argument = arguments_.emplace_back();
  argument.name = name;
  argument.role = role;
  for (const auto& [output, input] : options_.in_place) {
    if (output != name) continue;
    argument.tensor = std::make_unique<Tensor>((*this)[input].tensor.get());
    return argument;
  }

  const Memory guarded = Pick({Memory::kEndsAtGuard, Memory::kEndsAtGuard, Memory::kStartsAtGuard});
  argument.tensor = std::make_unique<Tensor>(ChooseLayout(argument, dtype, shape),
                                             options_.on_device ? Memory::kDevice : guarded);
  const Buffer& buffer = argument.tensor->buffer();
  // All ones is NaN in every float type, so stray reads and missing writes both show.
  std::memset(buffer.data(), 0xFF, buffer.size());
  if (role != Argument::Role::kOutput) Fill(*argument.tensor, values);
  return argument;
}

void Case::Fill(const Tensor& tensor, Interval values) {
  if (IsUnsigned(tensor.dtype())) values.lowest = std::max(values.lowest, 0.0);
  if (tensor.dtype() == ACL_BOOL) values = {0, 1};
  // Large dense tensors repeat a prime number of values, which is quicker and lines up with no shape.
  constexpr int64_t kPeriod = 262147;
  const bool is_one_element =
      std::ranges::all_of(tensor.spec().strides, [](int64_t stride) { return stride == 0; });
  const int64_t count = is_one_element ? std::min<int64_t>(tensor.count(), 1) : tensor.count();
  const int64_t size = SizeOf(tensor.dtype());
  const bool repeats = count > kPeriod && tensor.spec().strides == DenseStrides(tensor.spec().shape);
  const bool is_complex = tensor.dtype() == ACL_COMPLEX64 || tensor.dtype() == ACL_COMPLEX128;
  for (int64_t i = 0; i < (repeats ? kPeriod : count); ++i) {
    if (is_complex || (values.or_any_bits && !options_.plain && random_() % 2 == 0)) {
      const Bits high = random_();
      tensor.SetBits(i, high << 64 | random_());
    } else {
      tensor.Set(i, values.lowest +
                        static_cast<double>(random_() >> 11) * 0x1p-53 * (values.highest - values.lowest));
    }
  }
  for (int64_t i = kPeriod; repeats && i < count; i += kPeriod)
    std::memcpy(tensor.AddressOf(i), tensor.AddressOf(0), std::min(kPeriod, count - i) * size);
}

Argument& Case::Input(const std::string& name, aclDataType dtype, const Dims& shape, Interval values) {
  return AddTensor(name, Argument::Role::kInput, dtype, shape, values);
}

Argument& Case::Output(const std::string& name, aclDataType dtype, const Dims& shape) {
  return AddTensor(name, Argument::Role::kOutput, dtype, shape, {});
}

Argument& Case::Updated(const std::string& name, aclDataType dtype, const Dims& shape, Interval values) {
  return AddTensor(name, Argument::Role::kUpdated, dtype, shape, values);
}

Argument& Case::Optional(Argument& argument) {
  argument.required = false;
  const bool listed = std::count(options_.absent.begin(), options_.absent.end(), argument.name) > 0;
  if (listed || (options_.random_absences && Draw(0, 3) == 0)) argument.tensor = nullptr;
  return argument;
}

Argument& Case::List(const char* name, std::vector<Argument*> members) {
  for (Argument* member : members) member->is_member = true;
  return arguments_.emplace_back(Argument{.name = name, .kind = Kind::kList, .members = std::move(members)});
}

Argument& Case::Scalar(const char* name, double value, aclDataType dtype) {
  uint64_t element = 0;
  Encode(dtype, value, &element);
  return arguments_.emplace_back(Argument{.name = name,
                                          .kind = Kind::kScalar,
                                          .number = {.real = Rounded(dtype, value)},
                                          .value = {aclCreateScalar(&element, dtype), aclDestroyScalar}});
}

Argument& Case::Integer(const char* name, int64_t value) {
  return arguments_.emplace_back(
      Argument{.name = name, .kind = Kind::kInteger, .number = {.integer = value}});
}

Argument& Case::IntArray(const char* name, const Dims& values) {
  return arguments_.emplace_back(
      Argument{.name = name,
               .kind = Kind::kIntArray,
               .entries = values,
               .value = {aclCreateIntArray(values.data(), values.size()), aclDestroyIntArray},
               .handle_entries = values});
}

Argument& Case::FloatArray(const char* name, const std::vector<float>& values) {
  return arguments_.emplace_back(
      Argument{.name = name,
               .kind = Kind::kFloatArray,
               .value = {aclCreateFloatArray(values.data(), values.size()), aclDestroyFloatArray}});
}

Argument& Case::Text(const char* name, const char* literal) {
  return arguments_.emplace_back(Argument{.name = name, .kind = Kind::kText, .number = {literal}});
}

Argument& Case::MaskOf(const char* name, const std::vector<const Argument*>& outputs) {
  std::array<bool, 8> mask{};
  for (size_t i = 0; i < outputs.size(); ++i) mask.at(i) = static_cast<bool>(*outputs[i]);
  return arguments_.emplace_back(
      Argument{.name = name,
               .kind = Kind::kBoolArray,
               .value = {aclCreateBoolArray(mask.data(), outputs.size()), aclDestroyBoolArray}});
}

void Case::Call(std::vector<Passed> arguments) {
  bool fits = arguments.size() == phases().parameters.size();
  for (size_t i = 0; fits && i < arguments.size(); ++i)
    fits = arguments[i].argument == nullptr || arguments[i].argument->kind == phases().parameters[i];
  if (!fits) throw std::logic_error("the arguments do not fit the prototype of " + phases().name);
  passed_ = std::move(arguments);
  values_.resize(passed_.size());
}

aclnnStatus Case::Plan(uint64_t* size, aclOpExecutor** executor) const {
  for (size_t i = 0; i < passed_.size(); ++i)
    values_[i] = passed_[i].argument != nullptr ? passed_[i].argument->Pass() : passed_[i].value;
  return phases().plan(values_.data(), size, executor);
}

Dims Case::Setting(const char* name, const Dims& drawn) const {
  const auto setting = options_.settings.find(name);
  return setting != options_.settings.end() ? setting->second : drawn;
}

Argument& Case::operator[](const std::string& name) {
  for (Argument& argument : arguments_) {
    if (argument.name == name) return argument;
  }
  throw std::logic_error("the case has no argument called " + name);
}

void Case::ForEachBuffer(void (Buffer::*action)() const) const {
  for (const Argument& argument : arguments_) {
    if (argument) (argument.tensor->buffer().*action)();
  }
}

std::string Case::Describe() const {
  std::ostringstream text;
  text << phases().name << ", seed " << options_.seed;
  for (const Argument& argument : arguments_) {
    if (argument.kind == Kind::kInteger) text << "\n  " << argument.name << ": " << argument.number.integer;
    if (argument.kind == Kind::kScalar) text << "\n  " << argument.name << ": " << argument.number.real;
    if (argument.kind == Kind::kIntArray) text << "\n  " << argument.name << ": " << ToText(argument.entries);
    if (!argument) continue;
    const TensorSpec& spec = argument.tensor->spec();
    text << "\n  " << argument.name << ": dtype " << spec.dtype << ", shape " << ToText(spec.shape)
         << ", strides " << ToText(spec.strides) << ", offset " << spec.offset;
  }
  return text.str();
}

void Case::ComputeReference() {
  for (Argument& argument : arguments_) argument.ForgetExpectations();
  reference_();
}

std::string Case::FirstMismatch() const {
  for (const Argument& argument : arguments_) {
    if (std::string mismatch = argument.FirstMismatch(); !mismatch.empty()) return mismatch;
  }
  return "";
}

}  // namespace foothill::test
