// The threads share compiled patterns, whose automata RE2 builds as searches
// need their states.
#include <numeric>
#include <re2/re2.h>
#include <string>

#include "driver.h"

struct Patterns {
  RE2 Request{R"re(^(\d+\.\d+\.\d+\.\d+) (\w+) (GET|PUT) (\S+) (\d+)$)re"};
  RE2 Suspicious{R"re((?i)/[a-f][a-z]{3}[u-z]/|(?:ab|cd)\w*\.(?:php|cgi))re"};
  RE2 Directory{"/([a-z]+)"};
  RE2 Address{R"re((\d+)\.\d+\.\d+\.(\d+))re"};
};

static std::string randomWord(uint64_t *Random) {
  std::string Word(3 + nextRandom(Random) % 6, ' ');
  for (char &Letter : Word)
    Letter = static_cast<char>('a' + nextRandom(Random) % 26);
  return Word;
}

static std::string randomLine(uint64_t *Random) {
  std::string Line;
  for (const char Separator : {'.', '.', '.', ' '})
    Line += std::to_string(nextRandom(Random) % 256) + Separator;
  Line += randomWord(Random);
  Line += nextRandom(Random) % 4 ? " GET " : " PUT ";
  for (uint64_t Depth = 1 + nextRandom(Random) % 5; Depth > 0; Depth--)
    Line += '/' + randomWord(Random);
  Line += nextRandom(Random) % 8 ? ".html " : ".php ";
  return Line + std::to_string(nextRandom(Random) % 100000);
}

static uint64_t examine(const Patterns &Shared, std::string Line) {
  std::string User, Path, Name;
  uint64_t Sum = 0;
  REQUIRE(RE2::FullMatch(Line, Shared.Request, nullptr, &User, nullptr, &Path,
                         &Sum));
  Sum += User.size() + RE2::PartialMatch(Path, Shared.Suspicious);
  for (re2::StringPiece Rest(Path);
       RE2::FindAndConsume(&Rest, Shared.Directory, &Name);)
    Sum += hashBytes(Name.data(), Name.size());
  REQUIRE(RE2::Replace(&Line, Shared.Address, R"(\1.x.x.\2)"));
  return Sum + hashBytes(Line.data(), Line.size());
}

int main(int argc, char **argv) {
  const int Threads = intArgument(argc, argv, 1);
  const int Lines = intArgument(argc, argv, 2);
  const Patterns Shared;
  std::vector<uint64_t> Sums(Threads);
  runThreads(Threads, [&](int Id) {
    uint64_t Random = mix(Id), Sum = 0;
    for (int I = 0; I < Lines; I++)
      Sum += examine(Shared, randomLine(&Random));
    Sums[Id] = Sum;
  });
  printChecksum(std::accumulate(Sums.begin(), Sums.end(), uint64_t{0}));
}
