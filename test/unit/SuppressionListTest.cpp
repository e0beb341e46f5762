#include "report/SuppressionList.h"

#include <fnmatch.h>
#include <gmock/gmock.h>
#include <random>

using namespace racewindow;
using testing::ElementsAre;
using testing::StartsWith;

namespace {

std::vector<std::string> entriesOf(std::string_view Lines) {
  Vector<Suppression> List;
  Text Error;
  EXPECT_TRUE(parseSuppressions(Lines, List, Error)) << Error.view();
  std::vector<std::string> Entries;
  for (const Suppression &Entry : List)
    Entries.push_back(std::string(nameOf(Entry.Is)) + "|" +
                      std::string(Entry.Pattern));
  return Entries;
}

std::string errorFor(std::string_view Lines) {
  Vector<Suppression> List;
  Text Error;
  EXPECT_FALSE(parseSuppressions(Lines, List, Error));
  return std::string(Error.view());
}

TEST(SuppressionList, BlanksAndLineEndsDoNotMatter) {
  EXPECT_THAT(entriesOf("  race : a::b(int, int) \r\n\r\n\tmutex:c\rthread:d"),
              ElementsAre("race|a::b(int, int)", "mutex|c", "thread|d"));
}

TEST(SuppressionList, AHashInsideAWordIsNoComment) {
  EXPECT_THAT(entriesOf("#race:a\n  # race:b\nrace:{lambda()#1} # why\n"),
              ElementsAre("race|{lambda()#1}"));
}

TEST(SuppressionList, AnErrorHasItsLineNumber) {
  EXPECT_THAT(errorFor("race:a\r\n\r\nrace b"),
              StartsWith("3: expected type:pattern"));
  EXPECT_THAT(errorFor("#\nrac:b"),
              StartsWith("2: unknown suppression type 'rac'"));
  EXPECT_THAT(errorFor("race: # all"), StartsWith("1: no pattern"));
}

TEST(SuppressionList, NothingMatchesAnUnknownName) {
  EXPECT_FALSE(matchesPattern("*", ""));
}

TEST(SuppressionList, PatternsAgreeWithGlobs) {
  std::mt19937 Random(1);
  const auto Word = [&](std::string_view Letters, size_t Longest) {
    std::string Result(1 + (Random() % Longest), ' ');
    for (char &Letter : Result)
      Letter = Letters[Random() % Letters.size()];
    return Result;
  };
  for (int Round = 0; Round < 20000; ++Round) {
    const std::string Name = Word("ab", 7);
    const std::string Middle = Word("ab*", 5);
    const bool AtStart = Random() % 2;
    const bool AtEnd = Random() % 2;
    const std::string Pattern =
        (AtStart ? "^" : "") + Middle + (AtEnd ? "$" : "");
    const std::string Glob = (AtStart ? "" : "*") + Middle + (AtEnd ? "" : "*");
    ASSERT_EQ(matchesPattern(Pattern, Name),
              fnmatch(Glob.c_str(), Name.c_str(), 0) == 0)
        << Pattern << " on " << Name;
  }
}

} // namespace
