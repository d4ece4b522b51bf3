#include "passes/site.h"

#include <fmt/format.h>

#include <algorithm>

#include "expr/symbol.h"
#include "ops/operator.h"
#include "support/hash.h"

namespace hone {
namespace {

// Symbols are numbered across the whole model, so an open dimension is known by its typical size alone.
std::string describe(const Shape& shape) {
  std::string text;
  for (const Expr& dimension : shape) {
    text += fmt::format("{}{},", dimension.asInteger() ? "" : "?", typicalExtent(dimension));
  }
  return text;
}

std::string describe(const TensorType& type) {
  return fmt::format("{}[{}]", nameOf(type.dtype), describe(type.shape));
}

// A real number, such as a Clip's bound, may have been trained.
std::string describe(const Attribute& attribute) {
  if (std::holds_alternative<double>(attribute) || std::holds_alternative<std::vector<double>>(attribute)) {
    return {};
  }
  const auto* dimensions = std::get_if<Shape>(&attribute);
  return dimensions != nullptr ? describe(*dimensions) : toText(attribute);
}

}  // namespace

Site siteOf(std::string_view kind, std::vector<NodeId> nodes, const NodeLookup& lookup,
            std::string_view circumstance) {
  std::vector<std::string> ops;
  std::set<NodeId> origins;
  std::string content(circumstance);
  for (NodeId id : nodes) {
    const Node& node = lookup(id);
    ops.push_back(node.op);
    origins.insert(node.origins.begin(), node.origins.end());
    content += fmt::format("\n{} {}", node.op, describe(node.type));
    for (NodeId input : dataInputs(node)) {
      const auto member = std::ranges::find(nodes, input);
      content += member != nodes.end()
                     ? fmt::format(" %{}", member - nodes.begin())
                     : fmt::format(" {} {}", lookup(input).op == kConstantOp ? "weight" : "input",
                                   describe(lookup(input).type));
    }
    for (const auto& [name, value] : node.attributes) {
      content += fmt::format(" {}={}", name, describe(value));
    }
  }
  return {fmt::format("{}:{}:{:016x}", kind, fmt::join(ops, "+"), hashText(content)), std::move(nodes),
          std::move(origins)};
}

}  // namespace hone
