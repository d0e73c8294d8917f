#include "ops/attention/arguments.h"

#include <algorithm>

namespace foothill {
namespace {

enum class Leniency {
  kNone,
  kMayEndInZeros,  // Running totals may: those sequences are empty.
  kMayExceed,      // The card does not read the lengths of single queries, and callers pass anything.
};

// `count` is how many sequences there are, if that is known.
Sequences ReadSequences(Given<const aclIntArray*> given_lengths, int64_t capacity, bool are_joined,
                        Leniency leniency, std::optional<int64_t> count) {
  const auto [name, handle] = given_lengths;
  Sequences sequences{capacity, are_joined,
                      handle != nullptr || are_joined ? Planner::IntArrayInput(name, handle) : Dims()};
  if (leniency == Leniency::kMayExceed) {
    for (int64_t& length : sequences.lengths) length = std::min(length, capacity);
  }
  if (are_joined && leniency == Leniency::kMayEndInZeros) {
    Dims& ends = sequences.lengths;
    const auto zeros = std::find_if(ends.rbegin(), ends.rend(), [](int64_t end) { return end != 0; }).base();
    if (zeros != ends.begin()) std::fill(zeros, ends.end(), *(zeros - 1));
  }
  const Dims& lengths = sequences.lengths;
  const int64_t given = std::ssize(lengths);
  Require(given > 0 || !are_joined, name, " is empty, but the layout needs the end of each sequence");
  if (count && (are_joined || given > 1)) RequireEntries(name, lengths, *count, "one for each sequence");
  for (const int64_t length : lengths)
    Require(length >= 0 && length <= capacity, name, " has the entry ", length,
            ", but its entries must be from 0 to ", capacity);
  Require(!are_joined || std::ranges::is_sorted(lengths), name, " is ", lengths,
          ", but must be running totals in this layout");
  for (int64_t i = 0; i < std::max<int64_t>(given, 1); ++i)
    sequences.longest = std::max(sequences.longest, sequences[i].size());
  return sequences;
}

// Masks and shifts may have more queries and keys than are used.
Heads ReadPerScore(Planner& planner, const Tensor& tensor, const AttentionPlan& plan) {
  if (!tensor) return {};
  Tensor view = tensor;
  // One row for each sequence, where each has one query.
  if (view.rank() == 2 && plan.queries.longest == 1 && view.size(0) == plan.sequences)
    view = view.Repeated(1, 1);
  if (view.rank() == 2) view = view.Repeated(0, 1);
  if (view.rank() == 3) view = view.Repeated(1, 1);
  const Dims needed{plan.sequences, plan.heads(), plan.queries.longest, plan.keys.longest};
  const auto broadcasts = [&](int dim) { return view.size(dim) == 1 || view.size(dim) == needed[dim]; };
  Require(broadcasts(0) && broadcasts(1) && view.size(2) >= needed[2] && view.size(3) >= needed[3],
          tensor.name(), " has shape ", tensor.shape(), ", which does not cover the ", needed,
          " of sequences, heads, queries and keys");
  return Heads(planner.AsView(view));
}

// Modes 2 to 4 come with one fixed mask, which says nothing that the mode does not.
Band ReadBand(const AttentionArguments& arguments, bool has_one_query) {
  const Tensor& mask = arguments.mask;
  constexpr int64_t kFixedMaskSide = 2048;
  const int64_t mode = arguments.sparse_mode;
  RequireBetween("sparseMode", mode, 0, 4);
  if (mode > 0 && !has_one_query) {
    InStrictMode([&] {
      Require(static_cast<bool>(mask), "sparseMode is ", mode, ", but attenMask is null");
      Require(mode == 1 || (mask.size(-1) == kFixedMaskSide && mask.size(-2) == kFixedMaskSide),
              "attenMask has shape ", mask.shape(), ", but must be 2048 by 2048 for sparseMode ", mode);
    });
  }
  const auto bounded = [](int64_t tokens) { return std::clamp(tokens, -kMaxExtent, kMaxExtent); };
  if (mode == 0 && mask && arguments.is_training)
    return {bounded(arguments.pre_tokens), bounded(arguments.next_tokens)};
  if (mode < 2 || (mode == 2 && has_one_query)) return {};
  if (mode < 4) return {.after = 0, .aligns_ends = mode == 3};
  const Band band{bounded(arguments.pre_tokens), bounded(arguments.next_tokens), true};
  Require(band.before + band.after >= 0, "preTokens is ", arguments.pre_tokens, " and nextTokens is ",
          arguments.next_tokens, ", which leaves no key to see");
  return band;
}

// Sets the keys' lengths too. `cache` is [blocks, heads, blockSize, D].
void ReadPages(Planner& planner, const AttentionArguments& arguments, const Tensor& cache,
               AttentionPlan& plan) {
  const Tensor& table = arguments.block_table;
  RequireDType({table}, Types<int32_t>());
  RequireRank({table}, 2, 2);
  Require(table.size(0) == plan.sequences, "blockTable has shape ", table.shape(), ", but there are ",
          plan.sequences, " sequences");
  Require(arguments.block_size > 0 && arguments.block_size == cache.size(2), "blockSize is ",
          arguments.block_size, ", but key's blocks have ", cache.size(2), " tokens, and must have some");
  plan.keys = ReadSequences(arguments.key_lengths, kMaxExtent, false, Leniency::kNone, plan.sequences);
  Check(!plan.keys.lengths.empty(), ACLNN_ERR_PARAM_NULLPTR,
        "actualSeqLengthsKv is null or empty, but blockTable needs it");
  Require(DivideRoundingUp(plan.keys.longest, cache.size(2)) <= table.size(1),
          "actualSeqLengthsKv has the entry ", plan.keys.longest, ", but blockTable has only ", table.size(1),
          " blocks of ", cache.size(2), " for each sequence");
  plan.pages = {planner.AsRows(table), cache.size(2), cache.size(0)};
}

// Keys, values or the keys' rotary part.
class Cache {
 public:
  Cache(const Tensor& tensor, const AttentionArguments& arguments) : tensor_(tensor) {
    const auto [source, heads] = arguments.key_heads;
    is_tiled_ = arguments.block_table && arguments.key.rank() == 5;
    letters_ = !arguments.block_table ? arguments.letters : (arguments.key.rank() == 3 ? "BSH" : "BNSD");
    if (!is_tiled_) {
      bnsd_ = AsBnsd(tensor, letters_, heads, source);
      return;
    }
    // [blocks, heads, pieces, blockSize, the width of a piece]
    RequireRank({tensor}, 5, 5);
    RequireShape({tensor}, {tensor.size(0), heads, tensor.size(2), tensor.size(3), kPieceWidth}, source);
    RequireNotEmpty({tensor});
    bnsd_ = tensor.Slice(2, 0, 1).Viewed({tensor.size(0), heads, tensor.size(3), kPieceWidth});
  }

  const Tensor& bnsd() const { return bnsd_; }
  int64_t width() const { return is_tiled_ ? tensor_.size(2) * kPieceWidth : bnsd_.size(3); }

  void RequireShapeOf(int64_t batches, int64_t tokens, int64_t width, const char* source) const {
    const int64_t heads = bnsd_.size(1);
    Require(!is_tiled_ || width % kPieceWidth == 0, tensor_.name(), " has rank 5, but ", source,
            "'s width is no multiple of 16");
    RequireShape({tensor_},
                 is_tiled_ ? Dims{batches, heads, width / kPieceWidth, tokens, kPieceWidth}
                           : ShapeIn(letters_, {batches, heads, tokens, width}),
                 source);
  }

  Heads AsHeads(Planner& planner) const {
    Heads heads(planner.AsView(bnsd_));
    if (is_tiled_) {
      heads.piece_width = kPieceWidth;
      heads.piece_stride = tensor_.size(2) > 1 ? tensor_.layout().strides[2] : 0;
    }
    return heads;
  }

 private:
  static constexpr int64_t kPieceWidth = 16;

  const Tensor& tensor_;
  Tensor bnsd_;
  std::string_view letters_;
  bool is_tiled_;
};

void RequireHeadWidth(const Tensor& tensor, int64_t width) {
  Require(width > 0 && width <= kWidestHead, tensor.name(), " has heads of width ", width,
          ", but that must be from 1 to ", kWidestHead);
}

void CheckTypesAndCounts(const AttentionArguments& a) {
  RequireDType({a.query}, FloatTypes());
  RequireSameDType({a.key, a.value, a.out, a.query_rope, a.key_rope}, a.query);
  a.is_training ? RequireSameDTypeOrFloat32({a.shift}, a.query) : RequireSameDType({a.shift}, a.query);
  RequireDType({a.sinks}, FloatTypes());
  RequireDType({a.mask}, Types<Bool, int8_t, uint8_t>());
  RequireRank({a.shift}, 4, 4);
  RequireRank({a.mask}, 2, 4);
  RequireBetween("innerPrecise", a.inner_precise, 0, 3);
  RequireBetween(a.heads.name, a.heads.value, 1);
  RequireBetween(a.key_heads.name, a.key_heads.value, 1);
  Require(a.heads.value % a.key_heads.value == 0, a.heads.name, " is ", a.heads.value, ", which ",
          a.key_heads.name, ", ", a.key_heads.value, ", does not divide");
  Require(static_cast<bool>(a.query_rope) == static_cast<bool>(a.key_rope),
          "queryRope and keyRope must be given together");
}

void ReadRope(Planner& planner, const AttentionArguments& a, const Tensor& query, const Tensor& key,
              AttentionPlan& plan) {
  const Tensor query_rope = AsBnsd(a.query_rope, a.letters, a.heads.value, a.heads.name);
  plan.rope_width = query_rope.size(3);
  RequireHeadWidth(query_rope, plan.rope_width);
  RequireShape({a.query_rope}, ShapeIn(a.letters, query.ShapeWith(3, plan.rope_width)), "query");
  const Cache key_rope(a.key_rope, a);
  key_rope.RequireShapeOf(key.size(0), key.size(2), plan.rope_width, "key and queryRope");
  plan.query_rope = Heads(planner.AsView(query_rope));
  plan.key_rope = key_rope.AsHeads(planner);
}

}  // namespace

AttentionPlan ReadAttention(Planner& planner, const AttentionArguments& a) {
  CheckTypesAndCounts(a);
  const bool are_joined = JoinsSequences(a.letters);
  const Tensor query = AsBnsd(a.query, a.letters, a.heads.value, a.heads.name);
  const Cache key(a.key, a), value(a.value, a);
  const int64_t key_tokens = key.bnsd().size(2);
  key.RequireShapeOf(a.block_table ? key.bnsd().size(0) : query.size(0), key_tokens, query.size(3), "query");
  value.RequireShapeOf(key.bnsd().size(0), key_tokens, value.width(), "key");
  RequireShape({a.out}, ShapeIn(a.out_letters, query.ShapeWith(3, value.width())), "query and value");
  RequireShape({a.sinks}, {a.heads.value}, a.heads.name);
  RequireHeadWidth(query, query.size(3));
  RequireHeadWidth(a.value, value.width());

  const bool is_decoding = !a.is_training && !are_joined && query.size(2) == 1;
  const Leniency leniency = a.is_training ? Leniency::kMayEndInZeros : Leniency::kNone;
  const auto scale = static_cast<float>(a.scale);
  AttentionPlan plan{.key_heads = a.key_heads.value,
                     .group = a.heads.value / a.key_heads.value,
                     .key_width = key.width(),
                     .value_width = value.width(),
                     .band = ReadBand(a, is_decoding),
                     .scale = scale,
                     .shift_scale = a.is_training ? scale : 1};
  plan.queries =
      ReadSequences(a.query_lengths, query.size(2), are_joined, is_decoding ? Leniency::kMayExceed : leniency,
                    are_joined ? std::nullopt : std::optional(query.size(0)));
  plan.sequences = are_joined ? std::ssize(plan.queries.lengths) : query.size(0);
  if (a.block_table) {
    ReadPages(planner, a, key.bnsd(), plan);
  } else {
    plan.keys = ReadSequences(a.key_lengths, key_tokens, are_joined, leniency, plan.sequences);
  }
  if (a.query_rope) ReadRope(planner, a, query, key.bnsd(), plan);
  plan.shift = ReadPerScore(planner, a.shift, plan);
  if (a.sparse_mode < 2) plan.mask = ReadPerScore(planner, a.mask, plan);
  plan.sinks = planner.AsStrip(a.sinks);
  plan.query = Heads(planner.AsView(query));
  plan.key = key.AsHeads(planner);
  plan.value = value.AsHeads(planner);
  plan.out = Heads(planner.AsView(AsBnsd(a.out, a.out_letters, a.heads.value, a.heads.name)));
  return plan;
}

}  // namespace foothill
