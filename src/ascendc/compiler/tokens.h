#pragma once

#include <string_view>
#include <vector>

namespace foothill::rewriter {

struct Token {
  std::string_view text;  // A piece of the source.
  std::string_view file;  // As the preprocessor's line markers give them.
  int line = 0;

  bool IsWord() const;
};

// Splits preprocessed C++ just finely enough to match brackets. Literals are single tokens, comments and
// directives are dropped, and of the longer operators only `::`, `->` and `<<<` are kept whole.
std::vector<Token> Tokenize(std::string_view source);

}  // namespace foothill::rewriter
