// The Matmul object: C = A * B + bias, a tile at a time or all at once. See docs/ascendc-cube.md.
#pragma once

#include "../kernel_operator.h"
// After kernel_operator.h, which it builds on.
#include "../detail/matmul_config.h"

namespace foothill::ascendc {

template <class Matrix>
constexpr MatrixSpec SpecOf() {
  return {Matrix::format, kTypeOf<typename Matrix::T>, Matrix::isTrans, Matrix::ibShare};
}

// A configuration's sizes are only hints until GetMatmulApiTiling has made a tiling of them.
constexpr FixedSizes SizesOf(const MatmulConfig&) { return {}; }
constexpr FixedSizes SizesOf(const MatmulApiStaticTiling& tiling) {
  return {tiling.singleCoreM, tiling.singleCoreN, tiling.singleCoreK,
          tiling.baseM,       tiling.baseN,       tiling.baseK};
}

template <bool kIsServed, class A, class B, class C, class Bias, const auto& kConfig, class Callbacks>
class MatmulObject {
  template <class T>
  using LocalTensor = AscendC::LocalTensor<T>;
  static_assert(Callbacks::kIsEmpty, "Foothill's Matmul calls no callbacks; see docs/ascendc-cube.md");

 public:
  using AType = A;
  using BType = B;
  using CType = C;
  using BiasType = Bias;
  static constexpr bool kServed = kIsServed;

  MatmulObject() {
    static_cast<void>(kIsCubeCode<A>);
    OpenMatmul({kIsServed ? "a Matmul object" : "a MatmulImpl", CallSite::Here("", 0)}, this, kIsServed);
  }
  MatmulObject(const MatmulObject&) : MatmulObject() {}
  MatmulObject& operator=(const MatmulObject&) = delete;
  ~MatmulObject() { CloseMatmul(this); }

  void Init(const TCubeTiling* tiling, AscendC::TPipe* = nullptr, FOOTHILL_CALL_SITE) {
    InitMatmul({"Matmul::Init", site}, this,
               {SpecOf<A>(), SpecOf<B>(), SpecOf<C>(), SizesOf(kConfig), kIsServed}, tiling);
  }

  template <template <class> class Tensor>
  void SetTensorA(const Tensor<typename A::T>& a, bool isTransposeA = false, FOOTHILL_CALL_SITE) {
    SetMatmulInput({"SetTensorA", site}, this, MatmulInput::kA, a.view, kTypeOf<typename A::T>, isTransposeA);
  }
  template <template <class> class Tensor>
  void SetTensorB(const Tensor<typename B::T>& b, bool isTransposeB = false, FOOTHILL_CALL_SITE) {
    SetMatmulInput({"SetTensorB", site}, this, MatmulInput::kB, b.view, kTypeOf<typename B::T>, isTransposeB);
  }
  template <template <class> class Tensor>
  void SetBias(const Tensor<typename Bias::T>& bias, FOOTHILL_CALL_SITE) {
    SetMatmulInput({"SetBias", site}, this, MatmulInput::kBias, bias.view, kTypeOf<typename Bias::T>, false);
  }
  void DisableBias(FOOTHILL_CALL_SITE) { DisableMatmulBias({"DisableBias", site}, this); }
  void ClearBias(FOOTHILL_CALL_SITE) { DisableMatmulBias({"ClearBias", site}, this); }

  // For sums of int32_t that become half. A scale is a float in the lower half.
  void SetQuantScalar(uint64_t scale, FOOTHILL_CALL_SITE) {
    SetMatmulScale({"SetQuantScalar", site}, this, scale);
  }
  void SetQuantVector(const AscendC::GlobalTensor<uint64_t>& scales, FOOTHILL_CALL_SITE) {
    SetMatmulInput({"SetQuantVector", site}, this, MatmulInput::kScales, scales.view, Type::kUint64, false);
  }

  void SetOrgShape(int orgM, int orgN, int orgK, FOOTHILL_CALL_SITE) {
    SetOrgShape(orgM, orgN, orgK, orgK, 0, site);
  }
  void SetOrgShape(int orgM, int orgN, int orgKa, int orgKb, int orgKc = 0, FOOTHILL_CALL_SITE) {
    SetMatmulPitches({"SetOrgShape", site}, this, {orgM, orgN, orgKa, orgKb, orgKc});
  }
  void SetSingleShape(int singleM, int singleN, int singleK, FOOTHILL_CALL_SITE) {
    SetMatmulShape({"SetSingleShape", site}, this, singleM, singleN, singleK);
  }
  void SetTail(int tailM = -1, int tailN = -1, int tailK = -1, FOOTHILL_CALL_SITE) {
    SetMatmulShape({"SetTail", site}, this, tailM, tailN, tailK);
  }

  template <bool sync = true>
  bool Iterate(bool enPartialSum = false, FOOTHILL_CALL_SITE) {
    return ComputeNextTile({"Iterate", site}, this, enPartialSum, !sync);
  }
  template <bool sync = true, template <class> class Tensor>
  void GetTensorC(const Tensor<typename C::T>& c, uint8_t enAtomic = 0, bool enSequentialWrite = false,
                  FOOTHILL_CALL_SITE) {
    DeliverTile({"GetTensorC", site}, this, {c.view, enAtomic, enSequentialWrite, sync});
  }
  template <bool sync = true, template <class> class Tensor>
  void IterateAll(const Tensor<typename C::T>& c, uint8_t enAtomic = 0, bool enSequentialWrite = false,
                  bool /*waitIterateAll*/ = false, FOOTHILL_CALL_SITE) {
    DeliverProduct({"IterateAll", site}, this, {c.view, enAtomic, enSequentialWrite, sync});
  }
  void End(FOOTHILL_CALL_SITE) { EndMatmul({"End", site}, this); }

  void WaitIterateAll(FOOTHILL_CALL_SITE) { AwaitMatmul({"WaitIterateAll", site}); }
  void WaitGetTensorC(FOOTHILL_CALL_SITE) { AwaitMatmul({"WaitGetTensorC", site}); }

  // Results need no room on their way.
  template <class T>
  void SetWorkspace(const AscendC::GlobalTensor<T>&) {}
  template <class T>
  void SetWorkspace(const T*, int64_t) {}
  void SetLocalWorkspace(const LocalTensor<uint8_t>&) {}
  void SetSubBlockIdx(uint8_t) {}
  // Floats keep all their bits.
  void SetHF32(bool = false, int32_t = 0) {}
};

struct MatmulRegistration {
  template <class Object, class... Rest>
  void operator()(AscendC::TPipe*, const void* workspace, Object& object, Rest&&... rest) const {
    if constexpr (Object::kServed) ServeMatmuls({"REGIST_MATMUL_OBJ", site}, workspace);
    Bind(object, rest...);
  }

  // An object is followed by its tiling, unless the kernel gives it that with Init.
  void Bind() const {}
  template <class Object>
  void Bind(Object&) const {}
  template <class Object, class Next, class... Rest>
  void Bind(Object& object, Next& next, Rest&... rest) const {
    if constexpr (std::is_class_v<Next>) {
      Bind(next, rest...);
    } else {
      object.Init(next, nullptr, site);
      Bind(rest...);
    }
  }

  CallSite site;
};

#ifdef ASCENDC_CUBE_ONLY
constexpr bool kMatmulIsServed = false;
#else
constexpr bool kMatmulIsServed = true;
#endif

}  // namespace foothill::ascendc

namespace AscendC {

template <auto... callbacks>
struct MatmulCallBackFunc {
  static constexpr bool kIsEmpty = ((callbacks == nullptr) && ...);
};

template <class A, class B, class C, class Bias = C, const auto& config = foothill::matmul_configs::CFG_NORM,
          class Callbacks = MatmulCallBackFunc<>>
using MatmulImpl = engine_::MatmulObject<false, A, B, C, Bias, config, Callbacks>;

template <class A, class B, class C, class Bias = C, const auto& config = foothill::matmul_configs::CFG_NORM,
          class Callbacks = MatmulCallBackFunc<>>
using Matmul = engine_::MatmulObject<engine_::kMatmulIsServed, A, B, C, Bias, config, Callbacks>;

}  // namespace AscendC

#define REGIST_MATMUL_OBJ(...)                                                                       \
  (::foothill::ascendc::MatmulRegistration{::foothill::ascendc::CallSite::Here(__FILE__, __LINE__)}( \
      __VA_ARGS__))
