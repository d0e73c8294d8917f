#include "distributed/agreement.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "device/host_blocks.h"

namespace foothill::bridge {
namespace {

std::string NameOf(at::ScalarType dtype) { return std::string(c10::getDtypeNames(dtype).first); }

at::Tensor NewBytes(size_t count) {
  return at::detail::empty_generic(static_cast<int64_t>(count), &HostBlocks(),
                                   c10::DispatchKeySet(c10::DispatchKey::CPU), at::kByte, std::nullopt);
}

// Every rank must send as many bytes, so a long description is cut, and compared by its hash.
struct Signature {
  size_t hash;
  std::array<char, 120> text;
};

struct MessageHeader {
  size_t bytes;
  at::ScalarType dtype;
};

const at::Tensor& OnlyTensorOf(const char* call, const TensorVector& tensors) {
  TORCH_CHECK(tensors.size() == 1 && tensors[0].is_contiguous(), call, " takes one contiguous tensor");
  return tensors[0];
}

}  // namespace

std::string DescribeCall(const char* name, const TensorVector& tensors, Counts counts) {
  std::string text = name;
  for (const at::Tensor& tensor : tensors) {
    text += &tensor == tensors.data() ? " of " : ", ";
    if (counts == Counts::kMustMatch) text += std::to_string(tensor.numel()) + " ";
    text += NameOf(tensor.scalar_type());
  }
  return text;
}

void RequireAgreement(c10d::Backend& gloo, const std::string& description) {
  Signature own{std::hash<std::string>()(description), {}};
  description.copy(own.text.data(), own.text.size() - 1);
  at::Tensor sent = NewBytes(sizeof own), gathered = NewBytes(sizeof own * gloo.getSize());
  std::memcpy(sent.data_ptr(), &own, sizeof own);
  gloo._allgather_base(gathered, sent)->wait();

  const auto* all = static_cast<const Signature*>(gathered.const_data_ptr());
  for (int rank = 1; rank < gloo.getSize(); ++rank) {
    TORCH_CHECK(all[rank].hash == all[0].hash, "hccl: rank 0 calls ", all[0].text.data(), ", but rank ", rank,
                " calls ", all[rank].text.data());
  }
}

WorkPointer SendTyped(c10d::Backend& gloo, const TensorVector& tensors, int destination, int tag) {
  const at::Tensor& tensor = OnlyTensorOf("send", tensors);
  const MessageHeader header{tensor.nbytes(), tensor.scalar_type()};
  TensorVector message = {NewBytes(sizeof header + header.bytes)};
  auto* bytes = static_cast<char*>(message[0].data_ptr());
  std::memcpy(bytes, &header, sizeof header);
  std::copy_n(static_cast<const char*>(tensor.const_data_ptr()), header.bytes, bytes + sizeof header);
  const auto complete = [sent = gloo.send(message, destination, tag)](std::chrono::milliseconds timeout) {
    sent->wait(timeout);
    return -1;
  };
  return c10::make_intrusive<LazyWork>(gloo.getRank(), c10d::OpType::SEND, complete);
}

WorkPointer ReceiveTyped(c10d::Backend& gloo, const TensorVector& tensors, std::optional<int> source,
                         int tag) {
  const at::Tensor& tensor = OnlyTensorOf("recv", tensors);
  // Gloo ends the process if a message is longer than its buffer. Room for a wider type costs only addresses.
  const size_t room = std::clamp<size_t>(8 * tensor.nbytes(), 64 << 10, tensor.nbytes() + (256 << 20));
  TensorVector message = {NewBytes(sizeof(MessageHeader) + room)};
  const WorkPointer received = source ? gloo.recv(message, *source, tag) : gloo.recvAnysource(message, tag);
  const auto complete = [=, rank = gloo.getRank()](std::chrono::milliseconds timeout) {
    received->wait(timeout);
    const auto* header = static_cast<const MessageHeader*>(message[0].const_data_ptr());
    TORCH_CHECK(header->dtype == tensor.scalar_type() && header->bytes <= tensor.nbytes(), "hccl: rank ",
                received->sourceRank(), " sends ", header->bytes / c10::elementSize(header->dtype), " ",
                NameOf(header->dtype), ", but rank ", rank, " calls ", DescribeCall("recv", {tensor}));
    std::copy_n(reinterpret_cast<const char*>(header + 1), header->bytes,
                static_cast<char*>(tensor.data_ptr()));
    return received->sourceRank();
  };
  return c10::make_intrusive<LazyWork>(gloo.getRank(), c10d::OpType::RECV, complete);
}

}  // namespace foothill::bridge
