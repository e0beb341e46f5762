// The turn goes to the search that has had the least of its share. Work is
// counted in steps and not in time, so that a seed fixes the whole search.
#include "explore/search/Search.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace racewindow::tool {
namespace {

class Portfolio final : public Search {
public:
  explicit Portfolio(std::vector<Share> Shares) {
    for (Share &Each : Shares)
      Accounts.push_back({std::move(Each), Accounts.size(),
                          static_cast<double>(Accounts.size())});
  }

  std::optional<Trial> next() override {
    if (isComplete())
      return std::nullopt;
    sort(Accounts, [](const Account &A, const Account &B) {
      return std::pair(A.Spent, A.Place) < std::pair(B.Spent, B.Place);
    });
    for (Account &Each : Accounts) {
      std::optional<Trial> Next = Each.Given.Weight(Each.Runs) > 0
                                      ? Each.Given.Member->next()
                                      : std::nullopt;
      if (!Next)
        continue;
      // A search with nothing to do saves up no credit.
      for (Account *Idle = Accounts.data(); Idle != &Each; ++Idle)
        Idle->Spent = Each.Spent;
      ++Each.Runs;
      Each.charge(StepsPerProcess);
      Next->Origin = Each.Given.Member.get();
      return Next;
    }
    return std::nullopt;
  }

  void learn(const Run &Ended) override {
    const bool IsFirst = !std::exchange(HasRun, true);
    for (Account &Each : Accounts) {
      if (Each.Given.Member.get() == Ended.Asked.Origin) {
        // Hashing states makes a step several times dearer.
        Each.charge(Ended.Trace.size() *
                    (Ended.Asked.Planned.HashesStates ? 3 : 1));
        Each.Given.Member->learn(Ended);
      } else if (IsFirst) {
        Each.Given.Member->observe(Ended);
      }
    }
  }

  bool isComplete() const override {
    return any_of(Accounts, [](const Account &Each) {
      return Each.Given.Member->isComplete();
    });
  }

  void describe(std::vector<std::string> &Lines) const override {
    for (const Account &Each : Accounts)
      if (Each.Given.Member->isComplete() || !isComplete())
        Each.Given.Member->describe(Lines);
  }

private:
  /// What starting a run costs, in steps.
  static constexpr size_t StepsPerProcess = 200;

  static constexpr double LeastWeight = 0.01;

  struct Account {
    Share Given;
    size_t Place;
    double Spent = 0;
    uint64_t Runs = 0;

    void charge(size_t Steps) {
      Spent += Steps / std::max(Given.Weight(Runs), LeastWeight);
    }
  };

  std::vector<Account> Accounts;
  bool HasRun = false;
};

} // namespace

SearchPointer makePortfolio(std::vector<Share> Shares) {
  return std::make_unique<Portfolio>(std::move(Shares));
}

} // namespace racewindow::tool
