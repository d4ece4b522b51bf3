#include "plan/type_text.h"

#include <fmt/format.h>

#include "expr/symbol.h"

namespace hone {

std::vector<std::string> axisNames(const Shape& shape, const std::map<std::string, std::string>& names) {
  std::vector<std::string> byAxis;
  for (const Expr& size : shape) {
    byAxis.push_back(isSymbol(size) && names.contains(size->name) ? names.at(size->name) : "");
  }
  return byAxis;
}

std::string typeText(const TensorType& type, std::span<const std::string> names) {
  std::vector<std::string> words;
  for (size_t axis = 0; axis < type.shape.size(); ++axis) {
    const std::optional<int64_t> fixed = type.shape[axis].asInteger();
    words.push_back(fixed                                  ? std::to_string(*fixed)
                    : names.empty() || names[axis].empty() ? "?"
                                                           : names[axis]);
  }
  return fmt::format("{}[{}]", nameOf(type.dtype), fmt::join(words, ", "));
}

}  // namespace hone
