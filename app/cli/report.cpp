#include "app/cli/report.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace hone::cli {

void printJson(const Json& value) {
  // Paths and tensor names need not be valid UTF-8.
  fmt::print("{}\n", value.dump(2, ' ', false, Json::error_handler_t::replace));
}

void printTable(const Table& rows) {
  std::vector<size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], row[column].size());
    }
  }
  for (const auto& row : rows) {
    for (size_t column = 0; column < row.size(); ++column) {
      fmt::print("{:{}}", row[column], column + 1 < row.size() ? widths[column] + 2 : 1);
    }
    fmt::print("\n");
  }
}

Json describeTensor(const std::string& name, const TensorType& type, const NamesOfSymbols& names) {
  Json tensor = {{"name", name}, {"dtype", onnxCodeOf(type.dtype)}, {"shape", Json::array()}};
  for (const Expr& size : type.shape) {
    const bool isNamed = isSymbol(size) && names.contains(size->name);
    tensor["shape"].push_back(size.asInteger() ? Json(*size.asInteger())
                              : isNamed        ? Json(names.at(size->name))
                                               : Json());
  }
  if (hasSymbols(type.shape)) {
    tensor["typical_shape"] = typicalTypeOf(type).extents();
  }
  return tensor;
}

}  // namespace hone::cli
