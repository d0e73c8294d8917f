#include "cases/elementwise.h"

#include "aclnnop/aclnn_add.h"
#include "aclnnop/aclnn_cast.h"
#include "aclnnop/aclnn_copy.h"
#include "aclnnop/aclnn_leaky_relu.h"
#include "aclnnop/aclnn_leaky_relu_backward.h"
#include "aclnnop/aclnn_mul.h"
#include "support/element.h"

namespace foothill::test {
namespace {

// Small enough that no result wraps.
Interval ValuesFor(aclDataType dtype) {
  if (dtype == ACL_BOOL) return {0, 1};
  const bool is_unsigned =
      dtype == ACL_UINT8 || dtype == ACL_UINT16 || dtype == ACL_UINT32 || dtype == ACL_UINT64;
  return {is_unsigned ? 0.0 : -9.0, 9};
}

Argument& Source(Case& c, const char* name, const Typed& tensor) {
  return c.Input(name, tensor.dtype, tensor.shape, ValuesFor(tensor.dtype));
}

// The input and the output of either form.
std::pair<Argument&, Argument&> SelfAndOut(Case& c, const Typed& self, const std::optional<Typed>& out) {
  if (out) return {Source(c, "self", self), c.Output("out", out->dtype, out->shape)};
  Argument& both = c.Updated("selfRef", self.dtype, self.shape, ValuesFor(self.dtype));
  return {both, both};
}

// The element of `input` that broadcasting puts at `index` of `out`.
double Broadcast(const Argument& input, const Argument& out, int64_t index) {
  const Dims& from = input.tensor->spec().shape;
  const Dims& to = out.tensor->spec().shape;
  if (input.tensor->count() == out.tensor->count()) return input[index];
  int64_t source = 0;
  int64_t stride = 1;
  for (size_t back = 1; back <= from.size(); ++back) {
    source += index % to[to.size() - back] % from[from.size() - back] * stride;
    index /= to[to.size() - back];
    stride *= from[from.size() - back];
  }
  return input[source];
}

void ExpectEach(Case& c, Argument& out, const std::function<Real(int64_t)>& value_of) {
  c.Reference([&out, value_of] {
    const aclDataType dtype = out.tensor->dtype();
    for (int64_t i = 0; i < out.tensor->count(); ++i) {
      const Real value = value_of(i);
      out.Expect(i, IsFloat(dtype) ? value
                                   : Exactly(dtype == ACL_BOOL ? value.value != 0 : std::trunc(value.value)));
    }
  });
}

}  // namespace

void LeakyRelu(Case& c, const Typed& self, double slope, const std::optional<Typed>& out) {
  const auto t = SelfAndOut(c, self, out);
  Argument& scalar = c.Scalar("negativeSlope", slope);
  out ? c.Call(PHASES(aclnnLeakyRelu), t.first, scalar, t.second)
      : c.Call(PHASES(aclnnInplaceLeakyRelu), t.first, scalar);
  ExpectEach(c, t.second, [&x = t.first, slope](int64_t i) { return x[i] > 0 ? x[i] : x[i] * slope; });
}

void LeakyReluBackward(Case& c, const Typed& self, double slope, bool self_is_result) {
  Argument& dy = Source(c, "gradOutput", self);
  Argument& x = Source(c, "self", self);
  Argument& dx = c.Output("out", self.dtype, self.shape);
  c.Call(PHASES(aclnnLeakyReluBackward), dy, x, c.Scalar("negativeSlope", slope), self_is_result, dx);
  ExpectEach(c, dx, [&, slope](int64_t i) { return x[i] > 0 ? dy[i] : dy[i] * slope; });
}

void Add(Case& c, const Typed& self, const Typed& other, double alpha, const std::optional<Typed>& out) {
  const auto t = SelfAndOut(c, self, out);
  Argument& b = Source(c, "other", other);
  Argument& scalar = c.Scalar("alpha", alpha, ACL_FLOAT);
  out ? c.Call(PHASES(aclnnAdd), t.first, b, scalar, t.second)
      : c.Call(PHASES(aclnnInplaceAdd), t.first, b, scalar);
  ExpectEach(c, t.second, [t, &b, alpha](int64_t i) {
    return Real(Broadcast(t.first, t.second, i)) + alpha * Broadcast(b, t.second, i);
  });
}

void Mul(Case& c, const Typed& self, const Typed& other, const std::optional<Typed>& out) {
  const auto t = SelfAndOut(c, self, out);
  Argument& b = Source(c, "other", other);
  out ? c.Call(PHASES(aclnnMul), t.first, b, t.second) : c.Call(PHASES(aclnnInplaceMul), t.first, b);
  ExpectEach(c, t.second,
             [t, &b](int64_t i) { return Broadcast(t.first, t.second, i) * Broadcast(b, t.second, i); });
}

void Cast(Case& c, const Typed& self, aclDataType to) {
  const Interval values{to == ACL_BOOL ? ValuesFor(self.dtype).lowest
                                       : std::max(ValuesFor(self.dtype).lowest, ValuesFor(to).lowest),
                        ValuesFor(self.dtype).highest};
  Argument& x = c.Input("self", self.dtype, self.shape, values);
  Argument& out = c.Output("out", to, self.shape);
  c.Call(PHASES(aclnnCast), x, to, out);
  ExpectEach(c, out, [&](int64_t i) { return Exactly(x[i]); });
}

void InplaceCopy(Case& c, const Typed& to, const Typed& from) {
  Argument& destination = c.Output("selfRef", to.dtype, to.shape);
  Argument& source = Source(c, "src", from);
  c.Call(PHASES(aclnnInplaceCopy), destination, source);
  ExpectEach(c, destination, [&](int64_t i) { return Exactly(Broadcast(source, destination, i)); });
}

}  // namespace foothill::test
