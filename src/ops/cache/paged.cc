#include "ops/cache/paged.h"

#include "aclnnop/aclnn_gather_pa_kv_cache.h"
#include "aclnnop/aclnn_scatter_pa_kv_cache.h"
#include "core/parallel.h"
#include "core/partition.h"

using namespace foothill;

namespace {

constexpr std::array<std::string_view, 2> kModes = {"Norm", "PA_NZ"};

// A cache, and the tokens that enter or leave it.
struct Exchange {
  Exchange(Planner& planner, const Tensor& pieces_view, const Tensor& token_rows, int64_t count)
      : block_size(pieces_view.size(1)), pieces(pieces_view.size(2)), width(pieces_view.size(3)) {
    const View cache_view = planner.AsView(pieces_view.Untiled()),
               token_view = planner.AsView(token_rows, {count, pieces, width});
    cache = MatrixOperand(cache_view);
    tokens = MatrixOperand(token_view);
    block_stride = cache_view.layout.strides[0];
    slot_stride = cache_view.layout.strides[1];
    token_stride = token_view.layout.strides[0];
  }

  Matrix SlotAt(const Frame& frame, int64_t slot) const {
    return cache.At(frame, slot / block_size * block_stride + slot % block_size * slot_stride);
  }
  Matrix TokenAt(const Frame& frame, int64_t token) const { return tokens.At(frame, token * token_stride); }
  void Copy(const Matrix& to, const Matrix& from) const { Convert(to, from, pieces, width); }

  int64_t block_size, pieces, width;
  MatrixOperand cache, tokens;
  int64_t block_stride, slot_stride, token_stride;
};

struct WritePlan {
  Exchange exchange;
  SlotMap slots;
  int64_t count;
};

// Slots are dealt out in short runs, so that equal ones stay in order on one thread.
void WriteTokens(const WritePlan& plan, const Frame& frame) {
  constexpr int64_t kRun = 16, kMostHands = 16;
  const Exchange& exchange = plan.exchange;
  const int64_t hands =
      std::clamp<int64_t>(plan.count * exchange.pieces * exchange.width / kChunkElements, 1, kMostHands);
  ParallelFor(hands, [&](int64_t hand) {
    for (int64_t token = 0; token < plan.count; ++token) {
      const int64_t slot = plan.slots.SlotOf(frame, token);
      if (slot >= 0 && slot / kRun % hands == hand)
        exchange.Copy(exchange.SlotAt(frame, slot), exchange.TokenAt(frame, token));
    }
  });
}

// Where the sequences of a gather lie.
struct Runs {
  Rows table;
  Operand lengths, offsets;
  bool are_cumulative;
  int64_t sequences, columns, blocks, block_size, capacity;

  // The first slot of each block that is read, and its tokens among the results. It fails if any is out of
  // range.
  std::vector<std::pair<int64_t, Range>> List(const Frame& frame) const {
    std::vector<std::pair<int64_t, Range>> runs;
    const auto* given = frame.Get<int32_t>(lengths);
    for (int64_t sequence = 0, token = 0; sequence < sequences; ++sequence) {
      const int64_t length =
                        are_cumulative ? int64_t{given[sequence + 1]} - given[sequence] : given[sequence],
                    end = token + length;
      const int64_t offset = offsets ? frame.Get<int32_t>(offsets)[sequence] : 0;
      Require(length >= 0 && end <= capacity, "seqLens gives sequence ", sequence, " the tokens from ", token,
              " to ", end, ", but keyRef has ", capacity);
      Require(offset >= 0 && offset / block_size + DivideRoundingUp(length, block_size) <= columns,
              "seqLens and seqOffset give sequence ", sequence, " ", length, " tokens from ", offset,
              ", but blockTables has only ", columns, " blocks for it");
      for (int64_t column = offset / block_size; token < end; ++column, token = runs.back().second.end) {
        const int64_t block = *table.At<int32_t>(frame, sequence, column);
        Require(block >= 0 && block < blocks, "blockTables[", sequence, ", ", column, "] is ", block,
                ", but keyCache has ", blocks, " blocks");
        runs.emplace_back(block * block_size, Range{token, std::min(token + block_size, end)});
      }
    }
    return runs;
  }
};

struct ReadPlan {
  Runs runs;
  std::array<Exchange, 2> exchanges;
};

void ReadTokens(const ReadPlan& plan, const Frame& frame) {
  const std::vector<std::pair<int64_t, Range>> runs = plan.runs.List(frame);
  const int64_t per_run = plan.runs.block_size * plan.exchanges[0].pieces * plan.exchanges[0].width;
  ParallelRanges(std::ssize(runs), DivideRoundingUp(kChunkElements, per_run),
                 [&](int64_t begin, int64_t end) {
                   for (const auto& [first_slot, tokens] : std::span(runs).subspan(begin, end - begin)) {
                     for (const Exchange& exchange : plan.exchanges) {
                       for (int64_t i = 0; i < tokens.size(); ++i)
                         exchange.Copy(exchange.TokenAt(frame, tokens.begin + i),
                                       exchange.SlotAt(frame, first_slot + i));
                     }
                   }
                 });
}

// Checks a cache against its tokens, and returns it AsPieces.
Tensor PiecesFor(const Tensor& cache, const Tensor& tokens, bool is_tiled) {
  RequireDType({tokens},
               Types<float, Half, BFloat16, int8_t, uint8_t, int16_t, uint16_t, int32_t, uint32_t>());
  RequireSameDType({cache}, tokens);
  RequireRank({tokens}, 2, 3);
  RequireRank({cache}, 4, 4);
  RequireNotEmpty({cache});
  const Tensor pieces = AsPieces(cache, is_tiled);
  const int64_t width = tokens.rank() == 3 ? tokens.size(1) * tokens.size(2) : tokens.size(1),
                piece = 32 / ElementSize(tokens.dtype());
  const bool fits =
      pieces.size(2) * pieces.size(3) == width &&
      (is_tiled ? pieces.size(3) == piece : tokens.rank() == 2 || pieces.size(3) == tokens.size(2));
  Require(fits, cache.name(), " has shape ", cache.shape(), ", but for ", tokens.name(), "'s ",
          tokens.shape(), " cacheMode ", kModes[is_tiled], " needs ",
          is_tiled ? Concat("[blocks, heads * width / ", piece, ", block size, ", piece, "]")
                   : "[blocks, block size, heads, width]");
  return pieces;
}

std::array<Tensor, 2> PiecesFor(const Tensor& key_cache, const Tensor& key, const Tensor& value_cache,
                                const Tensor& value, bool is_tiled) {
  const Tensor keys = PiecesFor(key_cache, key, is_tiled), values = PiecesFor(value_cache, value, is_tiled);
  RequireShape({value}, value.ShapeWith(0, key.size(0)), key.name());
  Require(keys.size(0) == values.size(0) && keys.size(1) == values.size(1), value_cache.name(), " has shape ",
          value_cache.shape(), ", but must have the blocks of ", key_cache.name(), ", ", key_cache.shape());
  return {keys, values};
}

void RequireAll(const char* name, const aclIntArray* handle, int64_t wanted) {
  const Dims entries = Planner::OptionalIntArrayInput(name, handle);
  Require(std::ranges::count(entries, wanted) == std::ssize(entries), name, " is ", entries,
          ", but only entries of ", wanted, " are implemented");
}

}  // namespace

int64_t SlotMap::SlotOf(const Frame& frame, int64_t token) const {
  const void* data = frame.Get(indices.operand);
  if (kind == Kind::kSlots) return indices.At(data, token);
  const int64_t batch = token / tokens_per_batch, position = token % tokens_per_batch;
  const int64_t index =
      indices.At(data, kind == Kind::kBlocks
                           ? batch * DivideRoundingUp(tokens_per_batch, block_size) + position / block_size
                           : token);
  if (index < 0) return index;
  return kind == Kind::kBlocks ? index / block_size * block_size + position % block_size
                               : batch * block_size + index;
}

Tensor foothill::AsPieces(const Tensor& cache, bool is_tiled) {
  return is_tiled ? cache.Permuted({0, 2, 1, 3}) : cache;
}

void foothill::PlanCacheWrite(Planner& planner, const Tensor& cache, const Tensor& tokens, int64_t count,
                              const SlotMap& slots) {
  planner.Run("cache write", WriteTokens, {Exchange(planner, cache, tokens, count), slots, count});
}

aclnnStatus aclnnScatterPaKvCacheGetWorkspaceSize(
    const aclTensor* key, const aclTensor* keyCacheRef, const aclTensor* slotMapping, const aclTensor* value,
    const aclTensor* valueCacheRef, const aclTensor* compressLens, const aclTensor* compressSeqOffsets,
    const aclTensor* seqLens, const char* cacheMode, const char* scatterMode, const aclIntArray* strides,
    const aclIntArray* offsets, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return PlanOperator("aclnnScatterPaKvCache", workspaceSize, executor, [&](Planner& planner) {
    const Tensor keys = planner.Input("key", key);
    const Tensor key_cache = planner.Output("keyCacheRef", keyCacheRef);
    const Tensor mapping = planner.Input("slotMapping", slotMapping);
    const Tensor values = planner.Input("value", value);
    const Tensor value_cache = planner.Output("valueCacheRef", valueCacheRef);
    FOOTHILL_REQUIRE_NULL(compressLens, compressSeqOffsets, seqLens);
    ChoiceOf("scatterMode", scatterMode, std::array<std::string_view, 2>{"None", ""}, "");
    RequireAll("strides", strides, 1);
    RequireAll("offsets", offsets, 0);
    const auto [key_pieces, value_pieces] = PiecesFor(key_cache, keys, value_cache, values,
                                                      ChoiceOf("cacheMode", cacheMode, kModes, "Norm") == 1);
    const int64_t count = keys.size(0);
    RequireShape({mapping}, {count}, "key");
    SlotMap slots{Indices::Of(planner, mapping, key_cache, key_pieces.size(0) * key_pieces.size(1))};
    slots.indices.lowest = INT64_MIN;
    if (count == 0) return;
    PlanCheck(planner, slots.indices);
    PlanCacheWrite(planner, key_pieces, keys, count, slots);
    PlanCacheWrite(planner, value_pieces, values, count, slots);
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnScatterPaKvCache)

aclnnStatus aclnnGatherPaKvCacheGetWorkspaceSize(const aclTensor* keyCache, const aclTensor* valueCache,
                                                 const aclTensor* blockTables, const aclTensor* seqLens,
                                                 const aclTensor* keyRef, const aclTensor* valueRef,
                                                 const aclTensor* seqOffset, const char* cacheMode,
                                                 bool isSeqLensCumsum, uint64_t* workspaceSize,
                                                 aclOpExecutor** executor) {
  return PlanOperator("aclnnGatherPaKvCache", workspaceSize, executor, [&](Planner& planner) {
    const Tensor key_cache = planner.Input("keyCache", keyCache);
    const Tensor value_cache = planner.Input("valueCache", valueCache);
    const Tensor table = planner.Input("blockTables", blockTables);
    const Tensor lengths = planner.Input("seqLens", seqLens);
    const Tensor keys = Planner::Updated(planner.Output("keyRef", keyRef));
    const Tensor values = Planner::Updated(planner.Output("valueRef", valueRef));
    const Tensor offsets = planner.OptionalInput("seqOffset", seqOffset);
    const auto [key_pieces, value_pieces] = PiecesFor(key_cache, keys, value_cache, values,
                                                      ChoiceOf("cacheMode", cacheMode, kModes, "Norm") == 1);
    RequireDType({table, lengths, offsets}, Types<int32_t>());
    RequireRank({table}, 2, 2);
    RequireShape({lengths}, {table.size(0) + (isSeqLensCumsum ? 1 : 0)}, "blockTables and isSeqLensCumsum");
    RequireShape({offsets}, {table.size(0)}, "blockTables");
    const int64_t capacity = keys.size(0);
    const Runs runs{planner.AsRows(table),
                    planner.AsDense(lengths),
                    planner.AsDense(offsets),
                    isSeqLensCumsum,
                    table.size(0),
                    table.size(1),
                    key_pieces.size(0),
                    key_pieces.size(1),
                    capacity};
    planner.Run(
        "cache read", ReadTokens,
        {runs,
         {Exchange(planner, key_pieces, keys, capacity), Exchange(planner, value_pieces, values, capacity)}});
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnGatherPaKvCache)
