#include "tokens.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <string>

namespace foothill::rewriter {
namespace {

bool IsDigit(char c) { return c >= '0' && c <= '9'; }

bool IsWordCharacter(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return std::isalnum(byte) != 0 || c == '_' || c == '$' || byte >= 0x80;
}

size_t LengthThrough(std::string_view text, std::string_view end, size_t from) {
  const size_t found = text.find(end, from);
  return found == std::string_view::npos ? text.size() : found + end.size();
}

size_t QuotedLength(std::string_view text) {
  size_t length = 1;
  while (length < text.size() && text[length] != text[0] && text[length] != '\n')
    length += text[length] == '\\' ? 2 : 1;
  return std::min(length + 1, text.size());
}

size_t TokenLength(std::string_view text) {
  if (text[0] == '"' || text[0] == '\'') return QuotedLength(text);
  if (!IsWordCharacter(text[0])) {
    return text.starts_with("<<<") ? 3 : text.starts_with("::") || text.starts_with("->") ? 2 : 1;
  }
  size_t length = 1;
  // A quote inside a number separates digits.
  while (length < text.size() &&
         (IsWordCharacter(text[length]) || (IsDigit(text[0]) && text[length] == '\'')))
    ++length;
  const std::string_view word = text.substr(0, length);
  const bool raw = word == "R" || word == "LR" || word == "uR" || word == "UR" || word == "u8R";
  if (!raw || !text.substr(length).starts_with('"')) return length;
  const size_t body = LengthThrough(text, "(", length);
  if (body == text.size()) return body;
  std::string closing = ")";
  closing.append(text.substr(length + 1, body - length - 2)).append("\"");
  return LengthThrough(text, closing, body);
}

// Follows a marker such as `# 12 "file.cpp"`, which describes the next line.
void FollowMarker(std::string_view directive, Token& place) {
  const size_t number = directive.find_first_not_of("# ");
  if (number == std::string_view::npos || !IsDigit(directive[number])) return;
  std::from_chars(directive.data() + number, directive.data() + directive.size(), place.line);
  place.line = std::min(place.line, 1 << 30) - 1;
  const size_t open = directive.find('"');
  const size_t close = directive.rfind('"');
  if (open < close) place.file = directive.substr(open + 1, close - open - 1);
}

}  // namespace

bool Token::IsWord() const {
  return !text.empty() && !IsDigit(text[0]) && IsWordCharacter(text[0]) && text.back() != '"';
}

std::vector<Token> Tokenize(std::string_view source) {
  std::vector<Token> tokens;
  Token place{{}, "<input>", 1};
  while (!source.empty()) {
    size_t length = 1;
    if (source[0] == '#' || source.starts_with("//")) {
      length = LengthThrough(source, "\n", 0);
      FollowMarker(source.substr(0, length), place);
    } else if (source.starts_with("/*")) {
      length = LengthThrough(source, "*/", 2);
    } else if (std::isspace(static_cast<unsigned char>(source[0])) == 0) {
      length = TokenLength(source);
      tokens.push_back({source.substr(0, length), place.file, place.line});
    }
    place.line += static_cast<int>(std::count(source.begin(), source.begin() + length, '\n'));
    source.remove_prefix(length);
  }
  return tokens;
}

}  // namespace foothill::rewriter
