#include "support/shapes.h"

#include <algorithm>

namespace foothill::test {

Dims RandomShape(Case& call, int rank, int64_t budget) {
  Dims shape(rank);
  for (int dim = rank - 1; dim >= 0; --dim) {
    const int64_t size =
        call.Pick<int64_t>({1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 33, 49, 64, 65, 130, 257, 1031});
    shape[dim] = size <= budget ? size : call.Draw(1, std::min<int64_t>(budget, 3));
    budget /= shape[dim];
  }
  return shape;
}

Dims LargeShape(Case& call, int rank) {
  Dims shape(rank);
  int64_t budget = call.Pick({70000, 150000});
  for (int dim = 1; dim < rank; ++dim) {
    shape[dim] = std::min(budget, call.Pick<int64_t>({1, 2, 3, 7, 18, 33, 70, 300, 4200}));
    budget /= shape[dim];
  }
  if (rank > 0) {
    shape[0] = budget + 1;
    std::swap(shape[0], shape[call.Draw(0, rank - 1)]);
  }
  return shape;
}

Dims BroadcastableTo(Case& call, Dims shape) {
  for (int64_t& size : shape) size = call.Draw(0, 2) == 0 ? 1 : size;
  shape.erase(shape.begin(), shape.begin() + (call.Draw(0, 2) == 0 ? call.Draw(0, std::ssize(shape)) : 0));
  return shape;
}

int64_t EitherSign(Case& call, int64_t dim) { return dim - call.Vary({0, std::max(call.rank(), 1)}); }

Dimension DrawDimension(Case& call) {
  const auto dim = static_cast<int>(call.Setting("dim", call.Draw(0, std::max(call.rank() - 1, 0))));
  return {dim, call.rank() > 0 ? call.shape()[dim] : 1, call.Integer("dim", EitherSign(call, dim))};
}

Dims With(Dims shape, int dim, int64_t size) {
  if (!shape.empty()) shape[dim] = size;
  return shape;
}

void ForEachIndex(const Dims& shape, const std::function<void(Dims&, int64_t)>& visit) {
  Dims at(shape.size());
  Dims copy;
  for (int64_t index = 0, count = Count(shape); index < count; ++index) {
    visit(copy = at, index);
    for (size_t dim = shape.size(); dim-- > 0;) {
      if (++at[dim] < shape[dim]) break;
      at[dim] = 0;
    }
  }
}

void ForEachLine(const Dims& shape, int dim, const std::function<void(const Line&)>& visit) {
  if (shape.empty()) return visit({0, 1, 1});
  const int64_t stride = Count({shape.begin() + dim + 1, shape.end()});
  for (int64_t number = 0, count = Count(With(shape, dim, 1)); number < count; ++number)
    visit({number, shape[dim], stride});
}

void ExpectMoved(Case& call, Argument& out, const std::function<Bits(Dims&)>& source_of) {
  call.Reference([&out, source_of] {
    ForEachIndex(out.shape(), [&](Dims& at, int64_t i) { out.ExpectBits(i, source_of(at)); });
  });
}

SelfAndOut::SelfAndOut(Case& call, Interval values)
    : self(call.phases().is_inplace_form() ? call.Updated("selfRef", call.dtype(), call.shape(), values)
                                           : call.Input("self", call.dtype(), call.shape(), values)),
      out(call.phases().is_inplace_form() ? self : call.Output("out", call.dtype(), call.shape())) {}

void SelfAndOut::Call(Case& call, std::vector<Case::Passed> others) const {
  others.insert(others.begin(), self);
  if (&out != &self) others.emplace_back(out);
  call.Call(std::move(others));
}

}  // namespace foothill::test
