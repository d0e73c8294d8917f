// What the checker remembers of one core's calls. It goes from core to core with the memories.
#pragma once

#include <vector>

#include "ascendc/watch/pipeline.h"
#include "ascendc/watch/unwritten.h"

namespace foothill::ascendc {

struct Watcher {
  struct Flag {
    int event;
    int64_t id;
    Call set_by;
    Clock signal;
  };

  Watcher(const uint8_t* memories, int64_t bytes) : pipeline(memories), unwritten(memories, bytes) {}
  void Start(bool auto_sync) {
    pipeline.Start(auto_sync);
    unwritten.Start();
    raised_flags.clear();
    sent_to_others = {};
  }

  Pipeline pipeline;
  Unwritten unwritten;
  std::vector<Flag> raised_flags;
  Clock sent_to_others;  // What this core's signals to other cores have waited for.
};

}  // namespace foothill::ascendc
