// A set of addresses. It takes a bit for each byte of a page that it holds in part, however they are
// scattered, and none for a page that was filled to its end.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <vector>

#include "core/integer_math.h"

namespace foothill {

class ByteSet {
 public:
  static constexpr uintptr_t kNone = UINTPTR_MAX;
  static constexpr uintptr_t kPageBytes = 4096;
  static constexpr uintptr_t kWordBytes = 64;  // that one word stands for

  ByteSet() = default;
  ByteSet(const ByteSet&) = delete;
  ByteSet& operator=(const ByteSet&) = delete;

  void Add(uintptr_t begin, uintptr_t end) {
    const Recent& recent = RecentFor(begin / kPageBytes);
    const uintptr_t count = end - begin;
    if (recent.page != end / kPageBytes || recent.page != begin / kPageBytes ||
        begin % kWordBytes + count > kWordBytes)
      return AddPageByPage(begin, end);
    if (recent.words->empty()) return;
    (*recent.words)[begin % kPageBytes / kWordBytes] |= FirstBits(static_cast<int64_t>(count))
                                                        << begin % kWordBytes;
  }
  // Leaves `other` empty.
  void Take(ByteSet& other);

  // The first address from `from` on that is in the set, or kNone.
  uintptr_t NextIn(uintptr_t from) const;
  uintptr_t NextOut(uintptr_t from) const;
  // One past the last address below `limit` that is in the set. There must be one.
  uintptr_t EndBelow(uintptr_t limit) const;

  // Exact for sets that were filled by Take. Of others that are equal, it may say no.
  bool IsSameAs(const ByteSet& other) const { return pages_ == other.pages_; }

 private:
  using Words = std::vector<uint64_t>;  // Empty for a whole page.
  struct Recent {
    uintptr_t page = kNone;
    Words* words = nullptr;
  };

  // Folded, so that the rows of a column do not all take one slot.
  Recent& RecentFor(uintptr_t page) { return recent_[(page + page / recent_.size()) % recent_.size()]; }
  void AddPageByPage(uintptr_t begin, uintptr_t end);

  std::map<uintptr_t, Words> pages_;
  std::array<Recent, 1024> recent_;  // Spares most additions the search.
};

}  // namespace foothill
