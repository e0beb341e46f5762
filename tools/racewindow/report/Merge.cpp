#include "Merge.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/MD5.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace racewindow::tool::report {
namespace {

enum class Lines : uint8_t { Ignored, Counted };

/// Folders are left out, because each shard has a checkout of its own.
std::string keyOf(const Frame &Place, Lines Numbers) {
  if (Numbers == Lines::Counted || Place.Function.empty())
    return Place.shortPlace() + '\n';
  return (sys::path::filename(Place.Line ? Place.File : Place.Module) + "\n" +
          Place.Function + "\n")
      .str();
}

/// As in the runtime, an access is known by its place and any other event by
/// its whole stack.
std::string keyOf(const Event &What, Lines Numbers) {
  std::string Key = keyOf(What.Place, Numbers);
  copy_if(What.code(), std::back_inserter(Key), std::not_fn(isSpace));
  if (!What.Touched)
    for (const Frame &Caller : What.Stack)
      if (!Caller.IsLibrary)
        Key += '\n' + keyOf(Caller, Numbers);
  return Key;
}

std::string keyOf(const Finding &Found, Lines Numbers) {
  SmallVector<std::string> Sides;
  for (const Event &What : Found.Events)
    Sides.push_back(keyOf(What, Numbers));
  sort(Sides);
  return Found.Kind + "\r" + join(Sides, "\r");
}

std::string plural(size_t Count, StringRef Noun) {
  return (Twine(Count) + " " + Noun + (Count == 1 ? "" : "s")).str();
}

} // namespace

std::string Issue::sightings() const {
  const std::set<std::string> &Names = Tests.empty() ? Programs : Tests;
  constexpr size_t MostNamed = 5;
  const size_t Named = std::min(Names.size(), MostNamed);
  std::string Words = Count == 1 ? "once" : plural(Count, "time");
  if (Named)
    Words +=
        ", in " + join(Names.begin(), std::next(Names.begin(), Named), ", ");
  if (Names.size() > Named)
    Words += " and " + utostr(Names.size() - Named) + " more";
  return Words;
}

size_t Merged::countNew() const {
  return count_if(Issues, [](const Issue &Each) { return !Each.IsKnown; });
}

std::string Merged::headline() const {
  std::string Words =
      Issues.empty() ? "no findings" : plural(Issues.size(), "finding");
  if (HasBaseline && !Issues.empty())
    Words += ": " + utostr(countNew()) + " new, " +
             utostr(Issues.size() - countNew()) + " in the baseline";
  if (Absent)
    Words += "; " + plural(Absent, "baseline finding") + " did not show";
  return Words;
}

void Merger::add(Finding Found) {
  Issue &Same = IssuesByKey[keyOf(Found, Lines::Counted)];
  if (!Found.Program.empty())
    Same.Programs.insert(sys::path::filename(Found.Program).str());
  if (!Found.Test.empty())
    Same.Tests.insert(Found.Test);
  if (Same.Count++ == 0 ||
      (Same.Example.Steps.empty() && !Found.Steps.empty())) {
    const std::string Key = keyOf(Found, Lines::Ignored);
    Same.Fingerprint = utohexstr(MD5Hash(Key), true, 16);
    Same.Example = std::move(Found);
  }
}

Merged Merger::finish(const Merger *Baseline) && {
  Merged Result;
  if (Baseline) {
    // Each issue of the baseline excuses one issue, so a copy of a known racy
    // line is still new. Those that have not moved are matched first.
    StringMap<size_t> Excuses;
    for (const auto &[Key, Old] : Baseline->IssuesByKey)
      ++Excuses[Old.Fingerprint];
    Result.Absent = Baseline->IssuesByKey.size();
    for (const bool MayHaveMoved : {false, true})
      for (auto &[Key, Each] : IssuesByKey)
        if (!Each.IsKnown && Excuses[Each.Fingerprint] &&
            (MayHaveMoved || Baseline->IssuesByKey.contains(Key))) {
          Each.IsKnown = true;
          --Excuses[Each.Fingerprint];
          --Result.Absent;
        }
    Result.HasBaseline = true;
  }

  for (auto &[Key, Each] : IssuesByKey)
    Result.Issues.push_back(std::move(Each));
  const auto RankOf = [](const Issue &Each) {
    const Finding &Found = Each.Example;
    return std::tie(Each.IsKnown, Found.Place.File, Found.Place.Line,
                    Found.Kind, Each.Fingerprint);
  };
  sort(Result.Issues, [&](const Issue &Left, const Issue &Right) {
    return RankOf(Left) < RankOf(Right);
  });
  return Result;
}

} // namespace racewindow::tool::report
