// A set of addresses. It takes a bit for each byte of a page that it holds in part, however they are scattered,
// and none for a page that was filled to its end.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <vector>

namespace foothill {

class ByteSet {
 public:
  static constexpr uintptr_t kNone = UINTPTR_MAX;

  ByteSet() = default;
  ByteSet(const ByteSet&) = delete;
  ByteSet& operator=(const ByteSet&) = delete;

  void Add(uintptr_t begin, uintptr_t end);
  // Leaves `other` empty.
  void Take(ByteSet& other);

  // The first address from `from` on that is in the set, or kNone.
  uintptr_t NextIn(uintptr_t from) const;
  uintptr_t NextOut(uintptr_t from) const;
  // One past the last address below `limit` that is in the set. There must be one.
  uintptr_t EndBelow(uintptr_t limit) const;

  // May say no to equal sets that were filled in different orders.
  bool IsSameAs(const ByteSet& other) const { return pages_ == other.pages_; }

 private:
  using Words = std::vector<uint64_t>;  // Empty for a whole page.
  using Pages = std::map<uintptr_t, Words>;

  Words& WordsOf(uintptr_t page, bool is_whole);

  Pages pages_;
  std::array<Pages::value_type*, 1024> recent_ = {};  // Spares most additions the search.
};

}  // namespace foothill
