#include "ops/attention/layout.h"

#include "core/integer_math.h"

namespace foothill {

Tensor AsBnsd(const Tensor& tensor, std::string_view letters, int64_t heads, const char* source) {
  const int rank = static_cast<int>(letters.size());
  RequireRank({tensor}, rank, rank);
  if (letters.back() == 'H') {
    Require(tensor.size(2) % heads == 0, tensor.name(), " has shape ", tensor.shape(), ", whose last size ",
            source, ", ", heads, ", does not divide");
    return AsBnsd(tensor.Split(2, heads, tensor.size(2) / heads), letters == "BSH" ? "BSND" : "SBND", heads,
                  source);
  }
  const auto at = [&](char letter) { return static_cast<int>(letters.find(letter)); };
  Require(tensor.size(at('N')) == heads, tensor.name(), " has shape ", tensor.shape(), ", with ",
          tensor.size(at('N')), " heads as ", letters, ", but ", source, " says ", heads);
  return JoinsSequences(letters) ? tensor.Permuted({at('N'), at('T'), 2}).Repeated(0, 1)
                                 : tensor.Permuted({at('B'), at('N'), at('S'), 3});
}

Dims ShapeIn(std::string_view letters, const Dims& bnsd) {
  Dims shape;
  for (const char letter : letters)
    shape.push_back(letter == 'H' ? SaturatingProduct(bnsd[1], bnsd[3])
                                  : bnsd[std::string_view("BNSD").find(letter == 'T' ? 'S' : letter)]);
  return shape;
}

}  // namespace foothill
