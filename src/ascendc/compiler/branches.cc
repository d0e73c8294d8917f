#include "branches.h"

#include <optional>
#include <regex>

namespace foothill::rewriter {
namespace {

// Each of these is a type of its own, so names can be compared.
constexpr const char* kElementType = "(float|half|bfloat16_t|double|bool|int4b_t|u?int(?:8|16|32|64)_t)";

// The value of a condition that has only type comparisons, `!`, `&&`, `||` and parentheses.
std::optional<bool> ValueOf(std::string condition) {
  static const std::regex kQualifier("(?:::)?(?:std|AscendC|Std)::");
  static const std::regex kComparison(
      Join("(?:is_same_v|is_same|IsSameType)<", kElementType, ",", kElementType, ">(?:::value)?"));
  condition = std::regex_replace(condition, kQualifier, "");
  std::smatch found;
  if (!std::regex_search(condition, found, kComparison)) return std::nullopt;
  do {
    condition = Join(found.prefix().str(), found[1] == found[2] ? "T" : "F", found.suffix().str());
  } while (std::regex_search(condition, found, kComparison));

  // In order of precedence.
  static constexpr std::pair<std::string_view, std::string_view> kRules[] = {
      {"(T)", "T"},  {"(F)", "F"},  {"!T", "F"},   {"!F", "T"},
      {"T&&T", "T"}, {"T&&F", "F"}, {"F&&T", "F"}, {"F&&F", "F"}};
  for (size_t before = 0; before != condition.size();) {
    before = condition.size();
    for (const auto& [from, to] : kRules) {
      const size_t at = condition.find(from);
      if (at == std::string::npos) continue;
      condition.replace(at, from.size(), to);
      break;
    }
    static const std::regex kAlternatives(R"(\([TF](?:\|\|[TF])+\))");
    if (before == condition.size() && std::regex_search(condition, found, kAlternatives))
      condition = Join(found.prefix().str(), found.str().find('T') != std::string::npos ? "T" : "F",
                       found.suffix().str());
  }
  return IsOneOf(condition, {"T", "F"}) ? std::optional(condition == "T") : std::nullopt;
}

// One past a block, a chain of `if`s or a simple statement. Negative for any other statement.
int64_t EndOfStatement(const Source& source, int64_t i) {
  while (source.At(i) == "if") {
    const int64_t close = source.Match(i + (source.At(i + 1) == "constexpr" ? 2 : 1), ")", 1);
    if (close < 0 || source.At(close + 1) == "if") return Source::kNowhere;
    i = EndOfStatement(source, close + 1);
    if (source.At(i) != "else") return i;
    ++i;
  }
  if (source.At(i) == "{") return source.Match(i, "}", 1) + 1;
  if (IsOneOf(source.At(i), {"for", "while", "do", "switch", "try"})) return Source::kNowhere;
  for (; source.At(i) != ";"; ++i) {
    if (source.At(i) == "(") i = source.Match(i, ")", 1);
    if (IsOneOf(source.At(i), {"", "{"})) return Source::kNowhere;
  }
  return i + 1;
}

void Empty(Source& source, int64_t begin, int64_t end) {
  if (end <= begin) return;
  source.Erase(begin, end);
  source.Replace(begin, "{}");
}

}  // namespace

void SettleBranches(Source& source) {
  constexpr int64_t kLongestCondition = 200;
  // From the end, so that emptying a branch has the last word on those inside it.
  for (int64_t i = source.size(); i-- > 0;) {
    if (source.At(i) != "if" || source.At(i + 1) != "constexpr" || source.At(i + 2) != "(") continue;
    const int64_t close = source.Match(i + 2, ")", 1);
    if (source.Mentions("TilingKeyIs", i, close) || source.Mentions("TilingKey", i, close))
      source.Replace(i + 1, "");
    if (close - i > kLongestCondition) continue;
    std::string condition;
    for (int64_t token = i + 2; token <= close; ++token) condition += source.At(token);
    // A name that would be taken for a value.
    if (source.Mentions("T", i, close) || source.Mentions("F", i, close)) continue;
    const std::optional<bool> taken = ValueOf(condition);
    if (!taken || source.At(close + 1) == "if") continue;
    const int64_t end = EndOfStatement(source, close + 1);
    if (!*taken) {
      Empty(source, close + 1, end);
    } else if (source.At(end) == "else") {
      Empty(source, end + 1, EndOfStatement(source, end + 1));
    }
  }
}

}  // namespace foothill::rewriter
