// What the prebuilt libstdc++ and libatomic do for the program is checked, and
// the counts that they hide order what they should.
// RUN: %build-sides -std=c++17 -O0 -latomic && %run-sides
// RUN: %build-sides -std=c++17 -O1 -latomic && %run-sides
#include "sides.h"

#include <atomic>
#include <future>
#include <iostream>
#include <list>
#include <map>
#include <sstream>
#include <string>

char Data;
volatile size_t Seen;
std::string Short, Long;
const char *Characters;
std::map<int, int> Map;
std::list<int> List;
std::ostringstream Log;
std::istringstream Input;
int Number;
double Real;
char Line[16];

struct Failure {
  char Code;
  ~Failure() { STORE(Code); }
};
std::exception_ptr Mine, Theirs;

void inspect(std::exception_ptr &Thrown) {
  try {
    std::rethrow_exception(std::move(Thrown));
  } catch (const Failure &Caught) {
    LOAD(Caught.Code);
  }
}

struct Facet : std::numpunct<char> {
  char Mark;
  ~Facet() override { STORE(Mark); }
};
Facet *Shared;
std::locale *First, *Second;

std::runtime_error *Error, *Copy;

struct Triple {
  long Parts[3];
};
std::atomic<Triple> Wide, Neighbour;

int main() {
  SetUp = [] {
    Short = "ab";
    Long = std::string(100, 'x');
    Characters = Long.data();
    Map = {{1, 1}, {2, 2}, {4, 4}};
    List = {1, 2};
    Input.str("12 34\n56\n");
    Mine = Theirs = std::make_exception_ptr(Failure{});
    First = new std::locale(std::locale(), Shared = new Facet);
    Second = new std::locale(*First);
    Error = new std::runtime_error("message");
    Copy = new std::runtime_error(*Error);
  };
  RACES(Seen = Long.size(), Long.erase(10, 20));
  RACES(Seen = Short.size(), Short.append("c"));
  RACES(Seen = Short.find('b'), Short.assign(3, 'y'));
  RACES(std::string Own = Short, Short += "c");
  RACES(Short.swap(Long), Seen = Long.empty());
  RACES(LOAD(Characters[50]), Long.reserve(5000));
  RACES(Seen = std::hash<std::string>()(Long), STORE(Characters[50]));
  SILENT(Seen = Long.find('y'), std::string Own = Long + Short);
  SILENT(Long[0] = 'a', Long[1] = 'b');
  // After the exception, what libstdc++ frees is its own affair again.
  SILENT(
      LOAD(*Error->what());
      delete Error,
      try { Short.replace(9, 1, "x"); } catch (...) {} delete Copy);

  RACES(Seen = Map.count(1), Map[5]);
  RACES(Seen = Map.begin()->second, Map.erase(4));
  SILENT(Seen = std::next(Map.begin())->second, (void)Map.count(4));
  RACES(Seen = List.back(), List.push_back(3));
  RACES(Seen = List.front(), List.reverse());

  RACES(Log << "a", Log << 1);
  RACES(Log << 1.5, Log << "a");
  RACES(Log << 'a', Log.str());
  RACES(Log << true, Log << (void *)nullptr);
  RACES(Input >> Number, LOAD(Number));
  RACES(Input >> Real, LOAD(Real));
  RACES(long Own; Input >> Own, Input.get());
  RACES(Input >> Data, LOAD(Data));
  WRITES(Input.getline(Line, sizeof Line), Line, 5);
  SILENT(std::istringstream("") >> Real, LOAD(Real));
  SILENT(std::cout << "" << std::flush, std::cout << "" << std::flush);
  SILENT(std::ostringstream Own;
         Own << 1.5 << std::endl, std::ostringstream Own;
         Own << 2.5 << std::endl);

  SILENT(inspect(Theirs), Mine = nullptr);
  SILENT((inspect(Theirs), Theirs = nullptr), inspect(Mine));
  SILENT((LOAD(Shared->Mark), delete First), delete Second);
  SILENT((LOAD(Shared->Mark), *First = std::locale::classic()), delete Second);

  SILENT((STORE(Data), Wide.store({}, std::memory_order_release)),
         (Wide.load(std::memory_order_acquire), STORE(Data)));
  SILENT((STORE(Data), Wide.exchange({})), Triple Old{};
         Wide.compare_exchange_strong(Old, {}); STORE(Data));
  RACES((STORE(Data), Wide.store({}, std::memory_order_relaxed)),
        (Wide.load(), STORE(Data)));
  RACES((STORE(Data), Wide.store({})), (Neighbour.load(), STORE(Data)));
  RACES(Wide.store({}), LOAD(((char *)&Wide)[20]));

  const long Before = reportedBytes();
  std::promise<int> Promise;
  std::future<int> Future = Promise.get_future();
  std::thread Setter([&] { STORE(Data), Promise.set_value_at_thread_exit(1); });
  expect(Future.get() == 1);
  STORE(Data);
  Setter.join();
  expect(reportedBytes() == Before);
  puts("done");
}
