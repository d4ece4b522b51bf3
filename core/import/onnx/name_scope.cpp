#include "import/onnx/name_scope.h"

#include <ranges>
#include <vector>

namespace hone::onnx_import {
namespace {

// The last of `parts` is the node itself. A part often repeats the one before it, and that much is left out.
std::string joinEnclosing(const std::vector<std::string_view>& parts) {
  std::string scope;
  std::string_view parent;
  for (size_t i = 0; i + 1 < parts.size(); ++i) {
    std::string_view own = parts[i];
    if (own.size() > parent.size() + 1 && own.starts_with(parent) && own[parent.size()] == '.') {
      own.remove_prefix(parent.size() + 1);
    }
    if (!own.empty()) {
      scope.append(scope.empty() ? "" : "/").append(own);
    }
    parent = parts[i];
  }
  return scope;
}

}  // namespace

std::string scopeFromName(std::string_view name) {
  std::vector<std::string_view> parts;
  for (const auto part : std::views::split(name, '/')) {
    parts.emplace_back(part.begin(), part.end());
  }
  return joinEnclosing(parts);
}

std::string scopeFromModuleList(std::string_view list) {
  std::vector<std::string_view> parts;
  bool quoted = false;
  for (const auto part : std::views::split(list, '\'')) {
    if (quoted) {
      parts.emplace_back(part.begin(), part.end());
    }
    quoted = !quoted;
  }
  return joinEnclosing(parts);
}

}  // namespace hone::onnx_import
