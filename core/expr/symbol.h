#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "expr/expr.h"

// A symbol is a size that is known only at run time; it is never negative. It is a variable with a name such
// as "$0". It also carries an estimate, its typical value, which guides choices and never affects a result.
namespace hone {

using SymbolValues = std::map<std::string, int64_t>;  // By the symbol's name.

Expr symbol(int number, int64_t estimate);
Expr withEstimate(const Expr& symbol, int64_t estimate);
inline bool isSymbolName(std::string_view name) { return name.starts_with('$'); }
inline bool isSymbol(const Expr& expr) { return expr->op == Op::Var && isSymbolName(expr->name); }
bool hasSymbols(const Expr& expr);
bool hasSymbols(const Shape& shape);
// Appends the symbols in `expr` that `symbols` lacks, in order of first use.
void collectSymbols(const Expr& expr, std::vector<Expr>& symbols);
// A message or a listing with each symbol's name replaced.
std::string renameSymbols(std::string_view text,
                          const std::function<std::string(const std::string&)>& rename);

// `expr` with a value for each symbol: the one in `values`, or else its estimate.
Expr bindSymbols(const Expr& expr, const SymbolValues& values = {});
Shape bindSymbols(const Shape& shape, const SymbolValues& values = {});

// For estimates and for display, never for a result.
int64_t typicalExtent(const Expr& dimension);
int64_t typicalCount(const Shape& shape);

}  // namespace hone
