#include "ops/attention/arguments.h"

#include <algorithm>
#include <string_view>

#include "ops/attention/engine/attention.h"
#include "runtime/api_guard.h"

namespace foothill {
namespace {

// B is the batch, S the tokens, N the heads and D their width. H is N times D, and T the tokens of all
// sequences.
constexpr std::array<std::string_view, 13> kLayouts = {
    "BSH",       "BSND",    "BNSD",    "TND",      "NTD",       "BNSD_BSND", "BSH_BNSD",
    "BSND_BNSD", "NTD_TND", "TND_NTD", "BSH_NBSD", "BSND_NBSD", "BNSD_NBSD"};

// Of the inputs, and of the output.
std::pair<std::string_view, std::string_view> ParseLayout(const char* text) {
  const std::string_view layout = &NonNull("inputLayout", text, ACLNN_ERR_PARAM_NULLPTR);
  if (std::ranges::find(kLayouts, layout) == kLayouts.end()) {
    std::string known;
    for (const std::string_view name : kLayouts) known += Concat(known.empty() ? "" : ", ", name);
    Reject("inputLayout is \"", layout, "\", but must be one of ", known);
  }
  const size_t split = layout.find('_');
  return {layout.substr(0, split), layout.substr(split + 1)};
}

bool JoinsSequences(std::string_view letters) { return letters.find('T') != std::string_view::npos; }

// `source` is the argument that gives the number of heads.
Tensor AsBnsd(const Tensor& tensor, std::string_view letters, int64_t heads, const char* source) {
  const int rank = static_cast<int>(letters.size());
  RequireRank({tensor}, rank, rank);
  if (letters == "BSH") {
    Require(tensor.size(2) % heads == 0, tensor.name(), " has shape ", tensor.shape(), ", whose last size ",
            source, ", ", heads, ", does not divide");
    return tensor.Split(2, heads, tensor.size(2) / heads).Permuted({0, 2, 1, 3});
  }
  const auto at = [&](char letter) { return static_cast<int>(letters.find(letter)); };
  Require(tensor.size(at('N')) == heads, tensor.name(), " has shape ", tensor.shape(), ", with ",
          tensor.size(at('N')), " heads as ", letters, ", but ", source, " says ", heads);
  return JoinsSequences(letters) ? tensor.Permuted({at('N'), at('T'), 2}).Repeated(0, 1)
                                 : tensor.Permuted({at('B'), at('N'), at('S'), 3});
}

// The shape that a [B, N, S, D] tensor has in a layout.
Dims ShapeIn(std::string_view letters, const Dims& bnsd) {
  Dims shape;
  for (const char letter : letters)
    shape.push_back(letter == 'H' ? SaturatingProduct(bnsd[1], bnsd[3])
                                  : bnsd[std::string_view("BNSD").find(letter == 'T' ? 'S' : letter)]);
  return shape;
}

// `count` is how many sequences there are, if that is known.
Sequences ReadSequences(const char* name, const aclIntArray* handle, int64_t capacity, bool are_joined,
                        std::optional<int64_t> count) {
  Sequences sequences{capacity, are_joined,
                      handle != nullptr || are_joined ? Planner::IntArrayInput(name, handle) : Dims()};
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
  const Dims needed{plan.sequences, plan.key_heads * plan.group, plan.queries.longest, plan.keys.longest};
  const auto broadcasts = [&](int dim) { return view.size(dim) == 1 || view.size(dim) == needed[dim]; };
  Require(broadcasts(0) && broadcasts(1) && view.size(2) >= needed[2] && view.size(3) >= needed[3],
          tensor.name(), " has shape ", tensor.shape(), ", which does not cover the ", needed,
          " of sequences, heads, queries and keys");
  return Heads(planner.AsView(view));
}

// Modes 2 to 4 come with one fixed mask, which says nothing that the mode does not.
Band ReadBand(const AttentionArguments& arguments, const Tensor& mask, bool has_one_query) {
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
  if (mode < 2 || (mode == 2 && has_one_query)) return {};
  if (mode < 4) return {.after = 0, .aligns_ends = mode == 3};
  const auto bounded = [](int64_t tokens) { return std::clamp(tokens, -kMaxExtent, kMaxExtent); };
  const Band band{bounded(arguments.pre_tokens), bounded(arguments.next_tokens), true};
  Require(band.before + band.after >= 0, "preTokens is ", arguments.pre_tokens, " and nextTokens is ",
          arguments.next_tokens, ", which leaves no key to see");
  return band;
}

// Sets the keys' lengths too. `cache` is [blocks, heads, blockSize, D].
void ReadPages(Planner& planner, const AttentionArguments& arguments, const Tensor& cache,
               AttentionPlan& plan) {
  const Tensor table = planner.Input("blockTable", arguments.block_table);
  RequireDType({table}, Types<int32_t>());
  RequireRank({table}, 2, 2);
  Require(table.size(0) == plan.sequences, "blockTable has shape ", table.shape(), ", but there are ",
          plan.sequences, " sequences");
  Require(arguments.block_size > 0 && arguments.block_size == cache.size(2), "blockSize is ",
          arguments.block_size, ", but key's blocks have ", cache.size(2), " tokens, and must have some");
  plan.keys =
      ReadSequences("actualSeqLengthsKv", arguments.actual_seq_lengths_kv, kMaxExtent, false, plan.sequences);
  Check(!plan.keys.lengths.empty(), ACLNN_ERR_PARAM_NULLPTR,
        "actualSeqLengthsKv is null or empty, but blockTable needs it");
  Require(DivideRoundingUp(plan.keys.longest, cache.size(2)) <= table.size(1),
          "actualSeqLengthsKv has the entry ", plan.keys.longest, ", but blockTable has only ", table.size(1),
          " blocks of ", cache.size(2), " for each sequence");
  plan.pages = {planner.AsRows(table), cache.size(2), cache.size(0)};
}

}  // namespace

void PlanAttention(Planner& planner, const AttentionArguments& arguments) {
  const Tensor shift = planner.OptionalInput("pseShift", arguments.pse_shift);
  const Tensor mask = planner.OptionalInput("attenMask", arguments.atten_mask);
  const Tensor out = planner.Output("attentionOut", arguments.attention_out);
  const Tensor& log_sums = arguments.softmax_lse;
  RequireDType({arguments.query}, FloatTypes());
  InStrictMode([&] { RequireDType({arguments.query}, Types<Half, BFloat16>()); });
  RequireSameDType({arguments.key, arguments.value, shift, out}, arguments.query);
  RequireDType({mask}, Types<Bool, int8_t, uint8_t>());
  RequireDType({log_sums}, Types<float>());
  RequireRank({shift}, 4, 4);
  RequireRank({mask}, 2, 4);
  RequireBetween("innerPrecise", arguments.inner_precise, 0, 3);
  RequireBetween("numHeads", arguments.num_heads, 1);
  RequireBetween("numKeyValueHeads", arguments.num_key_value_heads, 0);
  const int64_t heads = arguments.num_heads;
  const int64_t key_heads = arguments.num_key_value_heads > 0 ? arguments.num_key_value_heads : heads;
  Require(heads % key_heads == 0, "numHeads is ", heads, ", which numKeyValueHeads, ", key_heads,
          ", does not divide");

  const auto [in_letters, out_letters] = ParseLayout(arguments.input_layout);
  const bool are_joined = JoinsSequences(in_letters);
  const bool is_paged = arguments.block_table != nullptr;
  const std::string_view cache_letters =
      !is_paged ? in_letters : (arguments.key.rank() == 3 ? "BSH" : "BNSD");
  const Tensor query = AsBnsd(arguments.query, in_letters, heads, "numHeads");
  const Tensor key = AsBnsd(arguments.key, cache_letters, key_heads, "numKeyValueHeads");
  const Tensor value = AsBnsd(arguments.value, cache_letters, key_heads, "numKeyValueHeads");
  const Dims key_shape{is_paged ? key.size(0) : query.size(0), key_heads, key.size(2), query.size(3)};
  RequireShape({arguments.key}, ShapeIn(cache_letters, key_shape), "query");
  RequireShape({arguments.value}, ShapeIn(cache_letters, key.ShapeWith(3, value.size(3))), "key");
  RequireShape({out}, ShapeIn(out_letters, query.ShapeWith(3, value.size(3))), "query and value");
  const std::string_view log_sum_letters = are_joined ? "TND" : "BNSD";
  RequireShape({log_sums}, ShapeIn(log_sum_letters, query.ShapeWith(3, 1)), "query");
  for (const Tensor* tensor : {&query, &value})
    Require(tensor->size(3) > 0 && tensor->size(3) <= kWidestHead, tensor->name(), " has heads of width ",
            tensor->size(3), ", but that must be from 1 to ", kWidestHead);

  AttentionPlan plan{.key_heads = key_heads,
                     .group = heads / key_heads,
                     .key_width = key.size(3),
                     .value_width = value.size(3),
                     .band = ReadBand(arguments, mask, !are_joined && query.size(2) == 1),
                     .scale = static_cast<float>(arguments.scale_value)};
  plan.queries = ReadSequences("actualSeqLengths", arguments.actual_seq_lengths, query.size(2), are_joined,
                               are_joined ? std::nullopt : std::optional(query.size(0)));
  plan.sequences = are_joined ? std::ssize(plan.queries.lengths) : query.size(0);
  if (is_paged) {
    ReadPages(planner, arguments, key, plan);
  } else {
    plan.keys = ReadSequences("actualSeqLengthsKv", arguments.actual_seq_lengths_kv, key.size(2), are_joined,
                              plan.sequences);
  }
  plan.shift = ReadPerScore(planner, shift, plan);
  if (arguments.sparse_mode < 2) plan.mask = ReadPerScore(planner, mask, plan);
  if (out.numel() == 0) return;
  plan.query = Heads(planner.AsView(query));
  plan.key = Heads(planner.AsView(key));
  plan.value = Heads(planner.AsView(value));
  plan.out = Heads(planner.AsView(AsBnsd(out, out_letters, heads, "numHeads")));
  if (log_sums) plan.log_sums = Heads(planner.AsView(AsBnsd(log_sums, log_sum_letters, heads, "numHeads")));
  planner.Run("attention", Attend, std::move(plan));
}

}  // namespace foothill
