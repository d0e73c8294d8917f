// Which bytes on the chip hold a value that nothing wrote, or one computed from such.
#pragma once

#include <algorithm>
#include <array>
#include <initializer_list>
#include <vector>

#include "ascendc/watch/stamps.h"
#include "ascendc/watch/touch.h"

namespace foothill::ascendc {

// A bit for each byte, and so a word for each block.
class ByteMarks {
 public:
  ByteMarks(const uint8_t* memories, int64_t bytes, bool initially);
  void Reset();

  // Of the 32 bytes from `first`, which need not start a block.
  uint32_t Load(const uint8_t* first) const {
    const uint32_t* words = WordsAt(first);
    return (words[0] | uint64_t{words[1]} << 32) >> ShiftOf(first);
  }
  void Store(const uint8_t* first, uint32_t marks, uint32_t chosen) {
    const uint64_t changes = uint64_t{(Load(first) ^ marks) & chosen} << ShiftOf(first);
    if (changes == 0) return;
    uint32_t* words = WordsToChange(first, 2);
    words[0] ^= changes;
    words[1] ^= changes >> 32;
  }

  bool Any(const uint8_t* data, int64_t bytes) const {
    return !IsKnownClean(data, bytes) && Search(data, bytes);
  }
  // Quick, but may say no where nothing is marked.
  bool IsKnownClean(const uint8_t* data, int64_t bytes) const { return data + bytes <= clean_end_; }
  bool All(const uint8_t* data, int64_t bytes) const;
  void Set(const uint8_t* data, int64_t bytes, bool marked);
  // A byte of `to` is marked if that byte of any source is. There are at most three.
  void Combine(const uint8_t* to, std::initializer_list<const uint8_t*> sources, int64_t bytes);
  // For casts to half or twice the width. `blocks` counts those of the narrow side.
  void Narrow(const uint8_t* to, const uint8_t* from, int64_t blocks);
  void Widen(const uint8_t* to, const uint8_t* from, int64_t blocks);

  // If so, all are as they were at first.
  bool is_untouched() const { return changed_end_ == 0; }

 private:
  bool Search(const uint8_t* data, int64_t bytes) const;
  void NoteClean(const uint8_t* data, int64_t bytes) const {
    if (data <= clean_end_) clean_end_ = std::max(clean_end_, data + bytes);
  }
  uint64_t ShiftOf(const uint8_t* byte) const {
    return static_cast<uint64_t>(byte - memories_) % kBlockBytes;
  }
  int64_t BlockOf(const uint8_t* byte) const { return static_cast<uint64_t>(byte - memories_) / kBlockBytes; }
  const uint32_t* WordsAt(const uint8_t* byte) const { return &words_[BlockOf(byte)]; }
  uint32_t* WordsToChange(const uint8_t* byte, int64_t count) {
    changed_end_ = std::max(changed_end_, BlockOf(byte) + count);
    clean_end_ = std::min(clean_end_, byte);
    return &words_[BlockOf(byte)];
  }

  const uint8_t* memories_;
  uint32_t initial_;
  AlignedWords<uint32_t> words_;
  int64_t changed_end_ = 0;
  // No byte below it is marked. Most kernels soon fill their buffers, and then need no search.
  mutable const uint8_t* clean_end_ = memories_;
};

enum class Contents {
  kWritten,
  kUnwritten,
  // From a reduction of written and unwritten values together. Padding explains the one before, but not this.
  kSpoiled,
};

class Unwritten {
 public:
  Unwritten(const uint8_t* memories, int64_t bytes)
      : bad_(memories, bytes, true), spoiled_(memories, bytes, false) {}
  void Start();

  // What one result of all these bytes would be.
  Contents Of(const uint8_t* data, int64_t bytes) const;
  // Never of GM.
  bool IsAllUnwritten(const Touch& touch) const;
  void Set(const uint8_t* data, int64_t bytes, Contents contents);
  void Set(const Touch& touch, Contents contents);
  // Byte for byte. A null source is left out.
  void Combine(const uint8_t* to, std::initializer_list<const uint8_t*> sources, int64_t bytes);
  // For a flow that the caller works out: follow(marks) is called for each kind of mark that there is.
  template <class Follow>
  void ForEachKind(const Follow& follow) {
    follow(bad_);
    if (!spoiled_.is_untouched()) follow(spoiled_);
    KeepExposed();
  }
  const ByteMarks& bad() const { return bad_; }
  const ByteMarks& spoiled() const { return spoiled_; }

  // The first byte that must not reach GM, or null. The rest of a block that is partly written may.
  const uint8_t* FirstUnfit(const Touch& touch) const;

  // From now on these bytes count as written, whatever calls do.
  void Expose(const uint8_t* data, int64_t bytes);

 private:
  void KeepExposed();

  ByteMarks bad_;  // Unwritten or spoiled.
  ByteMarks spoiled_;
  std::vector<std::pair<const uint8_t*, int64_t>> exposed_;
};

}  // namespace foothill::ascendc
