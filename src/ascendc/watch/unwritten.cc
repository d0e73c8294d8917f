#include "ascendc/watch/unwritten.h"

#include <algorithm>
#include <utility>

#include "core/integer_math.h"

namespace foothill::ascendc {
namespace {

constexpr uint32_t kAll = ~uint32_t{0};

// Bytes, cut at the ends of blocks: a part of one, whole ones, and a part of another.
struct Cut {
  Cut(int64_t begin, int64_t bytes)
      : head(std::min(-begin & (kBlockBytes - 1), bytes)),
        first_word((begin + head) / kBlockBytes),
        words((bytes - head) / kBlockBytes) {}
  int64_t head;
  int64_t first_word;
  int64_t words;
};

}  // namespace

ByteMarks::ByteMarks(const uint8_t* memories, int64_t bytes, bool initially)
    : memories_(memories), initial_(initially ? kAll : 0), words_(bytes / kBlockBytes + 1, initial_) {}

void ByteMarks::Reset() {
  std::fill_n(words_.begin(), std::exchange(changed_end_, 0), initial_);
  clean_end_ = memories_;
}

bool ByteMarks::Search(const uint8_t* data, int64_t bytes) const {
  if (bytes <= kBlockBytes) return (Load(data) & FirstBits(bytes)) != 0;
  const Cut cut(data - memories_, bytes);
  if ((Load(data) | Load(data + bytes - kBlockBytes)) != 0 ||
      AnyWord(reinterpret_cast<const int32_t*>(&words_[cut.first_word]), cut.words))
    return true;
  NoteClean(data, bytes);
  return false;
}

bool ByteMarks::All(const uint8_t* data, int64_t bytes) const {
  for (int64_t done = 0; done < bytes; done += kBlockBytes) {
    if ((~Load(data + done) & FirstBits(bytes - done)) != 0) return false;
  }
  return true;
}

void ByteMarks::Set(const uint8_t* data, int64_t bytes, bool marked) {
  const uint32_t marks = marked ? kAll : 0;
  if ((marks == initial_ && is_untouched()) || (!marked && IsKnownClean(data, bytes))) return;
  Store(data, marks, FirstBits(bytes));
  if (bytes > kBlockBytes) {
    Store(data + bytes - kBlockBytes, marks, kAll);
    const Cut cut(data - memories_, bytes);
    FillStamps(reinterpret_cast<int32_t*>(WordsToChange(data + cut.head, cut.words)), cut.words,
               static_cast<int32_t>(marks));
  }
  if (!marked) NoteClean(data, bytes);
}

void ByteMarks::Combine(const uint8_t* to, std::initializer_list<const uint8_t*> sources, int64_t bytes) {
  std::array<const uint8_t*, 3> marked = {};
  size_t count = 0;
  uint64_t offsets = to - memories_;
  for (const uint8_t* source : sources) {
    if (source == nullptr || !Any(source, bytes)) continue;
    marked[count++] = source;
    offsets |= source - memories_;
  }
  if (count == 0) return Set(to, bytes, false);
  std::fill(marked.begin() + count, marked.end(), marked[0]);
  const int64_t whole = offsets % kBlockBytes == 0 ? bytes / kBlockBytes : 0;
  CombineWords(WordsToChange(to, whole), WordsAt(marked[0]), WordsAt(marked[1]), WordsAt(marked[2]), whole);
  for (int64_t done = whole * kBlockBytes; done < bytes; done += kBlockBytes) {
    Store(to + done, Load(marked[0] + done) | Load(marked[1] + done) | Load(marked[2] + done),
          FirstBits(bytes - done));
  }
}

void ByteMarks::Narrow(const uint8_t* to, const uint8_t* from, int64_t blocks) {
  KeepEvenBits(WordsToChange(to, blocks), WordsAt(from), blocks);
}

void ByteMarks::Widen(const uint8_t* to, const uint8_t* from, int64_t blocks) {
  DoubleEachBit(WordsToChange(to, 2 * blocks), WordsAt(from), blocks);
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
