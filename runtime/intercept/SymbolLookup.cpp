#include "intercept/SymbolLookup.h"

#include "support/Fatal.h"

#include <link.h>

namespace racewindow {
namespace {

/// The dynamic symbols of one loaded module.
class SymbolTable {
public:
  explicit SymbolTable(const link_map &Module) : Base(Module.l_addr) {
    for (const Elf64_Dyn *Entry = Module.l_ld; Entry && Entry->d_tag; ++Entry) {
      // The loader relocates these in place, unless they are read-only.
      const Address Value = Entry->d_un.d_ptr;
      const Address At = Value < Base ? Base + Value : Value;
      if (Entry->d_tag == DT_SYMTAB)
        Symbols = pointerTo<const Elf64_Sym>(At);
      else if (Entry->d_tag == DT_STRTAB)
        Names = pointerTo<const char>(At);
      else if (Entry->d_tag == DT_VERSYM)
        Versions = pointerTo<const Elf64_Versym>(At);
      else if (Entry->d_tag == DT_GNU_HASH)
        GnuHash = pointerTo<const uint32_t>(At);
      else if (Entry->d_tag == DT_HASH)
        OldHash = pointerTo<const uint32_t>(At);
    }
  }

  const Elf64_Sym *find(std::string_view Name) const {
    constexpr Elf64_Versym OutdatedVersion = 0x8000;
    const Elf64_Sym *Best = nullptr;
    for (auto [Index, End] = candidates(Name); Index < End; ++Index) {
      const Elf64_Sym &Symbol = Symbols[Index];
      if (Symbol.st_shndx == SHN_UNDEF || Name != Names + Symbol.st_name)
        continue;
      if (!Best || !Versions || !(Versions[Index] & OutdatedVersion))
        Best = &Symbol;
    }
    return Best;
  }

  Address resolve(const Elf64_Sym &Symbol) const {
    const Address At = Base + Symbol.st_value;
    const bool IsIndirect = ELF64_ST_TYPE(Symbol.st_info) == STT_GNU_IFUNC;
    return IsIndirect ? pointerTo<Address()>(At)() : At;
  }

private:
  struct IndexRange {
    uint32_t First = 0;
    uint32_t End = 0;
  };

  IndexRange candidates(std::string_view Name) const {
    if (!GnuHash)
      return {0, OldHash ? OldHash[1] : 0};
    uint32_t Hash = 5381;
    for (const char Letter : Name)
      Hash = (Hash * 33) + static_cast<unsigned char>(Letter);
    const uint32_t BucketCount = GnuHash[0];
    const uint32_t FirstHashed = GnuHash[1];
    const size_t FilterWords = GnuHash[2];
    const uint32_t *Buckets = GnuHash + 4 + (2 * FilterWords);
    const uint32_t First = Buckets[Hash % BucketCount];
    if (!First)
      return {};
    uint32_t Last = First;
    while (!(Buckets[BucketCount + Last - FirstHashed] & 1))
      ++Last;
    return {First, Last + 1};
  }

  Address Base;
  const Elf64_Sym *Symbols = nullptr;
  const char *Names = nullptr;
  const Elf64_Versym *Versions = nullptr;
  const uint32_t *GnuHash = nullptr;
  const uint32_t *OldHash = nullptr;
};

const link_map *ownModule() {
  const link_map *Module = _r_debug.r_map;
  while (Module && Module->l_ld != _DYNAMIC)
    Module = Module->l_next;
  return Module;
}

} // namespace

Address findNextSymbol(const char *Name) {
  for (const link_map *Module = ownModule();
       Module && (Module = Module->l_next);) {
    const SymbolTable Table(*Module);
    if (const Elf64_Sym *Symbol = Table.find(Name))
      return Table.resolve(*Symbol);
  }
  return 0;
}

Address requireNextSymbol(const char *Name) {
  const Address Found = findNextSymbol(Name);
  if (!Found)
    fatal({"no library after libracewindow.so defines ", Name,
           "; link with racewindow-cc, or put the runtime in LD_PRELOAD"});
  return Found;
}

const char *findModuleThatHides(const char *Name) {
  const link_map *Own = ownModule();
  for (const link_map *Module = _r_debug.r_map; Module != Own;
       Module = Module->l_next)
    if (SymbolTable(*Module).find(Name))
      return Module->l_name;
  return nullptr;
}

} // namespace racewindow
