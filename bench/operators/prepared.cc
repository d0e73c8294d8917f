#include "operators/prepared.h"

#include <algorithm>
#include <chrono>
#include <stdexcept>

#include "core/parallel.h"

namespace foothill::bench {

using test::Must;

double SecondsFor(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double Median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

Prepared::Prepared(const Workload& workload, bool check) : call_(workload.options) {
  workload.describe(call_);
  uint64_t size = 0;
  aclOpExecutor* executor = nullptr;
  Must(call_.Plan(&size, &executor));
  Must(aclDestroyAclOpExecutor(executor));
  workspace_ = std::make_unique<test::Buffer>(size, test::Memory::kDevice);

  if (check) call_.ComputeReference();
  TakeLargestChunkCount();
  RunOperator();
  chunks_ = TakeLargestChunkCount();
  if (const std::string mismatch = check ? call_.FirstMismatch() : ""; !mismatch.empty())
    throw std::runtime_error(workload.name() + ": " + mismatch);

  Traffic first_pass, traffic;
  for (test::Argument& argument : call_.arguments()) {
    argument.ForgetExpectations();
    if (!argument) continue;
    const test::Buffer& buffer = argument.tensor->buffer();
    const auto part = [&](double share) {
      return Bytes{buffer.data(), static_cast<int64_t>(share * static_cast<double>(buffer.size()))};
    };
    const double read = argument.share_read.value_or(argument.role != test::Argument::Role::kOutput ? 1 : 0);
    if (read > 1) first_pass.reads.push_back(part(read - 1));
    traffic.reads.push_back(part(std::min(read, 1.0)));
    traffic.writes.push_back(
        part(argument.share_written.value_or(argument.role != test::Argument::Role::kInput ? 1 : 0)));
  }
  if (!first_pass.reads.empty()) passes_.push_back(first_pass);
  passes_.push_back(traffic);
  for (const Traffic& pass : passes_) {
    for (const auto* buffers : {&pass.reads, &pass.writes}) {
      for (const Bytes& buffer : *buffers) bytes_moved_ += buffer.size;
    }
  }
}

void Prepared::RunOperator(aclrtStream stream) {
  uint64_t size = 0;
  aclOpExecutor* executor = nullptr;
  Must(call_.Plan(&size, &executor));
  Must(call_.launch()(workspace_->data(), size, executor, stream));
  Must(aclrtSynchronizeStream(stream));
}

void Prepared::RunFloor(FloorVariant variant) const {
  for (const Traffic& pass : passes_) MoveBytes(pass, variant);
}

void Prepared::RunFloor() {
  if (!best_floor_) {
    std::vector<FloorVariant> variants;
    for (const int64_t distance : {0, 1024, 4096})
      variants.insert(variants.end(), {{false, distance}, {true, distance}});
    std::vector<std::vector<double>> seconds(variants.size());
    for (int round = 0; round < 5; ++round) {
      for (size_t i = 0; i < variants.size(); ++i) {
        RunFloor(variants[i]);  // so that each starts from the cache that it leaves behind
        seconds[i].push_back(SecondsFor([&] { RunFloor(variants[i]); }));
      }
    }
    const auto faster = [](const auto& a, const auto& b) { return Median(a) < Median(b); };
    best_floor_ = variants[std::min_element(seconds.begin(), seconds.end(), faster) - seconds.begin()];
  }
  RunFloor(*best_floor_);
}

}  // namespace foothill::bench
