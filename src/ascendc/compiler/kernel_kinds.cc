#include "kernel_kinds.h"

#include <cctype>
#include <set>

namespace foothill::rewriter {
namespace {

// A list of parameters without their defaults, and the arguments that pass them on.
struct Forwarded {
  std::string parameters;
  std::string arguments;
};

Forwarded Forward(const Source& source, int64_t open) {
  tools::Words parameters;
  tools::Words arguments;
  for (auto [begin, end] : source.Parameters(open)) {
    for (int64_t i = end; i-- > begin + 1;) {
      if (source.At(i) == "=" || (source.At(i) == "__attribute__" && source.IsWordAt(i - 1))) end = i;
    }
    if (source.At(end - 1) == "]")
      source.Refuse(begin, "a kernel that is compiled for both kinds of core cannot take an array");
    const bool is_named = end - begin > 1 && source.IsWordAt(end - 1) && source.At(end - 2) != "::";
    parameters.push_back(source.Spelled(begin, end));
    arguments.push_back(is_named ? Join(source.At(end - 1), source.At(end - 2) == "." ? "..." : "") : "{}");
  }
  return {tools::Separated(parameters, ", "), tools::Separated(arguments, ", ")};
}

std::set<std::string_view> NamesOf(const Source& source) {
  std::set<std::string_view> names;
  for (const Kernel& kernel : FindKernels(source)) {
    if (kernel.body_end >= 0) names.insert(source.At(kernel.open - 1));
  }
  return names;
}

void AddEntry(Source& source, const Kernel& kernel, std::string_view tag, bool is_cube_side) {
  if (kernel.is_local && !source.Mentions("static", kernel.start, kernel.open))
    source.Refuse(
        kernel.open,
        "a kernel that is compiled for both kinds of core cannot be in an unnamed namespace; make it static");
  const std::string name(source.At(kernel.open - 1));
  const std::string entry = Join(kCubeEntryPrefix, tag, "_", name);
  const Forwarded values = Forward(source, kernel.open);
  std::string head;
  std::string call = Join("(", values.arguments, ");");
  if (source.At(kernel.start) == "template") {
    const Forwarded types = Forward(source, kernel.start + 1);
    head = Join("template <", types.parameters, "> ");
    call = Join("<", types.arguments, ">", call);
  }
  const std::string declaration =
      Join(head, R"(__attribute__((used, visibility("hidden"))) void )", entry, "(", values.parameters, ")");
  source.Replace(kernel.start, Join(declaration, "; ", source.At(kernel.start)));
  // On the cube side the call is never made, but has a template's entry instantiated with the kernel.
  const char* condition =
      is_cube_side
          ? "false"
          : R"(::foothill::ascendc::AskOfCore({"__DAV_C220_CUBE__", ::foothill::ascendc::CallSite::Here("", 0)}, )"
            "::foothill::ascendc::CoreFact::kIsCube, true) != 0";
  source.Replace(kernel.body, Join("{ if (", condition, ") return ", entry, call));
  if (is_cube_side) source.Replace(kernel.body_end, Join("} ", declaration, " { ", name, call, " }"));
}

}  // namespace

void HoistKind(Source& source, const Kernel& kernel) {
  std::set<std::string> cases;
  std::string calls;
  for (int64_t i = kernel.body; i < kernel.body_end; ++i) {
    if (source.At(i) != "DeclareKind") continue;
    // It ends with the type, whether it is for one key, and that key. Only literals mean the same at the
    // start.
    const int64_t close = source.Match(i + 1, ")", 1);
    const bool is_literal = source.At(close - 2) == "," && std::isdigit(source.At(close - 1)[0]) != 0 &&
                            source.At(close - 6) == "," && source.At(close - 5).starts_with("KERNEL_TYPE_");
    if (!is_literal || !cases.insert(source.Spelled(close - 3, close)).second) return;
    calls += Join(" ::foothill::ascendc::", source.Spelled(i, close + 1), ";");
  }
  if (!calls.empty()) source.Replace(kernel.body, "{" + calls);
}

Sides JoinSides(const Sides& sides, std::string_view tag) {
  Source vector(sides.vector);
  Source cube(sides.cube);
  for (Source* side : {&vector, &cube}) {
    const std::set<std::string_view> others = NamesOf(side == &cube ? vector : cube);
    for (const Kernel& kernel : FindKernels(*side)) {
      if (kernel.body_end >= 0 && others.contains(side->At(kernel.open - 1)))
        AddEntry(*side, kernel, tag, side == &cube);
    }
  }
  return {vector.Changed(), cube.Changed()};
}

}  // namespace foothill::rewriter
