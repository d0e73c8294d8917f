// Every call that uses memory tells these functions, once its operands are checked and before it changes
// them.
#pragma once

#include <initializer_list>

#include "ascendc/machine/checker.h"
#include "ascendc/watch/watcher.h"

namespace foothill::ascendc {

using Touches = std::initializer_list<Touch>;

// Reports a race with an earlier call, and notes what is used of GM. With PIPE_ALL, the call orders itself.
void WatchPipe(const Checker& check, pipe_t pipe, Touches reads, Touches writes, bool is_atomic = false);

// One more operand on the chip, of the call that was last watched.
void WatchMoreReads(const Checker& check, pipe_t pipe, const Touch& touch);

// A vector call in which each result may depend on any source. The results count as unwritten only if all of
// some source is.
void WatchVectorCall(const Checker& check, Touches reads, Touches writes);

// The same where each row of a result comes of that row of the first source, and of all of the others.
void WatchRows(const Checker& check, Touches reads, Touches writes);

pipe_t PipeOfCopy(const Touch& to, const Touch& from);

// A copy of rows, on the pipe that its ends call for.
void WatchCopy(const Checker& check, const Touch& to, const Touch& from, bool is_atomic = false);

// Of UB, on a core with a watcher.
enum class ScalarUse { kRead, kWrite, kEither };
void WatchScalar(const Checker& check, const Touch& touch, ScalarUse use);

// Reports unwritten values in a source, all of which reaches GM.
void RequireWritten(const Checker& check, const Touch& from);

// Everything that the core has started finishes before anything else starts.
inline void OrderAllPipes(const Core& core) {
  if (core.watcher != nullptr) core.watcher->pipeline.Order(PIPE_ALL, PIPE_ALL);
}

// When a kernel returns.
void WarnOfRaisedFlags(const Core& core);

inline std::string NameOfEvent(int event) {
  return Concat(NameOfPipe(event / 8), "_", NameOfPipe(event % 8));
}

}  // namespace foothill::ascendc
