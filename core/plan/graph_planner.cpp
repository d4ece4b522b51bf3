#include <algorithm>
#include <utility>

#include "expr/symbol.h"
#include "expr/traverse.h"
#include "graph/attributes.h"
#include "graph/control.h"
#include "graph/draw.h"
#include "loops/launches.h"
#include "plan/planner.h"
#include "runtime/program.h"
#include "support/arithmetic.h"
#include "support/bytes.h"
#include "support/error.h"

namespace hone {
namespace {

using namespace host;

std::string describe(const Node& node) {
  const std::string& op = node.fusedOps().empty() ? node.op : node.fusedOps()[0];
  return node.name.empty() ? fmt::format("a {} node", op) : fmt::format("the node '{}'", node.name);
}

// The extents of a strided tensor's layout that are not its own, with 0 for the others.
std::vector<int64_t> widenedExtents(const Shape& own, const Shape& layout) {
  std::vector<int64_t> extents;
  for (size_t axis = 0; own != layout && axis < own.size(); ++axis) {
    extents.push_back(own[axis] == layout[axis] ? 0 : fixedExtent(layout[axis]));
  }
  return extents;
}

Expr drawCountOf(const Node& draw) {
  return variable(fmt::format("draws {}", integerOf(draw.attributes, "stream")));
}

}  // namespace

void resetDrawCounts(const Graph& graph, Steps& steps) {
  forEachNodeWithin(graph, [&](const Graph&, const NodePtr& node) {
    if (node->op == kDrawOp) {
      steps.push_back({Set{drawCountOf(*node), 0}});
    }
  });
}

GraphPlanner::GraphPlanner(PlanBuilder& builder, const Graph& graph, std::span<const Location> inputs,
                           Steps& steps)
    : builder_(builder), graph_(graph), storage_(graph), steps_(steps), residence_(steps) {
  const std::vector<NodePtr> inputNodes = graph.inputs();
  expect(inputNodes.size() == inputs.size(), "a graph is given each of its inputs");
  for (size_t i = 0; i < inputs.size(); ++i) {
    locations_[inputNodes[i]->id] = inputs[i];
  }
  for (size_t position = 0; position < graph.nodes().size(); ++position) {
    const Node& node = *graph.nodes()[position];
    if (const auto group = builder.memory.groups.find(node.id);
        group != builder.memory.groups.end() && !builder.usesGpu()) {
      addGroup(group->second);
      position = group->second.end - 1;
    } else {
      allocateFor(node);
      addNode(node);
    }
  }
}

void GraphPlanner::addGroup(const BranchGroup& group) {
  const auto nodes = std::span(graph_.nodes()).subspan(group.begin, group.end - group.begin);
  // Several branches may write into one Concat.
  std::ranges::for_each(nodes, [&](const NodePtr& node) { allocateFor(*node); });
  // In the graph's order, which Plan::calls keeps.
  std::map<NodeId, Steps> stepsOf;
  Steps before = std::exchange(steps_, {});
  for (const NodePtr& node : nodes) {
    addNode(*node);
    stepsOf[node->id] = std::exchange(steps_, {});
  }
  steps_ = std::move(before);
  SideBySide together{group.isSmall};
  for (const std::vector<NodeId>& branch : group.branches) {
    Steps& steps = together.branches.emplace_back();
    std::ranges::for_each(branch,
                          [&](NodeId id) { std::ranges::move(stepsOf[id], std::back_inserter(steps)); });
  }
  steps_.push_back({std::move(together)});
}

std::vector<Placed> GraphPlanner::outputs() {
  std::vector<Placed> outputs;
  for (const GraphOutput& output : graph_.outputs()) {
    outputs.push_back({graph_.node(output.node).type, locationOf(output.node)});
  }
  return outputs;
}

Location GraphPlanner::locationOf(NodeId id) {
  residence_.read(storage_.ownerOf(id).id, Side::Cpu);
  return homeOf(id);
}

Location GraphPlanner::locationOnGpu(NodeId id, int64_t bytes) {
  const Node& owner = storage_.ownerOf(id);
  if (owner.op == kConstantOp || residence_.has(owner.id)) {
    residence_.read(owner.id, Side::Gpu);
    return homeOf(id);
  }
  const auto [staged, isNew] =
      staged_.try_emplace(withoutAliases(graph_, id).id, Space::Staging, 0, builder_.plan.stagingBytes);
  if (isNew) {
    builder_.plan.stagingBytes += roundUp(bytes, kCacheLineBytes);
    steps_.push_back({GpuCopy{homeOf(id), staged->second, bytes, true}});
  }
  return staged->second;
}

Location GraphPlanner::locationToWrite(NodeId id, Side side) {
  residence_.write(storage_.ownerOf(id).id, side);
  return homeOf(id);
}

Location GraphPlanner::homeOf(NodeId id) {
  const Node& node = withoutAliases(graph_, id);
  if (node.op == kConstantOp) {
    return builder_.placeWeight({node.value()});
  }
  if (node.op == kResultOp) {
    return results_.at(node.inputs[0]).at(integerOf(node.attributes, "index"));
  }
  Location location = locations_.at(storage_.ownerOf(id).id);
  location.offset = location.offset + storage_.partOffsetOf(node.id);
  if (node.op == kPartOp) {
    location.offset = location.offset + byteCountOf(node.type) * integerOf(node.attributes, "index");
  }
  return location;
}

void GraphPlanner::addNode(const Node& node) {
  if (node.op == kKernelOp) {
    addKernel(node);
  } else if (node.op == kRoutineOp) {
    addRoutine(node);
  } else if (node.op == kReshapeOp) {
    addReshape(node);
  } else if (node.op == kRequireOp) {
    addRequire(node);
  } else if (node.op == kDimensionOp) {
    addDimension(node);
  } else if (node.op == kDrawOp) {
    addDraw(node);
  } else if (node.op == kIfOp) {
    addIf(node);
  } else if (node.op == kLoopOp) {
    addLoop(node);
  } else if (node.op != kInputOp && node.op != kConstantOp && node.op != kResultOp && node.op != kConcatOp &&
             node.op != kPartOp) {
    throw InternalError("the node %{} ({}) is in no kernel", node.id, node.op);
  }
}

void GraphPlanner::allocateFor(const Node& writer) {
  if (storage_.firstWrittenBy(writer.id) == nullptr) {
    return;
  }
  const Node& owner = *storage_.firstWrittenBy(writer.id);
  const MemoryPlan& memory = builder_.memory;
  if (const auto offset = memory.offsets.find(owner.id); offset != memory.offsets.end()) {
    locations_[owner.id] = {.space = Space::Arena, .offset = offset->second};
    residence_.add(owner.id, offset->second, owner.type.byteCount());
  } else if (!isControl(owner)) {
    const int64_t slot = memory.slotsOf.at(owner.id)[0];
    locations_[owner.id] = {Space::Slot, slot};
    checkExtents(owner.type.shape, owner);
    steps_.push_back({Reserve{slot, byteCountOf(owner.type)}});
  }
}

void GraphPlanner::checkExtents(std::span<const Expr> extents, const Node& node) {
  for (const Expr& extent : extents) {
    if (!extent.asInteger() && !isSymbol(extent)) {
      steps_.push_back(
          {Check{lessEqual(0, extent),
                 {{fmt::format("the inputs are too small: {} would get a dimension of ", describe(node)),
                   extent}}}});
    }
  }
}

void GraphPlanner::addKernel(const Node& node) {
  const PlanBuilder::KernelFacts& facts = builder_.factsOf(node);
  const std::vector<Expr>& numbers = node.call().symbolValues;
  expect(numbers.size() == facts.symbols.size(), "a kernel node has a value for each symbol");
  Substitution values;
  for (size_t i = 0; i < numbers.size(); ++i) {
    values[facts.symbols[i]->name] = numbers[i];
  }
  std::vector<Expr> innerExtents;
  for (const Expr& extent : facts.innerExtents) {
    innerExtents.push_back(substitute(extent, values));
  }
  checkExtents(innerExtents, node);

  // Whichever variant runs, observers see the same call.
  const size_t position = builder_.plan.calls.size();
  builder_.plan.calls.push_back(builder_.positionOf(node));
  const LoweredVariants& variants = builder_.variantsOf(node);
  Steps choice;
  for (auto variant = variants.rbegin(); variant != variants.rend(); ++variant) {
    // Copies to and from a GPU are planned before the branch, so they must suit every side of it.
    expect(variants.size() == 1 || !runsOnGpu(variant->kernel.program), "a kernel on a GPU has one variant");
    Call call = callOf(node, variant->kernel);
    call.position = position;
    call.numbers = numbers;
    Steps taken{{std::move(call)}};
    choice = choice.empty()
                 ? std::move(taken)
                 : Steps{{Branch{substitute(variant->guard, values), std::move(taken), std::move(choice)}}};
  }
  steps_.push_back(std::move(choice.at(0)));
}

Call GraphPlanner::callOf(const Node& node, const LoweredKernel& lowered) {
  std::vector<Location> buffers;
  std::vector<std::vector<int64_t>> layouts;
  const LoopProgram& program = lowered.program;
  const Side side = runsOnGpu(program) ? Side::Gpu : Side::Cpu;
  const auto addTensor = [&](NodeId id) {
    buffers.push_back(id == node.id ? locationToWrite(id, side)
                      : side == Side::Gpu
                          ? locationOnGpu(id, program.buffers[buffers.size()].type.byteCount())
                          : locationOf(id));
    layouts.push_back(widenedExtents(graph_.node(id).type.shape, storage_.layoutOf(id)));
  };
  for (const ArgumentSource& source : lowered.arguments) {
    if (!source.preparation) {
      addTensor(node.inputs[source.parameters[0]]);
      continue;
    }
    std::vector<Tensor> constants;
    for (int parameter : source.parameters) {
      constants.push_back(graph_.node(node.inputs[parameter]).value());
    }
    buffers.push_back(
        builder_.placeWeight(std::move(constants), builder_.factsOf(node).preparations.at(&source)));
    layouts.emplace_back();
  }
  addTensor(node.id);

  Call call = builder_.kernelCall(program, layouts, std::move(buffers));
  call.resultEnd = side == Side::Gpu ? residence_.endOf(storage_.ownerOf(node.id).id) : 0;
  call.resultBytes = byteCountOf(node.type);
  return call;
}

void GraphPlanner::addRoutine(const Node& node) {
  Call call = builder_.routineCall(textOf(node.attributes, "routine"));
  std::vector<NodeId> tensors = node.inputs;
  tensors.push_back(node.id);
  for (NodeId id : tensors) {
    const TensorType& type = graph_.node(id).type;
    call.buffers.push_back(id == node.id ? locationToWrite(id, Side::Cpu) : locationOf(id));
    call.numbers.insert(call.numbers.end(), {onnxCodeOf(type.dtype), type.rank()});
    call.numbers.insert(call.numbers.end(), type.shape.begin(), type.shape.end());
  }
  call.resultBytes = byteCountOf(node.type);
  steps_.push_back({std::move(call)});
}

// Whatever the importer has required, no reader may be led past the end of a tensor.
void GraphPlanner::addReshape(const Node& node) {
  const Expr before = byteCountOf(graph_.node(node.inputs[0]).type);
  const Expr after = byteCountOf(node.type);
  checkExtents(node.type.shape, node);
  if (before != after) {
    const int size = byteSize(node.type.dtype);
    steps_.push_back({Check{equal(before, after),
                            {{fmt::format("{} cannot reshape ", describe(node)), floorDiv(before, size)},
                             {" elements into ", floorDiv(after, size)}}}});
  }
}

void GraphPlanner::addRequire(const Node& node) {
  const Expr condition = node.inputs.empty() ? std::get<Shape>(node.attributes.at("condition")).at(0)
                                             : loadScalar(node.inputs[0]);
  steps_.push_back({Check{condition, {{textOf(node.attributes, "message")}}}});
}

void GraphPlanner::addDimension(const Node& node) {
  const Expr& size = node.defines()[0];
  steps_.push_back({Transfer{size, locationOf(node.inputs[0])}});
  steps_.push_back({Check{both(lessEqual(0, size), lessEqual(size, int64_t{1} << kHoneSizeBits)),
                          {{fmt::format("{} was given a size of ", describe(node)), size},
                           {fmt::format(", and sizes are from 0 to 2^{}", int{kHoneSizeBits})}}}});
}

void GraphPlanner::addDraw(const Node& node) {
  const Expr key = builder_.newVariable();
  const Expr count = drawCountOf(node);
  steps_.push_back({Draw{key, count, integerOf(node.attributes, "stream"), ownSeedOf(node)}});
  steps_.push_back({Set{count, count + 1}});
  steps_.push_back({Transfer{key, locationToWrite(node.id, Side::Cpu), DType::Int64, true}});
}

Expr GraphPlanner::loadScalar(NodeId id) {
  const Node& node = graph_.node(id);
  expect(node.type.dtype == DType::Bool || node.type.dtype == DType::Int64, "the host reads bool and i64");
  if (node.op == kConstantOp) {
    return node.value().at(0).integer;
  }
  Expr value = builder_.newVariable();
  steps_.push_back({Transfer{value, locationOf(id), node.type.dtype}});
  return value;
}

}  // namespace hone
