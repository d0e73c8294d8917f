// What holds for every registered operator.
#include <filesystem>
#include <fstream>
#include <regex>
#include <set>

#include "support/verify.h"

namespace foothill::test {
namespace {

std::vector<std::string> NamesWhere(const std::function<bool(const Operator&)>& wanted) {
  std::vector<std::string> names;
  for (const auto& [name, entry] : Operators()) {
    if (wanted(entry)) names.push_back(name);
  }
  return names;
}

class EveryOperator : public testing::TestWithParam<std::string> {
 protected:
  static const Operator& entry() { return Operators().at(GetParam()); }

  // Small, and with no size of 1 that would broadcast.
  static void DescribePlain(Case& c) {
    const Dims sizes = {4, 6, 10, 12};
    entry().Describe(c, entry().types[0],
                     {sizes.end() - std::clamp(3, entry().ranks.lowest, entry().ranks.highest), sizes.end()});
  }
};

class EveryFormula : public EveryOperator {
 protected:
  // The tensors that a case reads, at a shape of rank 1.
  static std::vector<const Tensor*> DescribeInputs(Case& c, aclDataType dtype, int64_t count) {
    entry().Describe(c, dtype, {count});
    std::vector<const Tensor*> inputs;
    for (const Argument& argument : c.arguments()) {
      if (argument && argument.role != Argument::Role::kOutput) inputs.push_back(argument.tensor.get());
    }
    return inputs;
  }
};

std::string NameOf(const testing::TestParamInfo<std::string>& info) { return info.param; }

INSTANTIATE_TEST_SUITE_P(, EveryOperator, testing::ValuesIn(NamesWhere([](const Operator&) { return true; })),
                         NameOf);
// An Inplace form runs the same kernel.
INSTANTIATE_TEST_SUITE_P(, EveryFormula, testing::ValuesIn(NamesWhere([](const Operator& entry) {
                           return entry.is_formula && !entry.phases.is_inplace_form();
                         })),
                         NameOf);

TEST(Registry, HasAnEntryForEachDeclaredOperator) {
  std::set<std::string> declared;
  const std::regex launch(R"(aclnnStatus aclnn(\w+)\(\s*void\*)");
  for (const auto& header : std::filesystem::directory_iterator(FOOTHILL_OPERATOR_HEADERS)) {
    std::ifstream file(header.path());
    const std::string text(std::istreambuf_iterator<char>(file), {});
    declared.insert(std::sregex_token_iterator(text.begin(), text.end(), launch, 1), {});
  }
  for (const auto& [name, entry] : Operators()) EXPECT_EQ(declared.erase(name), 1) << name;
  EXPECT_EQ(declared, std::set<std::string>()) << "these have no entry in tests/cases";
}

TEST_P(EveryOperator, MatchesItsReferenceOnRandomViews) {
  VerifyRandomCases(entry().is_formula ? 30 : 80, [](Case& c) { entry().Describe(c); });
}

TEST_P(EveryOperator, MatchesItsReferenceInEveryTypeAndRank) {
  for (const aclDataType dtype : entry().types)
    VerifyRandomCases(2, [&](Case& c) { entry().Describe(c, dtype, RandomShape(c, entry().DrawRank(c))); });
  for (const int rank : {entry().ranks.lowest, entry().ranks.highest}) {
    VerifyRandomCases(3, [&](Case& c) {
      Dims shape(rank, 1);
      for (int dim = 0; dim < std::min(rank, 8); ++dim) shape[dim] = c.Draw(2, 3);
      entry().Describe(c, entry().types[0], shape);
    });
  }
}

TEST_P(EveryOperator, SplitsLargeCasesIntoChunks) {
  VerifyRandomCases(entry().is_formula ? 1 : 6, [](Case& c) {
    const aclDataType dtype = c.Pick(entry().types);
    entry().Describe(c, dtype, LargeShape(c, std::max(entry().DrawRank(c), 1)));
  });
}

TEST_P(EveryOperator, WorksInPlaceAndOnEmptyTensors) {
  for (const auto& pair : entry().in_place)
    VerifyRandomCases(12, [](Case& c) { entry().Describe(c); }, {.in_place = {pair}});
  VerifyRandomCases(entry().takes_empty_tensors ? 10 : 0, [](Case& c) {
    const int rank = std::max(entry().DrawRank(c), 1);
    const Dims shape = RandomShape(c, rank, 300);
    entry().Describe(c, entry().types[0], With(shape, static_cast<int>(c.Draw(0, rank - 1)), 0));
  });
}

TEST_P(EveryOperator, RefusesSpoiledArguments) {
  Case c({.plain = true});
  DescribePlain(c);
  SCOPED_TRACE(c.Describe());
  ExpectSpoiledArgumentsRefused(c, entry().any_shape);
}

// Guard pages and the sanitizers watch those that are accepted.
TEST_P(EveryOperator, RunsOrNamesEachExtremeInteger) {
  Case c({.plain = true});
  DescribePlain(c);
  const auto try_extremes = [&](const std::string& name, int64_t& value) {
    const int64_t original = value;
    for (const int64_t extreme : {INT64_MIN, INT64_MAX, int64_t{1} << 32, int64_t{INT32_MAX}, int64_t{-99}}) {
      value = extreme;
      SCOPED_TRACE(c.Describe());
      uint64_t size = 0;
      aclOpExecutor* executor = nullptr;
      const aclnnStatus status = c.Plan(&size, &executor);
      if (status == 0) {
        Must(aclDestroyAclOpExecutor(executor));
        Execute(c);
      } else {
        const bool blames_shape = std::string(aclGetRecentErrMsg()).find(" has shape") != std::string::npos;
        EXPECT_TRUE(FailedWith(status, ACLNN_ERR_PARAM_INVALID, blames_shape ? "" : name));
      }
    }
    value = original;
  };
  for (Argument& argument : c.arguments()) {
    if (argument.kind == Kind::kInteger) try_extremes(argument.name, argument.number.integer);
    for (int64_t& entry : argument.entries) try_extremes(argument.name, entry);
  }
}

TEST_P(EveryFormula, IsRightAtAwkwardValues) {
  std::vector<double> values = {NAN};
  for (const double size : {0.0, 1e-42, 6e-8, 1e-20, 0.49999997, 0.5, 1.0, 2.0, 2.5, 3.0, 20.0, 88.5, 100.0,
                            150.0, 1e4, 8388609.0, 1e18, HUGE_VAL})
    values.insert(values.end(), {size, -size});
  const int64_t count = std::ssize(values);
  for (const aclDataType dtype : kFloatTypes) {
    VerifyRandomCases(4, [&](Case& c) {
      int64_t period = 1;
      for (const Tensor* input : DescribeInputs(c, dtype, count * count)) {
        for (int64_t i = 0; i < input->count() && IsFloat(input->dtype()); ++i)
          input->Set(i, values[i / period % count]);
        period *= count;
      }
    });
  }
}

TEST_P(EveryFormula, IsRightAtEvery16BitPatternAndAcrossFloat32) {
  for (const aclDataType dtype : kFloatTypes) {
    Case c({.plain = true});
    int64_t spread = 1;
    for (const Tensor* input : DescribeInputs(c, dtype, 65536)) {
      for (int64_t i = 0; i < 65536; ++i)
        input->SetBits(i, dtype == ACL_FLOAT ? i * spread << 16 | c.Draw(0, 65535) : i * spread);
      spread = 40503;
    }
    Verify(c);
  }
}

}  // namespace
}  // namespace foothill::test
