#include "expr/symbol.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "expr/traverse.h"

namespace hone {

Expr symbol(int number, int64_t estimate) {
  return withEstimate(variable(fmt::format("${}", number)), estimate);
}

// The hash stays that of the name, so terms are ordered alike whatever their estimates are.
Expr withEstimate(const Expr& symbol, int64_t estimate) {
  ExprNode node = *symbol.node();
  node.value.integer = estimate;
  return Expr(std::make_shared<const ExprNode>(std::move(node)));
}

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

std::string renameSymbols(std::string_view text,
                          const std::function<std::string(const std::string&)>& rename) {
  // The text may also quote the user's names, such as 'scope$1'.
  const auto isPartOfName = [&](size_t at) {
    return at < text.size() && (std::isalnum(static_cast<unsigned char>(text[at])) != 0 ||
                                std::string_view("_/'\"").find(text[at]) != std::string_view::npos);
  };
  std::string renamed;
  size_t done = 0;
  for (size_t start = text.find('$'); start != std::string_view::npos; start = text.find('$', start + 1)) {
    const size_t end = std::min(text.find_first_not_of("0123456789", start + 1), text.size());
    if (end > start + 1 && (start == 0 || !isPartOfName(start - 1)) && !isPartOfName(end)) {
      renamed += text.substr(done, start - done);
      renamed += rename(std::string(text.substr(start, end - start)));
      done = end;
    }
  }
  return renamed += text.substr(done);
}

Expr bindSymbols(const Expr& expr, const SymbolValues& values) {
  return transform(expr, [&](const Expr& node) -> Expr {
    if (!isSymbol(node)) {
      return node;
    }
    const auto given = values.find(node->name);
    return given != values.end() ? given->second : node->value.integer;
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
