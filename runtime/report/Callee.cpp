#include "report/Callee.h"

#include "report/Binaries.h"
#include "support/Text.h"

#include <array>
#include <elf.h>

namespace racewindow {
namespace {

std::span<const Elf64_Phdr> segmentsOf(const Binary &In) {
  const auto &Header = *pointerTo<const Elf64_Ehdr>(In.Start);
  return {pointerTo<const Elf64_Phdr>(In.Start + Header.e_phoff),
          Header.e_phnum};
}

/// Where the instruction at \p At leads, if it is \p Opcode and a displacement;
/// otherwise 0.
Address targetOf(const Binary &In, Address At, std::string_view Opcode) {
  int32_t Displacement = 0;
  const size_t Size = Opcode.size() + sizeof(Displacement);
  const auto HoldsIt = [&](const Elf64_Phdr &Segment) {
    const uint64_t Offset = At - In.Bias - Segment.p_vaddr;
    return Segment.p_type == PT_LOAD && (Segment.p_flags & PF_R) &&
           Offset < Segment.p_filesz && Offset + Size <= Segment.p_filesz;
  };
  if (std::ranges::none_of(segmentsOf(In), HoldsIt))
    return 0;
  std::string_view Code(pointerTo<const char>(At), Size);
  if (!consume(Code, Opcode))
    return 0;
  __builtin_memcpy(&Displacement, Code.begin(), Code.size());
  return At + Size + Displacement;
}

/// The entry of the global offset table that the call goes through, or 0.
Address slotCalledAt(const Binary &In, Pc At) {
  constexpr std::string_view Call = "\xe8";
  constexpr std::string_view CallIndirect = "\xff\x15";
  constexpr std::string_view JumpIndirect = "\xff\x25";
  const Address Stub = targetOf(In, At - 5, Call);
  if (!Stub)
    return targetOf(In, At - 6, CallIndirect);

  // Linkers differ in what they put before the jump.
  constexpr size_t LongestPrologue = 10;
  for (Address Jump = Stub; Jump <= Stub + LongestPrologue; ++Jump)
    if (const Address Slot = targetOf(In, Jump, JumpIndirect))
      return Slot;
  return 0;
}

std::string_view symbolOfSlot(const Binary &In, Address Slot) {
  // The loader has made the addresses among these absolute.
  std::array<uint64_t, DT_NUM> Tags{};
  for (const Elf64_Phdr &Segment : segmentsOf(In))
    if (Segment.p_type == PT_DYNAMIC)
      for (const auto *Entry =
               pointerTo<const Elf64_Dyn>(In.Bias + Segment.p_vaddr);
           Entry->d_tag != DT_NULL; ++Entry)
        if (Entry->d_tag < DT_NUM)
          Tags[Entry->d_tag] = Entry->d_un.d_val;
  if (Tags[DT_SYMTAB] < In.Start)
    return {};

  const auto *Symbols = pointerTo<const Elf64_Sym>(Tags[DT_SYMTAB]);
  for (const auto &[Table, Size] :
       {std::pair(DT_JMPREL, DT_PLTRELSZ), std::pair(DT_RELA, DT_RELASZ)})
    for (const Elf64_Rela &Entry :
         std::span(pointerTo<const Elf64_Rela>(Tags[Table]),
                   Tags[Size] / sizeof(Elf64_Rela)))
      if (In.Bias + Entry.r_offset == Slot)
        return pointerTo<const char>(
            Tags[DT_STRTAB] + Symbols[ELF64_R_SYM(Entry.r_info)].st_name);
  return {};
}

} // namespace

std::string_view libraryCalleeAt(Pc At) {
  const Binary *In = loadedBinaryAt(At - 1);
  const Address Slot = In ? slotCalledAt(*In, At) : 0;
  std::string_view Name = Slot ? symbolOfSlot(*In, Slot) : "";
  if (Name.starts_with("_Znw") || Name.starts_with("_Zna"))
    return "operator new(unsigned long)";
  if (Name.starts_with("_Zdl") || Name.starts_with("_Zda"))
    return "operator delete(void*)";

  // The pass calls a few of libc's functions through hooks of the same name.
  if (consume(Name, "__racewindow_") && !Name.starts_with("mem"))
    return {};
  return Name;
}

} // namespace racewindow
