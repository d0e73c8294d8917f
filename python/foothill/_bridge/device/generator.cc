#include "device/generator.h"

#include <ATen/CPUGeneratorImpl.h>
#include <ATen/EmptyTensor.h>

#include <cstring>
#include <mutex>
#include <vector>

#include "device/process.h"

namespace foothill::bridge {
namespace {

constexpr uint64_t kOffsetUnit = 4;

class NpuGenerator final : public c10::GeneratorImpl {
 public:
  explicit NpuGenerator(c10::DeviceIndex device)
      : GeneratorImpl(c10::Device(kNpu, device), c10::DispatchKeySet(c10::DispatchKey::PrivateUse1)) {}

  void set_current_seed(uint64_t seed) override { position_ = {seed, 0}; }
  uint64_t current_seed() const override { return position_.seed; }
  uint64_t seed() override {
    set_current_seed(c10::detail::getNonDeterministicRandom());
    return position_.seed;
  }

  void set_offset(uint64_t offset) override {
    TORCH_CHECK(offset % kOffsetUnit == 0, "the offset must be a multiple of 4, but is ", offset);
    position_.offset = offset;
  }
  uint64_t get_offset() const override { return position_.offset; }

  void set_state(const c10::TensorImpl& state) override {
    at::detail::check_rng_state(state);
    TORCH_CHECK(state.numel() == sizeof position_, "an npu generator's state has ", sizeof position_,
                " bytes, but this one has ", state.numel());
    std::memcpy(&position_, state.data(), sizeof position_);
  }
  c10::intrusive_ptr<c10::TensorImpl> get_state() const override {
    const at::TensorBase state = at::detail::empty_cpu({sizeof position_}, c10::kByte);
    std::memcpy(state.mutable_data_ptr(), &position_, sizeof position_);
    return state.getIntrusivePtr();
  }

 private:
  NpuGenerator* clone_impl() const override {
    auto* copy = new NpuGenerator(device().index());
    copy->position_ = position_;
    return copy;
  }

  RandomPosition position_{c10::default_rng_seed_val, 0};
};

// One step of SplitMix64.
uint64_t Scramble(uint64_t& state) {
  uint64_t bits = state += 0x9E3779B97F4A7C15;
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
  return bits ^ (bits >> 31);
}

// Fills the whole state: PyTorch's own seeding keeps 32 bits, so streams would repeat within a long job.
at::mt19937 EngineAt(RandomPosition position) {
  static const at::mt19937 kFresh;
  at::mt19937 engine = kFresh;
  at::mt19937_data_pod data = engine.data();
  uint64_t mixed = Scramble(position.seed) ^ position.offset;
  uint64_t state = Scramble(mixed);
  for (size_t i = 0; i < data.state_.size(); i += 2) {
    const uint64_t bits = Scramble(state);
    std::memcpy(&data.state_[i], &bits, sizeof bits);
  }
  engine.set_data(data);
  return engine;
}

}  // namespace

at::Generator NewGenerator(c10::DeviceIndex device) {
  return at::make_generator<NpuGenerator>(ResolveDevice(device));
}

const at::Generator& DefaultGenerator(c10::DeviceIndex device) {
  static const auto* const generators = [] {
    auto* all = new std::vector<at::Generator>;
    for (c10::DeviceIndex index = 0; index < DeviceCount(); ++index)
      all->emplace_back(NewGenerator(index)).seed();
    return all;
  }();
  return (*generators)[ResolveDevice(device)];
}

RandomPosition Advance(const std::optional<at::Generator>& generator, c10::DeviceIndex device,
                       uint64_t step) {
  at::Generator chosen = generator && generator->defined() ? *generator : DefaultGenerator(device);
  TORCH_CHECK(chosen.device().type() == kNpu, "Expected a 'npu' device type for generator but found '",
              chosen.device().type(), "'");
  const std::lock_guard lock(chosen.mutex());
  const RandomPosition position{chosen.current_seed(), chosen.get_offset()};
  chosen.set_offset(position.offset + step);
  return position;
}

const at::Generator& DrawCpuGenerator(const std::optional<at::Generator>& generator,
                                      c10::DeviceIndex device) {
  thread_local const at::Generator reused = at::detail::createCPUGenerator();
  auto* cpu = reused.get<at::CPUGeneratorImpl>();
  cpu->set_engine(EngineAt(Advance(generator, device, kOffsetUnit)));
  cpu->set_next_float_normal_sample(std::nullopt);
  cpu->set_next_double_normal_sample(std::nullopt);
  return reused;
}

}  // namespace foothill::bridge
