#include "source.h"

namespace foothill::rewriter {

bool Source::Mentions(std::string_view word, int64_t begin, int64_t end) const {
  for (int64_t i = begin; i < end; ++i) {
    if (At(i) == word) return true;
  }
  return false;
}

int64_t Source::Match(int64_t i, std::string_view other, int step) const {
  const std::string_view same = At(i);
  for (int depth = 0; !At(i).empty(); i += step) {
    depth += static_cast<int>(At(i) == same) - static_cast<int>(At(i) == other);
    if (depth == 0) return i;
    // Comparisons inside parentheses are not the brackets of a template.
    if (same == ">" && At(i) == ")") i = Match(i, "(", -1);
  }
  return kNowhere;
}

std::vector<std::pair<int64_t, int64_t>> Source::Parameters(int64_t open) const {
  const int64_t close = Match(open, At(open) == "<" ? ">" : ")", 1);
  int64_t begin = open + 1;
  if (begin == close || (At(begin) == "void" && begin + 1 == close)) return {};
  std::vector<std::pair<int64_t, int64_t>> parameters;
  int depth = 0;
  for (int64_t i = begin; i <= close; ++i) {
    if (i == close || (At(i) == "," && depth == 0)) {
      parameters.emplace_back(begin, i);
      begin = i + 1;
    }
    depth +=
        static_cast<int>(IsOneOf(At(i), {"(", "<", "{"})) - static_cast<int>(IsOneOf(At(i), {")", ">", "}"}));
  }
  return parameters;
}

std::string Source::Spelled(int64_t begin, int64_t end) const {
  std::string text;
  for (int64_t i = begin; i < end; ++i) {
    const bool touches = i == begin || At(i - 1).data() + At(i - 1).size() == At(i).data();
    text.append(touches ? "" : " ").append(At(i));
  }
  return text;
}

void Source::Erase(int64_t begin, int64_t end) {
  // A raw string may span lines.
  for (int64_t i = begin; i < end; ++i)
    replacements_[i].assign(std::count(At(i).begin(), At(i).end(), '\n'), '\n');
}

void Source::AddLine(int64_t i, std::string_view text) {
  ending_ += Join("\n# ", std::to_string(tokens_[i].line), " \"", tokens_[i].file, "\"\n", text, "\n");
}

std::string Source::Changed() const {
  std::string changed;
  size_t copied = 0;
  for (const auto& [index, replacement] : replacements_) {
    const size_t offset = At(index).data() - text_.data();
    changed.append(text_.substr(copied, offset - copied)).append(replacement);
    copied = offset + At(index).size();
  }
  return changed.append(text_.substr(copied)).append(ending_);
}

}  // namespace foothill::rewriter
