#include "emit/Statement.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InlineAsm.h"

using namespace llvm;

namespace racewindow {

void Statement::addOperand(StringRef Name, StringRef Constraint) {
  bind(Name, "$" + utostr(Results.size() + Arguments.size()));
  Constraints += Constraint.str() + ",";
}

void Statement::output(StringRef Name, StringRef Constraint, Type *Result,
                       Value **Destination) {
  addOperand(Name, Constraint);
  Results.push_back(Result);
  Destinations.push_back(Destination);
}

void Statement::advance(Value *&Index, StringRef Constraint) {
  std::string Tied = utostr(Results.size());
  output("index", Constraint, Index->getType(), &Index);
  input("", Tied, Index);
}

void Statement::input(StringRef Name, StringRef Constraint, Value *Argument) {
  if (Constraint == "*m")
    MemoryArguments.push_back(Arguments.size());
  addOperand(Name, Constraint);
  Arguments.push_back(Argument);
}

void Statement::emit(const Twine &Code, StringRef Clobbers) {
  LLVMContext &Context = Builder.getContext();
  Type *Result = Results.size() == 1 ? Results.front() : Builder.getVoidTy();
  if (Results.size() > 1)
    Result = StructType::get(Context, Results);
  auto Parameters = map_to_vector(Arguments, std::mem_fn(&Value::getType));
  CallInst *Call = Builder.CreateCall(
      InlineAsm::get(FunctionType::get(Result, Parameters, false),
                     StringRef(expand(Code.str(), Given)).ltrim(),
                     Constraints + Clobbers.str(), /*hasSideEffects=*/true),
      Arguments);
  Call->setDoesNotThrow();
  // Two statements with the same text still differ in their source line.
  Call->setCannotMerge();
  for (unsigned Index : MemoryArguments)
    Call->addParamAttr(Index, Attribute::get(Context, Attribute::ElementType,
                                             Builder.getInt8Ty()));
  for (auto [Index, Destination] : enumerate(Destinations))
    if (Destination)
      *Destination =
          Results.size() > 1 ? Builder.CreateExtractValue(Call, Index) : Call;
}

} // namespace racewindow
