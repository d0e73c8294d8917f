#include "aclnnop/aclnn_convolution.h"
#include "ops/convolution/convolve.h"

using namespace foothill;

namespace {

struct Geometry {
  NamedArray stride;
  NamedArray padding;
  NamedArray dilation;
  NamedArray output_padding;
};

// The window along one of the input's dimensions.
Window WindowAlong(int dim, const Convolution& convolution, const Geometry& geometry, bool transposed) {
  const Tensor& input = convolution.input;
  const auto entry = [&](const NamedArray& array, int64_t lowest) {
    const int64_t count = std::ssize(array.values);
    Require(count == 1 || count == input.rank() - 2, array.name, " is ", array.values,
            ", but must have one entry, or one for each of input's ", input.rank() - 2,
            " spatial dimensions");
    return array.At(dim - 2, lowest);
  };
  const int64_t padding = entry(geometry.padding, 0);
  Window w{input.size(dim),
           convolution.weight.size(dim),
           entry(geometry.stride, 1),
           entry(geometry.dilation, 1),
           padding,
           padding};
  Require(w.size > 0 && w.size <= INT32_MAX, "input has shape ", input.shape(),
          ", but its spatial sizes must be from 1 to ", INT32_MAX);
  Require(w.taps > 0 && w.taps <= INT32_MAX, "weight has shape ", convolution.weight.shape(),
          ", but its spatial sizes must be from 1 to ", INT32_MAX);
  const int64_t reach = (w.taps - 1) * w.dilation + 1;
  if (transposed) {
    const int64_t extra = entry(geometry.output_padding, 0);
    Require(extra < std::max(w.stride, w.dilation), "outputPadding is ", geometry.output_padding.values,
            ", but must be less than stride or dilation");
    w.outputs = w.size;
    w.size = (w.size - 1) * w.stride - 2 * padding + reach + extra;
    Require(w.size > 0, "padding is ", geometry.padding.values, ", which leaves no output");
  } else {
    Require(reach <= w.size + 2 * padding, "weight has shape ", convolution.weight.shape(),
            ", which does not fit input, of shape ", input.shape(), ", with padding ",
            geometry.padding.values, " and dilation ", geometry.dilation.values);
    w.outputs = (w.size + 2 * padding - reach) / w.stride + 1;
  }
  return w;
}

}  // namespace

aclnnStatus aclnnConvolutionGetWorkspaceSize(const aclTensor* input, const aclTensor* weight,
                                             const aclTensor* bias, const aclIntArray* stride,
                                             const aclIntArray* padding, const aclIntArray* dilation,
                                             bool transposed, const aclIntArray* outputPadding,
                                             int64_t groups, const aclTensor* output, int8_t cubeMathType,
                                             uint64_t* workspaceSize, aclOpExecutor** executor) {
  return PlanOperator("aclnnConvolution", workspaceSize, executor, [&](Planner& planner) {
    Convolution convolution{planner.Input("input", input),
                            planner.Input("weight", weight),
                            planner.OptionalInput("bias", bias),
                            planner.Output("output", output),
                            {},
                            groups};
    const Tensor& x = convolution.input;
    const Tensor& kernel = convolution.weight;
    const Geometry geometry{{"stride", stride},
                            {"padding", padding},
                            {"dilation", dilation},
                            transposed || outputPadding != nullptr
                                ? NamedArray("outputPadding", outputPadding)
                                : NamedArray("outputPadding", Dims())};
    RequireDType({x, kernel, convolution.bias, convolution.out}, FloatTypes());
    RequireCubeMathType(cubeMathType);
    RequireRank({x}, 3, 5);
    RequireRank({kernel}, x.rank(), x.rank());
    RequireNdFormat({x, kernel, convolution.out});
    RequireNotEmpty({kernel});
    RequireBetween("groups", groups, 1);
    Require(kernel.size(0) % groups == 0, "groups is ", groups,
            ", which does not divide the first size of weight, ", kernel.shape());
    const int64_t per_group = SaturatingProduct(kernel.size(1), groups);
    const int64_t in_channels = transposed ? kernel.size(0) : per_group;
    Require(x.size(1) == in_channels, "input has ", x.size(1), " channels, but weight, of shape ",
            kernel.shape(), ", with groups ", groups, " takes ", in_channels);
    Dims shape{x.size(0), transposed ? per_group : kernel.size(0)};
    RequireShape({convolution.bias}, {shape[1]}, "weight");
    convolution.windows.fill({1, 1, 1, 1, 0, 0, 1});
    for (int dim = 2; dim < x.rank(); ++dim) {
      const Window& window = convolution.windows[dim + 3 - x.rank()] =
          WindowAlong(dim, convolution, geometry, transposed);
      shape.push_back(transposed ? window.size : window.outputs);
    }
    RequireShape({convolution.out}, shape, "input, weight, stride, padding and dilation");
    if (convolution.out.numel() == 0) return;
    transposed ? PlanTransposedConvolution(planner, convolution) : PlanConvolution(planner, convolution);
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnConvolution)
