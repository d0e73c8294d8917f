// The arguments of the grouped products. Each operand is a list, of one tensor for all groups or one for
// each.
#include "aclnnop/aclnn_grouped_matmul.h"
#include "aclnnop/aclnn_grouped_matmul_v4.h"
#include "aclnnop/aclnn_grouped_matmul_v5.h"
#include "ops/experts/grouped_product.h"
#include "ops/matrix/quantized.h"

using namespace foothill;

namespace {

constexpr int64_t kMostGroups = 1024;
constexpr int64_t kUngrouped = -1, kByRows = 0, kByDepth = 2;

using List = std::vector<Tensor>;

struct Lists {
  List x, weight, bias, scale, offset, antiquant_scale, antiquant_offset, y;
};

const Tensor& FirstOf(const List& list) {
  static const Tensor absent;
  return list.empty() ? absent : list[0];
}

void RequireCount(const char* name, const List& list, size_t count, const char* reason) {
  Require(list.empty() || list.size() == count, name, " has ", list.size(), " tensors, but must have ", count,
          ", ", reason);
}

void RequireEmpty(const char* name, const List& list, const char* reason) {
  Require(list.empty(), name, " is given, but ", reason);
}

class GroupedPlanner {
 public:
  GroupedPlanner(Planner& planner, Lists lists, List row_scales)
      : planner_(planner), t_(std::move(lists)), row_scales_(std::move(row_scales)) {}

  void Plan(const Tensor& group_list, int64_t split_item, int64_t group_type, int64_t list_type) {
    RequireBetween("splitItem", split_item, 0, 3);
    RequireBetween("groupListType", list_type, 0, 2);
    Require(group_type == kUngrouped || group_type == kByRows || group_type == kByDepth, "groupType is ",
            group_type, ", but must be -1 (none), 0 (rows) or 2 (the inner dimension)");
    Require(!t_.x.empty() && !t_.weight.empty() && !t_.y.empty(), "x, weight and y must each have a tensor");
    CheckTypes();
    plan_.divides_depth = group_type == kByDepth;
    plan_.list_kind = static_cast<GroupList>(list_type);
    Require(group_type != kUngrouped || !group_list, "groupList is given, but groupType is -1");
    Require(list_type != 2 || !IsFloating(t_.x[0].dtype()), "groupListType is 2, but x is not INT8");
    Require(group_type == kByRows || (split_item < 2) == (group_type == kUngrouped), "splitItem is ",
            split_item, ", which does not go with groupType ", group_type);
    plan_.divides_depth ? ReadByDepth(group_list) : ReadByRows(group_list, split_item >= 2);
    RequireDType({group_list}, Types<int64_t>());
    RequireShape({group_list}, list_type == 2 ? Dims{count(), 2} : Dims{count()}, "the number of groups");
    plan_.list = planner_.AsDense(group_list);
    planner_.Run("grouped product", MultiplyGroups, plan_);
  }

  // A list on the host can be checked before the launch.
  void CheckEnds(const Dims& ends) const { ListGroups(plan_, ends.empty() ? nullptr : ends.data()); }

 private:
  int64_t count() const { return std::ssize(plan_.shapes); }

  void CheckTypes() const {
    RequireDType(t_.x[0], std::array{ACL_FLOAT, ACL_FLOAT16, ACL_BF16, ACL_INT8, ACL_INT4, ACL_INT32});
    RequireDType(t_.weight[0], std::array{ACL_FLOAT, ACL_FLOAT16, ACL_BF16, ACL_INT8, ACL_INT4, ACL_INT32});
    for (const List* list :
         {&t_.x, &t_.weight, &t_.bias, &t_.scale, &t_.antiquant_scale, &t_.antiquant_offset, &t_.y}) {
      for (const Tensor& member : *list) RequireSameDType({member}, list->front());
    }
    const Tensor& x = t_.x[0];
    RequireEmpty("offset", t_.offset, "it is not implemented");
    if (IsFloating(x.dtype()) && !IsFloating(t_.weight[0].dtype())) {
      RequireDType({x}, Types<Half, BFloat16>());
      Require(!t_.antiquant_scale.empty(), "antiquantScale is null or empty, but weight is quantised");
      RequireSameDType({t_.antiquant_scale[0], FirstOf(t_.antiquant_offset)}, x);
    } else {
      RequireEmpty("antiquantScale", t_.antiquant_scale, "it is for a quantised weight beside a float x");
      RequireEmpty("antiquantOffset", t_.antiquant_offset, "it is for a quantised weight beside a float x");
      RequireSameDType({t_.weight[0]}, x);
    }
    if (IsFloating(x.dtype())) {
      RequireEmpty("scale", t_.scale, "x is not quantised");
      RequireEmpty("perTokenScale", row_scales_, "x is not quantised");
      RequireSameDType({t_.y[0]}, x);
      RequireSameDTypeOrFloat32({FirstOf(t_.bias)}, x);
    } else {
      Require(!t_.scale.empty() || t_.y[0].dtype() == ACL_INT32,
              "scale is null or empty, but x is quantised and y is not INT32");
      RequireScalingTypes(FirstOf(t_.scale), {}, FirstOf(t_.bias), FirstOf(row_scales_), t_.y[0]);
    }
  }

  MatrixOperand AsMatrix(const Tensor& tensor) { return MatrixOperand(planner_.AsView(tensor)); }

  // A tensor whose first dimension counts the groups.
  PerGroup Stacked(const Tensor& tensor) {
    return {{AsMatrix(tensor)}, tensor.size(0) > 1 && tensor.numel() > 0 ? tensor.layout().strides[0] : 0};
  }

  // A tensor whose rows the groups divide.
  static PerGroup Cut(const MatrixOperand& matrix) { return {{matrix}, 0, matrix.row_stride}; }

  void ReadByDepth(const Tensor& group_list) {
    Require(t_.x.size() == 1 && t_.weight.size() == 1 && t_.y.size() == 1,
            "groupType is 2, so x, weight and y must each have one tensor");
    const Tensor &x = t_.x[0], &weight = t_.weight[0], &y = t_.y[0];
    Require(IsFloating(weight.dtype()) && t_.bias.empty(),
            "groupType is 2, which takes neither a bias nor quantised operands");
    Require(group_list && group_list.rank() == 1, "groupType is 2, so groupList must be given, with rank 1");
    RequireBetween("the size of groupList", group_list.numel(), 1, kMostGroups);
    RequireRank({x, weight}, 2, 2);
    RequireShape({weight}, {x.size(1), weight.size(1)}, "x");
    RequireShape({y}, {group_list.numel(), x.size(0), weight.size(1)}, "groupList, x and weight");
    plan_.shapes.assign(y.size(0), {x.size(0), weight.size(1), -1});
    plan_.total = x.size(1);
    plan_.left = {{AsMatrix(x)}};
    plan_.left.cut_stride = plan_.left.members[0].column_stride;
    plan_.right = Cut(AsMatrix(weight.Untiled()));
    plan_.out = Stacked(y);
  }

  void ReadByRows(const Tensor& group_list, bool joins_results) {
    is_stacked_ = t_.weight.size() == 1 && t_.weight[0].rank() == 3;
    const int64_t groups = is_stacked_ ? t_.weight[0].size(0) : std::ssize(t_.weight);
    RequireBetween("the number of groups in weight", groups, 1, kMostGroups);
    const bool joins_inputs = t_.x.size() == 1 && (groups > 1 || group_list);
    Require(!joins_inputs || group_list, "groupList is null, but x has one tensor for ", groups, " groups");
    RequireCount("x", t_.x, joins_inputs ? 1 : groups, "or one for all groups");
    RequireCount("y", t_.y, joins_results ? 1 : groups, "for this splitItem");
    RequireCount("perTokenScale", row_scales_, joins_inputs ? 1 : 0, "since it needs x to be one tensor");
    for (Tensor& x : t_.x) {
      RequireRank({x}, 2, joins_inputs || joins_results ? 2 : 6);
      x = UnpackedRows(x);
    }
    for (size_t i = 0; i < t_.weight.size(); ++i) {
      RequireRank({t_.weight[i]}, is_stacked_ ? 3 : 2, is_stacked_ ? 3 : 2);
      t_.weight[i] = UnpackedWeight(t_.weight[i], t_.x[joins_inputs ? 0 : i].size(-1));
    }
    ReadShapes(groups, joins_inputs, joins_results);
    plan_.left = AsRowGroups(t_.x, joins_inputs);
    plan_.out = AsRowGroups(t_.y, joins_results);
    if (is_stacked_) plan_.right = Stacked(t_.weight[0]);
    for (size_t i = 0; i < t_.weight.size() && !is_stacked_; ++i)
      plan_.right.members.push_back(AsMatrix(t_.weight[i]));
    plan_.bias = ReadPerColumn("bias", t_.bias, 1);
    plan_.scales = ReadPerColumn("scale", t_.scale, 1);
    if (!t_.antiquant_scale.empty()) ReadWeightScales();
    if (row_scales_.empty()) return;
    RequireShape({row_scales_[0]}, {t_.x[0].size(0)}, "the rows of x");
    plan_.row_scales = Cut(AsMatrix(row_scales_[0].Repeated(1, 1)));
  }

  static int64_t RowsOf(const Tensor& tensor) {
    return Product({tensor.shape().begin(), tensor.shape().end() - 1});
  }

  void ReadShapes(int64_t groups, bool joins_inputs, bool joins_results) {
    for (int64_t i = 0; i < groups; ++i) {
      const Tensor &x = t_.x[joins_inputs ? 0 : i], &weight = t_.weight[is_stacked_ ? 0 : i],
                   &y = t_.y[joins_results ? 0 : i];
      Require(weight.size(-2) == x.size(-1), x.name(), " has ", x.size(-1), " columns, but ", weight.name(),
              " has ", weight.size(-2), " rows");
      if (!IsFloating(x.dtype())) RequireIntegerOperands(x, weight);
      RequireRank({y}, x.rank(), x.rank());
      Dims shape = x.ShapeWith(x.rank() - 1, weight.size(-1));
      if (joins_inputs || joins_results) shape[0] = y.size(0);
      if (y.shape() != shape) RequireShape({y}, shape, "x and weight");
      const int64_t rows = !joins_inputs ? RowsOf(x) : (joins_results ? -1 : y.size(0));
      plan_.shapes.push_back({rows, weight.size(-1), x.size(-1)});
      plan_.total += std::max<int64_t>(rows, 0);
    }
    if (joins_inputs && joins_results) plan_.total = t_.x[0].size(0);
    if (joins_results) RequireShape({t_.y[0]}, t_.y[0].ShapeWith(0, plan_.total), "the rows of x");
    Require(!joins_inputs || plan_.total <= t_.x[0].size(0), "y has ", plan_.total,
            " rows in all, but x has only ", t_.x[0].size(0));
  }

  PerGroup AsRowGroups(const List& list, bool is_joined) {
    if (is_joined) return Cut(AsMatrix(list[0]));
    PerGroup each;
    for (const Tensor& member : list) {
      Require(member.dtype() != ACL_INT4 || member.rank() == 2, member.name(),
              " holds INT4, so it must have rank 2");
      each.members.emplace_back(planner_.AsView(member, {RowsOf(member), member.size(-1)}));
    }
    return each;
  }

  // Each group has a row, or `rows` of them if the tensors have a dimension for that.
  PerGroup ReadPerColumn(const char* name, const List& list, int64_t rows, bool has_rows = false) {
    RequireCount(name, list, t_.weight.size(), "as weight has");
    PerGroup each;
    for (size_t i = 0; i < list.size(); ++i) {
      Dims shape{plan_.shapes[i].columns};
      if (has_rows) shape.insert(shape.begin(), rows);
      if (is_stacked_) shape.insert(shape.begin(), count());
      RequireShape({list[i]}, shape, "weight");
      const Tensor matrices = has_rows ? list[i] : list[i].Repeated(list[i].rank() - 1, 1);
      if (is_stacked_) return Stacked(matrices);
      each.members.push_back(AsMatrix(matrices));
    }
    return each;
  }

  void ReadWeightScales() {
    constexpr int64_t kRunMultiple = 32;
    const Tensor& first = t_.antiquant_scale[0];
    const bool has_runs = first.rank() == t_.weight[0].rank();
    const int64_t runs = has_runs ? first.size(-2) : 1;
    for (const ProductShape& shape : plan_.shapes) {
      Require(runs == 1 || (runs > 0 && shape.depth > 0 && shape.depth % runs == 0 &&
                            shape.depth / runs % kRunMultiple == 0),
              "antiquantScale has shape ", first.shape(), ", but must cut weight's ", shape.depth,
              " rows into equal runs, each a multiple of ", kRunMultiple);
      plan_.weight_group_sizes.push_back(runs > 1 ? shape.depth / runs
                                                  : RoundUp(shape.depth + 1, kRunMultiple));
    }
    plan_.scales = ReadPerColumn("antiquantScale", t_.antiquant_scale, runs, has_runs);
    plan_.offsets = ReadPerColumn("antiquantOffset", t_.antiquant_offset, runs, has_runs);
  }

  Planner& planner_;
  Lists t_;
  List row_scales_;
  GroupedProduct plan_{};
  bool is_stacked_ = false;
};

}  // namespace

// The prototypes share many parameters, so these take them by name.
#define LISTS()                                                                                              \
  Lists {                                                                                                    \
    planner.InputList("x", x), planner.InputList("weight", weight), planner.OptionalInputList("bias", bias), \
        planner.OptionalInputList("scale", scale), planner.OptionalInputList("offset", offset),              \
        planner.OptionalInputList("antiquantScale", antiquantScale),                                         \
        planner.OptionalInputList("antiquantOffset", antiquantOffset), planner.OutputList("y", y)            \
  }

#define REQUIRE_EMPTY(list) \
  RequireEmpty(#list, planner.OptionalInputList(#list, list), "it is not implemented")

#define PLAN_WITH_GROUP_TYPE()                                                                         \
  REQUIRE_EMPTY(activationInput);                                                                      \
  REQUIRE_EMPTY(activationQuantScale);                                                                 \
  REQUIRE_EMPTY(activationQuantOffset);                                                                \
  REQUIRE_EMPTY(activationFeatureOut);                                                                 \
  REQUIRE_EMPTY(dynQuantScaleOut);                                                                     \
  FOOTHILL_REQUIRE_ZERO(actType);                                                                      \
  GroupedPlanner grouped{planner, LISTS(), planner.OptionalInputList("perTokenScale", perTokenScale)}; \
  grouped.Plan(planner.OptionalInput("groupList", groupList), splitItem, groupType, groupListType)

aclnnStatus aclnnGroupedMatmulGetWorkspaceSize(
    const aclTensorList* x, const aclTensorList* weight, const aclTensorList* bias,
    const aclTensorList* scale, const aclTensorList* offset, const aclTensorList* antiquantScale,
    const aclTensorList* antiquantOffset, const aclIntArray* groupList, int64_t splitItem,
    const aclTensorList* y, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return PlanOperator("aclnnGroupedMatmul", workspaceSize, executor, [&](Planner& planner) {
    GroupedPlanner grouped(planner, LISTS(), {});
    const Dims ends = Planner::OptionalIntArrayInput("groupList", groupList);
    grouped.Plan(
        ends.empty() ? Tensor() : planner.Constant("groupList", ACL_INT64, {std::ssize(ends)}, ends.data()),
        splitItem, kByRows, 0);
    grouped.CheckEnds(ends);
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnGroupedMatmul)

aclnnStatus aclnnGroupedMatmulV4GetWorkspaceSize(
    const aclTensorList* x, const aclTensorList* weight, const aclTensorList* bias,
    const aclTensorList* scale, const aclTensorList* offset, const aclTensorList* antiquantScale,
    const aclTensorList* antiquantOffset, const aclTensorList* perTokenScale, const aclTensor* groupList,
    const aclTensorList* activationInput, const aclTensorList* activationQuantScale,
    const aclTensorList* activationQuantOffset, int64_t splitItem, int64_t groupType, int64_t groupListType,
    int64_t actType, const aclTensorList* y, const aclTensorList* activationFeatureOut,
    const aclTensorList* dynQuantScaleOut, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return PlanOperator("aclnnGroupedMatmulV4", workspaceSize, executor,
                      [&](Planner& planner) { PLAN_WITH_GROUP_TYPE(); });
}
FOOTHILL_DEFINE_LAUNCH(aclnnGroupedMatmulV4)

aclnnStatus aclnnGroupedMatmulV5GetWorkspaceSize(
    const aclTensorList* x, const aclTensorList* weight, const aclTensorList* bias,
    const aclTensorList* scale, const aclTensorList* offset, const aclTensorList* antiquantScale,
    const aclTensorList* antiquantOffset, const aclTensorList* perTokenScale, const aclTensor* groupList,
    const aclTensorList* activationInput, const aclTensorList* activationQuantScale,
    const aclTensorList* activationQuantOffset, int64_t splitItem, int64_t groupType, int64_t groupListType,
    int64_t actType, const aclIntArray* tuningConfig, const aclTensorList* y,
    const aclTensorList* activationFeatureOut, const aclTensorList* dynQuantScaleOut, uint64_t* workspaceSize,
    aclOpExecutor** executor) {
  return PlanOperator("aclnnGroupedMatmulV5", workspaceSize, executor, [&](Planner& planner) {
    Planner::OptionalIntArrayInput("tuningConfig", tuningConfig);  // It changes no result.
    PLAN_WITH_GROUP_TYPE();
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnGroupedMatmulV5)
