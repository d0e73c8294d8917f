#include "core/byte_set.h"

#include <algorithm>
#include <bit>

namespace foothill {
namespace {

constexpr uintptr_t kPageBytes = ByteSet::kPageBytes;
constexpr uintptr_t kWordBytes = ByteSet::kWordBytes;
constexpr uintptr_t kPageWords = kPageBytes / kWordBytes;
constexpr uint64_t kAll = ~uint64_t{0};

uint64_t BitsBelow(uintptr_t count) { return FirstBits(static_cast<int64_t>(count)); }

// The first place from `from` on whose bit is as wanted, or kPageBytes.
uintptr_t Find(const std::vector<uint64_t>& words, uintptr_t from, bool wanted) {
  if (words.empty()) return wanted ? from : kPageBytes;
  uint64_t passed = BitsBelow(from % kWordBytes);
  for (uintptr_t i = from / kWordBytes; i < kPageWords; ++i, passed = 0) {
    if (const uint64_t found = (wanted ? words[i] : ~words[i]) & ~passed)
      return i * kWordBytes + std::countr_zero(found);
  }
  return kPageBytes;
}

void ForgetIfFull(std::vector<uint64_t>& words) {
  if (Find(words, 0, false) == kPageBytes) words = std::vector<uint64_t>();
}

}  // namespace

void ByteSet::AddPageByPage(uintptr_t begin, uintptr_t end) {
  while (begin < end) {
    const uintptr_t from = begin % kPageBytes;
    const uintptr_t to = std::min(kPageBytes, from + end - begin);
    const uintptr_t page = begin / kPageBytes;
    Recent& recent = RecentFor(page);
    if (recent.page != page)
      recent = {page, &pages_.try_emplace(page, to - from == kPageBytes ? 0 : kPageWords).first->second};
    Words& words = *recent.words;
    begin += to - from;
    if (words.empty()) continue;
    uint64_t passed = BitsBelow(from % kWordBytes);
    for (uintptr_t i = from / kWordBytes; i * kWordBytes < to; ++i, passed = 0)
      words[i] |= BitsBelow(to - i * kWordBytes) & ~passed;
    if (to == kPageBytes) ForgetIfFull(words);
  }
}

void ByteSet::Take(ByteSet& other) {
  if (other.pages_.empty()) return;
  other.recent_ = {};
  pages_.merge(other.pages_);
  for (const auto& [page, theirs] : other.pages_) {
    Words& words = pages_.at(page);
    for (size_t i = 0; i < words.size(); ++i) words[i] |= theirs.empty() ? kAll : theirs[i];
  }
  other.pages_.clear();
  for (auto& page : pages_) ForgetIfFull(page.second);
}

uintptr_t ByteSet::NextIn(uintptr_t from) const {
  for (auto page = pages_.lower_bound(from / kPageBytes); page != pages_.end(); ++page) {
    const uintptr_t start = page->first * kPageBytes;
    const uintptr_t place = Find(page->second, std::max(from, start) - start, true);
    if (place < kPageBytes) return start + place;
  }
  return kNone;
}

uintptr_t ByteSet::NextOut(uintptr_t from) const {
  for (auto page = pages_.find(from / kPageBytes); page != pages_.end() && page->first == from / kPageBytes;
       ++page)
    from = page->first * kPageBytes + Find(page->second, from % kPageBytes, false);
  return from;
}

uintptr_t ByteSet::EndBelow(uintptr_t limit) const {
  for (auto page = std::make_reverse_iterator(pages_.upper_bound((limit - 1) / kPageBytes));; ++page) {
    const uintptr_t start = page->first * kPageBytes;
    const uintptr_t to = std::min(kPageBytes, limit - start);
    if (page->second.empty()) return start + to;
    for (uintptr_t i = (to - 1) / kWordBytes + 1; i-- > 0;) {
      if (const uint64_t found = page->second[i] & BitsBelow(to - i * kWordBytes))
        return start + i * kWordBytes + std::bit_width(found);
    }
  }
}

}  // namespace foothill
