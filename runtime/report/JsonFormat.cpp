#include "report/Format.h"

#include "report/GoogleTest.h"
#include "report/Identity.h"
#include "report/JsonVersion.h"
#include "report/JsonWriter.h"
#include "report/Source.h"
#include "report/Wording.h"
#include "support/Syscall.h"

namespace racewindow {
namespace {

/// Writes the words that `Describe(Text, Values...)` gives, if there are any.
template <typename Describer, typename... Arguments>
void writeWords(JsonWriter &Json, std::string_view Key, Describer Describe,
                const Arguments &...Values) {
  Text Words;
  Describe(Words, Values...);
  if (!Words.empty())
    Json.key(Key).value(Words.view());
}

void writeThreadNumber(JsonWriter &Json, std::string_view Key,
                       ThreadNumber Number) {
  if (Number != UnknownThread)
    Json.key(Key).value(Number);
}

void writeFrame(JsonWriter &Json, const Frame &Place) {
  Json.object([&] {
    if (!Place.Function.empty())
      Json.key("function").value(Place.Function);
    if (Place.Line) {
      Json.key("file").value(shownPath(Place.File));
      Json.key("line").value(Place.Line);
      Json.key("column").value(Place.Column);
    }
    if (Place.In)
      Json.key("module").value(shownPath(Place.In->Path));
    Json.key("offset").value(Hex{Place.Offset});
    Json.flag("library", Place.IsLibrary);
  });
}

void writeStack(JsonWriter &Json, const ResolvedStack &Stack) {
  const size_t Shown = std::min(Stack.Frames.size(), MostFramesShown);
  Json.key("stack").array([&] {
    for (size_t I = 0; I < Shown; ++I)
      writeFrame(Json, *Stack.Frames[I]);
  });
  Json.flag("truncated", !Stack.IsComplete || Shown < Stack.Frames.size());
}

/// The source travels with the finding, which may be read on another machine.
void writePlace(JsonWriter &Json, const Frame &Place, uint32_t Context) {
  writeFrame(Json.key("place"), Place);
  const Excerpt Source = readSource(Place, Context);
  if (Source.Lines.empty())
    return;
  Json.key("source").object([&] {
    Json.key("first_line").value(Source.FirstLine);
    Json.key("lines").array([&] {
      for (const std::string_view Line : Source.Lines)
        Json.value(Line);
    });
  });
}

void writeAction(JsonWriter &Json, const char *Action, Address Object) {
  if (Action)
    Json.key("action").value(Action);
  if (Object)
    writeWords(Json, "object", describeObject, Object);
}

void writeLocks(JsonWriter &Json, LockSetId Held) {
  Vector<uint64_t> Locks;
  expandChain(Held, Locks);
  Json.key("locks").array([&] {
    for (size_t I = Locks.size(); I--;) {
      Text Name;
      describeLock(Name, Locks[I]);
      Json.value(Name.view());
    }
  });
}

void writeEvent(JsonWriter &Json, const Finding &Found, const Event &What) {
  writeWords(Json, "text", describeEvent, Found, What);
  writeThreadNumber(Json, "thread", What.Thread.Number);
  if (What.Access)
    Json.key("access").object([&] {
      Json.key("kind").value(nameOf(What.Access->Kind));
      Json.key("address").value(Hex{What.Access->At});
      Json.key("size").value(What.Access->Size);
    });
  writeAction(Json, What.Action, What.Object);
  writeThreadNumber(Json, "waits_for", What.WaitsFor);
  writeLocks(Json, What.Locks);
  const ResolvedStack Stack = resolveStack(What.Stack);
  constexpr uint32_t SourceContext = 4;
  writePlace(Json, Stack.userFrame(), SourceContext);
  writeStack(Json, Stack);
}

void writeLocation(JsonWriter &Json, const Finding &Found) {
  static constexpr std::string_view Types[] = {"unknown", "heap", "stack",
                                               "thread-local", "descriptor"};
  const Location &Where = Found.Where;
  const Variable *Global = variableOf(Found);
  writeWords(Json, "text", describeLocation, Found);
  Json.key("type").value(Global ? "global"
                                : Types[static_cast<size_t>(Where.Is)]);
  Json.key("address").value(Hex{Found.At});
  if (Global)
    Json.key("name").value(Global->Name);
  Json.key("start").value(Hex{Global ? Global->Start : Where.Start});
  Json.key("size").value(Global ? Global->Size : Where.Size);
  writeStack(Json, resolveStack(Where.CreatedAt));
}

void writeThread(JsonWriter &Json, const ThreadInfo &Thread) {
  Json.key("thread").value(Thread.Number);
  if (Thread.Number != 0)
    writeWords(Json, "text", describeCreation, Thread);
  writeThreadNumber(Json, "creator", Thread.Creator);
  writeStack(Json, resolveStack(Thread.CreatedAt));
}

void writeStep(JsonWriter &Json, const ScheduleStep &Taken) {
  writeThreadNumber(Json, "thread", Taken.Thread);
  writeAction(Json, Taken.Action, Taken.Object);
  Json.flag("preemption", Taken.IsPreemption);
  Json.flag("starts_cycle", Taken.StartsCycle);
  writePlace(Json, resolveStack(Taken.Stack).userFrame(), 0);
}

} // namespace

void formatJson(Text &Out, const Finding &Found,
                std::span<const ScheduleStep> Steps) {
  JsonWriter Json(Out);
  Json.object([&] {
    Json.key("version").value(FindingsVersion);
    Json.key("kind").value(nameOf(Found.Kind));
    writeWords(Json, "title", describeFinding, Found);
    writeWords(Json, "summary", describeSummary, Found);
    writeFrame(Json.key("place"), titleFrame(Found));
    Json.key("program").value(shownPath(executablePath()));
    Json.key("pid").value(rawSyscall(SYS_getpid));
    writeWords(Json, "test", describeRunningTest);
    Json.key("events").array([&] {
      for (const Event &What : Found.Events)
        Json.object([&] { writeEvent(Json, Found, What); });
    });
    if (Found.At)
      Json.key("location").object([&] { writeLocation(Json, Found); });
    Json.key("threads").array([&] {
      for (const ThreadInfo *Thread : threadsOf(Found))
        Json.object([&] { writeThread(Json, *Thread); });
    });
    if (!Steps.empty())
      Json.key("steps").array([&] {
        for (const ScheduleStep &Taken : Steps)
          Json.object([&] { writeStep(Json, Taken); });
      });
  });
  Out << '\n';
}

} // namespace racewindow
