#include "Formats.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"

using namespace llvm;

namespace racewindow::tool::report {
namespace {

constexpr StringLiteral RootId = "SRCROOT";

std::string percentEncoded(StringRef Path) {
  std::string Uri;
  for (const char Byte : Path)
    Uri += isAlnum(Byte) || StringRef("/-._~").contains(Byte)
               ? std::string(1, Byte)
               : "%" + toHex(StringRef(&Byte, 1));
  return Uri;
}

/// Brackets would make a link of a message, as in "[]()".
json::Object message(StringRef Words) {
  std::string Text;
  for (const char Byte : Words) {
    if (Byte == '[' || Byte == ']')
      Text += '\\';
    Text += Byte;
  }
  return json::Object{{"text", std::move(Text)}};
}

std::string ruleId(StringRef Kind) { return join(split(Kind, ' '), "-"); }

class SarifWriter {
public:
  explicit SarifWriter(StringRef SourceRoot)
      : Root((SourceRoot.rtrim('/') + "/").str()) {}

  void writeRun(json::OStream &Json, const Merged &All) const;

private:
  json::Object artifact(StringRef Path) const;
  json::Object location(const Frame &Place, StringRef Words = "") const;
  json::Object stack(const Trace &Part) const;
  json::Object codeFlow(ArrayRef<Step> Steps) const;
  json::Object result(const Issue &Each) const;

  std::string Root;
};

json::Object SarifWriter::artifact(StringRef Path) const {
  Path.consume_front(Root);
  if (Path.starts_with("/"))
    return json::Object{{"uri", "file://" + percentEncoded(Path)}};
  return json::Object{{"uri", percentEncoded(Path)}, {"uriBaseId", RootId}};
}

json::Object SarifWriter::location(const Frame &Place, StringRef Words) const {
  json::Object Physical{
      {"artifactLocation", artifact(Place.Line ? Place.File : Place.Module)}};
  if (Place.Line) {
    json::Object Region{{"startLine", Place.Line}};
    if (Place.Column)
      Region["startColumn"] = Place.Column;
    Physical["region"] = std::move(Region);
  } else {
    Physical["address"] = json::Object{{"relativeAddress", Place.Offset}};
  }

  json::Object Location;
  if (Place.Line || !Place.Module.empty())
    Location["physicalLocation"] = std::move(Physical);
  if (!Place.Function.empty())
    Location["logicalLocations"] = json::Array{json::Object{
        {"fullyQualifiedName", Place.Function}, {"kind", "function"}}};
  if (!Words.empty())
    Location["message"] = message(Words);
  return Location;
}

json::Object SarifWriter::stack(const Trace &Part) const {
  json::Array Frames;
  for (const Frame &Place : Part.Stack)
    Frames.push_back(json::Object{{"location", location(Place)}});
  return json::Object{{"message", message(Part.Text)},
                      {"frames", std::move(Frames)}};
}

json::Object SarifWriter::codeFlow(ArrayRef<Step> Steps) const {
  std::map<std::optional<ThreadNumber>, json::Array> StepsByThread;
  for (const auto &[Index, Taken] : enumerate(Steps)) {
    const std::string Words = Taken.Action + " " + Taken.Object;
    StepsByThread[Taken.Thread].push_back(json::Object{
        {"location", location(Taken.Place, StringRef(Words).trim())},
        {"executionOrder", Index + 1}});
  }
  json::Array Flows;
  for (auto &[Thread, Locations] : StepsByThread)
    Flows.push_back(json::Object{{"id", threadName(Thread)},
                                 {"locations", std::move(Locations)}});
  return json::Object{{"threadFlows", std::move(Flows)}};
}

json::Object SarifWriter::result(const Issue &Each) const {
  const Finding &Found = Each.Example;
  std::string Words = Found.Title + ".";
  json::Array Related;
  json::Array Stacks;

  // The schema wants the members of both lists to differ from each other.
  const auto AddStack = [&](const Trace &Part) {
    json::Object Stack = stack(Part);
    Stack["properties"] = json::Object{{"index", Stacks.size()}};
    if (!Part.Stack.empty())
      Stacks.push_back(std::move(Stack));
  };
  for (const Event &What : Found.Events) {
    Words += " " + What.Text + ", at " + What.Place.shortPlace() + ".";
    json::Object Location = location(What.Place, What.Text);
    Location["id"] = Related.size();
    Related.push_back(std::move(Location));
    AddStack(What);
  }
  for (const Trace *Part : Found.background())
    AddStack(*Part);

  json::Object Result{
      {"ruleId", ruleId(Found.Kind)},
      {"level", Found.Kind == "false sharing" ? "warning" : "error"},
      {"message", message(Words)},
      {"locations", json::Array{location(Found.Place)}},
      {"relatedLocations", std::move(Related)},
      {"stacks", std::move(Stacks)},
      {"occurrenceCount", Each.Count},
      {"partialFingerprints",
       json::Object{{"raceWindow/v1", Each.Fingerprint}}},
      {"properties", json::Object{{"programs", json::Array(Each.Programs)},
                                  {"tests", json::Array(Each.Tests)}}}};
  if (!Found.Steps.empty())
    Result["codeFlows"] = json::Array{codeFlow(Found.Steps)};
  return Result;
}

/// One result at a time, because a tree of them takes 300 KB for each.
void SarifWriter::writeRun(json::OStream &Json, const Merged &All) const {
  std::map<std::string, StringRef> KindsByRule;
  for (const Issue &Each : All.Issues)
    KindsByRule[ruleId(Each.Example.Kind)] = Each.Example.Kind;
  json::Array Rules;
  for (const auto &[Id, Kind] : KindsByRule)
    Rules.push_back(
        json::Object{{"id", Id}, {"shortDescription", message(Kind)}});
  json::Object Driver{{"name", "RaceWindow"},
                      {"version", RACEWINDOW_VERSION},
                      {"rules", std::move(Rules)}};
  Json.attribute("tool", json::Object{{"driver", std::move(Driver)}});

  json::Object Base{{"uri", "file://" + percentEncoded(Root)}};
  Json.attribute("originalUriBaseIds", json::Object{{RootId, std::move(Base)}});
  Json.attributeArray("results", [&] {
    for (const Issue &Each : All.Issues) {
      json::Object Result = result(Each);
      if (All.HasBaseline)
        Result["baselineState"] = Each.IsKnown ? "unchanged" : "new";
      Json.value(std::move(Result));
    }
  });
}

} // namespace

void writeSarif(raw_ostream &Out, const Merged &All, StringRef SourceRoot) {
  json::OStream Json(Out, /*IndentSize=*/1);
  Json.object([&] {
    Json.attribute("$schema", "https://docs.oasis-open.org/sarif/sarif/v2.1.0/"
                              "os/schemas/sarif-schema-2.1.0.json");
    Json.attribute("version", "2.1.0");
    Json.attributeArray("runs", [&] {
      Json.object([&] { SarifWriter(SourceRoot).writeRun(Json, All); });
    });
  });
  Out << '\n';
}

} // namespace racewindow::tool::report
