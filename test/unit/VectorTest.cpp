#include "support/Vector.h"

#include <gtest/gtest.h>

namespace racewindow {

TEST(Vector, KeepsItsItemsAsItGrows) {
  Vector<int> Numbers;
  for (int I = 0; I < 10000; ++I)
    Numbers.push(I);
  ASSERT_EQ(Numbers.size(), 10000U);
  for (int I = 0; I < 10000; ++I)
    ASSERT_EQ(Numbers[I], I);
}

} // namespace racewindow
