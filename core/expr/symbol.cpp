#include "expr/symbol.h"

#include <fmt/format.h>

#include <algorithm>

#include "expr/traverse.h"

namespace hone {

Expr symbol(int number, int64_t typical) { return variable(fmt::format("${}@{}", number, typical)); }

bool hasSymbols(const Expr& expr) { return anyNode(expr, isSymbol); }

bool hasSymbols(const Shape& shape) {
  return std::ranges::any_of(shape, [](const Expr& dimension) { return hasSymbols(dimension); });
}

void collectSymbols(const Expr& expr, std::vector<Expr>& symbols) {
  forEachNode(expr, [&](const Expr& node) {
    if (isSymbol(node) && std::ranges::find(symbols, node) == symbols.end()) {
      symbols.push_back(node);
    }
  });
}

Expr bindSymbols(const Expr& expr, const SymbolValues& values) {
  return transform(expr, [&](const Expr& node) -> Expr {
    if (!isSymbol(node)) {
      return node;
    }
    const auto given = values.find(node->name);
    return given != values.end() ? given->second : std::stoll(node->name.substr(node->name.find('@') + 1));
  });
}

Shape bindSymbols(const Shape& shape, const SymbolValues& values) {
  Shape bound;
  for (const Expr& dimension : shape) {
    bound.push_back(bindSymbols(dimension, values));
  }
  return bound;
}

int64_t typicalExtent(const Expr& dimension) { return fixedExtent(bindSymbols(dimension)); }

int64_t typicalCount(const Shape& shape) {
  int64_t count = 1;
  for (const Expr& dimension : shape) {
    count *= typicalExtent(dimension);
  }
  return count;
}

}  // namespace hone
