#include "runtime/diagnostics/task_details.h"

#include <algorithm>

namespace foothill {
namespace {

bool ShareBytes(const Access& scattered, const Access& other) {
  const uintptr_t limit = std::min(LastByte(scattered.view()), LastByte(other.view())) + 1;
  const ByteSet& bytes = *scattered.only;
  uintptr_t end = std::max(FirstByte(scattered.view()), FirstByte(other.view()));
  for (uintptr_t begin = bytes.NextIn(end); begin < limit; begin = bytes.NextIn(end)) {
    end = std::min(bytes.NextOut(begin), limit);
    const Layout run{{static_cast<int64_t>(end - begin)}, {1}};
    if (other.only ? other.only->NextIn(begin) < end : Overlap({begin, 1, &run}, other.view())) return true;
  }
  return false;
}

}  // namespace

bool Conflict(const Access& a, const Access& b) {
  if (!(a.writes || b.writes) || (a.is_atomic && b.is_atomic) || !Overlap(a.view(), b.view())) return false;
  if (a.only) return ShareBytes(a, b);
  return !b.only || ShareBytes(b, a);
}

}  // namespace foothill
