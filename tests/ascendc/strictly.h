#pragma once

#include <cstdlib>

#include "harness.h"

namespace ascendc_test {

// Unlike a warning, which appears once in a process, a failure can be had again.
inline std::string StrictFailureOf(const std::function<void()>& body, int cores = 1) {
  setenv("FOOTHILL_ASCENDC_CHECK", "strict", 1);
  std::string failure = FailureOf(body, cores);
  unsetenv("FOOTHILL_ASCENDC_CHECK");
  return failure;
}

template <class T = float, TPosition position = TPosition::VECCALC>
LocalTensor<T> Fresh(int elements) {
  TBuf<position> buffer;
  GetTPipePtr()->InitBuffer(buffer, elements * sizeof(T));
  return buffer.template Get<T>();
}

template <HardEvent event>
void Flag() {
  SetFlag<event>(EVENT_ID0);
  WaitFlag<event>(EVENT_ID0);
}

}  // namespace ascendc_test
