#pragma once

namespace foothill {

// One of the rows that are summed for a token.
template <class T>
struct Term {
  const T* row;
  const T* later;  // a row that the next token needs, since no hardware can foresee it
  float weight;
};

}  // namespace foothill
