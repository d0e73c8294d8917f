#include "cases/movement.h"

#include <algorithm>
#include <numeric>

#include "aclnnop/aclnn_arange.h"
#include "aclnnop/aclnn_cast.h"
#include "aclnnop/aclnn_cat.h"
#include "aclnnop/aclnn_constant_pad_nd.h"
#include "aclnnop/aclnn_copy.h"
#include "aclnnop/aclnn_fill_scalar.h"
#include "aclnnop/aclnn_masked_fill_tensor.h"
#include "aclnnop/aclnn_permute.h"
#include "aclnnop/aclnn_reflection_pad1d.h"
#include "aclnnop/aclnn_repeat.h"
#include "aclnnop/aclnn_repeat_interleave.h"
#include "aclnnop/aclnn_roll.h"
#include "aclnnop/aclnn_slice.h"
#include "aclnnop/aclnn_slice_v2.h"
#include "aclnnop/aclnn_split_tensor.h"
#include "aclnnop/aclnn_tril.h"
#include "aclnnop/aclnn_triu.h"
#include "aclnnop/aclnn_zero.h"

namespace foothill::test {
namespace {

Argument& Self(Case& c, const char* name = "self") { return c.Input(name, c.dtype(), c.shape(), kAnyBits); }

void ExpectConverted(Case& c, Argument& to, const Argument& from) {
  if (to.dtype() == from.dtype()) return ExpectMoved(c, to, [&](Dims& at) { return from.BitsAt(at); });
  c.Reference([&] {
    ForEachIndex(to.shape(), [&](Dims& at, int64_t i) {
      const double value = from[from.IndexOf(at)];
      if (IsFloat(to.dtype())) return to.Expect(i, Exactly(value));
      if (!IsFloat(from.dtype())) return to.ExpectInteger(i, from.Integer(from.IndexOf(at)));
      to.ExpectInteger(i, to.dtype() == ACL_BOOL ? value != 0 : static_cast<int64_t>(value));
    });
  });
}

Interval ValuesToConvert(aclDataType from, aclDataType to) {
  if (from == to || (!IsFloat(from) && !IsFloat(to))) return kAnyBits;
  return {IsUnsigned(to) && to != ACL_BOOL ? 0.0 : -9.0, 9};
}

void Cat(Case& c) {
  const Dimension dim = DrawDimension(c);
  std::vector<Argument*> members;
  int64_t left = dim.size;
  for (int64_t count = c.Setting("members", c.Vary({2, 1, 3, 5})); count > 0; --count) {
    const int64_t size = count == 1 ? left : c.Vary({left / count, c.Draw(0, left)});
    members.push_back(&c.Input("tensors[" + std::to_string(members.size()) + "]", c.dtype(),
                               With(c.shape(), dim.index, size), kAnyBits));
    left -= size;
  }
  Argument& out = c.Output("out", c.dtype(), c.shape());
  c.Call({c.List("tensors", members), dim.argument, out});
  ExpectMoved(c, out, [=](Dims& at) {
    auto member = members.begin();
    while (at[dim.index] >= (*member)->shape()[dim.index]) at[dim.index] -= (*member++)->shape()[dim.index];
    return (*member)->BitsAt(at);
  });
}

void SplitTensor(Case& c) {
  const Dimension dim = DrawDimension(c);
  const int64_t length = dim.size / c.Vary({3, 1, 2, 6}) + 1;
  Argument& x = Self(c);
  std::vector<Argument*> pieces;
  for (int64_t first = 0; first == 0 || first < dim.size; first += length)
    pieces.push_back(&c.Output("out[" + std::to_string(pieces.size()) + "]", c.dtype(),
                               With(c.shape(), dim.index, std::min(length, dim.size - first))));
  c.Call({x, c.Integer("splitSections", length), dim.argument, c.List("out", pieces)});
  c.Reference([=, &x] {
    for (int64_t piece = 0; piece < std::ssize(pieces); ++piece) {
      ForEachIndex(pieces[piece]->shape(), [&](Dims& at, int64_t i) {
        at[dim.index] += piece * length;
        pieces[piece]->ExpectBits(i, x.BitsAt(at));
      });
    }
  });
}

Dims ShuffledDimensions(Case& c) {
  Dims order(c.rank());
  std::iota(order.begin(), order.end(), 0);
  for (int i = 1; i < c.rank(); ++i) std::swap(order[i], order[c.Draw(0, i)]);
  return order;
}

Dims EitherSigns(Case& c, Dims dims) {
  for (int64_t& dim : dims) dim = EitherSign(c, dim);
  return dims;
}

void Permute(Case& c) {
  const Dims order = c.Setting("dims", ShuffledDimensions(c));
  Dims shape;
  for (const int64_t dim : order) shape.push_back(c.shape()[dim]);
  Argument& x = Self(c);
  Argument& out = c.Output("out", c.dtype(), shape);
  c.Call({x, c.IntArray("dims", EitherSigns(c, order)), out});
  ExpectMoved(c, out, [&x, order, from = order](Dims& at) mutable {
    for (size_t i = 0; i < order.size(); ++i) from[order[i]] = at[i];
    return x.BitsAt(from);
  });
}

// Python's start:end:step, by trying each position.
struct Cut {
  Cut(Case& c, int64_t size)
      : start(c.Vary({size / 8, c.Draw(-size - 2, size + 2), INT64_MIN})),
        end(c.Vary({size - size / 8, c.Draw(-size - 2, size + 2), INT64_MAX})),
        step(c.Vary({1, 1, 2, 5})) {
    if (c.OnceIn(4)) {
      std::swap(start, end);
      step = -step;
    }
    const auto from_end = [&](int64_t bound) { return bound < 0 ? bound + size : bound; };
    for (int64_t i = step > 0 ? std::max<int64_t>(from_end(start), 0) : std::min(from_end(start), size - 1);
         i >= 0 && i < size && (step > 0 ? i < from_end(end) : i > from_end(end)); i += step)
      positions.push_back(i);
  }

  int64_t start, end, step;
  Dims positions;
};

void Slice(Case& c) {
  const bool takes_arrays = c.phases().name == "SliceV2";
  Dims axes = ShuffledDimensions(c);
  axes.resize(takes_arrays ? c.Vary<int64_t>({1, c.Draw(0, c.rank())}) : 1);
  axes = c.Setting("axes", axes);
  Dims shape = c.shape(), starts, ends, steps;
  std::vector<Cut> cuts;
  for (const int64_t axis : axes) {
    const Cut& cut = cuts.emplace_back(c, shape[axis]);
    shape[axis] = std::ssize(cut.positions);
    starts.push_back(cut.start);
    ends.push_back(cut.end);
    steps.push_back(cut.step);
  }
  Argument& x = Self(c);
  Argument& out = c.Output("out", c.dtype(), shape);
  x.share_read = static_cast<double>(out.count()) / static_cast<double>(x.count());
  if (takes_arrays) {
    c.Call({x, c.IntArray("starts", starts), c.IntArray("ends", ends),
            c.IntArray("axes", EitherSigns(c, axes)), c.IntArray("steps", steps), out});
  } else {
    c.Call({x, c.Integer("dim", EitherSign(c, axes[0])), c.Integer("start", starts[0]),
            c.Integer("end", ends[0]), c.Integer("step", steps[0]), out});
  }
  ExpectMoved(c, out, [=, &x](Dims& at) {
    for (size_t i = 0; i < axes.size(); ++i) at[axes[i]] = cuts[i].positions[at[axes[i]]];
    return x.BitsAt(at);
  });
}

void Repeat(Case& c) {
  Dims repeats(c.rank() + (c.rank() < 8 && c.OnceIn(3) ? 1 : 0), 1);
  for (int i = 0; i < 2 && !repeats.empty(); ++i)
    repeats[c.Draw(0, std::ssize(repeats) - 1)] = c.Vary({2, 2, 3, 3, 3, 1, 0});
  repeats = c.Setting("repeats", repeats);
  Dims sizes = c.shape();
  sizes.insert(sizes.begin(), repeats.size() - sizes.size(), 1);
  Dims shape = sizes;
  for (size_t dim = 0; dim < shape.size(); ++dim) shape[dim] *= repeats[dim];
  Argument& x = Self(c);
  Argument& out = c.Output("out", c.dtype(), shape);
  c.Call({x, c.IntArray("repeats", repeats), out});
  ExpectMoved(c, out, [=, &x](Dims& at) {
    for (size_t dim = 0; dim < at.size(); ++dim) at[dim] %= sizes[dim];
    return x.BitsAt(at);
  });
}

void RepeatInterleave(Case& c) {
  const Dimension dim = DrawDimension(c);
  const int64_t repeats = c.Vary({2, 2, 3, 9, 1, 0});
  Argument& x = Self(c);
  Argument& out = c.Output("out", c.dtype(),
                           c.rank() > 0 ? With(c.shape(), dim.index, dim.size * repeats) : Dims{repeats});
  c.Call({x, c.Integer("repeats", repeats), dim.argument, dim.size * repeats, out});
  ExpectMoved(c, out, [=, &x](Dims& at) {
    at[dim.index] /= repeats;
    return x.BitsAt(at);
  });
}

void Roll(Case& c) {
  Dims dims(c.rank() > 0 ? c.Vary({1, 0, 2, 3}) : 0);
  for (int64_t& dim : dims) dim = c.Draw(0, c.rank() - 1);
  dims = c.Setting("dims", dims);
  Dims shifts(std::max<size_t>(dims.size(), 1));
  for (int64_t& shift : shifts) shift = c.Vary<int64_t>({1000, c.Draw(-9, 9), c.Draw(-5000, 5000)});
  Argument& x = Self(c, "x");
  Argument& out = c.Output("out", c.dtype(), c.shape());
  c.Call({x, c.IntArray("shifts", shifts), c.IntArray("dims", EitherSigns(c, dims)), out});
  const auto back = [](int64_t i, int64_t shift, int64_t size) { return ((i - shift) % size + size) % size; };
  ExpectMoved(c, out, [=, &x](Dims& at) {
    if (dims.empty()) return x.tensor->GetBits(back(x.IndexOf(at), shifts[0], x.count()));
    for (size_t i = 0; i < dims.size(); ++i) at[dims[i]] = back(at[dims[i]], shifts[i], x.shape()[dims[i]]);
    return x.BitsAt(at);
  });
}

void Pad(Case& c) {
  const bool reflects = c.phases().name == "ReflectionPad1d";
  Dims pad(reflects ? 2 : 2 * c.Vary<int64_t>({std::min(c.rank(), 2), c.Draw(0, std::min(c.rank(), 4))}));
  Dims shape = c.shape();
  for (size_t i = 0; i < pad.size(); ++i) {
    const size_t dim = shape.size() - 1 - i / 2;
    const int64_t size = c.shape()[dim];
    pad[i] = c.Vary<int64_t>({2, 0, 1, -size / 2, size < 40 && i < 2 ? 37 : 3});
    if (reflects) pad[i] = std::min(pad[i], size - 1);
    shape[dim] += pad[i];
  }
  Argument& x = Self(c);
  Argument& out = c.Output("out", c.dtype(), shape);
  const Filling filling = reflects ? Filling{} : DrawFilling(c);
  reflects ? c.Call({x, c.IntArray("padding", pad), out})
           : c.Call({x, c.IntArray("pad", pad), *filling.scalar, out});
  ExpectMoved(c, out, [=, &x](Dims& at) {
    for (size_t i = 0; i < pad.size(); i += 2) {
      const size_t dim = at.size() - 1 - i / 2;
      const int64_t last = x.shape()[dim] - 1;
      at[dim] -= pad[i];
      if (at[dim] >= 0 && at[dim] <= last) continue;
      if (!reflects) return filling.bits;
      at[dim] = at[dim] < 0 ? -at[dim] : 2 * last - at[dim];
    }
    return x.BitsAt(at);
  });
}

void Triangle(Case& c) {
  const bool lower = c.phases().name.ends_with("Tril");
  const int64_t diagonal = c.Vary<int64_t>({0, c.Draw(-3, 3), c.Draw(-70, 70), INT64_MAX, INT64_MIN});
  const SelfAndOut t(c, kAnyBits);
  t.self.share_read = 0.5;
  t.Call(c, {c.Integer("diagonal", diagonal)});
  ExpectMoved(c, t.out, [=](Dims& at) {
    const int64_t above = at.back() - at[at.size() - 2];
    return (lower ? above <= diagonal : above >= diagonal) ? t.self.BitsAt(at) : 0;
  });
}

void Fill(Case& c) {
  Argument& x = c.Updated("selfRef", c.dtype(), c.shape(), kAnyBits);
  x.share_read = 0;
  const Filling filling = c.phases().name == "InplaceZero" ? Filling{} : DrawFilling(c);
  filling.scalar != nullptr ? c.Call({x, *filling.scalar}) : c.Call({x});
  ExpectMoved(c, x, [=](Dims& /*at*/) { return filling.bits; });
}

void MaskedFill(Case& c) {
  Argument& x = c.Updated("selfRef", c.dtype(), c.shape(), kAnyBits);
  Argument& mask = c.Input("mask", c.Vary({ACL_BOOL, ACL_UINT8}),
                           c.OnceIn(2) ? BroadcastableTo(c, c.shape()) : c.shape(), {0, 2});
  const bool converts = IsFloat(c.dtype()) && c.OnceIn(2);
  Argument& value =
      c.Input("value", converts ? ACL_INT32 : c.dtype(), {}, converts ? Interval{-99, 99} : kAnyBits);
  c.Call({x, mask, value});
  ExpectMoved(c, x, [&, converts](Dims& at) {
    Bits filling = value.BitsAt(at);
    if (converts) Encode(x.dtype(), value[0], &(filling = 0));
    return mask.BitsAt(at) != 0 ? filling : x.BitsAt(at);
  });
}

void Arange(Case& c) {
  const bool is_whole = !IsFloat(c.dtype());
  const double start =
      c.dtype() == ACL_INT64 ? c.Vary({0.0, 0x1p60}) : c.Vary({0.0, is_whole ? -70 : -1.375});
  const double step = is_whole ? c.Vary({1, 3, -7}) : c.Vary({0x1p-10, 0.1, -1.0 / 3});
  Argument& out = c.Output("out", c.dtype(), c.shape());
  c.Call({c.Scalar("start", start), c.Scalar("end", start + step * static_cast<double>(out.count())),
          c.Scalar("step", step), out});
  c.Reference([=, &out] {
    for (int64_t i = 0; i < out.count(); ++i) {
      is_whole ? out.ExpectInteger(i, std::llrint(start) + i * std::llrint(step))
               : out.Expect(i, Real(start) + static_cast<double>(i) * step);
    }
  });
}

void DrawCast(Case& c) {
  Cast(c, {c.dtype(), c.shape()},
       c.Vary({c.dtype() == ACL_FLOAT ? ACL_BF16 : ACL_FLOAT, c.Pick(kRealTypes), c.Pick(kRealTypes)}));
}

void DrawCopy(Case& c) {
  const bool is_real = c.dtype() != ACL_COMPLEX64 && c.dtype() != ACL_COMPLEX128;
  InplaceCopy(c, {c.dtype(), c.shape()},
              {is_real && c.OnceIn(2) ? c.Pick(kRealTypes) : c.dtype(),
               c.OnceIn(2) ? BroadcastableTo(c, c.shape()) : c.shape()});
}

Operator Mover(const Phases& phases, void (*describe)(Case&), std::vector<Benchmark> benchmarks,
               int lowest_rank = 0, std::vector<std::string> any_shape = {}) {
  return {.phases = phases,
          .describe = describe,
          .benchmarks = std::move(benchmarks),
          .types = kMovableTypes,
          .ranks = {lowest_rank},
          .any_shape = std::move(any_shape)};
}

Operator MayBeInPlace(Operator entry) {
  entry.in_place = {{"out", "self"}};
  return entry;
}

Operator WithoutEmpties(Operator entry) {
  entry.takes_empty_tensors = false;
  return entry;
}

const Settings kAlongRows = {{"dim", {1}}};
const Dims kLargeSquares = {3, 2048, 2048};

const bool kRegistered = Register({
    {.phases = PHASES(aclnnCast),
     .describe = DrawCast,
     .benchmarks = {{"self.to(out.dtype)"}},
     .types = kRealTypes},
    Mover(PHASES(aclnnInplaceCopy), DrawCopy, {{"selfRef.copy_(src)"}}),
    Mover(PHASES(aclnnCat), Cat, {{"torch.cat(tensors, 1)", kLargeMatrix, kAlongRows}}, 1),
    Mover(PHASES(aclnnSplitTensor), SplitTensor,
          {{"[piece.contiguous() for piece in self.split(1025, 1)]", kLargeMatrix, kAlongRows}}, 1),
    Mover(PHASES(aclnnPermute), Permute,
          {{"self.permute(0, 2, 1, 3).contiguous()", {2, 2048, 24, 128}, {{"dims", {0, 2, 1, 3}}}},
           {"self.t().contiguous()", kLargeMatrix, {{"dims", {1, 0}}}, "transpose"}}),
    Mover(PHASES(aclnnSlice), Slice, {{"self[:, 512:3584].contiguous()", {4096, 4096}, {{"axes", {1}}}}}, 1,
          {"self"}),
    Mover(PHASES(aclnnSliceV2), Slice,
          {{"self[:, 256:1792, 256:1792].contiguous()", {6, 2048, 2048}, {{"axes", {1, 2}}}}}, 1, {"self"}),
    Mover(PHASES(aclnnRepeat), Repeat, {{"self.repeat(1, 2)", kLargeMatrix, {{"repeats", {1, 2}}}}}),
    Mover(PHASES(aclnnRepeatInterleaveIntWithDim), RepeatInterleave,
          {{"self.repeat_interleave(2, 0)", kLargeMatrix, {{"dim", {0}}}}}),
    Mover(PHASES(aclnnRoll), Roll, {{"x.roll(1000, 1)", kLargeMatrix, {{"dims", {1}}}}}),
    Mover(PHASES(aclnnConstantPadNd), Pad, {{"F.pad(self, (2, 2, 2, 2), value=1)"}}),
    WithoutEmpties(Mover(PHASES(aclnnReflectionPad1d), Pad, {{"F.pad(self, (2, 2), mode='reflect')"}}, 1)),
    MayBeInPlace(Mover(PHASES(aclnnTril), Triangle, {{"self.tril()", kLargeSquares}}, 2)),
    MayBeInPlace(Mover(PHASES(aclnnTriu), Triangle, {{"self.triu()", kLargeSquares}}, 2)),
    Mover(PHASES(aclnnInplaceTril), Triangle, {}, 2, {"selfRef"}),
    Mover(PHASES(aclnnInplaceTriu), Triangle, {}, 2, {"selfRef"}),
    Mover(PHASES(aclnnInplaceFillScalar), Fill, {{"selfRef.fill_(1)"}}, 0, {"selfRef"}),
    Mover(PHASES(aclnnInplaceZero), Fill, {{"selfRef.zero_()"}}, 0, {"selfRef"}),
    Mover(PHASES(aclnnInplaceMaskedFillTensor), MaskedFill, {{"selfRef.masked_fill_(mask, value)"}}),
    {.phases = PHASES(aclnnArange),
     .describe = Arange,
     .benchmarks = {{"torch.arange(0, len(out) / 1024, 1 / 1024, dtype=out.dtype)", {4096 * 3072}}},
     .types = kSignedTypes},
});

}  // namespace

Filling DrawFilling(Case& c) {
  const bool is_complex = c.dtype() == ACL_COMPLEX64 || c.dtype() == ACL_COMPLEX128;
  const double value = is_complex ? 0 : (IsFloat(c.dtype()) ? c.Vary({1.0, -0.1, -HUGE_VAL}) : 1);
  Filling filling{&c.Scalar("value", value, c.Vary({ACL_FLOAT, ACL_DOUBLE}))};
  if (!is_complex) Encode(c.dtype(), filling.scalar->number.real, &filling.bits);
  return filling;
}

void Cast(Case& c, const Typed& self, aclDataType to) {
  Argument& x = c.Input("self", self.dtype, self.shape, ValuesToConvert(self.dtype, to));
  Argument& out = c.Output("out", to, self.shape);
  c.Call(PHASES(aclnnCast), x, to, out);
  ExpectConverted(c, out, x);
}

void InplaceCopy(Case& c, const Typed& to, const Typed& from) {
  Argument& destination = c.Output("selfRef", to.dtype, to.shape);
  Argument& source = c.Input("src", from.dtype, from.shape, ValuesToConvert(from.dtype, to.dtype));
  c.Call(PHASES(aclnnInplaceCopy), destination, source);
  ExpectConverted(c, destination, source);
}

}  // namespace foothill::test
