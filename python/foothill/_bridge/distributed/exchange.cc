#include "distributed/exchange.h"

#include <c10/util/accumulate.h>

namespace foothill::bridge {
namespace {

std::vector<int64_t> BytesOf(const TensorVector& tensors) {
  std::vector<int64_t> sizes(tensors.size());
  std::transform(tensors.begin(), tensors.end(), sizes.begin(),
                 [](const at::Tensor& tensor) { return tensor.nbytes(); });
  return sizes;
}

// Gloo would end the process.
void RequireMatchingSizes(c10d::Backend& gloo, const at::Tensor& like, const std::vector<int64_t>& expected,
                          const std::vector<int64_t>& sent) {
  const int64_t ranks = gloo.getSize();
  at::Tensor own = like.new_empty(2 * ranks, at::kLong), all = like.new_empty(2 * ranks * ranks, at::kLong);
  std::copy(sent.begin(), sent.end(), std::copy(expected.begin(), expected.end(), own.data_ptr<int64_t>()));
  gloo._allgather_base(all, own)->wait();
  const int64_t* sizes = all.data_ptr<int64_t>();
  for (int64_t from = 0; from < ranks; ++from) {
    for (int64_t to = 0; to < ranks; ++to) {
      const int64_t offered = sizes[(2 * from + 1) * ranks + to], wanted = sizes[2 * to * ranks + from];
      TORCH_CHECK(offered == wanted, "hccl: rank ", from, " sends ", offered, " bytes to rank ", to,
                  ", which expects ", wanted);
    }
  }
}

// body(a tensor, its place among the joined bytes)
template <class Body>
void ForEachPlace(const TensorVector& tensors, const at::Tensor& joined, const Body& body) {
  int64_t first = 0;
  for (const at::Tensor& tensor : tensors) {
    const auto bytes = static_cast<int64_t>(tensor.nbytes());
    body(tensor, joined.narrow(0, first, bytes).view(tensor.scalar_type()).view(tensor.sizes()));
    first += bytes;
  }
}

}  // namespace

void Exchange(c10d::Backend& gloo, const TensorVector& out, const TensorVector& in) {
  std::vector<int64_t> out_sizes = BytesOf(out), in_sizes = BytesOf(in);
  RequireMatchingSizes(gloo, in[0], out_sizes, in_sizes);
  at::Tensor sent = in[0].new_empty(c10::sum_integers(in_sizes), at::kByte),
             received = in[0].new_empty(c10::sum_integers(out_sizes), at::kByte);
  ForEachPlace(in, sent, [](const at::Tensor& tensor, const at::Tensor& place) { place.copy_(tensor); });
  gloo.alltoall_base(received, sent, out_sizes, in_sizes)->wait();
  ForEachPlace(out, received, [](const at::Tensor& tensor, const at::Tensor& place) { tensor.copy_(place); });
}

TensorVector PartsOf(const at::Tensor& tensor, const std::vector<int64_t>& sizes, int ranks) {
  if (!sizes.empty()) return tensor.split_with_sizes(sizes);
  TORCH_CHECK(tensor.size(0) % ranks == 0, "hccl: all_to_all cannot share ", tensor.size(0),
              " rows equally among ", ranks, " ranks");
  return tensor.tensor_split(ranks);
}

}  // namespace foothill::bridge
