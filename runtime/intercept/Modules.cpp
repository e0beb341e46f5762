#include "intercept/Modules.h"

#include "detect/Access.h"
#include "detect/Scope.h"
#include "options/Options.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <link.h>

namespace racewindow {
namespace {

/// The list changes only under the loader's lock or ours around it, and is read
/// without one. An entry whose End is 0 is free for reuse.
struct ModuleEntry {
  Module Span;
  ModuleEntry *Next;
};

ModuleEntry *Instrumented;

void clearCallCache() {
  for (uint64_t &Known : CallCache)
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

bool isInRuntime(Address At) {
  return moduleAt(addressOf(&Instrumented)).contains(At);
}

bool isProgramCode(Address At) {
  if (options().IgnoreNoninstrumentedModules)
    return isInstrumented(At);
  const Address Libc = addressOf(gnu_get_libc_version());
  return !isInRuntime(At) && !moduleAt(Libc).contains(At) &&
         !moduleAt(_r_debug.r_ldbase).contains(At);
}

/// Moves \p At past \p Bytes if they are there.
bool skip(Address &At, std::string_view Bytes) {
  const bool AreThere =
      Bytes == std::string_view(pointerTo<char>(At), Bytes.size());
  At += AreThere ? Bytes.size() : 0;
  return AreThere;
}

/// Where the displacement at \p At, which ends its instruction, leads.
Address targetOf(Address At) {
  int32_t Displacement = 0;
  __builtin_memcpy(&Displacement, pointerTo<char>(At), sizeof Displacement);
  return At + sizeof Displacement + Displacement;
}

/// The function that the instruction before \p Caller calls through the global
/// offset table, directly or by a stub. 0 for any other kind of call.
Address importCalledBefore(Pc Caller) {
  constexpr std::string_view CallSlot = "\xff\x15";
  constexpr std::string_view CallDirect = "\xe8";
  constexpr std::string_view JumpSlot = "\xff\x25";
  const Module Own = moduleAt(Caller);
  Address At = Caller - 6;
  if (!Own.contains(At))
    return 0;
  if (!skip(At, CallSlot)) {
    ++At;
    if (!skip(At, CallDirect))
      return 0;
    At = targetOf(At);
    if (!Own.contains(At))
      return 0;
    skip(At, "\xf3\x0f\x1e\xfa"); // endbr64
    skip(At, "\xf2");             // bnd
    if (!skip(At, JumpSlot))
      return 0;
  }
  const Address Slot = targetOf(At);
  return moduleAt(Slot).End ? *pointerTo<Address>(Slot) : 0;
}

} // namespace

RW_THREAD_LOCAL unsigned LoaderDepth;
uint64_t CallCache[CallCacheSize];

Module moduleAt(Address At) {
  dl_find_object Found;
  if (_dl_find_object(pointerTo<void>(At), &Found))
    return {};
  return {addressOf(Found.dlfo_map_start), addressOf(Found.dlfo_map_end)};
}

bool isInstrumented(Address At) {
  for (const ModuleEntry *Entry = loadShared(Instrumented); Entry;
       Entry = Entry->Next)
    if (At < loadShared(Entry->Span.End) && At >= Entry->Span.Start)
      return true;
  return false;
}

bool classifyCall(Pc Caller) {
  bool IsProgram = isProgramCode(Caller);
  // A library function that ends by jumping to free, say, leaves the program's
  // return address. The call before that address tells the two apart.
  if (const Address Callee = IsProgram ? importCalledBefore(Caller) : 0)
    IsProgram = isInRuntime(Callee) || isProgramCode(Callee);
  storeShared(CallCache[Caller % CallCacheSize], (2 * Caller) + IsProgram);
  return IsProgram;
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
  clearCallCache();
}

void pruneInstrumentedModules() {
  for (ModuleEntry *Entry = Instrumented; Entry; Entry = Entry->Next)
    if (Entry->Span.End && moduleAt(Entry->Span.Start).End != Entry->Span.End)
      storeShared(Entry->Span.End, 0);
  clearCallCache();
}

} // namespace racewindow
