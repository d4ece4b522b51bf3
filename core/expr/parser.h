#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "expr/symbol.h"

namespace hone {

// Reads words, symbols and expressions from one line of text. Mistakes are UserErrors.
class Parser {
 public:
  using TypeOfTensor = std::function<DType(const std::string& name)>;

  // The line may use the symbols that `estimates` has.
  Parser(std::string_view line, TypeOfTensor typeOfTensor, SymbolValues estimates = {})
      : rest_(line), typeOfTensor_(std::move(typeOfTensor)), estimates_(std::move(estimates)) {}

  bool accept(std::string_view token);  // Consumes the token if it comes next.
  void require(std::string_view token);
  void requireEnd();
  std::string identifier();
  std::string symbolName();  // Such as "$0".
  Expr expression();
  // Calls `readItem` for each item of a comma-separated list, and consumes `closing`.
  void list(std::string_view closing, const std::function<void()>& readItem);
  std::vector<Expr> expressions(std::string_view closing);
  // Whether the next tokens are `word ( name :`, which opens a list of axes and no expression.
  bool atAxisList(std::string_view word) const;

 private:
  [[noreturn]] void fail(std::string_view wanted) const;
  void skipSpace();
  std::string_view nextWord();
  Expr infix(int weakest);
  Expr prefixed();
  Expr primary();
  Expr number();
  Expr knownSymbol();
  Expr call(const std::string& name);

  std::string_view rest_;
  TypeOfTensor typeOfTensor_;
  SymbolValues estimates_;
  int nesting_ = 0;
};

}  // namespace hone
