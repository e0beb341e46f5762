#include "emit/Assembly.h"

#include "choose/Location.h"
#include "emit/SiteData.h"
#include "emit/Statement.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

#include <bit>

using namespace llvm;

namespace racewindow {

constexpr StringLiteral CheckClobbers = "~{rdi},~{rsi},~{r11},~{flags}";
constexpr StringLiteral FrameClobbers = "~{r10},~{r11},~{flags}";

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
  auto Words = std::bit_cast<std::array<uint64_t, 3>>(headerOf(Checked));
  std::string Text;
  raw_string_ostream Out(Text);
  Out << "\n.pushsection .data.racewindow."
      << static_cast<uint32_t>(xxh3_64bits(F.getName()))
      << ",\"aw?\",@progbits\n.balign 8\n7703: .quad " << Words[0] << ","
      << Words[1] << "," << Words[2];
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
                        StringRef Clobbers = CheckClobbers) {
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

void settleIndex(IRBuilder<> &Builder, Registers &Live) {
  if (unsigned Pending = std::exchange(Live.Pending, 0))
    Live.Index = Builder.CreateAdd(Live.Index, Builder.getInt64(Pending));
}

static void useInline(Statement &Code, Registers &Live, Form How) {
  Code.bind("pending", utostr(Live.Pending));
  if (How == Form::Inline) {
    Code.advance(Live.Index, "=&r");
    Code.bind("finish", "<end-inline-run>");
    Live.Pending = 0;
  } else {
    Code.input("index", "r", Live.Index);
    Code.bind("finish", "");
    ++Live.Pending;
  }
  Code.input("state", "r", Live.State);
}

static void useStub(IRBuilder<> &Builder, Statement &Code, Registers &Live) {
  Code.bind("entry", Live.State ? "_again" : "_stub");
  if (Live.State) {
    settleIndex(Builder, Live);
    Code.advance(Live.Index, "={r9}");
    Code.input("", "{r8}", Live.State);
    Code.input("", "{dx}", Live.Time);
  } else {
    Code.output("", "={r8}", Builder.getPtrTy(), &Live.State);
    Code.output("", "={r9}", Builder.getInt64Ty(), &Live.Index);
    Code.output("", "={dx}", Builder.getInt64Ty(), &Live.Time);
  }
}

void emitCheck(IRBuilder<> &Builder, const Site &Checked, Registers &Live,
               Form How) {
  Statement Check(Builder, gateBindings(writes(Checked)));
  if (How == Form::Stub) {
    // As outputs, unlike clobbers, these may also hold the address.
    for (StringRef Spoiled : {"={ax}", "={di}", "={si}"})
      Check.output("", Spoiled, Builder.getInt64Ty());
    useStub(Builder, Check, Live);
    Check.bind("stub", writes(Checked) ? "write" : "read");
    finishCheck(Builder, Check, Checked, "<outlined-check>", "~{r11},~{flags}");
    return;
  }
  useInline(Check, Live, How);
  Check.input("time", "r", Live.Time);
  Check.bind("limit",
             "$$" + utostr(abi::siteLimit(Checked.End - Checked.Begin)));
  Check.bind("gate", "%rdi");
  Check.bind("gate32", "%edi");
  finishCheck(Builder, Check, Checked, "<inline-check>");
}

Value *emitFindState(IRBuilder<> &Builder) {
  Value *State = nullptr;
  Statement Find(Builder);
  Find.output("state", "=r", Builder.getPtrTy(), &State);
  Find.emit("<find-state>\n.subsection 1<attach>\n.previous", "~{flags}");
  return State;
}

Value *emitEnter(IRBuilder<> &Builder, Registers &Live, Form How) {
  Value *Slot = Builder.CreateIntrinsic(Intrinsic::addressofreturnaddress,
                                        {Builder.getPtrTy()}, {});
  bool IsStub = How == Form::Stub;
  Value *Saved = nullptr;
  Statement Enter(Builder);
  Enter.output("saved", IsStub ? "={ax}" : "=&r", Builder.getInt32Ty(), &Saved);
  if (IsStub)
    useStub(Builder, Enter, Live);
  else
    useInline(Enter, Live, How);
  Enter.input("caller", "*m", Slot);
  Enter.emit(
      "movq <caller>, %r11" +
          Twine(IsStub ? "\ncall __racewindow_enter_stub" : "<enter><finish>"),
      FrameClobbers);
  return Saved;
}

void emitSetDepth(IRBuilder<> &Builder, Value *Depth, Registers &Live,
                  Form How) {
  bool IsStub = How == Form::Stub;
  Statement Set(Builder);
  if (IsStub)
    useStub(Builder, Set, Live);
  else
    useInline(Set, Live, How);
  Set.input("depth", "r", Depth);
  Set.emit("movl <depth>, %r11d" +
               Twine(IsStub ? "\ncall __racewindow_depth<entry>"
                            : "<set-depth><finish>"),
           FrameClobbers);
}

} // namespace racewindow
