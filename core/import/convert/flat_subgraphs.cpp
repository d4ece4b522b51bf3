#include "import/convert/flat_subgraphs.h"

#include <algorithm>
#include <map>
#include <set>

#include "graph/control.h"
#include "import/convert/control_flow.h"

namespace hone::onnx_import {
namespace {

std::string markOf(size_t subgraph) { return fmt::format("subgraph {}", subgraph); }

std::vector<FlatSubgraph> markedSubgraphs(const Node& node) {
  std::vector<FlatSubgraph> subgraphs;
  while (isControl(node) && node.attributes.contains(markOf(subgraphs.size()))) {
    const Integers& ids = integersOf(node.attributes, markOf(subgraphs.size()));
    subgraphs.push_back(
        {static_cast<NodeId>(ids[0]), static_cast<NodeId>(ids[1]), {ids.begin() + 2, ids.end()}});
  }
  return subgraphs;
}

// One graph's nodes, which still name what they read from outside by its id there.
struct Part {
  std::vector<Node> nodes;
  std::vector<GraphOutput> outputs;
  std::set<NodeId> outside;
};

class Nester {
 public:
  explicit Nester(const Graph& flat) : flat_(flat), nextId_(flat.nextId()) {}

  Graph run() { return assemble(collect(0, flat_.nextId(), flat_.outputs()), {}); }

 private:
  Part collect(NodeId begin, NodeId end, std::vector<GraphOutput> outputs) {
    Part part{.outputs = std::move(outputs)};
    for (NodeId id = end; id-- > begin;) {
      const Node& node = flat_.node(id);
      if (node.op == kDiscardOp) {
        id = static_cast<NodeId>(integerOf(node.attributes, "first"));
      } else if (const std::vector<FlatSubgraph> subgraphs = markedSubgraphs(node); !subgraphs.empty()) {
        part.nodes.push_back(nest(node, subgraphs));
        id = subgraphs.front().begin;
      } else {
        part.nodes.push_back(node);
      }
    }
    std::ranges::reverse(part.nodes);
    for (const Node& node : part.nodes) {
      part.outside.insert(node.inputs.begin(), node.inputs.end());
    }
    for (const GraphOutput& output : part.outputs) {
      part.outside.insert(output.node);
    }
    for (const Node& node : part.nodes) {
      part.outside.erase(node.id);
    }
    return part;
  }

  Node nest(Node control, const std::vector<FlatSubgraph>& subgraphs) {
    std::vector<Part> parts;
    std::set<NodeId> captures;
    for (const FlatSubgraph& subgraph : subgraphs) {
      std::vector<GraphOutput> outputs;
      for (NodeId output : subgraph.outputs) {
        outputs.push_back({std::to_string(outputs.size()), output});
      }
      control.attributes.erase(markOf(parts.size()));
      parts.push_back(collect(subgraph.begin, subgraph.end, std::move(outputs)));
      std::ranges::copy_if(parts.back().outside, std::inserter(captures, captures.end()),
                           [&](NodeId id) { return flat_.node(id).op != kConstantOp; });
    }
    control.inputs.insert(control.inputs.end(), captures.begin(), captures.end());
    for (Part& part : parts) {
      control.control().subgraphs.push_back(
          std::make_shared<const Graph>(assemble(std::move(part), captures)));
    }
    return control;
  }

  Graph assemble(Part part, const std::set<NodeId>& captures) {
    Graph graph;
    const auto add = [&](Node node) { graph.add(std::make_shared<const Node>(std::move(node))); };
    std::map<NodeId, NodeId> standIns;
    const auto addStandIn = [&](NodeId outer, Node node) {
      node.id = standIns[outer] = nextId_++;
      node.origins = {node.id};
      add(std::move(node));
    };
    const auto inside = [&](NodeId id) { return standIns.contains(id) ? standIns.at(id) : id; };

    const auto firstOperator =
        std::ranges::find_if(part.nodes, [](const Node& node) { return node.op != kInputOp; });
    std::for_each(part.nodes.begin(), firstOperator, add);
    for (NodeId id : captures) {
      addStandIn(id, {.op = std::string(kInputOp), .name = flat_.node(id).name, .type = flat_.node(id).type});
    }
    for (NodeId id : part.outside) {
      if (!captures.contains(id)) {
        expect(flat_.node(id).op == kConstantOp, "only constants are used outside their scope");
        addStandIn(id, flat_.node(id));
      }
    }
    for (auto node = firstOperator; node != part.nodes.end(); ++node) {
      std::ranges::transform(node->inputs, node->inputs.begin(), inside);
      add(std::move(*node));
    }
    for (const GraphOutput& output : part.outputs) {
      graph.addOutput({output.name, inside(output.node)});
    }
    graph.reserveIdsBelow(nextId_);
    return graph;
  }

  const Graph& flat_;
  NodeId nextId_;
};

}  // namespace

void markSubgraphs(Node& control, const std::vector<FlatSubgraph>& subgraphs) {
  for (size_t i = 0; i < subgraphs.size(); ++i) {
    Integers ids{subgraphs[i].begin, subgraphs[i].end};
    ids.insert(ids.end(), subgraphs[i].outputs.begin(), subgraphs[i].outputs.end());
    control.attributes[markOf(i)] = std::move(ids);
  }
}

void discardNodesFrom(GraphBuilder& graph, NodeId first) {
  graph.add({.op = std::string(kDiscardOp), .attributes = {{"first", int64_t{first}}}});
}

Graph nestSubgraphs(Graph flat) {
  const bool isMarked = std::ranges::any_of(flat.nodes(), [](const NodePtr& node) {
    return node->op == kDiscardOp || !markedSubgraphs(*node).empty();
  });
  return isMarked ? Nester(flat).run() : std::move(flat);
}

}  // namespace hone::onnx_import
