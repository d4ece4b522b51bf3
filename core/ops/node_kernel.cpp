#include "ops/node_kernel.h"

#include <array>
#include <unordered_map>

#include "ops/operator.h"

namespace hone {

NodeKernel kernelOf(std::span<const Node* const> members, const NodeLookup& lookup) {
  StageBuilder stages;
  std::unordered_map<NodeId, Operand> operands;
  std::unordered_map<std::string, NodeId> argumentOf;
  for (const Node* member : members) {
    const Operator& op = operatorOf(*member);
    require(member->inputs.size() >= op.minInputs, "it needs {} inputs, but has {}", op.minInputs,
            member->inputs.size());
    Call call{stages, {}, member->attributes};
    for (NodeId id : dataInputs(*member)) {
      if (!operands.contains(id)) {
        const Node& input = lookup(id);
        operands[id] = stages.addParameter(input.type, input.op == kConstantOp);
        argumentOf[operands[id].name] = id;
      }
      call.inputs.push_back(operands[id]);
    }
    stages.setPrecision(precisionOf(*member));
    operands[member->id] = op.define(call);
  }

  NodeKernel result{.conditions = stages.conditions()};
  result.kernel = std::move(stages).finish();
  for (const Parameter& parameter : result.kernel.parameters) {
    result.arguments.push_back(argumentOf.at(parameter.name));
  }
  return result;
}

NodeKernel kernelOf(const Node& node, const NodeLookup& lookup) {
  return kernelOf(std::array{&node}, lookup);
}

TensorType inferType(const Node& node, const NodeLookup& lookup) {
  return kernelOf(node, lookup).kernel.output().type();
}

}  // namespace hone
