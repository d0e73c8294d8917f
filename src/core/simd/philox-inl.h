// PhiloxStream::Block for many blocks at once.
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
 public:
  static constexpr int64_t kWordsPerFill = 96;

#if HWY_TARGET == HWY_SCALAR
  explicit Philox(PhiloxStream stream) : stream_(stream) {}

  HWY_NOINLINE void Fill(uint64_t first_block, uint32_t* words) const {
    for (int64_t i = 0; i < kWordsPerFill / 4; ++i)
      std::memcpy(words + 4 * i, stream_.Block(first_block + i).data(), 16);
  }

 private:
  PhiloxStream stream_;
#else
  explicit Philox(PhiloxStream stream) : offset_(hn::Set(PairTag(), stream.offset)) {
    for (int round = 0; round < PhiloxStream::kRounds; ++round) {
      for (int half = 0; half < 2; ++half) keys_[round][half] = hn::Set(PairTag(), stream.Key(round, half));
    }
    // The order in which the interleaving at the end, which works within 128 bits, brings the blocks out in
    // sequence.
    HWY_ALIGN uint64_t order[kBlocks];
    for (int64_t lane = 0; lane < kBlocks; ++lane) order[lane] = lane / 2 + lane % 2 * (kBlocks / 2);
    lane_order_ = hn::Load(PairTag(), order);
  }

  // Writes the words of the 24 blocks from first_block on.
  HWY_NOINLINE void Fill(uint64_t first_block, uint32_t* words) const {
    for (int64_t block = 0; block < kWordsPerFill / 4; block += 3 * kBlocks) {
      // One state alone would wait on its multiplications, and four do not fit AVX2's registers.
      State a = Start(first_block + block);
      State b = Start(first_block + block + kBlocks);
      State c = Start(first_block + block + 2 * kBlocks);
#pragma GCC unroll 10
      for (int round = 0; round < PhiloxStream::kRounds; ++round) {
        a = Round(a, round);
        b = Round(b, round);
        c = Round(c, round);
      }
      Finish(a, words + 4 * block);
      Finish(b, words + 4 * (block + kBlocks));
      Finish(c, words + 4 * (block + 2 * kBlocks));
    }
  }

 private:
  // Each word lives in the low half of a 64-bit lane, where MulEven reads it, so rounds need no shuffles. The
  // high halves hold junk.
  using PairTag = hn::Repartition<uint64_t, WordTag>;
  using Pairs = hn::Vec<PairTag>;
  static constexpr int64_t kBlocks = kLanes / 2;

  struct State {
    Pairs w0, w1, w2, w3;
  };

  static HWY_INLINE Words AsWords(Pairs v) { return hn::BitCast(WordTag(), v); }

  HWY_INLINE State Start(uint64_t first_block) const {
    const Pairs blocks = hn::Add(hn::Set(PairTag(), first_block), lane_order_);
    return {blocks, hn::ShiftRight<32>(blocks), offset_, hn::ShiftRight<32>(offset_)};
  }

  HWY_INLINE State Round(const State& s, int round) const {
    const Pairs first = hn::MulEven(AsWords(s.w0), hn::Set(WordTag(), PhiloxStream::kMultipliers[0]));
    const Pairs second = hn::MulEven(AsWords(s.w2), hn::Set(WordTag(), PhiloxStream::kMultipliers[1]));
    return {hn::Xor(hn::ShiftRight<32>(second), hn::Xor(s.w1, keys_[round][0])), second,
            hn::Xor(hn::ShiftRight<32>(first), hn::Xor(s.w3, keys_[round][1])), first};
  }

  static HWY_INLINE void Finish(const State& s, uint32_t* words) {
    const Pairs front = hn::BitCast(PairTag(), hn::OddEven(AsWords(hn::ShiftLeft<32>(s.w1)), AsWords(s.w0)));
    const Pairs back = hn::BitCast(PairTag(), hn::OddEven(AsWords(hn::ShiftLeft<32>(s.w3)), AsWords(s.w2)));
    hn::StoreU(AsWords(hn::InterleaveLower(PairTag(), front, back)), WordTag(), words);
    hn::StoreU(AsWords(hn::InterleaveUpper(PairTag(), front, back)), WordTag(), words + kLanes);
  }

  Pairs offset_;
  Pairs lane_order_;
  Pairs keys_[PhiloxStream::kRounds][2];
#endif
};

}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
