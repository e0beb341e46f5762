#include "emit/Assembly.h"

#include "choose/Location.h"
#include "emit/SiteData.h"
#include "emit/Statement.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

#include <bit>

using namespace llvm;

namespace racewindow {

constexpr StringLiteral InlineClobbers = "~{r10},~{r11},~{flags}";
constexpr StringLiteral FrameStubClobbers = "~{r8},~{r10},~{r11},~{flags}";

/// Returns the label that follows an instruction at each member's line. The
/// check itself serves the first; other lines get a nop.
static SmallVector<unsigned> markLines(IRBuilder<> &Builder,
                                       ArrayRef<Access> Members) {
  constexpr unsigned CheckLabel = 7700;
  constexpr unsigned FirstNopLabel = 7710;
  SmallVector<unsigned> Labels;
  for (auto [Index, Member] : enumerate(Members)) {
    size_t First = 0;
    while (!isSameLine(Members[First].Location, Member.Location))
      ++First;
    Labels.push_back(First == 0 ? CheckLabel : FirstNopLabel + First);
    if (First == Index && First != 0) {
      Builder.SetCurrentDebugLocation(Member.Location);
      Statement(Builder).emit("nop\n" + Twine(Labels.back()) + ":", "");
    }
  }
  Builder.SetCurrentDebugLocation(Members.front().Location);
  return Labels;
}

/// A section for each function, in that function's group, goes wherever the
/// linker's garbage collection and folding of duplicates take the function.
static std::string siteData(const Site &Checked, ArrayRef<unsigned> Labels,
                            const Function &F) {
  auto Words = std::bit_cast<std::array<uint64_t, 2>>(headerOf(Checked));
  std::string Text;
  raw_string_ostream Out(Text);
  Out << "\n.pushsection .data.racewindow."
      << static_cast<uint32_t>(xxh3_64bits(F.getName()))
      << ",\"aw?\",@progbits\n.balign 8\n7703: .quad " << Words[0] << ","
      << Words[1];
  for (auto [Member, Label] : zip_equal(Checked.Members, Labels)) {
    abi::SiteMember Fields = encodeMember(Checked, Member);
    Out << "\n.long " << Label << "b-.\n.byte " << int{Fields.Offset} << ","
        << int{Fields.Size} << "," << int{Fields.IsWrite} << ",0";
  }
  Out << "\n.popsection";
  return Text;
}

static bool writes(const Site &Checked) {
  return any_of(Checked.Members, std::mem_fn(&Access::IsWrite));
}

/// Adds the site's address as an input, and emits \p Code with the site's data.
static void finishCheck(IRBuilder<> &Builder, Statement &Check,
                        const Site &Checked, StringRef Code,
                        StringRef Clobbers) {
  const Access &First = Checked.Members.front();
  Value *Address = First.Pointer;
  if (Checked.Begin != First.Offset)
    Address = Builder.CreatePtrAdd(
        Address, Builder.getInt64(Checked.Begin - First.Offset));
  Check.input("address", "*m", Address);
  Check.bind("site", "7703f(%rip)");
  std::string Data = siteData(Checked, markLines(Builder, Checked.Members),
                              *Builder.GetInsertBlock()->getParent());
  Check.emit(Code + Data, Clobbers);
}

void emitInlineCheck(IRBuilder<> &Builder, const Site &Checked, Registers &Live,
                     bool StoresPosition) {
  Statement Check(Builder, gateBindings(writes(Checked)));
  Check.advance(Live.Position);
  Check.input("state", "r", Live.State);
  Check.input("time", "r", Live.Time);
  Check.bind("limit", utostr(abi::siteLimit(Checked.End - Checked.Begin)));
  Check.bind("publish", StoresPosition ? "<store-position>" : "");
  Check.bind("before-detour", StoresPosition ? "" : "<store-position>");
  Check.bind("stub", "miss");
  finishCheck(Builder, Check, Checked, "<inline-check>", InlineClobbers);
}

void emitOutlinedCheck(IRBuilder<> &Builder, const Site &Checked) {
  Statement Check(Builder);
  // As an output, unlike a clobber, %rax may also hold the address.
  Check.output("", "={rax}", Builder.getInt64Ty());
  Check.bind("stub", writes(Checked) ? "write" : "read");
  finishCheck(Builder, Check, Checked, "<outlined-check>",
              "~{r8},~{r9},~{r10},~{r11},~{flags}");
}

void emitMemoCheck(IRBuilder<> &Builder, const Site &Checked, MemoBit Bit,
                   Registers *Live) {
  Statement Check(Builder);
  if (Live)
    Check.advance(Live->Position);
  Check.input("memo", "*m",
              Builder.CreatePtrAdd(Bit.Word, Builder.getInt64(Bit.Index / 8)));
  Check.bind("bit", utostr(1U << (Bit.Index % 8)));
  Check.bind("before-detour", Live ? "\norb $$<bit>, <memo>\nincq <position>"
                                   : "\norb $$<bit>, <memo>");
  Check.bind("stub", writes(Checked) ? "write" : "read");
  finishCheck(Builder, Check, Checked, "<memo-check>", InlineClobbers);
}

Value *emitFindState(IRBuilder<> &Builder) {
  Statement Find(Builder);
  Find.output("state", "=r", Builder.getPtrTy());
  return Find.emit("<find-state>\n.subsection 1<attach>\n.previous",
                   "~{r11},~{flags}");
}

static void useRegisters(Statement &Update, Registers &Live,
                         bool StoresPosition) {
  Update.advance(Live.Position);
  Update.input("state", "r", Live.State);
  Update.bind("publish", StoresPosition ? "<store-position>" : "");
}

Value *emitEnter(IRBuilder<> &Builder, Registers *Live, bool StoresPosition) {
  Value *Slot = Builder.CreateIntrinsic(Intrinsic::addressofreturnaddress,
                                        {Builder.getPtrTy()}, {});
  Statement Enter(Builder);
  Enter.output("saved", Live ? "=&r" : "={r9d}", Builder.getInt32Ty());
  if (Live)
    useRegisters(Enter, *Live, StoresPosition);
  Enter.input("caller", "*m", Slot);
  if (Live)
    return Enter.emit("movq <caller>, %r10<enter><publish>", InlineClobbers);
  return Enter.emit("movq <caller>, %r10\ncall __racewindow_enter_stub",
                    FrameStubClobbers);
}

void emitSetDepth(IRBuilder<> &Builder, Value *Depth, Registers *Live,
                  bool StoresPosition) {
  Statement Set(Builder);
  if (Live)
    useRegisters(Set, *Live, StoresPosition);
  Set.input("depth", "r", Depth);
  if (Live)
    Set.emit("movl <depth>, %r10d<set-depth><publish>", InlineClobbers);
  else
    Set.emit("movl <depth>, %r10d\ncall __racewindow_depth_stub",
             FrameStubClobbers);
}

} // namespace racewindow
