#include "import/convert/open_ranks.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "import/convert/control_flow.h"
#include "import/convert/import_nodes.h"
#include "import/convert/sequence.h"
#include "import/model/node_order.h"

namespace hone::onnx_import {
namespace {

// Each rank that is open at once doubles the work.
constexpr int kMostOpenRanks = 8;
constexpr NodeId kMostNodesTried = 200'000;

using Nodes = std::vector<const FileNode*>;  // Producers before readers.
using Region = std::unordered_set<const FileNode*>;

// The cases still differ in these tensors, whose readers lie outside the region around this one.
struct Unsettled {
  TensorNames tensors;
};

void addReads(const FileNode& node, TensorNames& tensors) {
  tensors.insert(node.inputs.begin(), node.inputs.end());
  tensors.insert(node.captures.begin(), node.captures.end());
  tensors.erase("");
}

bool isAnyOf(const std::vector<std::string>& names, const TensorNames& tensors) {
  return std::ranges::any_of(
      names, [&](const std::string& name) { return !name.empty() && tensors.contains(name); });
}

bool readsAnyOf(const FileNode& node, const TensorNames& tensors) {
  return !tensors.empty() && (isAnyOf(node.inputs, tensors) || isAnyOf(node.captures, tensors));
}

// Adds the readers of `tensors`, and theirs, `levels` deep, with all that they need. False if there are none.
bool addReaders(Region& region, const Nodes& nodes, TensorNames tensors, int levels) {
  const size_t before = region.size();
  for (; levels > 0 && !tensors.empty(); --levels) {
    TensorNames next;
    for (const FileNode* node : nodes) {
      if (readsAnyOf(*node, tensors) && region.insert(node).second) {
        next.insert(node->outputs.begin(), node->outputs.end());
      }
    }
    tensors = std::move(next);
  }
  return region.size() > before;
}

// The region's nodes, after it has taken in those that they depend on.
Nodes membersOf(Region& region, const Nodes& nodes) {
  Nodes members;
  TensorNames needed;
  for (const FileNode* node : std::views::reverse(nodes)) {
    if (region.contains(node) || isAnyOf(node->outputs, needed)) {
      region.insert(node);
      addReads(*node, needed);
      members.push_back(node);
    }
  }
  std::ranges::reverse(members);
  return members;
}

// Tells what the two cases of a condition have in common. They are in the order of an If's branches.
class Cases {
 public:
  Cases(GraphBuilder& graph, const Expr& condition)
      : graph_(graph),
        outerSymbols_(graph.symbolCount()),
        equality_(condition->op == Op::Not ? condition[0] : condition),
        general_(condition->op == Op::Not ? 0 : 1) {}

  bool differInRank(std::array<NodeId, 2> ids) const {
    return typeOf(ids[0]).dtype != typeOf(ids[1]).dtype || typeOf(ids[0]).rank() != typeOf(ids[1]).rank();
  }

  // Whether readers lose nothing by getting the tensor from an If, which hides values and fixed sizes.
  bool rejoin(std::array<NodeId, 2> ids) const {
    const auto isFollowed = [&](NodeId id) {
      return graph_.isKnown(id) || graph_.symbolicValue(id) || isSequence(graph_.node(id));
    };
    const auto mayMeet = [](const Expr& a, const Expr& b) {
      return !a.asInteger() || !b.asInteger() || a == b;
    };
    return !differInRank(ids) && std::ranges::equal(typeOf(ids[0]).shape, typeOf(ids[1]).shape, mayMeet) &&
           (std::ranges::none_of(ids, isFollowed) || commonValue(ids));
  }

  // The If's result, with what is known of it in both cases.
  NodeId refined(NodeImport& in, NodeId result, std::array<NodeId, 2> ids) const {
    if (const std::optional<SymbolicValue> value = commonValue(ids)) {
      return graph_.addValues(*value, typeOf(ids[0]));
    }
    Shape shape = typeOf(result).shape;
    for (size_t d = 0; d < shape.size(); ++d) {
      const Expr size = common({typeOf(ids[0]).shape[d], typeOf(ids[1]).shape[d]});
      shape[d] = size ? size : shape[d];
    }
    return in.emitReshape(result, shape);
  }

 private:
  const TensorType& typeOf(NodeId id) const { return graph_.node(id).type; }

  // One formula for both, such as `n` for 1 where n is 1 and for n elsewhere. Null if there is none.
  Expr common(const std::array<Expr, 2>& values) const {
    const auto inSpecialCase = [&](const Expr& value) {
      return canonical(
          transform(value, [&](const Expr& part) { return part == equality_[0] ? equality_[1] : part; }));
    };
    const bool agree =
        values[0] == values[1] || (equality_->op == Op::Eq && values[0]->type == DType::Int64 &&
                                   inSpecialCase(values[0]) == inSpecialCase(values[1]));
    return agree && usesOnlySymbolsBelow(values[general_], outerSymbols_) ? values[general_] : Expr();
  }

  std::optional<SymbolicValue> commonValue(std::array<NodeId, 2> ids) const {
    std::optional<SymbolicValue> value = graph_.symbolicValue(ids[0]);
    const std::optional<SymbolicValue> other = graph_.symbolicValue(ids[1]);
    if (!value || !other || typeOf(ids[0]) != typeOf(ids[1])) {
      return std::nullopt;
    }
    for (size_t i = 0; i < value->size(); ++i) {
      if (!((*value)[i] = common({(*value)[i], (*other)[i]}))) {
        return std::nullopt;
      }
    }
    return value;
  }

  GraphBuilder& graph_;
  int outerSymbols_;
  Expr equality_;   // The condition or its opposite.
  size_t general_;  // The case in which that is false.
};

class OrderedImport {
 public:
  OrderedImport(GraphBuilder& graph, const ModelFile& file, OpenOutputs openOutputs,
                const std::function<void(const FileNode&)>& importOne)
      : graph_(graph),
        file_(file),
        openOutputs_(openOutputs),
        importOne_(importOne),
        outerSymbols_(graph.symbolCount()) {}

  // `readLater` are the tensors that nodes outside the enclosing regions read.
  void run(Nodes nodes, const TensorNames& readLater = {}, int depth = 0) {
    std::unordered_map<const FileNode*, OpenRank> open;
    while (!nodes.empty()) {
      // Whatever can be imported now stays out of the regions.
      TensorNames missing;
      Nodes waiting;
      for (const FileNode* node : nodes) {
        if (readsAnyOf(*node, missing) || !tryImport(*node, open)) {
          missing.insert(node->outputs.begin(), node->outputs.end());
          waiting.push_back(node);
        }
      }
      nodes = std::move(waiting);
      if (!nodes.empty()) {
        split(open.at(nodes[0]), nodes, readLater, depth);
      }
    }
  }

 private:
  // One import of a region for both cases.
  struct Trial {
    std::vector<FlatSubgraph> branches;
    std::array<std::string, 2> faults;
    TensorNames unsettled;
  };

  bool tryImport(const FileNode& node, std::unordered_map<const FileNode*, OpenRank>& open) {
    if (open.contains(&node) && !graph_.decided(open.at(&node).condition)) {
      return false;
    }
    try {
      importOne_(node);
      return true;
    } catch (const OpenRank& rank) {
      open[&node] = rank;
      return false;
    }
  }

  Trial tryBothCases(const Expr& condition, const Nodes& members, const std::vector<std::string>& results,
                     const TensorNames& readLater, int depth) {
    Trial trial;
    for (const bool holds : {true, false}) {
      try {
        trial.branches.push_back(recordSubgraph(graph_, [&] {
          graph_.enterCase(condition, holds);
          run(members, readLater, depth + 1);
          Results ids;
          std::ranges::transform(results, std::back_inserter(ids),
                                 std::bind_front(&GraphBuilder::resolve, &graph_));
          return ids;
        }));
      } catch (Unsettled& inner) {
        trial.unsettled.merge(inner.tensors);
      } catch (const UserError& error) {
        trial.faults.at(holds ? 0 : 1) = error.what();
      }
    }
    return trial;
  }

  // Imports the first of `nodes` and enough of its readers, and takes them off the list. Or it decides the
  // condition, and leaves the list as it is.
  void split(const OpenRank& rank, Nodes& nodes, const TensorNames& readOutside, int depth) {
    const FileNode& source = *nodes[0];
    const Cases cases(graph_, rank.condition);
    Region& region = regions_[&source];  // It goes on from where it was in an enclosing region's last trial.
    region.insert(&source);
    for (int levels = 0;; levels += 1 + levels / 4) {
      if (depth == kMostOpenRanks || nodesTried_ > kMostNodesTried) {
        return keepUsualCase(
            source, rank,
            fmt::format("more than {} ranks are open at once, or following them takes more than {} nodes",
                        kMostOpenRanks, kMostNodesTried));
      }
      const Nodes members = membersOf(region, nodes);
      TensorNames readLater = readOutside;
      for (const FileNode* node : nodes) {
        if (!region.contains(node)) {
          addReads(*node, readLater);
        }
      }
      const std::vector<std::string> results = resultsOf(members, readLater);
      const NodeId flag = NodeImport(graph_, source, file_.opset).emitScalar(rank.condition);
      const NodeId first = graph_.nextId();
      const NodeId triedBefore = nodesTried_;
      Trial trial = tryBothCases(rank.condition, members, results, readLater, depth);
      const auto idsOf = [&](size_t i) {
        return std::array{trial.branches[0].outputs[i], trial.branches[1].outputs[i]};
      };
      std::string varying;
      for (size_t i = 0; trial.branches.size() == 2 && i < results.size(); ++i) {
        if (readLater.contains(results[i]) && !cases.rejoin(idsOf(i))) {
          trial.unsettled.insert(results[i]);
        } else if (cases.differInRank(idsOf(i))) {
          varying = results[i];
        }
      }
      if (trial.branches.size() == 2 && trial.unsettled.empty() && varying.empty()) {
        NodeImport in(graph_, source, file_.opset);
        for (size_t i = 0; const NodeId result : emitBranches(in, flag, trial.branches)) {
          graph_.bind(results[i], cases.refined(in, result, idsOf(i)));
          ++i;
        }
        std::erase_if(nodes, [&](const FileNode* node) { return region.contains(node); });
        return;
      }
      nodesTried_ = triedBefore + graph_.nextId() - first;  // That counts the inner trials too.
      discardNodesFrom(graph_, first);
      if (!trial.faults[0].empty() || !trial.faults[1].empty()) {
        return keepSoundCase(source, rank, trial.faults);
      }
      // One case may yet fail further on, so an output does not decide until nothing else is open.
      if (trial.unsettled.empty()) {
        return leaveOutputOpen(source, rank, varying);
      }
      if (!addReaders(region, nodes, trial.unsettled, 1 + levels / 4)) {
        throw Unsettled{std::move(trial.unsettled)};
      }
    }
  }

  std::vector<std::string> resultsOf(const Nodes& members, const TensorNames& readLater) const {
    std::vector<std::string> results;
    for (const FileNode* node : members) {
      std::ranges::copy_if(node->outputs, std::back_inserter(results), [&](const std::string& tensor) {
        return readLater.contains(tensor) || std::ranges::count(file_.outputs, tensor) != 0;
      });
    }
    return results;
  }

  void keepSoundCase(const FileNode& source, const OpenRank& rank, const std::array<std::string, 2>& faults) {
    require(faults[0].empty() || faults[1].empty(), "{}", faults.at(rank.usual.value_or(true) ? 0 : 1));
    keepCase(source, rank, faults[0].empty(), faults[0] + faults[1]);
  }

  void leaveOutputOpen(const FileNode& source, const OpenRank& rank, const std::string& output) {
    if (openOutputs_ == OpenOutputs::PassedOn && usesOnlySymbolsBelow(rank.condition, outerSymbols_)) {
      throw OpenRank(rank);
    }
    keepUsualCase(source, rank,
                  fmt::format("the rank or element type of the output '{}' would vary{}", output,
                              rank.usual ? ". Choose the case with --input-shapes or --typical-shapes"
                                         : " with the inputs' values"));
  }

  void keepUsualCase(const FileNode& source, const OpenRank& rank, const std::string& reason) {
    require(rank.usual.has_value(), "node '{}' ({}): {}", source.label(), source.op, reason);
    keepCase(source, rank, *rank.usual, reason);
  }

  void keepCase(const FileNode& source, const OpenRank& rank, bool holds, const std::string& reason) {
    const NodeImport in(graph_, source, file_.opset);
    const std::string message =
        fmt::format("a run fails if {}, as {}", holds ? rank.ifFalse : rank.ifTrue, reason);
    graph_.warn(message);
    graph_.requireCase(rank.condition, holds, message);
  }

  GraphBuilder& graph_;
  const ModelFile& file_;
  OpenOutputs openOutputs_;
  const std::function<void(const FileNode&)>& importOne_;
  int outerSymbols_;
  std::unordered_map<const FileNode*, Region> regions_;  // By the node whose rank is open.
  NodeId nodesTried_ = 0;
};

}  // namespace

bool decide(NodeImport& in, OpenRank rank) {
  rank.condition = canonical(rank.condition);
  if (const std::optional<bool> holds = in.graph().decided(rank.condition)) {
    return *holds;
  }
  throw std::move(rank);
}

void importInOrder(GraphBuilder& graph, const ModelFile& file, OpenOutputs openOutputs,
                   const std::function<void(const FileNode&)>& importOne) {
  OrderedImport(graph, file, openOutputs, importOne).run(sortNodes(file.nodes));
}

}  // namespace hone::onnx_import
