#pragma once

#include "support/registry.h"

namespace foothill::test {

// A tensor of heads in one of the layouts.
struct Arranged {
  Arranged(std::string layout, int64_t batches, int64_t heads, int64_t tokens, int64_t width)
      : letters(std::move(layout)) {
    const std::map<char, int64_t> sizes = {{'B', batches}, {'N', heads}, {'S', tokens},
                                           {'T', tokens},  {'D', width}, {'H', heads * width}};
    for (const char letter : letters) shape.push_back(sizes.at(letter));
    const Dims strides = DenseStrides(shape);
    const auto stride_of = [&](const char* choices) {
      return letters.find_first_of(choices) < strides.size() ? strides[letters.find_first_of(choices)] : 0;
    };
    steps = {stride_of("B"), letters.back() == 'H' ? width : stride_of("N"), stride_of("ST")};
  }

  int64_t At(int64_t batch, int64_t head, int64_t token) const {
    return batch * steps[0] + head * steps[1] + token * steps[2];
  }

  std::string letters;
  Dims shape, steps;
};

// The lengths of the sequences, and where they start among joined ones.
struct Lengths {
  Lengths(Case& c, int64_t sequences, int64_t longest, bool varies) {
    for (int64_t i = 0; i < sequences; ++i) {
      each.push_back(varies && c.OnceIn(2) ? c.Draw(0, longest) : longest);
      ends.push_back(total += each.back());
    }
  }

  int64_t Start(int64_t sequence, bool are_joined) const {
    return are_joined ? ends[sequence] - each[sequence] : 0;
  }

  Dims each, ends;
  int64_t total = 0;
};

}  // namespace foothill::test
