#include <fmt/format.h>

#include <unordered_map>

#include "expr/text.h"
#include "graph/control.h"
#include "graph/draw.h"
#include "passes/rewriter.h"

namespace hone {
namespace {

// Larger constants count as equal only if they share their memory: comparing weights costs more than it
// finds.
constexpr int64_t kMostBytesCompared = 1024;

// Equal for nodes that give equal results.
std::string signatureOf(const Node& node) {
  std::string signature = fmt::format("{} {} {}", node.op, toText(node.type), fmt::join(node.inputs, ","));
  for (const auto& [name, value] : node.attributes) {
    if (node.op == kRequireOp && name == "message") {
      continue;  // Of two tests of one condition, only the first can fail.
    }
    const auto* real = std::get_if<double>(&value);
    signature += fmt::format(" {}={}", name, real != nullptr ? fmt::format("{:a}", *real) : toText(value));
  }
  if (node.op == kKernelOp) {
    signature += fmt::format(" {} {}", fmt::ptr(node.call().kernel.get()), toText(node.call().symbolValues));
  } else if (node.op == kConstantOp && node.type.byteCount() <= kMostBytesCompared) {
    signature.append(reinterpret_cast<const char*>(node.value().data()), node.type.byteCount());
  } else if (node.op == kConstantOp) {
    signature += fmt::format(" {}", fmt::ptr(node.value().data()));
  }
  return signature;
}

}  // namespace

PassResult eliminateCommonSubexpressions(const Graph& graph) {
  std::unordered_map<std::string, NodeId> firstWith;
  const auto mergeWithEarlier = [&](Rewriter&, const Node& node) {
    if (isControl(node) || node.op == kDrawOp || !node.defines().empty()) {
      return Replacement();
    }
    const auto [first, isNew] = firstWith.emplace(signatureOf(node), node.id);
    return isNew ? Replacement() : Replacement(first->second);
  };
  return applyRules(graph, {{"same-as-earlier", mergeWithEarlier}});
}

}  // namespace hone
