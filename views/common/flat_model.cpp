#include "views/common/flat_model.h"

#include <algorithm>
#include <span>

#include "graph/control.h"
#include "views/common/job.h"

namespace hone {
namespace {

// `passed` are the tensors that arrive at the last Inputs of `graph`; none arrives at a Loop's iteration.
void addNodes(const Graph& graph, std::span<const NodeId> passed, Graph& flat) {
  size_t inputsLeft = graph.inputs().size();
  for (const NodePtr& node : graph.nodes()) {
    if (node->op == kInputOp && inputsLeft-- <= passed.size()) {
      Node input = *node;
      input.inputs = {passed[passed.size() - inputsLeft - 1]};
      flat.add(std::make_shared<const Node>(std::move(input)));
    } else if (isControl(*node)) {
      Node control = *node;
      const size_t controls = node->op == kLoopOp ? kLoopControls : 1;
      control.inputs.resize(controls);
      for (const auto& subgraph : std::exchange(control.control().subgraphs, {})) {
        addNodes(*subgraph, std::span(node->inputs).subspan(controls), flat);
        for (const GraphOutput& output : subgraph->outputs()) {
          control.inputs.push_back(output.node);
        }
      }
      flat.add(std::make_shared<const Node>(std::move(control)));
    } else {
      flat.add(node);
    }
  }
}

void nameScopes(const Graph& graph, std::vector<std::string>& scopes) {
  for (const NodePtr& node : graph.nodes()) {
    for (size_t i = 0; i < node->subgraphs().size(); ++i) {
      std::string name = node->name.substr(node->name.rfind('/') + 1);
      name += node->op == kLoopOp ? " body" : (i == 0 ? " then" : " else");
      for (const NodePtr& inner : node->subgraphs()[i]->nodes()) {
        scopes[inner->id] = scopes[node->id].empty() ? name : scopes[node->id] + '/' + name;
      }
      nameScopes(*node->subgraphs()[i], scopes);
    }
  }
}

}  // namespace

std::shared_ptr<const Model> flattened(const std::shared_ptr<const Model>& model) {
  const auto hasSubgraphs = [](const NodePtr& node) { return !node->subgraphs().empty(); };
  if (!model || std::ranges::none_of(model->steps[0].graph.nodes(), hasSubgraphs)) {
    return model;
  }
  Model flat = *model;
  for (PassStep& step : flat.steps) {
    const Graph nested = std::exchange(step.graph, {});
    addNodes(nested, {}, step.graph);
    for (const GraphOutput& output : nested.outputs()) {
      step.graph.addOutput(output);
    }
  }
  flat.scopes.resize(std::max<size_t>(flat.scopes.size(), flat.steps[0].graph.nextId()));
  nameScopes(model->steps[0].graph, flat.scopes);
  return shareLarge(std::move(flat));
}

bool hasUnsupportedNodes(const Model& model) {
  bool found = false;
  forEachNodeWithin(model.steps[0].graph,
                    [&](const Graph&, const NodePtr& node) { found = found || node->op == kUnsupportedOp; });
  return found;
}

bool yieldsTensor(const Node& node) {
  return node.op != kRequireOp && node.op != kDimensionOp && !isControl(node) && node.op != kUnsupportedOp;
}

}  // namespace hone
