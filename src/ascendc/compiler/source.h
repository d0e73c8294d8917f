// A preprocessed source as tokens, and the changes to be made to them.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "system.h"
#include "tokens.h"

namespace foothill::rewriter {

using tools::IsOneOf;
using tools::Join;

class Source {
 public:
  static constexpr int64_t kNowhere = -2;

  explicit Source(std::string_view text) : text_(text), tokens_(Tokenize(text)) {}

  int64_t size() const { return std::ssize(tokens_); }
  // Empty outside the source.
  std::string_view At(int64_t i) const { return i >= 0 && i < size() ? tokens_[i].text : ""; }
  bool IsWordAt(int64_t i) const { return !At(i).empty() && tokens_[i].IsWord(); }
  bool Mentions(std::string_view word, int64_t begin, int64_t end) const;

  // The bracket that matches the one at `i`, looking forwards (step 1) or backwards (step -1).
  int64_t Match(int64_t i, std::string_view other, int step) const;
  // The tokens [begin, end) of each parameter of the function's or template's list that opens at `open`.
  std::vector<std::pair<int64_t, int64_t>> Parameters(int64_t open) const;

  // Tokens [begin, end) on one line, unless one of them spans lines.
  std::string Spelled(int64_t begin, int64_t end) const;
  // As in "add.cpp:40".
  std::string PlaceOf(int64_t i) const { return Join(tokens_[i].file, ":", std::to_string(tokens_[i].line)); }
  [[noreturn]] void Refuse(int64_t i, std::string_view problem) const {
    tools::Fail(PlaceOf(i), ": error: ", problem);
  }

  // `text` holds no newline.
  void Replace(int64_t i, std::string text) { replacements_[i] = std::move(text); }
  void Erase(int64_t begin, int64_t end);
  // Adds a line at the end, which the compiler's messages place at token `i`.
  void AddLine(int64_t i, std::string_view text);
  std::string Changed() const;

 private:
  std::string_view text_;
  std::vector<Token> tokens_;
  std::map<int64_t, std::string> replacements_;
  std::string ending_;
};

}  // namespace foothill::rewriter
