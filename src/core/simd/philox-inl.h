// PhiloxStream for many words at once.
#if defined(FOOTHILL_CORE_SIMD_PHILOX_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef FOOTHILL_CORE_SIMD_PHILOX_INL_H_
#undef FOOTHILL_CORE_SIMD_PHILOX_INL_H_
#else
#define FOOTHILL_CORE_SIMD_PHILOX_INL_H_
#endif

#include "core/philox.h"
#include "core/simd/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {

class Philox {
  // One state alone would wait on its multiplications. This many fit the registers.
  static constexpr int kStates = HWY_TARGET == HWY_AVX3 ? 6 : 3;

 public:
  static constexpr int64_t kWordsPerFill = 32 * kStates;

  // Any block can be filled, but only those that share their high 32 bits with `near_block` are fast.
  Philox(PhiloxStream stream, uint64_t near_block) : stream_(stream), high_(near_block >> 32) { Prepare(); }

  // Writes the words of the blocks from first_block on.
  HWY_NOINLINE void Fill(uint64_t first_block, uint32_t* words) const {
    if (first_block >> 32 == high_ && (first_block + kBlocksPerFill - 1) >> 32 == high_) {
      FillNear(static_cast<uint32_t>(first_block), words);
    } else {
      FillOneByOne(first_block, words);
    }
  }

 private:
  static constexpr int64_t kBlocksPerFill = kWordsPerFill / 4;

  HWY_NOINLINE void FillOneByOne(uint64_t first_block, uint32_t* words) const {
    for (int64_t i = 0; i < kBlocksPerFill; ++i)
      std::memcpy(words + 4 * i, stream_.Block(first_block + i).data(), 16);
  }

  PhiloxStream stream_;
  uint64_t high_;

#if HWY_TARGET == HWY_SCALAR
  void Prepare() {}
  void FillNear(uint32_t low, uint32_t* words) const { FillOneByOne(high_ << 32 | low, words); }
#else
  // Each word lives in the low half of a 64-bit lane, where MulEven reads it. The high halves hold junk.
  using PairTag = hn::Repartition<uint64_t, WordTag>;
  using Pairs = hn::Vec<PairTag>;
  static constexpr int64_t kBlocks = kLanes / 2;
  static constexpr bool kHasXor3 = HWY_TARGET == HWY_AVX3;
  static constexpr uint64_t kFirstMultiplier = PhiloxStream::kMultipliers[0];
  static constexpr uint64_t kSecondMultiplier = PhiloxStream::kMultipliers[1];

  struct State {
    Pairs w0, w1, w2, w3;
  };

  static HWY_INLINE Pairs Everywhere(uint64_t value) { return hn::Set(PairTag(), value); }
  static HWY_INLINE Words AsWords(Pairs v) { return hn::BitCast(WordTag(), v); }
  static HWY_INLINE Pairs Times(Pairs v, uint32_t factor) {
    return hn::MulEven(AsWords(v), hn::Set(WordTag(), factor));
  }

  void Prepare() {
    // Only one word of the counter varies, so half of the first two rounds is the same for every block.
    const uint64_t first = kFirstMultiplier * ((high_ & PhiloxStream::kLastBlock >> 32) ^ stream_.Key(0, 0));
    w2_after_one_ = Everywhere(stream_.Key(0, 1));
    w0_after_two_ = Everywhere(stream_.Key(1, 0));
    w2_after_two_ = Everywhere(first >> 32 ^ stream_.Key(1, 1));
    w3_after_two_ = Everywhere(first);

    for (int round = 2; round < PhiloxStream::kRounds; round += kHasXor3 ? 1 : 2) {
      for (int half = 0; half < 2; ++half) {
        const uint64_t key = stream_.Key(round, half);
        keys_[round - 2][half] = Everywhere(kHasXor3 ? key : key << 32 | stream_.Key(round + 1, half));
      }
    }
    // The order in which the interleaving at the end, which works within 128 bits, brings the blocks out in
    // sequence.
    for (int64_t i = 0; i < kBlocksPerFill; ++i) {
      const int64_t lane = i % kBlocks;
      product_steps_[i] = kFirstMultiplier * (i - lane + lane / 2 + lane % 2 * (kBlocks / 2));
    }
  }

  HWY_INLINE void FillNear(uint32_t low, uint32_t* words) const {
    const Pairs first_product = Everywhere(kFirstMultiplier * low);
    for (int64_t block = 0; block < kBlocksPerFill; block += kStates * kBlocks)
      FillStates(first_product, block, words, std::make_integer_sequence<int, kStates>());
  }

  template <int... kState>
  HWY_INLINE void FillStates(Pairs first_product, int64_t block, uint32_t* words,
                             std::integer_sequence<int, kState...> /*states*/) const {
    State states[] = {FirstTwoRounds(first_product, block + kState * kBlocks)...};
#pragma GCC unroll 8
    for (int round = 2; round < PhiloxStream::kRounds; ++round)
      ((states[kState] = Round(states[kState], round)), ...);
    (Finish(states[kState], words + 4 * (block + kState * kBlocks)), ...);
  }

  HWY_INLINE State FirstTwoRounds(Pairs first_product, int64_t block) const {
    const Pairs first = hn::Add(first_product, hn::Load(PairTag(), product_steps_ + block));
    const Pairs second = Times(hn::Xor(hn::ShiftRight<32>(first), w2_after_one_), kSecondMultiplier);
    return {hn::Xor(hn::ShiftRight<32>(second), w0_after_two_), second, hn::Xor(first, w2_after_two_),
            w3_after_two_};
  }

  HWY_INLINE State Round(const State& s, int round) const {
    Pairs first = Times(s.w0, kFirstMultiplier);
    Pairs second = Times(s.w2, kSecondMultiplier);
    const Pairs* keys = keys_[round - 2];
    if constexpr (kHasXor3)
      return {hn::Xor3(Swapped(second), s.w1, keys[0]), second, hn::Xor3(Swapped(first), s.w3, keys[1]),
              first};
    // A product's high half meets this round's key and its low half the next one's, so one Xor applies both.
    if (round % 2 == 0) {
      second = hn::Xor(second, keys[0]);
      first = hn::Xor(first, keys[1]);
    }
    return {hn::Xor(Swapped(second), s.w1), second, hn::Xor(Swapped(first), s.w3), first};
  }

  // As good as a shift, and Finish can use the last round's again.
  static HWY_INLINE Pairs Swapped(Pairs v) { return hn::BitCast(PairTag(), hn::Shuffle2301(AsWords(v))); }

  static HWY_INLINE void Finish(const State& s, uint32_t* words) {
    const Pairs front = hn::BitCast(PairTag(), hn::OddEven(AsWords(Swapped(s.w1)), AsWords(s.w0)));
    const Pairs back = hn::BitCast(PairTag(), hn::OddEven(AsWords(Swapped(s.w3)), AsWords(s.w2)));
    hn::StoreU(AsWords(hn::InterleaveLower(PairTag(), front, back)), WordTag(), words);
    hn::StoreU(AsWords(hn::InterleaveUpper(PairTag(), front, back)), WordTag(), words + kLanes);
  }

  Pairs w2_after_one_, w0_after_two_, w2_after_two_, w3_after_two_;
  Pairs keys_[PhiloxStream::kRounds - 2][2];
  HWY_ALIGN uint64_t product_steps_[kBlocksPerFill];
#endif
};

// Reads the sequence from any position, which need not start a block.
class PhiloxReader {
 public:
  static constexpr int64_t kWordsPerRead = Philox::kWordsPerFill;

  PhiloxReader(PhiloxStream stream, uint64_t position)
      : philox_(stream, position / 4), next_block_(position / 4), carried_(-position % 4) {
    if (carried_ > 0) std::memcpy(fresh() + kWordsPerRead - 4, stream.Block(next_block_++).data(), 16);
  }

  // The next kWordsPerRead words: what the last fill's final block had left, and then a new fill.
  HWY_INLINE const uint32_t* Read() {
    if (carried_ > 0) std::memcpy(fresh() - 4, fresh() + kWordsPerRead - 4, 16);
    philox_.Fill(next_block_, fresh());
    next_block_ += kWordsPerRead / 4;
    return fresh() - carried_;
  }

 private:
  static constexpr int64_t kLead = kCacheLine / 4;

  uint32_t* fresh() { return words_ + kLead; }

  const Philox philox_;
  alignas(kCacheLine) uint32_t words_[kLead + kWordsPerRead];
  uint64_t next_block_;
  const uint64_t carried_;
};

}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
