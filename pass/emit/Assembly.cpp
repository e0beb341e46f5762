#include "emit/Assembly.h"

#include "abi/Abi.h"
#include "choose/Location.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/xxhash.h"

#include <bit>

using namespace llvm;

namespace racewindow {

// In every sequence %r10 holds the log word and %r11 is scratch, unless a stub
// needs it for the site. Labels are numeric, so that code can be duplicated,
// and high, so that they miss those of the program's own assembly.

constexpr StringLiteral AppendCode = R"(
movq <position>, <scratch>
orq <RingMask>(<state>), <scratch>
movq %r10, (<state>,<scratch>,8)
incq <position>)";

constexpr StringLiteral FindGateCode = R"(
leaq <address>, %r10
7700: shlq $$<TagBits>, %r10
addq <site>, %r10<append>
leaq <address>, <scratch>
shrq $$<GateIndexShift>, <scratch>
andl <GateMask>(<state>), <scratch>d)";

constexpr StringLiteral EnterCode = R"(
movl <Depth>(<state>), <saved>
movl <FrameMask>(<state>), <scratch>d
andl <saved>, <scratch>d
shlq $$3, <scratch>
addq <Frames>(<state>), <scratch>
movq %r10, (<scratch>)
movl <saved>, <scratch>d
incl <scratch>d
movl <scratch>d, <Depth>(<state>)
shlq $$<TagBits>, %r10
orq $$<EnterTag>, %r10<append>)";

constexpr StringLiteral SetDepthCode = R"(
movl %r10d, <Depth>(<state>)
shlq $$<TagBits>, %r10
orq $$<DepthTag>, %r10<append>)";

constexpr StringLiteral PublishCode = "\nmovq <position>, <Position>(<state>)";

constexpr StringLiteral InlineCheckCode = R"(<find-gate><publish>
movq <time>, <gate-time>(<state>,%r11)
subq <gate-key>(<state>,%r11), %r10
cmpq $$<limit>, %r10
jae 7701f
7702:
.subsection 1
7701:<publish-late>
leaq <address>, %r10
leaq <site>, %r11
call __racewindow_miss_stub
.byte 0xe9
.long 7702b-.-4
.previous)";

constexpr StringLiteral CheckStubCode = R"(
movq <offset>, <state>
movq %fs:(<state>), <state><find-gate>
addq <state>, <scratch>
movq <Time>(<state>), %r8
movq %r8, <gate-time>(<scratch>)
subq <gate-key>(<scratch>), %r10
movl <Limit>(%r11), %r8d
cmpq %r8, %r10
jae 7701f
ret
7701: jmp *__racewindow_miss@GOTPCREL(%rip))";

// The caller lies outside its function, where an unwinder knows no rules. So
// the return address is described as the target of the jump that follows the
// call: with R = *(CFA - 8), it is R + 5 + the signed 32 bits at R + 1.
constexpr StringLiteral MissStubCode = R"(
.cfi_escape 0x16,16,17, 0x38,0x1c,0x06, 0x12,0x23,1,0x94,4, 0x08,32,0x24,0x08,32,0x26, 0x22,0x23,5
pushq %rax
.cfi_adjust_cfa_offset 8
movq %r10, %rax
call *__racewindow_miss@GOTPCREL(%rip)
popq %rax
.cfi_adjust_cfa_offset -8
ret)";

constexpr StringLiteral AttachTestCode = R"(
cmpq $$0, <offset>
je 7701f
7702:
.subsection 1
7701: <attach>
jmp 7702b
.previous)";

constexpr StringLiteral EnterStubCode = R"(
7702: movq <offset>, <state>
testq <state>, <state>
jz 7701f
movq %fs:(<state>), <state><enter>
ret
7701: <attach>
jmp 7702b)";

constexpr StringLiteral SetDepthStubCode = R"(
movq <offset>, <state>
movq %fs:(<state>), <state><set-depth>
ret)";

using Bindings = SmallVector<std::pair<StringRef, std::string>, 16>;

static const StringMap<std::string> &fixedBindings() {
  using abi::FastState;
  static const StringMap<std::string> Fixed = {
      {"Position", utostr(offsetof(FastState, Position))},
      {"RingMask", utostr(offsetof(FastState, RingMask))},
      {"Time", utostr(offsetof(FastState, Time))},
      {"GateMask", utostr(offsetof(FastState, GateMask))},
      {"Depth", utostr(offsetof(FastState, Depth))},
      {"Frames", utostr(offsetof(FastState, Frames))},
      {"FrameMask", utostr(offsetof(FastState, FrameMask))},
      {"Limit", utostr(offsetof(abi::Site, Limit))},
      {"TagBits", utostr(abi::TagBits)},
      {"EnterTag", utostr(abi::EnterTag)},
      {"DepthTag", utostr(abi::DepthTag)},
      {"GateIndexShift", utostr(abi::PageShift - abi::GateShift)},
      {"offset", (StateOffsetName + "(%rip)").str()},
      {"attach", ("pushq %rbp\nmovq %rsp, %rbp\nandq $$-16, %rsp\ncall " +
                  AttachModuleName + "\nleave")
                     .str()},
      {"append", AppendCode.str()},
      {"find-gate", FindGateCode.str()},
      {"enter", EnterCode.str()},
      {"set-depth", SetDepthCode.str()},
      {"scratch", "%r11"}};
  return Fixed;
}

/// Replaces each <name>, also within what replaces it.
static std::string expand(StringRef Code, const Bindings &Given = {}) {
  std::string Text;
  while (!Code.empty()) {
    auto [Literal, Rest] = Code.split('<');
    Text += Literal;
    if (Rest.empty())
      break;
    StringRef Name;
    std::tie(Name, Code) = Rest.split('>');
    const auto *Found =
        find_if(Given, [&](const auto &Each) { return Each.first == Name; });
    Text += expand(
        Found != Given.end() ? Found->second : fixedBindings().at(Name), Given);
  }
  return Text;
}

static Bindings gateBindings(bool IsWrite) {
  using abi::Gate;
  size_t Key = IsWrite ? offsetof(Gate, WriteKey) : offsetof(Gate, ReadKey);
  size_t Time = IsWrite ? offsetof(Gate, WriteTime) : offsetof(Gate, ReadTime);
  return {{"gate-key", utostr(sizeof(abi::FastState) + Key)},
          {"gate-time", utostr(sizeof(abi::FastState) + Time)}};
}

std::vector<Stub> stubs() {
  auto InStub = [](StringRef Code, Bindings Given) {
    Given.append({{"state", "%r8"}, {"position", "<Position>(%r8)"}});
    return expand(Code, Given);
  };
  auto Check = [&](bool IsWrite) {
    Bindings Given = gateBindings(IsWrite);
    Given.append(
        {{"address", "(%rax)"}, {"site", "(%r11)"}, {"scratch", "%r9"}});
    return InStub(CheckStubCode, Given);
  };
  return {
      {"__racewindow_read_stub", Check(false)},
      {"__racewindow_write_stub", Check(true)},
      {"__racewindow_miss_stub", MissStubCode.str()},
      {"__racewindow_enter_stub", InStub(EnterStubCode, {{"saved", "%r9d"}})},
      {"__racewindow_depth_stub", InStub(SetDepthStubCode, {})}};
}

namespace {

/// One inline-assembly statement, whose operands bind names in its code.
class Statement {
public:
  explicit Statement(IRBuilder<> &Builder, Bindings Given = {})
      : Builder(Builder), Given(std::move(Given)) {}

  void bind(StringRef Name, std::string Text) {
    Given.emplace_back(Name, std::move(Text));
  }

  /// Outputs must be added before inputs.
  void output(StringRef Name, StringRef Constraint, Type *Result) {
    addOperand(Name, Constraint);
    Results.push_back(Result);
  }

  void input(StringRef Name, StringRef Constraint, Value *Argument) {
    addOperand(Name, Constraint);
    Arguments.push_back(Argument);
  }

  /// Comes between the other outputs and the other inputs.
  void useRegisters(Form How) {
    Live = How.Live;
    std::string Tied = utostr(Results.size());
    output("position", "=&r", Builder.getInt64Ty());
    input("", Tied, Live->Position);
    input("state", "r", Live->State);
    bind("publish", How.StoresPosition ? PublishCode.str() : "");
    bind("publish-late", How.StoresPosition ? "" : PublishCode.str());
  }

  /// Returns the first output, if any.
  Value *emit(const Twine &Code, StringRef Clobbers) {
    Type *Result = Results.size() == 1 ? Results.front() : Builder.getVoidTy();
    if (Results.size() > 1)
      Result = StructType::get(Builder.getContext(), Results);
    auto Parameters = map_to_vector(Arguments, std::mem_fn(&Value::getType));
    CallInst *Call = Builder.CreateCall(
        InlineAsm::get(FunctionType::get(Result, Parameters, false),
                       StringRef(expand(Code.str(), Given)).ltrim(),
                       Constraints + Clobbers.str(), /*hasSideEffects=*/true),
        Arguments);
    Call->setDoesNotThrow();
    Call->setCannotMerge();
    if (MemoryArgument)
      Call->addParamAttr(*MemoryArgument, Attribute::get(Builder.getContext(),
                                                         Attribute::ElementType,
                                                         Builder.getInt8Ty()));
    auto Output = [&](unsigned Index) -> Value * {
      return Results.size() > 1 ? Builder.CreateExtractValue(Call, Index)
                                : Call;
    };
    if (Live)
      Live->Position = Output(Results.size() - 1);
    return Output(0);
  }

private:
  void addOperand(StringRef Name, StringRef Constraint) {
    if (Constraint == "*m")
      MemoryArgument = Arguments.size();
    bind(Name, "$" + utostr(Results.size() + Arguments.size()));
    Constraints += Constraint.str() + ",";
  }

  IRBuilder<> &Builder;
  Bindings Given;
  std::string Constraints;
  SmallVector<Type *, 2> Results;
  SmallVector<Value *, 4> Arguments;
  std::optional<unsigned> MemoryArgument;
  Registers *Live = nullptr;
};

} // namespace

constexpr StringLiteral InlineClobbers = "~{r10},~{r11},~{flags}";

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
  abi::Site Header{abi::ColdSiteWord,
                   abi::siteLimit(Checked.End - Checked.Begin), 0,
                   static_cast<uint8_t>(Checked.Members.size()),
                   Checked.Members.size() > 1 || Checked.Members[0].IsMerged};
  auto Words = std::bit_cast<std::array<uint64_t, 2>>(Header);
  std::string Text;
  raw_string_ostream Out(Text);
  Out << "\n.pushsection .data.racewindow."
      << static_cast<uint32_t>(xxh3_64bits(F.getName()))
      << ",\"aw?\",@progbits\n.balign 8\n7703: .quad " << Words[0] << ","
      << Words[1];
  for (auto [Member, Label] : zip_equal(Checked.Members, Labels))
    Out << "\n.long " << Label << "b-.\n.byte " << Member.Offset - Checked.Begin
        << "," << Member.Size << "," << int{Member.IsWrite} << ",0";
  Out << "\n.popsection";
  return Text;
}

void emitCheck(IRBuilder<> &Builder, const Site &Checked, Form How) {
  std::string Data = siteData(Checked, markLines(Builder, Checked.Members),
                              *Builder.GetInsertBlock()->getParent());
  bool IsWrite = any_of(Checked.Members, std::mem_fn(&Access::IsWrite));
  Value *Address = Checked.Members.front().Base;
  if (Checked.Begin != 0)
    Address = Builder.CreatePtrAdd(Address, Builder.getInt64(Checked.Begin));

  Statement Check(Builder, gateBindings(IsWrite));
  Check.bind("site", "7703f(%rip)");
  if (!How.Live) {
    // As an output, unlike a clobber, %rax may also hold the address.
    Check.output("", "={rax}", Builder.getInt64Ty());
    Check.input("address", "*m", Address);
    Check.emit("leaq <address>, %rax\n7700: leaq <site>, %r11\n"
               "call __racewindow_" +
                   Twine(IsWrite ? "write" : "read") + "_stub" + Data,
               "~{r8},~{r9},~{r10},~{r11},~{flags}");
    return;
  }
  Check.useRegisters(How);
  Check.input("time", "r", How.Live->Time);
  Check.input("address", "*m", Address);
  Check.bind("limit", utostr(abi::siteLimit(Checked.End - Checked.Begin)));
  Check.emit(InlineCheckCode + Data, InlineClobbers);
}

void emitAttachTest(IRBuilder<> &Builder) {
  Statement(Builder).emit(AttachTestCode, "~{r11},~{flags}");
}

Value *emitEnter(IRBuilder<> &Builder, Form How) {
  Value *Slot = Builder.CreateIntrinsic(Intrinsic::addressofreturnaddress,
                                        {Builder.getPtrTy()}, {});
  Statement Enter(Builder);
  Enter.output("saved", How.Live ? "=&r" : "={r9d}", Builder.getInt32Ty());
  if (How.Live)
    Enter.useRegisters(How);
  Enter.input("caller", "*m", Slot);
  if (How.Live)
    return Enter.emit("movq <caller>, %r10<enter><publish>", InlineClobbers);
  return Enter.emit("movq <caller>, %r10\ncall __racewindow_enter_stub",
                    "~{r8},~{r10},~{r11},~{flags}");
}

void emitSetDepth(IRBuilder<> &Builder, Value *Depth, Form How) {
  Statement Set(Builder);
  if (How.Live)
    Set.useRegisters(How);
  Set.input("depth", "r", Depth);
  if (How.Live)
    Set.emit("movl <depth>, %r10d<set-depth><publish>", InlineClobbers);
  else
    Set.emit("movl <depth>, %r10d\ncall __racewindow_depth_stub",
             "~{r8},~{r10},~{r11},~{flags}");
}

} // namespace racewindow
