#include "expr/text.h"

#include <fmt/format.h>

#include <type_traits>

#include "graph/control.h"

namespace hone {
namespace {

constexpr int64_t kMostValuesShown = 8;

std::string valuesText(const Tensor& tensor) {
  std::vector<std::string> values;
  for (int64_t i = 0; i < tensor.type().elementCount(); ++i) {
    values.push_back(isFloat(tensor.type().dtype) ? fmt::format("{:g}", tensor.at(i).real)
                                                  : fmt::to_string(tensor.at(i).integer));
  }
  return fmt::format(" {{{}}}", fmt::join(values, ", "));
}

std::string typeText(const Node& node) {
  if (!isControl(node)) {
    return node.op == kUnsupportedOp ? "?" : toText(node.type);
  }
  std::vector<std::string> types;
  for (const TensorType& type : node.control().resultTypes) {
    types.push_back(toText(type));
  }
  return fmt::format("({})", fmt::join(types, ", "));
}

std::string nodeText(const Node& node, const ArenaOffsets& offsets) {
  std::vector<std::string> arguments;
  for (NodeId input : node.inputs) {
    arguments.push_back(fmt::format("%{}", input));
  }
  for (const auto& [name, value] : node.attributes) {
    arguments.push_back(fmt::format("{}={}", name, toText(value)));
  }
  std::string text = fmt::format("%{}: {} = {}", node.id, typeText(node), node.op);
  if (!node.fusedOps().empty()) {
    text += fmt::format("<{}>", fmt::join(node.fusedOps(), ", "));
  }
  if (!arguments.empty()) {
    text += fmt::format("({})", fmt::join(arguments, ", "));
  }
  if (node.op == kConstantOp && node.type.elementCount() <= kMostValuesShown) {
    text += valuesText(node.value());
  }
  if (!node.defines().empty()) {
    text += " defines " + toText(Shape(node.defines().begin(), node.defines().end()));
  }
  if (offsets.contains(node.id)) {
    text += fmt::format(" at {}", offsets.at(node.id));
  }
  if (!node.name.empty()) {
    text += fmt::format("  # {:?}", node.name);
  }
  return text;
}

void appendGraph(std::string& text, const Graph& graph, const ArenaOffsets& offsets,
                 const std::string& indent) {
  for (const NodePtr& node : graph.nodes()) {
    text += indent + nodeText(*node, offsets) + '\n';
    for (size_t i = 0; i < node->subgraphs().size(); ++i) {
      text += indent + (node->op == kLoopOp ? "  body:\n" : i == 0 ? "  then:\n" : "  else:\n");
      appendGraph(text, *node->subgraphs()[i], offsets, indent + "    ");
    }
  }
  for (const GraphOutput& output : graph.outputs()) {
    text += fmt::format("{}output {:?} = %{}\n", indent, output.name, output.node);
  }
}

}  // namespace

std::string toText(const Attribute& attribute) {
  return std::visit(
      []<typename Value>(const Value& value) {
        if constexpr (std::is_same_v<Value, double>) {
          // Most came from a file as floats, and 0.1 reads better than 0.10000000149011612.
          const auto single = static_cast<float>(value);
          return single == value ? fmt::format("{}", single) : fmt::format("{}", value);
        } else if constexpr (std::is_same_v<Value, int64_t> || std::is_same_v<Value, std::string>) {
          return fmt::format("{}", value);
        } else if constexpr (std::is_same_v<Value, Shape>) {
          return toText(value);
        } else {
          return fmt::format("[{}]", fmt::join(value, ", "));
        }
      },
      attribute);
}

std::string toText(const Graph& graph, const ArenaOffsets& offsets) {
  std::string text;
  appendGraph(text, graph, offsets, "");
  return text;
}

}  // namespace hone
