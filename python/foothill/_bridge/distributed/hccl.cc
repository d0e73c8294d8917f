// The backend "hccl". It hands the transport to Gloo, once the ranks are known to agree on the call.
#include <c10/core/thread_pool.h>
#include <torch/library.h>

#include <torch/csrc/distributed/c10d/ProcessGroup.hpp>

#include "device/process.h"
#include "distributed/agreement.h"
#include "distributed/exchange.h"
#include "distributed/job.h"
#include "distributed/stand_ins.h"
#include "strict/observer.h"

namespace foothill::bridge {
namespace {

using c10d::OpType;
using BackendPointer = c10::intrusive_ptr<c10d::Backend>;
using TensorLists = std::vector<TensorVector>;

TensorVector Flattened(const TensorLists& lists) {
  TensorVector all;
  for (const TensorVector& list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
}

class Hccl final : public c10d::Backend {
 public:
  explicit Hccl(BackendPointer gloo) : Backend(gloo->getRank(), gloo->getSize()), gloo_(std::move(gloo)) {}
  ~Hccl() override { FinishWork(); }

  const std::string getBackendName() const override { return "hccl"; }
  c10::intrusive_ptr<Options> getBackendOptions() override { return gloo_->getBackendOptions(); }
  uint64_t getSequenceNumberForGroup() override { return gloo_->getSequenceNumberForGroup(); }
  void setTimeout(std::chrono::milliseconds timeout) override { gloo_->setTimeout(timeout); }
  void abort() override { gloo_->abort(); }
  void shutdown() override {
    FinishWork();
    gloo_->shutdown();
  }
  bool supportsSplitting() const override { return gloo_->supportsSplitting(); }
  BackendPointer split(const c10::intrusive_ptr<c10d::Store>& store, const std::vector<int>& ranks,
                       const c10::intrusive_ptr<Options>& options) override {
    BackendPointer part = gloo_->split(store, ranks, options);
    return part ? BackendPointer(c10::make_intrusive<Hccl>(std::move(part))) : part;
  }

  // Calls start at once, so a batch only has to be waited for as one.
  void startCoalescing() override {
    const std::lock_guard lock(batch_mutex_);
    batch_.emplace();
  }
  WorkPointer endCoalescing() override {
    const std::lock_guard lock(batch_mutex_);
    const auto complete = [batch = std::exchange(batch_, std::nullopt).value_or(std::vector<WorkPointer>())](
                              std::chrono::milliseconds timeout) {
      for (const WorkPointer& work : batch) work->wait(timeout);
      return -1;
    };
    return c10::make_intrusive<LazyWork>(getRank(), OpType::COALESCED, complete);
  }

  WorkPointer barrier(const c10d::BarrierOptions& options) override {
    return Run(OpType::BARRIER, "barrier", {}, &Backend::barrier, options);
  }
  WorkPointer broadcast(TensorVector& data, const c10d::BroadcastOptions& options) override {
    return Run(OpType::BROADCAST, DescribeCall("broadcast", data), data, &Backend::broadcast, options, data);
  }
  WorkPointer allreduce(TensorVector& data, const c10d::AllreduceOptions& options) override {
    return Run(OpType::ALLREDUCE, DescribeCall("all_reduce", data), data, &Backend::allreduce, options, data);
  }
  WorkPointer allreduce_sparse(TensorVector& data, const c10d::AllreduceOptions& options) override {
    return allreduce(data, options);
  }
  WorkPointer allreduce_coalesced(TensorVector& data,
                                  const c10d::AllreduceCoalescedOptions& options) override {
    return Run(OpType::ALLREDUCE_COALESCED, DescribeCall("coalesced all_reduce", data), data,
               &Backend::allreduce_coalesced, options, data);
  }
  WorkPointer reduce(TensorVector& data, const c10d::ReduceOptions& options) override {
    return Run(OpType::REDUCE, DescribeCall("reduce", data), data, &Backend::reduce, options, data);
  }
  WorkPointer allgather(TensorLists& out, TensorVector& in, const c10d::AllgatherOptions& options) override {
    const auto differs = [&](const at::Tensor& part) { return part.numel() != out[0][0].numel(); };
    if (in.size() == 1 && out.size() == 1 && std::any_of(out[0].begin(), out[0].end(), differs))
      return RunExchange(OpType::ALLGATHER, "all_gather", out[0], TensorVector(getSize(), in[0]), out[0]);
    return Run(OpType::ALLGATHER, DescribeCall("all_gather", in), Flattened(out), &Backend::allgather,
               options, out, in);
  }
  WorkPointer _allgather_base(at::Tensor& out, at::Tensor& in,
                              const c10d::AllgatherOptions& options) override {
    return Run(OpType::_ALLGATHER_BASE, DescribeCall("all_gather", {in}), {out}, &Backend::_allgather_base,
               options, out, in);
  }
  WorkPointer allgather_coalesced(TensorLists& out, TensorVector& in,
                                  const c10d::AllgatherOptions& options) override {
    return Run(OpType::ALLGATHER_COALESCED, DescribeCall("coalesced all_gather", in), Flattened(out),
               &Backend::allgather_coalesced, options, out, in);
  }
  WorkPointer allgather_into_tensor_coalesced(TensorVector& out, TensorVector& in,
                                              const c10d::AllgatherOptions& options) override {
    return Run(OpType::COALESCED, DescribeCall("coalesced all_gather", in), out,
               &Backend::allgather_into_tensor_coalesced, options, out, in);
  }
  WorkPointer gather(TensorLists& out, TensorVector& in, const c10d::GatherOptions& options) override {
    return Run(OpType::GATHER, DescribeCall("gather", in), Flattened(out), &Backend::gather, options, out,
               in);
  }
  WorkPointer scatter(TensorVector& out, TensorLists& in, const c10d::ScatterOptions& options) override {
    return Run(OpType::SCATTER, DescribeCall("scatter", out), out, &Backend::scatter, options, out, in);
  }
  WorkPointer reduce_scatter(TensorVector& out, TensorLists& in,
                             const c10d::ReduceScatterOptions& options) override {
    return Run(OpType::REDUCE_SCATTER, DescribeCall("reduce_scatter", Flattened(in)), out,
               &Backend::reduce_scatter, options, out, in);
  }
  WorkPointer _reduce_scatter_base(at::Tensor& out, at::Tensor& in,
                                   const c10d::ReduceScatterOptions& options) override {
    return Run(OpType::_REDUCE_SCATTER_BASE, DescribeCall("reduce_scatter", {in}), {out},
               &Backend::_reduce_scatter_base, options, out, in);
  }
  WorkPointer reduce_scatter_tensor_coalesced(TensorVector& out, TensorVector& in,
                                              const c10d::ReduceScatterOptions& options) override {
    return Run(OpType::COALESCED, DescribeCall("coalesced reduce_scatter", in), out,
               &Backend::reduce_scatter_tensor_coalesced, options, out, in);
  }
  WorkPointer alltoall_base(at::Tensor& out, at::Tensor& in, std::vector<int64_t>& out_sizes,
                            std::vector<int64_t>& in_sizes,
                            const c10d::AllToAllOptions& /*options*/) override {
    return RunExchange(OpType::ALLTOALL_BASE, "all_to_all", PartsOf(out, out_sizes, getSize()),
                       PartsOf(in, in_sizes, getSize()), {out});
  }
  WorkPointer alltoall(TensorVector& out, TensorVector& in,
                       const c10d::AllToAllOptions& /*options*/) override {
    return RunExchange(OpType::ALLTOALL, "all_to_all", out, in, out);
  }

  WorkPointer send(TensorVector& data, int destination, int tag) override {
    ReportRestriction();
    return Batched(SendTyped(*gloo_, data, destination, tag));
  }
  WorkPointer recv(TensorVector& data, int source, int tag) override {
    ReportRestriction();
    return Batched(ReceiveTyped(*gloo_, data, source, tag));
  }
  WorkPointer recvAnysource(TensorVector& data, int tag) override {
    ReportRestriction();
    return Batched(ReceiveTyped(*gloo_, data, std::nullopt, tag));
  }

 private:
  template <class Method, class Options, class... Arguments>
  WorkPointer Run(OpType type, std::string description, const TensorVector& outputs, Method method,
                  Options options, const Arguments&... arguments) {
    const auto stand_ins = std::make_shared<StandIns>(options, getSize());
    const auto transfer = [=, gloo = gloo_.get()] {
      return std::apply([&](auto&&... copies) { return (gloo->*method)(copies..., options); },
                        std::tuple(stand_ins->For(arguments)...));
    };
    return Start(type, std::move(description), outputs, transfer, [=] { stand_ins->Deliver(outputs); });
  }

  WorkPointer RunExchange(OpType type, const char* name, const TensorVector& out, const TensorVector& in,
                          const TensorVector& outputs) {
    TORCH_CHECK(std::ssize(in) == getSize() && std::ssize(out) == getSize(), "hccl: ", name,
                " needs a tensor for each of the ", getSize(), " ranks");
    for (const at::Tensor& tensor : Flattened({out, in}))
      TORCH_CHECK(tensor.dtype() == in[0].dtype(), "hccl: ", name, " takes tensors of one dtype, but got ",
                  tensor.scalar_type(), " and ", in[0].scalar_type());
    const auto transfer = [=, gloo = gloo_.get()] {
      Exchange(*gloo, out, in);
      return WorkPointer();
    };
    return Start(type, DescribeCall(name, {in[0]}, Counts::kMayDiffer), outputs, transfer, [] {});
  }

  // Comparing waits for the other ranks, which an asynchronous call must not do on its caller's thread.
  WorkPointer Start(OpType type, std::string description, const TensorVector& outputs,
                    std::function<WorkPointer()> transfer, std::function<void()> deliver) {
    ReportRestriction();
    auto work = c10::make_intrusive<PromisedWork>(getRank(), type, outputs);
    const auto job = std::make_shared<Job>();
    std::tie(job->work, job->transfer, job->deliver) =
        std::tuple(work, std::move(transfer), std::move(deliver));
    starter_.run([this, job, description = std::move(description)] {
      job->Attempt([&] {
        RequireAgreement(*gloo_, description);
        job->started = job->transfer();
      });
      finishers_.run([job] { job->Finish(); });
    });
    return Batched(std::move(work));
  }

  WorkPointer Batched(WorkPointer work) {
    const std::lock_guard lock(batch_mutex_);
    if (batch_) batch_->push_back(work);
    return work;
  }

  void FinishWork() {
    starter_.waitWorkComplete();
    finishers_.waitWorkComplete();
  }

  const BackendPointer gloo_;
  std::mutex batch_mutex_;
  std::optional<std::vector<WorkPointer>> batch_;
  // As many as Gloo has: a future's callback may wait for another collective.
  c10::ThreadPool finishers_{2};
  c10::ThreadPool starter_{1};  // one, so that every rank starts the calls in the order in which they came
};

// Python cannot hand an operator a backend, but it can a group that holds one.
void AddHcclBesideGloo(const c10::intrusive_ptr<c10d::ProcessGroup>& group) {
  const BackendPointer hccl = c10::make_intrusive<Hccl>(group->getBackend(c10::kCPU));
  group->setBackend(kNpu, c10d::ProcessGroup::BackendType::CUSTOM, hccl);
}

TORCH_LIBRARY_FRAGMENT(foothill_bridge, library) {
  library.def("add_hccl_beside_gloo", &AddHcclBesideGloo);
  library.def("hccl_jobs", [] { return Job::Counted::live.load(); });
}

}  // namespace
}  // namespace foothill::bridge
