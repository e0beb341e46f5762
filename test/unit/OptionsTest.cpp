#include "options/Parser.h"

#include <gmock/gmock.h>

using namespace racewindow;
using testing::HasSubstr;

namespace {

Options parsed(std::string_view Pairs,
               UnknownKeys Policy = UnknownKeys::Reject) {
  Options Result;
  Text Error;
  EXPECT_TRUE(parseOptions(Pairs, Policy, Result, Error)) << Error.view();
  return Result;
}

std::string errorFor(std::string_view Pairs,
                     UnknownKeys Policy = UnknownKeys::Reject) {
  Options Result;
  Text Error;
  EXPECT_FALSE(parseOptions(Pairs, Policy, Result, Error)) << Pairs;
  return std::string(Error.view());
}

TEST(Options, EverySeparatorWorks) {
  const Options Set = parsed(
      " rule=window,window=7:block=0x10\texact=yes\r\nlock_order=strict:: ");
  EXPECT_EQ(Set.Rule, RuleKind::Window);
  EXPECT_EQ(Set.Window, 7U);
  EXPECT_EQ(Set.Block, 16U);
  EXPECT_TRUE(Set.Exact);
  EXPECT_EQ(Set.LockOrder, LockOrderKind::Strict);
}

TEST(Options, QuotesKeepSeparators) {
  const Options Set = parsed(R"(json="a b:it's" trace='c,"d"' log_path=x=y)");
  EXPECT_STREQ(Set.Json, "a b:it's");
  EXPECT_STREQ(Set.Trace, R"(c,"d")");
  EXPECT_STREQ(Set.LogPath, "x=y");
}

TEST(Options, TheLastValueWins) {
  const Options Set = parsed("exitcode=1 json=a exitcode=3 json=");
  EXPECT_EQ(Set.ExitCode, 3);
  EXPECT_EQ(Set.Json, nullptr);
}

TEST(Options, AnOverrideOfZeroIsSet) {
  EXPECT_EQ(parsed("").ExactBudget, std::nullopt);
  EXPECT_EQ(parsed("exact_budget=0").ExactBudget, 0U);
}

TEST(Options, OnlyUnknownKeysCanBeIgnored) {
  EXPECT_TRUE(parsed("history_size=7 exact=1", UnknownKeys::Ignore).Exact);
  EXPECT_THAT(errorFor("history_size=7"), HasSubstr("'history_size'"));
  EXPECT_THAT(errorFor("exact=2", UnknownKeys::Ignore), HasSubstr("0 or 1"));
}

TEST(Options, ABadValueIsNamedWithItsKey) {
  for (const std::string Pair :
       {"block=48", "block=0", "window=-1", "window=5x",
        "window=", "window=99999999999999999999", "exitcode=256", "rule=Race",
        "io_sync=3", "gates=1", "log_words=8", "cold_runs=65536"}) {
    const size_t Equals = Pair.find('=');
    EXPECT_THAT(errorFor(Pair),
                HasSubstr("bad value '" + Pair.substr(Equals + 1) + "' for '" +
                          Pair.substr(0, Equals) + "': expected "));
  }
}

TEST(Options, BadSyntaxIsNamed) {
  EXPECT_THAT(errorFor("exact"), HasSubstr("expected key=value at 'exact'"));
  EXPECT_THAT(errorFor("json=my file"), HasSubstr("quote a value"));
  EXPECT_THAT(errorFor("json='open"), HasSubstr("no closing quote"));
}

} // namespace
