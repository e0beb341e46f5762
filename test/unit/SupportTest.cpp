#include "support/Chain.h"
#include "support/HashMap.h"
#include "support/SpinLock.h"

#include <climits>
#include <gmock/gmock.h>
#include <map>
#include <random>
#include <thread>

namespace racewindow {
namespace {

TEST(HashMap, AgreesWithAnOrderedMap) {
  std::mt19937 Random(1);
  HashMap<unsigned> Subject;
  std::map<uint64_t, unsigned> Model;
  for (unsigned Step = 1; Step < 20000; ++Step) {
    const uint64_t Key = Random() % 300 * 4096;
    if (Random() % 2) {
      Subject[Key] = Model[Key] = Step;
    } else {
      Subject.erase(Key);
      Model.erase(Key);
    }
    ASSERT_EQ(Subject.size(), Model.size());
  }
  for (const auto &[Key, Value] : Model)
    EXPECT_THAT(Subject.find(Key), testing::Pointee(Value));
}

TEST(BackOff, ALongWaitWakesSeldomAndOversleepsLittle) {
  constexpr long Second = 1'000'000'000;
  long Waited = napNanoseconds(0);
  unsigned Naps = 1;
  for (; Waited < Second; ++Naps) {
    ASSERT_LE(napNanoseconds(Naps), Waited);
    Waited += napNanoseconds(Naps);
  }
  EXPECT_LT(Naps, 50U);
  EXPECT_LT(napNanoseconds(UINT_MAX), Second / 10);
}

TEST(Allocator, BlocksOfEverySizeAreAlignedAndApart) {
  std::map<Address, size_t> Blocks;
  for (size_t Size = 1; Size < 2 * MaxPooledSize; Size += 1 + (Size / 16))
    for (const size_t Each : {Size, roundUp(Size, 64)})
      Blocks[addressOf(allocate(Each))] = Each;
  Address End = 0;
  for (const auto &[At, Size] : Blocks) {
    EXPECT_EQ(At % (Size % 64 ? 16 : 64), 0U) << Size;
    EXPECT_LE(End, At);
    End = At + Size;
    deallocate(pointerTo<void>(At), Size);
  }
}

TEST(Chain, ExpandsHeadFirstAndSaysWhenItsTailIsLost) {
  Vector<uint64_t> Words;
  EXPECT_TRUE(expandChain(extendChain(extendChain(EmptyChain, 7), 8), Words));
  EXPECT_FALSE(expandChain(extendChain(LostChain, 9), Words));
  EXPECT_EQ(std::vector(Words.begin(), Words.end()),
            (std::vector<uint64_t>{8, 7, 9}));
}

TEST(Chain, ThreadsAgreeOnIdsWhileTheTableGrows) {
  const auto Build = [](ChainId &Result) {
    for (uint64_t Word = 1; Word < 20000; ++Word)
      Result = extendChain(Result, Word);
  };
  ChainId Mine = EmptyChain;
  ChainId Theirs = EmptyChain;
  std::thread Other(Build, std::ref(Theirs));
  Build(Mine);
  Other.join();
  EXPECT_EQ(Mine, Theirs);
  EXPECT_EQ(chainHead(Mine), 19999U);
}

} // namespace
} // namespace racewindow
