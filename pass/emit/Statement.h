// Builds one inline-assembly call whose operands bind the names in its code.
#ifndef RACEWINDOW_PASS_EMIT_STATEMENT_H
#define RACEWINDOW_PASS_EMIT_STATEMENT_H

#include "emit/Sequences.h"

#include "llvm/IR/IRBuilder.h"

namespace racewindow {

/// Outputs come first, then at most one call of advance, then inputs.
class Statement {
public:
  explicit Statement(llvm::IRBuilder<> &Builder, Bindings Given = {})
      : Builder(Builder), Given(std::move(Given)) {}

  void bind(llvm::StringRef Name, std::string Text) {
    Given.emplace_back(Name, std::move(Text));
  }

  /// Emitting stores the value in \p Destination, if there is one.
  void output(llvm::StringRef Name, llvm::StringRef Constraint,
              llvm::Type *Result, llvm::Value **Destination = nullptr);

  /// Binds <index> to a register that the code updates. Emitting replaces
  /// \p Index by its new value.
  void advance(llvm::Value *&Index, llvm::StringRef Constraint);

  void input(llvm::StringRef Name, llvm::StringRef Constraint,
             llvm::Value *Argument);

  void emit(const llvm::Twine &Code, llvm::StringRef Clobbers);

private:
  void addOperand(llvm::StringRef Name, llvm::StringRef Constraint);

  llvm::IRBuilder<> &Builder;
  Bindings Given;
  std::string Constraints;
  llvm::SmallVector<llvm::Type *, 2> Results;
  llvm::SmallVector<llvm::Value *, 4> Arguments;
  llvm::SmallVector<unsigned, 2> MemoryArguments;
  llvm::SmallVector<llvm::Value **, 2> Destinations;
};

} // namespace racewindow

#endif
