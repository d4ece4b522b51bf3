#pragma once

#include <nlohmann/json_fwd.hpp>

#include <string>
#include <vector>

#include "kernel/tensor.h"

namespace hone::cli {

using Json = nlohmann::ordered_json;
using Table = std::vector<std::vector<std::string>>;

void printJson(const Json& value);

// Pads each column to its widest cell.
void printTable(const Table& rows);

// The same fields as in a library's own description: name, dtype and shape.
Json describeTensor(const std::string& name, const TensorType& type);

}  // namespace hone::cli
