#include "driver/model/shape_text.h"

#include <fmt/format.h>

#include "expr/text.h"

namespace hone {

std::string withDimensionNames(const std::string& text, const NamesOfSymbols& names) {
  return renameSymbols(text, [&](const std::string& symbol) {
    const auto name = names.find(symbol);
    return name == names.end() || name->second.empty() ? symbol : name->second;
  });
}

std::string dimensionText(const Expr& size, const NamesOfSymbols& names) {
  return withDimensionNames(toText(size), names);
}

std::string namedTypeText(const TensorType& type, const NamesOfSymbols& names) {
  std::vector<std::string> sizes;
  for (const Expr& size : type.shape) {
    sizes.push_back(dimensionText(size, names));
  }
  return fmt::format("{}[{}]", nameOf(type.dtype), fmt::join(sizes, ", "));
}

}  // namespace hone
