#include "intercept/Modules.h"

#include "detect/Access.h"
#include "detect/Scope.h"

#include <dlfcn.h>

namespace racewindow {
namespace {

/// The list changes only under the loader's lock or ours around it, and is read
/// without one. An entry whose End is 0 is free for reuse.
struct ModuleEntry {
  Module Span;
  ModuleEntry *Next;
};

ModuleEntry *Instrumented;

void clearCodePageCache() {
  for (uint64_t &Known : CodePageCache)
    if (loadShared(Known))
      storeShared(Known, 0);
}

ModuleEntry &freeEntry() {
  for (ModuleEntry *Entry = Instrumented; Entry; Entry = Entry->Next)
    if (!Entry->Span.End)
      return *Entry;
  storeShared(Instrumented, create<ModuleEntry>(Module{}, Instrumented));
  return *Instrumented;
}

} // namespace

RW_THREAD_LOCAL unsigned LoaderDepth;
uint64_t CodePageCache[CodePageCacheSize];

Module moduleAt(Address At) {
  dl_find_object Found;
  if (_dl_find_object(pointerTo<void>(At), &Found))
    return {};
  return {addressOf(Found.dlfo_map_start), addressOf(Found.dlfo_map_end)};
}

bool classifyCode(Pc At) {
  bool Found = false;
  for (const ModuleEntry *Entry = loadShared(Instrumented); Entry && !Found;
       Entry = Entry->Next)
    Found = At < loadShared(Entry->Span.End) && At >= Entry->Span.Start;
  const uint64_t Page = At >> abi::PageShift;
  storeShared(CodePageCache[Page % CodePageCacheSize], (2 * Page) + Found);
  return Found;
}

void addInstrumentedModule(Pc Inside) {
  if (isInstrumented(Inside))
    return;
  const RuntimeScope Scope;
  const Module New = moduleAt(Inside);
  // The loader maps it unseen, perhaps where another library was.
  if (LoaderDepth)
    forgetMemory(Scope.thread(), New.Start, New.End - New.Start);
  ModuleEntry &Entry = freeEntry();
  Entry.Span.Start = New.Start;
  storeShared(Entry.Span.End, New.End);
  clearCodePageCache();
}

void pruneInstrumentedModules() {
  for (ModuleEntry *Entry = Instrumented; Entry; Entry = Entry->Next)
    if (Entry->Span.End && moduleAt(Entry->Span.Start).End != Entry->Span.End)
      storeShared(Entry->Span.End, 0);
  clearCodePageCache();
}

} // namespace racewindow
