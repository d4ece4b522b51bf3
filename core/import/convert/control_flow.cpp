#include "import/convert/control_flow.h"

#include <algorithm>
#include <unordered_set>

#include "expr/traverse.h"
#include "import/convert/open_ranks.h"

namespace hone::onnx_import {
namespace {

// A subgraph that is imported again takes those inside it along, which could double the work at each level.
constexpr NodeId kMostNodesRetried = 100'000;
constexpr int64_t kTypicalIterations = 16;

NodeId asScalar(NodeImport& in, NodeId id, DType dtype, std::string_view role) {
  const TensorType type = in.typeOf(id);
  const std::string reason = fmt::format("its {} must be one {}, not {}", role, nameOf(dtype), toText(type));
  require(type.dtype == dtype, "{}", reason);
  in.requireThat(equal(countOf(type.shape), 1), reason);
  return in.emitReshape(id, {});
}

// Null if it depends on the values of the model's inputs.
Expr formulaOf(NodeImport& in, NodeId scalar) {
  const std::optional<SymbolicValue> value = in.graph().symbolicValue(scalar);
  return value ? canonical(value->at(0)) : Expr();
}

std::optional<int64_t> constantOf(NodeImport& in, NodeId scalar) {
  if (in.graph().isKnown(scalar)) {
    return in.graph().valueOf(scalar).at(0).integer;
  }
  const Expr formula = formulaOf(in, scalar);
  return formula ? formula.asInteger() : std::nullopt;
}

Node controlNode(NodeImport& in, std::string_view op, std::vector<NodeId> inputs) {
  return {.op = std::string(op),
          .name = in.node().label(),
          .inputs = std::move(inputs),
          .type = {DType::Bool, {}},
          .own = Control()};
}

Expr defineSymbol(NodeImport& in, Node& control, int64_t typical) {
  return control.control().defines.emplace_back(in.graph().newSymbol(std::max<int64_t>(typical, 1)));
}

Results emitWithResults(NodeImport& in, Node control, const std::vector<FlatSubgraph>& subgraphs) {
  markSubgraphs(control, subgraphs);
  const NodeId id = in.graph().add(control);
  Results results;
  for (const TensorType& type : control.control().resultTypes) {
    checkShape(type.shape);
    results.push_back(in.graph().add({.op = std::string(kResultOp),
                                      .name = control.name,
                                      .inputs = {id},
                                      .attributes = {{"index", std::ssize(results)}},
                                      .type = type}));
  }
  return results;
}

bool agreeInRank(NodeImport& in, const Results& then, const Results& otherwise) {
  require(then.size() == otherwise.size(), "its branches have {} and {} outputs", then.size(),
          otherwise.size());
  return std::ranges::equal(then, otherwise, [&](NodeId a, NodeId b) {
    return in.typeOf(a).dtype == in.typeOf(b).dtype && in.typeOf(a).rank() == in.typeOf(b).rank();
  });
}

// For an If whose branches differ in rank. `given` is its own input, which is the same node in both cases.
bool decideBranch(NodeImport& in, NodeId given, const Expr& formula) {
  constantExtents(in.typeOf(given).shape, "the shape of its condition");
  return decide(in, {.condition = formula ? formula : less(0, in.graph().sizesIn(given, "condition", {1})[0]),
                     .usual = formula ? std::optional(typicalExtent(formula) != 0) : std::nullopt,
                     .ifTrue = "its condition is true",
                     .ifFalse = "its condition is false"});
}

// The run fails, for `reason`, unless the condition is `taken`.
void assumeCondition(NodeImport& in, NodeId condition, bool taken, const std::string& reason) {
  const std::string message =
      fmt::format("its {} branch was not compiled, as {}", taken ? "else" : "then", reason);
  in.graph().warn(message);
  if (const Expr formula = formulaOf(in, condition)) {
    in.graph().requireCase(formula, taken, message);
  } else {
    in.requireTrue(taken ? condition : in.emit("Not", {condition}, {}), message);
  }
}

FlatSubgraph recordBody(NodeImport& in, const std::vector<TensorType>& carriedTypes, const LoopBody& body) {
  return recordSubgraph(in.graph(), [&] {
    const auto addInput = [&](std::string name, const TensorType& type) {
      return in.graph().add({.op = std::string(kInputOp), .name = std::move(name), .type = type});
    };
    const NodeId iteration = addInput("iteration", {DType::Int64, {}});
    Results carried;
    for (const TensorType& type : carriedTypes) {
      carried.push_back(addInput(fmt::format("carried {}", carried.size()), type));
    }
    Results outputs = body(iteration, carried);
    require(outputs.size() > carried.size(), "its body has too few outputs for {} carried values",
            carried.size());
    outputs[0] = asScalar(in, outputs[0], DType::Bool, "body's condition");
    return outputs;
  });
}

// Makes a symbol of each dimension of a carried value that the body changes. False if there is none.
bool openChangingDimensions(NodeImport& in, Node& loop, const FlatSubgraph& body) {
  const size_t before = loop.defines().size();
  for (size_t i = 0; i < loop.control().resultTypes.size(); ++i) {
    TensorType& type = loop.control().resultTypes[i];
    const TensorType& next = in.typeOf(body.outputs[1 + i]);
    require(type.dtype == next.dtype && type.rank() == next.rank(),
            "its carried value {} changes from {} to {}, but must keep its element type and rank", i,
            toText(type), toText(next));
    for (int d = 0; d < type.rank(); ++d) {
      if (type.shape[d] != next.shape[d] && std::ranges::count(loop.defines(), type.shape[d]) == 0) {
        type.shape[d] =
            defineSymbol(in, loop, std::max(typicalExtent(type.shape[d]), typicalExtent(next.shape[d])));
      }
    }
  }
  return loop.defines().size() > before;
}

// Null unless it is known before the loop starts.
Expr iterationCount(NodeImport& in, const Node& loop, const FlatSubgraph& body) {
  if (constantOf(in, loop.inputs[1]) != 1 || constantOf(in, body.outputs[0]) != 1) {
    return {};
  }
  if (const std::optional<int64_t> limit = constantOf(in, loop.inputs[0])) {
    return *limit <= kMaxDimension ? Expr(std::max<int64_t>(*limit, 0)) : Expr();
  }
  const Expr limit = formulaOf(in, loop.inputs[0]);
  return limit && limit->isIndex ? canonical(max(limit, 0)) : Expr();
}

void addStackedTypes(NodeImport& in, Node& loop, const FlatSubgraph& body) {
  std::unordered_set<Expr, ExprHash> changing(loop.defines().begin(), loop.defines().end());
  for (NodeId id = body.begin; id < body.end; ++id) {
    changing.insert(in.graph().node(id).defines().begin(), in.graph().node(id).defines().end());
  }
  const Expr count = iterationCount(in, loop, body);
  for (size_t i = 1 + loop.control().resultTypes.size(); i < body.outputs.size(); ++i) {
    TensorType type = in.typeOf(body.outputs[i]);
    for (Expr& extent : type.shape) {
      if (anyNode(extent, [&](const Expr& part) { return changing.contains(part); })) {
        extent = defineSymbol(in, loop, typicalExtent(extent));
      }
    }
    type.shape.insert(type.shape.begin(), count ? count : defineSymbol(in, loop, kTypicalIterations));
    loop.control().resultTypes.push_back(std::move(type));
  }
}

}  // namespace

FlatSubgraph recordSubgraph(GraphBuilder& graph, const std::function<Results()>& addNodes) {
  static const Initializers kNone;
  const BuilderScope scope(graph, kNone, false);
  const NodeId begin = graph.nextId();
  Results outputs = addNodes();
  return {begin, graph.nextId(), std::move(outputs)};
}

Results emitIf(NodeImport& in, NodeId condition, const Branch& then, const Branch& otherwise) {
  const NodeId flag = asScalar(in, condition, DType::Bool, "condition");
  const Expr formula = formulaOf(in, flag);
  if (const std::optional<bool> known = formula ? in.graph().decided(formula) : std::nullopt) {
    return *known ? then() : otherwise();
  }
  const NodeId first = in.graph().nextId();
  std::vector<FlatSubgraph> branches;
  for (const Branch* branch : {&then, &otherwise}) {
    try {
      branches.push_back(recordSubgraph(in.graph(), *branch));
    } catch (const OpenRank&) {
      discardAttempt(in.graph(), first);
      throw;
    } catch (const UserError& error) {
      // A branch need not fit shapes for which it is never taken.
      discardAttempt(in.graph(), first);
      assumeCondition(in, flag, branch != &then, error.what());
      return branch != &then ? then() : otherwise();
    }
  }
  if (!agreeInRank(in, branches[0].outputs, branches[1].outputs)) {
    discardAttempt(in.graph(), first);
    return decideBranch(in, condition, formula) ? then() : otherwise();
  }
  return emitBranches(in, flag, branches);
}

Results emitBranches(NodeImport& in, NodeId condition, const std::vector<FlatSubgraph>& branches) {
  Node node = controlNode(in, kIfOp, {condition});
  for (size_t i = 0; i < branches[0].outputs.size(); ++i) {
    TensorType type = in.typeOf(branches[0].outputs[i]);
    const Shape& other = in.typeOf(branches[1].outputs[i]).shape;
    for (int d = 0; d < type.rank(); ++d) {
      if (type.shape[d] != other[d]) {
        type.shape[d] =
            defineSymbol(in, node, std::max(typicalExtent(type.shape[d]), typicalExtent(other[d])));
      }
    }
    node.control().resultTypes.push_back(std::move(type));
  }
  return emitWithResults(in, std::move(node), branches);
}

Results emitLoop(NodeImport& in, NodeId limit, NodeId condition, const Results& initial,
                 const LoopBody& body) {
  limit = asScalar(in, limit, DType::Int64, "trip count");
  Node loop = controlNode(in, kLoopOp, {limit, asScalar(in, condition, DType::Bool, "condition")});
  loop.attributes["carried"] = std::ssize(initial);
  for (NodeId id : initial) {
    loop.inputs.push_back(id);
    loop.control().resultTypes.push_back(in.typeOf(id));
  }
  const NodeId first = in.graph().nextId();
  FlatSubgraph subgraph = recordBody(in, loop.control().resultTypes, body);
  while (openChangingDimensions(in, loop, subgraph)) {
    discardAttempt(in.graph(), first);
    subgraph = recordBody(in, loop.control().resultTypes, body);
  }
  addStackedTypes(in, loop, subgraph);
  return emitWithResults(in, std::move(loop), {subgraph});
}

void discardAttempt(GraphBuilder& graph, NodeId first) {
  require(graph.nextId() - first <= kMostNodesRetried,
          "working out the shapes of its subgraphs takes more than {} nodes", kMostNodesRetried);
  discardNodesFrom(graph, first);
}

Results emitCountedLoop(NodeImport& in, const Expr& count, const Results& initial, const LoopBody& body) {
  if (count.asInteger() == 1) {
    Results results = body(in.emitScalar(0), initial);
    require(results.size() >= initial.size(), "its body has too few outputs for {} carried values",
            initial.size());
    for (size_t i = initial.size(); i < results.size(); ++i) {
      Shape shape = in.typeOf(results[i]).shape;
      shape.insert(shape.begin(), 1);
      results[i] = in.emitReshape(results[i], shape);
    }
    return results;
  }
  const NodeId always = in.emitScalar(boolean(true));
  Results results =
      emitLoop(in, in.emitScalar(count), always, initial, [&](NodeId iteration, const Results& carried) {
        Results outputs = body(iteration, carried);
        outputs.insert(outputs.begin(), always);
        return outputs;
      });
  // Where the algebra cannot tell that the count is never negative, the first dimension has another spelling.
  for (size_t i = initial.size(); i < results.size(); ++i) {
    Shape shape = in.typeOf(results[i]).shape;
    shape[0] = count;
    results[i] = in.emitReshape(results[i], shape);
  }
  return results;
}

NodeId emitElementAt(NodeImport& in, NodeId sequence, int64_t axis, NodeId position) {
  Shape shape = in.typeOf(sequence).shape;
  if (shape[axis].asInteger() == 1) {
    shape.erase(shape.begin() + axis);
    return in.emitReshape(sequence, shape);
  }
  return in.emit("Gather", {sequence, position}, {{"axis", axis}});
}

NodeId emitPositionFromEnd(NodeImport& in, NodeId iteration, const Expr& count) {
  return in.emit("Sub", {in.emitScalar(canonical(count - 1)), iteration}, {});
}

NodeId emitReversed(NodeImport& in, NodeId sequence) {
  const Expr count = in.typeOf(sequence).shape[0];
  return in.emitSlice(sequence, 0, count - 1, count, -1);
}

}  // namespace hone::onnx_import
