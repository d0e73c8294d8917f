#include "kernels.h"

#include <optional>

namespace foothill::rewriter {
namespace {

// `scopes` has the token before each open brace.
std::optional<Kernel> KernelAt(const Source& source, int64_t marker,
                               const std::vector<std::string_view>& scopes) {
  int64_t open = marker;
  for (; source.At(open) != "(" || IsOneOf(source.At(open - 1), {"__attribute__", "alignas", "decltype"});
       ++open) {
    if (source.At(open) == "(") open = source.Match(open, ")", 1);
    if (IsOneOf(source.At(open), {"", ";", "{"})) return std::nullopt;
  }
  if (!source.IsWordAt(open - 1) || source.At(open - 2) == "::") return std::nullopt;
  int64_t start = open;
  while (!IsOneOf(source.At(start - 1), {"", ";", "{", "}"})) --start;
  int64_t body = source.Match(open, ")", 1);
  while (!IsOneOf(source.At(body), {"", ";", "{"})) ++body;
  const auto is_inside = [&](std::string_view scope) {
    return std::count(scopes.begin(), scopes.end(), scope) > 0;
  };
  return Kernel{start,
                marker,
                open,
                body,
                source.At(body) == "{" ? source.Match(body, "}", 1) : Source::kNowhere,
                source.Mentions("template", start, open),
                is_inside("namespace") || source.Mentions("static", start, open),
                is_inside(R"("C")")};
}

}  // namespace

std::vector<Kernel> FindKernels(const Source& source) {
  std::vector<Kernel> kernels;
  std::vector<std::string_view> scopes;
  for (int64_t i = 0; i < source.size(); ++i) {
    if (source.At(i) == "{") scopes.push_back(source.At(i - 1));
    if (source.At(i) == "}" && !scopes.empty()) scopes.pop_back();
    if (source.At(i) != "__global__") continue;
    if (const auto kernel = KernelAt(source, i, scopes)) kernels.push_back(*kernel);
  }
  return kernels;
}

}  // namespace foothill::rewriter
