#include "emit/Sequences.h"

#include "abi/Abi.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/Twine.h"

using namespace llvm;

namespace racewindow {

// In every sequence %r11 holds the log word. Labels are numeric, so that code
// can be duplicated, and high, so that they miss those of the program's own
// assembly.

// <pending> words of the run lie beyond the index in the register.
constexpr StringLiteral AppendCode = R"(
movq %r11, 8*(<pending>-<RingSlack>)(<state>,<index>,8))";

constexpr StringLiteral EndRunCode = R"(
addq $$<pending>+1, <index>
jns 7704f
movq <index>, <Index>(<state>)
7705:)";

constexpr StringLiteral WrapCode = R"(
7704: movq <index>, <Reached>(<state>)
movq <state>, %r11
call *__racewindow_wrap@GOTPCREL(%rip)
movq <Index>(<state>), <index>
jmp 7705b)";

constexpr StringLiteral NoteReachedCode = R"(
leaq <pending>+1(<index>), %r11
movq %r11, <Reached>(<state>))";

// Takes the address in %rdi.
constexpr StringLiteral LogAccessCode = R"(
imulq $$<TagCount>, %rdi, %r11
addq <site>, %r11<append>)";

// Takes the address in <gate32>.
constexpr StringLiteral TestGateCode = R"(
shrl $$<GateIndexShift>, <gate32>
andl <GateMask>(<state>), <gate32>
movq <time>, <gate-time>(<state>,<gate>)
subq <gate-key>(<state>,<gate>), %r11
cmpq <limit>, %r11)";

constexpr StringLiteral EnterCode = R"(
movl <Depth>(<state>), <saved>
movl <FrameMask>(<state>), %r10d
andl <saved>, %r10d
shlq $$3, %r10
addq <Frames>(<state>), %r10
movq %r11, (%r10)
incl <Depth>(<state>)
shlq $$<TagBits>, %r11
orq $$<EnterTag>, %r11<append>)";

constexpr StringLiteral SetDepthCode = R"(
movl %r11d, <Depth>(<state>)
shlq $$<TagBits>, %r11
orq $$<DepthTag>, %r11<append>)";

// Rare paths lie after the function; Hooks.def has the form of the way back.
constexpr StringLiteral MissDetourCode = R"(
7702:
.subsection 1
7701:<note-reached>
leaq <address>, %rdi
leaq <site>, %rsi
call <miss>
.byte 0x40,0xe9
.long 7702b-.-4
.previous)";

constexpr StringLiteral EndInlineRunCode = R"(<end-run>
.subsection 1<wrap>
.previous)";

constexpr StringLiteral InlineCheckCode = R"(
leaq <address>, %rdi
7700:<log-access><test-gate>
jae 7701f<miss-detour><finish>)";

constexpr StringLiteral OutlinedCheckCode = R"(
leaq <address>, %rdi
7700: leaq <site>, %rsi
call __racewindow_<stub><entry>)";

// A stub ends the run. It returns the state in %r8, the index in %r9 and the
// time in %rdx. Its "again" form also takes them there, and so need not wait
// for the index that was just stored.
constexpr StringLiteral LoadRegistersCode = R"(
movq <offset>, %r8
movq %fs:(%r8), %r8
movq <Index>(%r8), %r9
movq <Time>(%r8), %rdx)";

constexpr StringLiteral EndStubCode = "<end-run>\nret<wrap>";

constexpr StringLiteral CheckStubCode = R"(<log-access>
movl %edi, %eax<test-gate>
jae 7701f
7702:<end-stub>
7701:<before-miss><note-reached>
call <miss>
jmp 7702b)";

// A site of unoptimized code learns its address from its first miss.
constexpr StringLiteral LearnAddressCode = R"(
leaq <SiteSize>(%rsi), %rax
cmpl $$0, (%rax)
jne 7703f
movq (%rsp), %r11
subq %rax, %r11
movl %r11d, (%rax)
7703:)";

constexpr StringLiteral AttachStubCode = R"(
pushq %rbp
.cfi_adjust_cfa_offset 8
.cfi_offset %rbp, -16
movq %rsp, %rbp
.cfi_def_cfa_register %rbp
pushq %r11
andq $$-16, %rsp
call <attach-module>
movq -8(%rbp), %r11
leave
.cfi_def_cfa %rsp, 8
ret)";

// Code may run before its module's constructor.
constexpr StringLiteral FindStateCode = R"(
7702: movq <offset>, <state>
testq <state>, <state>
jz 7701f
movq %fs:(<state>), <state>)";

constexpr StringLiteral AttachCode = R"(
7701: call __racewindow_attach_stub
jmp 7702b)";

constexpr StringLiteral EnterStubCode = R"(<find-state>
movq <Index>(%r8), %r9
movq <Time>(%r8), %rdx<enter><end-stub><attach>)";

constexpr StringLiteral SetDepthStubCode = "<set-depth><end-stub>";

std::string attachModuleName() {
  return "__racewindow_attach_module_" + utostr(abi::Version);
}

static const StringMap<std::string> &fixedBindings() {
  using abi::FastState;
  static const StringMap<std::string> Fixed = {
      {"Index", utostr(offsetof(FastState, Index))},
      {"Reached", utostr(offsetof(FastState, Reached))},
      {"RingSlack", utostr(abi::RingSlack)},
      {"Time", utostr(offsetof(FastState, Time))},
      {"GateMask", utostr(offsetof(FastState, GateMask))},
      {"Depth", utostr(offsetof(FastState, Depth))},
      {"Frames", utostr(offsetof(FastState, Frames))},
      {"FrameMask", utostr(offsetof(FastState, FrameMask))},
      {"Limit", utostr(offsetof(abi::Site, Limit))},
      {"SiteSize", utostr(sizeof(abi::Site))},
      {"TagBits", utostr(abi::TagBits)},
      {"EnterTag", utostr(abi::EnterTag)},
      {"DepthTag", utostr(abi::DepthTag)},
      {"TagCount", utostr(uint64_t{1} << abi::TagBits)},
      {"GateIndexShift", utostr(abi::PageShift - abi::GateShift)},
      {"offset", (StateOffsetName + "(%rip)").str()},
      {"attach-module", attachModuleName()},
      {"attach", AttachCode.str()},
      {"miss", "*__racewindow_miss@GOTPCREL(%rip)"},

      {"append", AppendCode.str()},
      {"log-access", LogAccessCode.str()},
      {"test-gate", TestGateCode.str()},
      {"enter", EnterCode.str()},
      {"set-depth", SetDepthCode.str()},
      {"end-run", EndRunCode.str()},
      {"wrap", WrapCode.str()},
      {"end-inline-run", EndInlineRunCode.str()},
      {"end-stub", EndStubCode.str()},
      {"note-reached", NoteReachedCode.str()},
      {"miss-detour", MissDetourCode.str()},
      {"inline-check", InlineCheckCode.str()},
      {"outlined-check", OutlinedCheckCode.str()},
      {"find-state", FindStateCode.str()}};
  return Fixed;
}

std::string expand(StringRef Code, const Bindings &Given) {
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

Bindings gateBindings(bool IsWrite) {
  using abi::Gate;
  size_t Key = IsWrite ? offsetof(Gate, WriteKey) : offsetof(Gate, ReadKey);
  size_t Time = IsWrite ? offsetof(Gate, WriteTime) : offsetof(Gate, ReadTime);
  return {{"gate-key", utostr(sizeof(abi::FastState) + Key)},
          {"gate-time", utostr(sizeof(abi::FastState) + Time)}};
}

static std::string inStub(const Twine &Code, Bindings Given = {}) {
  Given.append({{"state", "%r8"},
                {"index", "%r9"},
                {"pending", "0"},
                {"saved", "%eax"}});
  return expand(Code.str(), Given);
}

static std::string checkStub(bool IsWrite, bool IsPlain) {
  Bindings Given = gateBindings(IsWrite);
  Given.append({{"gate", "%rax"},
                {"gate32", "%eax"},
                {"time", "%rdx"},
                {"site", "(%rsi)"},
                {"limit", "<Limit>(%rsi)"},
                {"before-miss", IsPlain ? LearnAddressCode.str() : ""}});
  return inStub(CheckStubCode, Given);
}

std::vector<Stub> stubs() {
  std::string Load = inStub(LoadRegistersCode);
  std::string SetDepth = inStub(SetDepthStubCode);
  std::vector<Stub> All;
  auto Add = [&](const Twine &Name, std::string Body) {
    All.push_back({("__racewindow_" + Name).str(), std::move(Body)});
  };
  for (bool IsWrite : {false, true}) {
    std::string Kind = IsWrite ? "write" : "read";
    Add(Kind + "_stub", Load + checkStub(IsWrite, /*IsPlain=*/false));
    Add(Kind + "_again", checkStub(IsWrite, /*IsPlain=*/false));
    Add("plain_" + Kind, Load + checkStub(IsWrite, /*IsPlain=*/true));
  }
  Add("enter_stub", inStub(EnterStubCode));
  Add("plain_enter", inStub("movq %rdi, %r11" + EnterStubCode));
  Add("depth_stub", Load + SetDepth);
  Add("depth_again", SetDepth);
  Add("plain_depth", "movl %edi, %r11d" + Load + SetDepth);
  Add("attach_stub", expand(AttachStubCode, {}));
  return All;
}

} // namespace racewindow
