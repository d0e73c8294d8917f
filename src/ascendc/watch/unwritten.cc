#include "ascendc/watch/unwritten.h"

#include <algorithm>
#include <utility>

#include "ascendc/watch/stamps.h"

namespace foothill::ascendc {
namespace {

constexpr uint32_t kAll = ~uint32_t{0};

uint32_t FirstBits(int64_t count) { return count >= kBlockBytes ? kAll : (uint32_t{1} << count) - 1; }

// Bytes, cut at the ends of blocks: a part of one, whole ones, and a part of another.
struct Cut {
  Cut(int64_t begin, int64_t bytes)
      : head(std::min(-begin & (kBlockBytes - 1), bytes)),
        first_word((begin + head) / kBlockBytes),
        words((bytes - head) / kBlockBytes),
        tail((bytes - head) % kBlockBytes) {}
  int64_t head;
  int64_t first_word;
  int64_t words;
  int64_t tail;
};

}  // namespace

ByteMarks::ByteMarks(const uint8_t* memories, int64_t bytes, bool initially)
    : memories_(memories), initial_(initially ? kAll : 0), words_(bytes / kBlockBytes + 1, initial_) {}

void ByteMarks::Reset() { std::fill_n(words_.begin(), std::exchange(changed_end_, 0), initial_); }

uint32_t ByteMarks::Load(const uint8_t* first) const {
  const uint64_t at = first - memories_;
  return (words_[at / kBlockBytes] | uint64_t{words_[at / kBlockBytes + 1]} << 32) >> at % kBlockBytes;
}

void ByteMarks::Store(const uint8_t* first, uint32_t marks, uint32_t chosen) {
  const uint64_t at = first - memories_;
  const uint64_t changes = uint64_t{(Load(first) ^ marks) & chosen} << at % kBlockBytes;
  if (changes == 0) return;
  words_[at / kBlockBytes] ^= changes;
  words_[at / kBlockBytes + 1] ^= changes >> 32;
  changed_end_ = std::max<int64_t>(changed_end_, at / kBlockBytes + 2);
}

bool ByteMarks::Any(const uint8_t* data, int64_t bytes) const {
  if (bytes <= kBlockBytes) return (Load(data) & FirstBits(bytes)) != 0;
  const Cut cut(data - memories_, bytes);
  return (Load(data) | Load(data + bytes - kBlockBytes)) != 0 ||
         AnyWord(reinterpret_cast<const int32_t*>(&words_[cut.first_word]), cut.words);
}

bool ByteMarks::All(const uint8_t* data, int64_t bytes) const {
  for (int64_t done = 0; done < bytes; done += kBlockBytes) {
    if ((~Load(data + done) & FirstBits(bytes - done)) != 0) return false;
  }
  return true;
}

void ByteMarks::Set(const uint8_t* data, int64_t bytes, bool marked) {
  const uint32_t marks = marked ? kAll : 0;
  if (marks == initial_ && is_untouched()) return;
  Store(data, marks, FirstBits(bytes));
  if (bytes <= kBlockBytes) return;
  Store(data + bytes - kBlockBytes, marks, kAll);
  const Cut cut(data - memories_, bytes);
  FillStamps(reinterpret_cast<int32_t*>(&words_[cut.first_word]), cut.words, static_cast<int32_t>(marks));
  changed_end_ = std::max(changed_end_, cut.first_word + cut.words);
}

void ByteMarks::Combine(const uint8_t* to, std::initializer_list<const uint8_t*> sources, int64_t bytes) {
  const auto is_marked = [&](const uint8_t* source) { return source != nullptr && Any(source, bytes); };
  if (std::none_of(sources.begin(), sources.end(), is_marked)) return Set(to, bytes, false);
  for (int64_t done = 0; done < bytes; done += kBlockBytes) {
    uint32_t marks = 0;
    for (const uint8_t* source : sources) marks |= source != nullptr ? Load(source + done) : 0;
    Store(to + done, marks, FirstBits(bytes - done));
  }
}

void Unwritten::Start() {
  bad_.Reset();
  spoiled_.Reset();
  exposed_.clear();
}

Contents Unwritten::Of(const uint8_t* data, int64_t bytes) const {
  if (!bad_.Any(data, bytes)) return Contents::kWritten;
  return bad_.All(data, bytes) && !spoiled_.Any(data, bytes) ? Contents::kUnwritten : Contents::kSpoiled;
}

bool Unwritten::IsAllUnwritten(const Touch& touch) const {
  bool all = touch.view != nullptr && !touch.is_empty();
  touch.ForEachRun([&](const uint8_t* data, int64_t bytes) { all = all && bad_.All(data, bytes); });
  return all;
}

void Unwritten::Set(const uint8_t* data, int64_t bytes, Contents contents) {
  bad_.Set(data, bytes, contents != Contents::kWritten);
  spoiled_.Set(data, bytes, contents == Contents::kSpoiled);
  if (contents != Contents::kWritten) KeepExposed();
}

void Unwritten::Set(const Touch& touch, Contents contents) {
  touch.ForEachRun([&](const uint8_t* data, int64_t bytes) { Set(data, bytes, contents); });
}

void Unwritten::Combine(const uint8_t* to, std::initializer_list<const uint8_t*> sources, int64_t bytes) {
  ForEachKind([&](ByteMarks& marks) { marks.Combine(to, sources, bytes); });
}

const uint8_t* Unwritten::FirstUnfit(const Touch& touch) const {
  const uint8_t* first = nullptr;
  touch.ForEachRun([&](const uint8_t* data, int64_t bytes) {
    if (first != nullptr || !bad_.Any(data, bytes)) return;
    for (int64_t done = 0; done < bytes && first == nullptr; done += kBlockBytes) {
      const uint32_t chosen = FirstBits(bytes - done);
      if ((bad_.Load(data + done) & chosen) == chosen) first = data + done;
      if (const uint32_t spoiled = spoiled_.Load(data + done) & chosen)
        first = data + done + std::countr_zero(spoiled);
    }
  });
  return first;
}

void Unwritten::Expose(const uint8_t* data, int64_t bytes) {
  if (std::find(exposed_.begin(), exposed_.end(), std::pair(data, bytes)) != exposed_.end()) return;
  exposed_.emplace_back(data, bytes);
  Set(data, bytes, Contents::kWritten);
}

void Unwritten::KeepExposed() {
  for (const auto& [data, bytes] : exposed_) Set(data, bytes, Contents::kWritten);
}

}  // namespace foothill::ascendc
