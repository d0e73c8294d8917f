// The members of the Matmul object.
#include "ascendc/cube/matmul_state.h"
#include "ascendc/watch/watch.h"

namespace foothill::ascendc {
namespace {

MatmulState& StateOf(const Checker& check, const void* object) {
  std::shared_ptr<MatmulState>& state = check.core.matmuls[object];
  if (!state) state = std::make_shared<MatmulState>();
  return *state;
}

void RequireFormat(const Checker& check, const char* name, CubeFormat format,
                   std::optional<CubeFormat> other) {
  check.Require(format == CubeFormat::ND || format == CubeFormat::NZ || format == other, Rule::kType,
                "the CubeFormat of ", name, " must be ND or NZ; A may also be VECTOR, and C ND_ALIGN");
}

TCubeTiling WithFixedSizes(const Checker& check, const TCubeTiling* given, const FixedSizes& fixed) {
  TCubeTiling tiling;
  if (given != nullptr) {
    tiling = *given;
  } else {
    check.Require(fixed.single_m > 0, Rule::kUninitialised,
                  "the tiling is null, and the configuration fixes no sizes");
    tiling.M = fixed.single_m;
    tiling.N = fixed.single_n;
    tiling.Ka = tiling.Kb = fixed.single_k;
    tiling.isBias = 1;
  }
  const auto fix = [&](const char* name, int32_t& field, int32_t size, bool must_agree) {
    if (size <= 0) return;
    if (given != nullptr && must_agree && field != size) {
      check.Warn(Rule::kTiling, [&] {
        return Concat(name, " is ", field, " in the tiling, but the kernel's configuration fixes it at ",
                      size);
      });
    }
    field = size;
  };
  fix("singleCoreM", tiling.singleCoreM, fixed.single_m, true);
  fix("singleCoreN", tiling.singleCoreN, fixed.single_n, true);
  fix("singleCoreK", tiling.singleCoreK, fixed.single_k, true);
  fix("baseM", tiling.baseM, fixed.base_m, false);
  fix("baseN", tiling.baseN, fixed.base_n, false);
  fix("baseK", tiling.baseK, fixed.base_k, false);
  return tiling;
}

}  // namespace

void OpenMatmul(const Call& call, const void* object, bool is_served) {
  if (Core::Current() == nullptr) return;
  const Checker check(call);
  check.core.matmuls.erase(object);
  NoteCubeCode(check);
  if (!is_served) return;
  check.core.evidence.has_matmul_object = true;
  ClaimKind(check, kMixed, KindClaim::Source::kUse);
}

void CloseMatmul(const void* object) {
  if (Core* core = Core::Current()) core->matmuls.erase(object);
}

void ServeMatmuls(const Call& call, const void* workspace) {
  const Checker check(call);
  Core& core = check.core;
  core.evidence.has_matmul_object = core.evidence.has_registered_matmuls = true;
  ClaimKind(check, kMixed, KindClaim::Source::kUse);
  // On the card a cube core serves from here on, and never comes back.
  if (core.role != Core::Role::kFirst) core.Leave();
  check.Require(!core.is_cube(), Rule::kCoreKind, "a Matmul object is for vector cores, but ",
                DescribeCall(core.claim().call),
                " gives the kernel none; use MatmulImpl, or define ASCENDC_CUBE_ONLY");

  const AddressRange allocation = FindAllocation(workspace);
  const auto bytes = static_cast<int64_t>(allocation.end - reinterpret_cast<uintptr_t>(workspace));
  if (workspace == nullptr ? core.launch.is_operator : allocation.end != 0 && bytes < kSystemWorkspaceBytes) {
    check.Warn(Rule::kGmBounds, kWholeKernel, [&] {
      return Concat("the workspace has ", bytes, " bytes, but the card passes its requests in the first ",
                    kSystemWorkspaceBytes, "; add GetLibApiWorkSpaceSize()");
    });
  }
}

void InitMatmul(const Call& call, const void* object, const MatmulSpec& spec, const TCubeTiling* tiling) {
  const Checker check(call);
  RequireFormat(check, "A", spec.a.format, CubeFormat::VECTOR);
  RequireFormat(check, "B", spec.b.format, std::nullopt);
  RequireFormat(check, "C", spec.c.format, CubeFormat::ND_ALIGN);
  StateOf(check, object).SetUp(spec, WithFixedSizes(check, tiling, spec.fixed));
}

void SetMatmulInput(const Call& call, const void* object, MatmulInput input, CopyEnd tensor, Type type,
                    bool transposed) {
  const Checker check(call);
  MatmulState& state = StateOf(check, object);
  Product& product = state.product;
  ProductInput given{{}, type, transposed};
  if (tensor.local != nullptr) {
    check.RequireIn("the tensor, unless it is in GM,", *tensor.local, {Memory::kUb, Memory::kL1});
    given.view = *tensor.local;
  } else {
    given.view = *tensor.global;
  }
  if (input == MatmulInput::kScales) {
    product.scales = given;
  } else if (input != MatmulInput::kBias) {
    const bool is_a = input == MatmulInput::kA;
    if (transposed && state.is_set_up() && !(is_a ? product.spec.a : product.spec.b).may_be_transposed)
      check.Warn(Rule::kTiling,
                 [] { return "the tensor is transposed, but its MatmulType does not say that it may be"; });
    (is_a ? product.a : product.b) = given;
    state.Restart();
  } else if (state.is_set_up() && state.tiling().isBias == 0) {
    check.Warn(Rule::kTiling,
               [] { return "the tiling's isBias is 0, so no bias is added; say SetBias(true) on the host"; });
  } else {
    product.bias = given;
  }
}

void DisableMatmulBias(const Call& call, const void* object) {
  StateOf(Checker(call), object).product.bias.reset();
}

void SetMatmulScale(const Call& call, const void* object, uint64_t scale) {
  Product& product = StateOf(Checker(call), object).product;
  product.scale = scale;
  product.scales.reset();
}

void SetMatmulPitches(const Call& call, const void* object, const MatmulPitches& pitches) {
  MatmulPitches& held = StateOf(Checker(call), object).product.pitches;
  for (const auto field :
       {&MatmulPitches::m, &MatmulPitches::n, &MatmulPitches::ka, &MatmulPitches::kb, &MatmulPitches::nc}) {
    if (pitches.*field != -1) held.*field = pitches.*field;
  }
}

void SetMatmulShape(const Call& call, const void* object, int64_t m, int64_t n, int64_t k) {
  const Checker check(call);
  MatmulState& state = StateOf(check, object);
  // A published kernel gives 0 for both, and depends on getting one whole tile.
  if (m == 0 || n == 0)
    check.Warn(Rule::kTiling,
               [] { return "a size of 0 does not skip the product: it stands for a whole tile"; });
  if (m != -1) state.product.m = m != 0 ? m : state.tiling().baseM;
  if (n != -1) state.product.n = n != 0 ? n : state.tiling().baseN;
  if (k != -1) state.product.k = k;
  state.Restart();
}

bool ComputeNextTile(const Call& call, const void* object, bool accumulates, bool starts_all) {
  const Checker check(call);
  return StateOf(check, object).ComputeNextTile(check, accumulates, starts_all);
}

void DeliverTile(const Call& call, const void* object, const Delivery& delivery) {
  const Checker check(call);
  StateOf(check, object).DeliverTile(check, delivery);
}

void DeliverProduct(const Call& call, const void* object, const Delivery& delivery) {
  const Checker check(call);
  StateOf(check, object).DeliverProduct(check, delivery);
}

void AwaitMatmul(const Call& call) { OrderAllPipes(Checker(call).core); }

void EndMatmul(const Call& call, const void* object) {
  AwaitMatmul(call);
  StateOf(Checker(call), object).Restart();
}

}  // namespace foothill::ascendc
