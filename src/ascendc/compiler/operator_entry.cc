#include "operator_entry.h"

#include "kernels.h"

namespace foothill::rewriter {
namespace {

[[noreturn]] void RefuseName(const Source& source, const std::vector<Kernel>& defined,
                             const OperatorKernel& wanted) {
  tools::Words others;
  for (const Kernel& kernel : defined)
    others.push_back(Join(source.At(kernel.open - 1), " (", source.PlaceOf(kernel.open), ")"));
  tools::Fail(wanted.file, ": error: the operator's kernel must be a __global__ function named ", wanted.name,
              ", but ", others.empty() ? "there is no kernel" : "there is only ",
              tools::Separated(others, ", "));
}

}  // namespace

void AddOperatorEntry(Source& source, const OperatorKernel& wanted) {
  std::vector<Kernel> defined = FindKernels(source);
  std::erase_if(defined, [](const Kernel& kernel) { return kernel.body_end < 0; });
  const auto kernel = std::find_if(defined.begin(), defined.end(),
                                   [&](const Kernel& one) { return source.At(one.open - 1) == wanted.name; });
  if (kernel == defined.end()) RefuseName(source, defined, wanted);
  const size_t count = source.Parameters(kernel->open).size();
  if (count != wanted.parameters.size()) {
    source.Refuse(kernel->open, Join("kernel ", wanted.name, " takes ", std::to_string(count),
                                     " parameters, but must take ", std::to_string(wanted.parameters.size()),
                                     ": ", tools::Separated(wanted.parameters, ", ")));
  }

  tools::Words addresses;
  for (size_t i = 0; i < count; ++i)
    addresses.push_back(Join("::foothill::ascendc::GmAddress{foothill_addresses[", std::to_string(i), "]}"));
  const auto call = [&](const std::string& function) {
    return Join("if (foothill_addresses != nullptr) ", function, "(", tools::Separated(addresses, ", "),
                ");");
  };
  std::string body = call(wanted.name) + " return true;";
  if (kernel->is_template) {
    if (!source.Mentions("FoothillTemplateChoices", 0, source.size()))
      source.Refuse(kernel->open, Join("kernel ", wanted.name,
                                       " is a template, but no ASCENDC_TPL_SEL lists its arguments"));
    body = Join(
        "return ::foothill::ascendc::WithChosenArguments<FoothillTemplateParameters, "
        "FoothillTemplateChoices>(foothill_key, [&](auto... foothill_values) { ",
        call(wanted.name + "<decltype(foothill_values)::value...>"), " });");
  }
  source.AddLine(
      kernel->open,
      Join("extern \"C\" bool ", wanted.entry,
           "(uint8_t* const* foothill_addresses, [[maybe_unused]] uint64_t foothill_key) { ", body, " }"));
}

}  // namespace foothill::rewriter
