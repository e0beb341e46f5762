// The plain way to apply the window rule to a CSV file with a header:
// iostreams, std::sort and a backward scan.
#include <algorithm>
#include <cstdint>
#include <fstream>
#include <iostream>
#include <string>
#include <tuple>
#include <vector>

struct Access {
  uint64_t Block, Time;
  uint32_t Index, Thread;
  char Operation;
};

int main(int, char **Words) {
  constexpr uint64_t Window = 5;
  std::ios::sync_with_stdio(false);
  std::ifstream In(Words[1]);
  std::string Header;
  std::getline(In, Header);

  std::vector<Access> All;
  char Comma = 0;
  for (Access New{}; In >> New.Thread >> Comma >> New.Block >> Comma >>
                     New.Time >> Comma >> New.Operation;
       ++New.Index)
    All.push_back(New);
  std::sort(All.begin(), All.end(), [](const Access &A, const Access &B) {
    return std::tie(A.Block, A.Time, A.Index) <
           std::tie(B.Block, B.Time, B.Index);
  });

  int Status = 0;
  for (size_t I = 0; I < All.size(); ++I) {
    const Access &Later = All[I];
    for (size_t J = I; J-- > 0;) {
      const Access &Earlier = All[J];
      if (Earlier.Block != Later.Block || Later.Time - Earlier.Time > Window)
        break;
      if (Earlier.Thread != Later.Thread &&
          (Earlier.Operation == 'W' || Later.Operation == 'W')) {
        std::cout << "Conflicting threads [" << Earlier.Thread << ", "
                  << Later.Thread << "]\n";
        Status = 66;
      }
    }
  }
  return Status;
}
