#include "driver/verify/verify_steps.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <unordered_set>

#include "graph/control.h"
#include "graph/storage.h"
#include "kernel/rounding.h"
#include "support/progress_part.h"

namespace hone {
namespace {

// The same values with dimension 1 moved to the end.
Tensor withChannelsLast(const Tensor& tensor) {
  const std::vector<int64_t> extents = tensor.type().extents();
  const int64_t channels = extents[1];
  const int64_t pixels = tensor.type().elementCount() / extents[0] / channels;
  const int size = byteSize(tensor.type().dtype);
  Tensor moved(tensor.type());
  for (int64_t from = 0, plane = 0; plane < extents[0] * channels; ++plane) {
    for (int64_t pixel = 0; pixel < pixels; ++pixel, ++from) {
      const int64_t to = (plane / channels * pixels + pixel) * channels + plane % channels;
      std::memcpy(moved.data() + to * size, tensor.data() + from * size, size);
    }
  }
  return moved;
}

// Compares the nodes after a pass with those that they stand for before it.
class PassJudge {
 public:
  PassJudge(const Graph& earlier, const NodeValues& before, const NodeValues& after,
            const Tolerance& tolerance)
      : earlier_(earlier), before_(before), after_(after), tolerance_(tolerance) {
    for (const NodePtr& node : earlier.nodes()) {
      for (NodeId origin : node->origins) {
        byOrigin_[origin].push_back(node->id);
      }
    }
  }

  // The difference from the nearest counterpart. Unset if the node has none.
  std::optional<Difference> judge(const Node& node) const {
    if (!after_.contains(node.id)) {
      return {};
    }
    const TensorType& type = after_.at(node.id).type();
    std::optional<Difference> least;
    const auto offer = [&](const Tensor& value) {
      const Difference difference = differenceOf(after_.at(node.id), value, tolerance_);
      if (!least || difference.mismatches < least->mismatches) {
        least = difference;
      }
    };
    for (NodeId id : counterpartsOf(node)) {
      if (!before_.contains(id)) {
        continue;
      }
      const Tensor& value = before_.at(id);
      if (value.type() == type) {
        offer(value);
      }
      if (id != node.id && isChannelsLastOf(type, value.type())) {
        offer(withChannelsLast(value));
      }
    }
    return least;
  }

 private:
  static bool isChannelsLastOf(const TensorType& last, TensorType first) {
    if (first.rank() < 3 || first.elementCount() == 0) {
      return false;
    }
    std::rotate(first.shape.begin() + 1, first.shape.begin() + 2, first.shape.end());
    return first == last;
  }

  std::vector<NodeId> counterpartsOf(const Node& node) const {
    if (earlier_.contains(node.id)) {
      return {node.id};
    }
    std::vector<NodeId> counterparts;
    // One that a pass adds takes the origins of the layer that it serves, whose values it does not hold.
    if (node.op == "Transpose" || node.op == kReshapeOp) {
      return counterparts;
    }
    for (NodeId origin : node.origins) {
      if (const auto sharing = byOrigin_.find(origin); sharing != byOrigin_.end()) {
        // A weight may rightly change, as when a scale is folded into it.
        std::ranges::copy_if(sharing->second, std::back_inserter(counterparts), [&](NodeId id) {
          return earlier_.node(id).op != kConstantOp && std::ranges::count(counterparts, id) == 0;
        });
      }
    }
    // A kernel stands for the last of its members, and would match an earlier one if it lost a step.
    if (node.op == kKernelOp) {
      std::unordered_set<NodeId> read;
      for (NodeId id : counterparts) {
        read.insert(earlier_.node(id).inputs.begin(), earlier_.node(id).inputs.end());
      }
      std::erase_if(counterparts, [&](NodeId id) { return read.contains(id); });
    }
    return counterparts;
  }

  const Graph& earlier_;
  const NodeValues& before_;
  const NodeValues& after_;
  Tolerance tolerance_;
  std::unordered_map<NodeId, std::vector<NodeId>> byOrigin_;
};

// Whether the memory plan puts a later result over the owner `stored`, by the time that `last` has run.
bool isOverwritten(const Model& model, const Storage& storage, const Node& stored, NodeId last) {
  const ArenaOffsets& offsets = model.memory.offsets;
  bool isLater = false;
  for (const NodePtr& node : model.finalGraph().nodes()) {
    const Node* other = storage.firstWrittenBy(node->id);
    if (isLater && other != nullptr && offsets.contains(other->id) && offsets.contains(stored.id) &&
        std::max(offsets.at(other->id), offsets.at(stored.id)) <
            std::min(offsets.at(other->id) + other->type.byteCount(),
                     offsets.at(stored.id) + stored.type.byteCount())) {
      return true;
    }
    if (node->id == last) {
      break;
    }
    isLater = isLater || other == &stored;
  }
  return false;
}

// A dense copy of a result that may be a strided part of a Concat, where one extent of `layout` is larger.
Tensor gather(const std::byte* data, const TensorType& type, const Shape& own, const Shape& layout) {
  const auto axis = std::ranges::mismatch(own, layout).in1 - own.begin();
  const int64_t row = TensorType{type.dtype, {type.shape.begin() + axis, type.shape.end()}}.byteCount();
  const int64_t stride = TensorType{type.dtype, {layout.begin() + axis, layout.end()}}.byteCount();
  Tensor dense(type);
  for (int64_t to = 0, bytes = type.byteCount(); to < bytes; to += row) {
    std::memcpy(dense.data() + to, data + to / row * stride, row);
  }
  return dense;
}

std::vector<const Node*> callsOf(const Graph& graph) {
  std::vector<const Node*> calls;
  forEachNodeWithin(graph, [&](const Graph&, const NodePtr& node) {
    if (isCall(*node)) {
      calls.push_back(node.get());
    }
  });
  return calls;
}

// A value may lie so near the middle of two steps that the order of a float sum decides it; the mean of four
// steps often lies just there. This gives `expected`, with each such value as the library has it.
void settleTies(const Tensor& expected, const Tensor& actual, const Tensor& tipped) {
  for (int64_t i = 0; i < expected.type().elementCount(); ++i) {
    if (std::abs(tipped.realAt(i) - actual.realAt(i)) < std::abs(expected.realAt(i) - actual.realAt(i))) {
      writeScalar(expected.data(), expected.type().dtype, i, tipped.at(i));
    }
  }
}

// For the kernels whose roundings are in doubt: their results from the library's own inputs, under the bias.
NodeValues tippedValues(const Graph& graph, std::span<const Tensor> inputs, uint64_t seed,
                        const NodeValues& found, double bias, const Progress& progress) {
  NodeValues tipped;
  const auto keepAndReplace = [&](const Node& node, const Tensor& value) {
    if (const auto actual = found.find(node.id);
        actual != found.end() && actual->second.type() == value.type()) {
      if (mayRoundEitherWay(*node.call().kernel)) {
        std::ranges::copy(value.bytes(), (tipped[node.id] = Tensor(value.type())).data());
      }
      std::ranges::copy(actual->second.bytes(), value.data());
    }
  };
  GraphRunner(inputs, seed, bias).run(graph, keepAndReplace, {progress.stop});
  return tipped;
}

// The model's node for each of the library's calls, with null for those of its other graph: a model's calls
// come first, and its fallback's last. Nothing if the library does not hold the model's kernels.
std::optional<std::vector<const Node*>> nodesOfCalls(const LibraryDescription& library, const Model& model) {
  std::vector<const Node*> calls = callsOf(model.finalGraph());
  if (!library.canBeObserved || library.calls.size() < calls.size()) {
    return std::nullopt;
  }
  // A kernel's result is read with its node's type, so each call must be of that node's kernel.
  std::unordered_map<NodeId, std::string> fingerprints;
  for (const Task& task : model.tasks) {
    const std::string fingerprint = fingerprintOf(*task.kernel);
    std::ranges::for_each(task.nodes, [&](NodeId node) { fingerprints[node] = fingerprint; });
  }
  const size_t others = library.calls.size() - calls.size();
  const size_t first = model.fallback ? 0 : others;
  if (!std::ranges::equal(std::span(library.calls).subspan(first, calls.size()), calls,
                          [&](size_t label, const Node* call) {
                            return library.kernels.at(label).fingerprint == fingerprints[call->id];
                          })) {
    return std::nullopt;
  }
  calls.insert(model.fallback ? calls.end() : calls.begin(), others, nullptr);
  return calls;
}

}  // namespace

Divergence divergenceAt(Divergence::Stage stage, const Model& model, int step, NodeId id,
                        const Difference& difference) {
  const PassStep& pass = model.steps[step];
  const Node& node = pass.graph.node(id);
  Divergence divergence{
      .stage = stage,
      .node = id,
      .step = step,
      .pass = pass.pass,
      .nodeName = node.name.empty() ? fmt::format("%{}", id) : node.name,
      .op = node.fusedOps().empty() ? node.op : fmt::format("{}", fmt::join(node.fusedOps(), "+")),
      .difference = difference};
  for (const Rewrite& rewrite : pass.rewrites) {
    if (stage == Divergence::Stage::Pass && divergence.rule.empty() &&
        std::ranges::count(rewrite.after, id) != 0) {
      divergence.rule = rewrite.rule;
    }
  }
  return divergence;
}

// The search goes back from the wrong output for as long as nodes are wrong or cannot be judged, so a node
// that a pass rightly gave other values is not blamed for a fault elsewhere.
Divergence locateInPass(const Model& model, int step, const NodeValues& before, const NodeValues& after,
                        NodeId output, const Difference& difference, const Tolerance& tolerance) {
  const Graph& graph = model.steps[step].graph;
  const PassJudge judge(model.steps[step - 1].graph, before, after, tolerance);
  std::pair first(output, difference);
  std::unordered_set<NodeId> suspects{output};
  for (auto position = graph.nodes().rbegin(); position != graph.nodes().rend(); ++position) {
    const Node& node = **position;
    if (!suspects.contains(node.id)) {
      continue;
    }
    const std::optional<Difference> verdict = node.id == output ? difference : judge.judge(node);
    if (verdict && verdict->agrees()) {
      continue;
    }
    suspects.insert(node.inputs.begin(), node.inputs.end());
    if (verdict) {
      first = {node.id, *verdict};
    }
  }
  return divergenceAt(Divergence::Stage::Pass, model, step, first.first, first.second);
}

Divergence locateInLibrary(const Model& model, Library& library, std::span<const Tensor> inputs,
                           const NodeValues& values, const Tolerance& tolerance, const Progress& progress) {
  const Graph& graph = model.finalGraph();
  const Storage storage(graph);
  const std::optional<std::vector<const Node*>> held = nodesOfCalls(library.description(), model);
  if (!held) {
    return {.stage = Divergence::Stage::OtherLibrary};
  }
  const std::vector<const Node*>& calls = *held;
  size_t checked = 0;
  Difference difference;
  const std::vector<Tensor> outputs = library.run(inputs, [&](size_t finished, std::byte* result) {
    progress.update("Checking kernels", 1);
    // A fault inside a subgraph shows at the first kernel that reads its results. Where the data decide a
    // size, every earlier result has agreed, so the size is the reference's.
    if (finished > 0 && calls[finished - 1] != nullptr && difference.agrees() &&
        graph.contains(calls[finished - 1]->id)) {
      const Node& node = *calls[finished - 1];
      const Tensor& expected = values.at(node.id);
      difference = differenceOf(gather(result, expected.type(), node.type.shape, storage.layoutOf(node.id)),
                                expected, tolerance);
      checked = finished;
    }
  });

  // Graphs are computed without the memory plan, so a fault in that shows only here.
  const int last = static_cast<int>(model.steps.size()) - 1;
  if (difference.agrees()) {
    for (size_t i = 0; i < outputs.size(); ++i) {
      const Node& stored = storage.ownerOf(graph.outputs()[i].node);
      if (isOverwritten(model, storage, stored, graph.nodes().back()->id)) {
        return divergenceAt(Divergence::Stage::Pass, model, last, stored.id,
                            differenceOf(outputs[i], values.at(graph.outputs()[i].node), tolerance));
      }
    }
    return {.stage = Divergence::Stage::Rounding};
  }
  const Node& node = *calls[checked - 1];
  const bool lostInput = std::ranges::any_of(node.inputs, [&](NodeId input) {
    return isOverwritten(model, storage, storage.ownerOf(input), node.id);
  });
  Divergence divergence = divergenceAt(lostInput ? Divergence::Stage::Pass : Divergence::Stage::Kernel, model,
                                       last, node.id, difference);
  const KernelLabel& kernel = library.description().kernels[library.description().calls[checked - 1]];
  divergence.kernel = kernel.name;
  divergence.tuned = kernel.tuned;
  return divergence;
}

std::optional<Verification> verifyEachKernel(const Model& model, Library& library,
                                             std::span<const Tensor> inputs, const Tolerance& tolerance,
                                             const Progress& progress) {
  const Graph& graph = model.finalGraph();
  const std::optional<std::vector<const Node*>> held = nodesOfCalls(library.description(), model);
  if (!held) {
    return std::nullopt;
  }
  const std::vector<const Node*>& calls = *held;
  // The reference says how large each result is. Where the data decide that, the two may part ways.
  GraphRunner runner(inputs, library.seed());
  NodeValues found = runner.valuesOf(graph, partOf(progress, 0, 0.5));
  bool sizesFollowData = false;
  std::erase_if(found, [&](const auto& entry) { return graph.node(entry.first).op != kKernelOp; });
  for (const NodePtr& node : graph.nodes()) {
    sizesFollowData |= !node->defines().empty();
    if (sizesFollowData && hasSymbols(node->type.shape)) {
      found.erase(node->id);
    }
  }
  const Storage storage(graph);
  const std::vector<Tensor> outputs = library.run(inputs, [&](size_t finished, std::byte* result) {
    const Node* call = finished > 0 ? calls[finished - 1] : nullptr;
    if (const auto entry = call != nullptr ? found.find(call->id) : found.end(); entry != found.end()) {
      entry->second = gather(result, entry->second.type(), call->type.shape, storage.layoutOf(entry->first));
    }
  });

  constexpr double kDoubt = 1e-3;  // Of a step.
  const std::array tipped{tippedValues(graph, inputs, library.seed(), found, -kDoubt, progress),
                          tippedValues(graph, inputs, library.seed(), found, kDoubt, progress)};
  Verification verification;
  std::optional<Difference> fault;
  const auto checkAndReplace = [&](const Node& node, const Tensor& expected) {
    if (const auto actual = found.find(node.id);
        actual != found.end() && actual->second.type() == expected.type() && !fault) {
      for (const NodeValues& values : tipped) {
        if (values.contains(node.id)) {
          settleTies(expected, actual->second, values.at(node.id));
        }
      }
      const Difference difference = differenceOf(actual->second, expected, {.relative = tolerance.relative});
      if (!difference.agrees()) {
        fault = difference;
        verification.divergence = divergenceAt(Divergence::Stage::Kernel, model,
                                               static_cast<int>(model.steps.size()) - 1, node.id, difference);
        const KernelLabel& kernel =
            library.description()
                .kernels[library.description().calls[std::ranges::find(calls, &node) - calls.begin()]];
        verification.divergence->kernel = kernel.name;
        verification.divergence->tuned = kernel.tuned;
      }
      std::ranges::copy(actual->second.bytes(), expected.data());
    }
  };
  for (size_t i = 0; const Tensor& expected : runner.run(graph, checkAndReplace, partOf(progress, 0.5, 1))) {
    const Tensor& actual = outputs[i++];
    verification.outputs.push_back(fault ? fault
                                   : actual.type() == expected.type()
                                       ? std::optional(differenceOf(actual, expected, tolerance))
                                       : std::nullopt);
  }
  if (!verification.agrees() && !fault) {
    verification.divergence = Divergence();
  }
  return verification;
}

}  // namespace hone
