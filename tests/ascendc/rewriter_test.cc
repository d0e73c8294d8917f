#include "rewriter.h"

#include "harness.h"

namespace ascendc_test {
namespace {

using foothill::rewriter::Rewrite;

TEST(Rewriter, KeepsLinesAndFindsTheKernelsName) {
  const std::string out =
      Rewrite("else ::ns::k<T, (1 > 2)>\n<<<n >> 1,\nnullptr, s>>>\n(a); // x<<<y\nmarker").source;
  EXPECT_EQ(std::count(out.begin(), out.end(), '\n'), 4);
  EXPECT_THAT(out, AllOf(testing::StartsWith("else "), HasSubstr("MakeLauncher(\"::ns::k<T, (1 > 2)>\""),
                         HasSubstr("Configure(n >> 1,\nnullptr, s)\n(a); // x<<<y")));
}

TEST(Rewriter, LeavesOtherCodeAlone) {
  const std::string source =
      R"x(f("a<<<b", '"', 1'000, R"(")<<<)"); operator<<<T>(o); v<v<v<int>>>(3); /* <<< */)x";
  EXPECT_EQ(Rewrite(source).source, source);
}

TEST(Rewriter, EmptiesOnlyTheBranchesThatElementTypesRuleOut) {
  const auto settled = [](const std::string& condition) {
    const std::string head = "if constexpr (" + condition + ")";
    std::string rest =
        Rewrite(head + " { a(); } else if (x) b(); else { c(); } d();").source.substr(head.size());
    std::erase(rest, ' ');
    return rest;
  };
  const std::string same = "std::is_same_v<half, half>", other = "AscendC::IsSameType<float, int8_t>::value";
  const std::string met[] = {same, "!" + other, other + "||" + same, same + "||" + same + "&&" + other,
                             "!(" + same + "&&" + other + ")"};
  const std::string unmet[] = {other, "(" + same + "||" + same + ")&&" + other, "!" + same + "||" + other};
  const std::string open[] = {"T&&" + same, "flag||" + other, "std::is_same_v<U, half>",
                              "is_same_v<int, int32_t>", "my_" + same.substr(5)};
  for (const std::string& condition : met) EXPECT_EQ(settled(condition), "{a();}else{}d();") << condition;
  for (const std::string& condition : unmet)
    EXPECT_EQ(settled(condition), "{}elseif(x)b();else{c();}d();") << condition;
  for (const std::string& condition : open)
    EXPECT_EQ(settled(condition), "{a();}elseif(x)b();else{c();}d();") << condition;
}

TEST(Rewriter, WritesHeadersForPlainKernelsOnly) {
  const auto headers =
      Rewrite(
          "extern \"C\" __global__ void a(const uint8_t* x, unsigned int n, P<int, 2> p, float = 1) {}\n"
          "template <class T> __global__ void b(T) {} static __global__ void c() {}\n"
          "__global__ void d(int); __global__ void e(int) {} __global__ void e(long) {}\n"
          "namespace { __global__ void f() {} }")
          .headers;
  ASSERT_EQ(headers.size(), 1U);
  EXPECT_EQ(headers[0].file_name, "aclrtlaunch_a.h");
  EXPECT_THAT(
      headers[0].text,
      HasSubstr("aclrtlaunch_a(uint32_t blockDim, void* stream, void* argument1, unsigned int argument2, "
                "::foothill::ascendc::HostArgument argument3, float argument4);"));
}

TEST(Rewriter, TakesCLinkageOnlyFromKernelsThatTheCLibraryNames) {
  EXPECT_EQ(Rewrite(R"(extern "C" __global__ void hypot(int); extern "C" __global__ void mine(int);)").source,
            R"(extern "C++"  void hypot(int); extern "C"  void mine(int);)");
  EXPECT_EQ(Rewrite(R"(extern "C" { __global__ void select(int); } __global__ void exp(int);)").source,
            R"(extern "C" { extern "C++"  void select(int); }  void exp(int);)");
}

TEST(Rewriter, PlacesAMalformedLaunch) {
  EXPECT_THAT([] { Rewrite("# 41 \"k.cpp\"\n\nk<<<1, nullptr, s>>(x);"); },
              testing::ThrowsMessage<std::runtime_error>(HasSubstr("k.cpp:42: error: <<< must be closed")));
}

TEST(Rewriter, RefusesANameThatItCannotRepeatOnOneLine) {
  EXPECT_THAT([] { Rewrite("k<Hash(R\"(a\nb)\")><<<1, nullptr, s>>>(x);"); },
              testing::ThrowsMessage<std::runtime_error>(HasSubstr("a literal that spans lines")));
}

TEST(Rewriter, KeepsTheLinesOfAnyInputItAccepts) {
  const char* pieces[] = {"<<<", ">>>(", ">",  "<",  "(",   ")",  "{",           "}", "[", "]",
                          "k ",  "::",   "\n", "\"", "R\"", "1,", "__global__ ", "#", "/*"};
  std::mt19937 random(9);
  for (int trial = 0; trial < 5000; ++trial) {
    std::string source, out;
    for (int i = 0; i < 12; ++i) source += pieces[random() % std::size(pieces)];
    try {
      out = Rewrite(source).source;
    } catch (const std::runtime_error&) {
      continue;
    }
    ASSERT_EQ(std::count(out.begin(), out.end(), '\n'), std::count(source.begin(), source.end(), '\n'))
        << source;
  }
}

}  // namespace
}  // namespace ascendc_test
