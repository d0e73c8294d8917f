// Any text either gets an error or is rewritten with its lines where they were.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <stdexcept>
#include <string>

#include "rewriter.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string marker = "the_last_line_of_the_source";
  const std::string source =
      std::string(reinterpret_cast<const char*>(data), size) + "\n;\n" + marker + ";\n";
  if (source.find(marker) <= size) return 0;
  const auto line_of_marker = [&](const std::string& text) {
    const size_t place = text.find(marker);
    return place == std::string::npos ? -1 : std::count(text.begin(), text.begin() + place, '\n');
  };
  try {
    if (line_of_marker(foothill::rewriter::Rewrite(source).source) != line_of_marker(source)) std::abort();
  } catch (const std::runtime_error&) {
    // A malformed launch.
  }
  return 0;
}
