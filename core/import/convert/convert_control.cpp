// If, Loop and Scan.

#include <algorithm>
#include <limits>

#include "import/convert/import_nodes.h"
#include "import/convert/sequence.h"
#include "import/convert/sequence_flow.h"

namespace hone::onnx_import {
namespace {

Results inputsFrom(NodeImport& in, size_t first, NodeId (NodeImport::*read)(size_t) = &NodeImport::input) {
  Results inputs;
  for (size_t position = first; position < in.inputCount(); ++position) {
    inputs.push_back((in.*read)(position));
  }
  return inputs;
}

Results convertIf(NodeImport& in) {
  const ModelFile& then = in.subgraph("then_branch");
  const ModelFile& otherwise = in.subgraph("else_branch");
  return emitIfOfValues(
      in, in.input(0), [&] { return importSubgraph(in.graph(), then); },
      [&] { return importSubgraph(in.graph(), otherwise); });
}

Results convertLoop(NodeImport& in) {
  const ModelFile& body = in.subgraph("body");
  require(in.hasInput(0) || in.hasInput(1),
          "it has neither a trip count nor a condition, so it would never end");
  require(body.inputs.size() >= 2 && !body.outputs.empty(), "its body lacks the iteration or the condition");
  const NodeId always = in.emitScalar(boolean(true));
  const NodeId limit = in.hasInput(0) ? in.input(0) : in.emitScalar(std::numeric_limits<int64_t>::max());
  // Some exporters declare the body's two scalars as vectors of one element.
  const auto asDeclared = [&](NodeId scalar, const FileInput& input) {
    return input.shape && input.shape->size() == 1 ? in.emitReshape(scalar, {1}) : scalar;
  };
  return emitLoopOfValues(
      in, limit, in.hasInput(1) ? in.input(1) : always, inputsFrom(in, 2, &NodeImport::anyInput),
      [&](NodeId iteration, Results inputs) {
        inputs.insert(inputs.begin(),
                      {asDeclared(iteration, body.inputs[0]), asDeclared(always, body.inputs[1])});
        Results outputs = importSubgraph(in.graph(), body, inputs);
        if (!in.hasInput(1)) {
          outputs[0] = always;  // ONNX ignores the body's condition in a loop that has none.
        }
        return outputs;
      });
}

// One entry for each of `count` tensors; 0 if the attribute is missing.
Integers listOf(NodeImport& in, const std::string& name, size_t count) {
  Integers list = in.find<Integers>(name).value_or(Integers(count, 0));
  require(list.size() == count, "'{}' has {} entries for {} tensors", name, list.size(), count);
  return list;
}

// The last of `operands`, one for each of `axes`, are scanned. The results are stacked along their first
// axis.
Results emitScan(NodeImport& in, const Results& operands, Integers axes, const Integers& directions) {
  const size_t states = operands.size() - axes.size();
  Expr count;
  for (size_t i = 0; i < axes.size(); ++i) {
    const TensorType type = in.typeOf(operands[states + i]);
    axes[i] = normalizeAxis(axes[i], type.rank());
    count = count ? count : type.shape[axes[i]];
    in.requireThat(equal(count, type.shape[axes[i]]), "its scan inputs differ in length");
  }
  const Results initial(operands.begin(), operands.begin() + static_cast<ptrdiff_t>(states));
  return emitCountedLoop(in, count, initial, [&](NodeId iteration, Results inputs) {
    for (size_t i = 0; i < axes.size(); ++i) {
      const NodeId position = directions[i] == 0 ? iteration : emitPositionFromEnd(in, iteration, count);
      inputs.push_back(emitElementAt(in, operands[states + i], axes[i], position));
    }
    const ModelFile& body = in.subgraph("body");
    Results outputs = importSubgraph(in.graph(), body, inputs);
    for (size_t i = 0; i < outputs.size(); ++i) {
      requireTensor(in.graph().node(outputs[i]), body.outputs[i]);
    }
    return outputs;
  });
}

// In opset 8 every tensor has a batch in front, and each of its entries is scanned alone.
Results emitBatchedScan(NodeImport& in, const Results& operands, size_t scanned) {
  require(!in.hasInput(0), "sequence_lens is not supported. Export the model at opset 9 or later");
  const Integers directions = listOf(in, "directions", scanned);
  Expr batch;
  for (NodeId id : operands) {
    require(in.typeOf(id).rank() > 0, "an input has no batch dimension");
    batch = batch ? batch : in.typeOf(id).shape[0];
    in.requireThat(equal(batch, in.typeOf(id).shape[0]), "its inputs differ in their batch size");
  }
  return emitCountedLoop(in, batch, {}, [&](NodeId entry, const Results&) {
    Results entries;
    for (NodeId id : operands) {
      entries.push_back(emitElementAt(in, id, 0, entry));
    }
    return emitScan(in, entries, Integers(scanned, 0), directions);
  });
}

Results convertScan(NodeImport& in) {
  const Results operands = inputsFrom(in, in.opset() < 9 ? 1 : 0);
  const int64_t scanned = required(in.find<int64_t>("num_scan_inputs"), "num_scan_inputs");
  require(scanned >= 1 && scanned <= std::ssize(operands), "num_scan_inputs is {}, but it has {} inputs",
          scanned, operands.size());
  if (in.opset() < 9) {
    return emitBatchedScan(in, operands, scanned);
  }
  Results results = emitScan(in, operands, listOf(in, "scan_input_axes", scanned),
                             listOf(in, "scan_input_directions", scanned));

  const size_t states = operands.size() - scanned;
  const Integers axes = listOf(in, "scan_output_axes", results.size() - states);
  const Integers directions = listOf(in, "scan_output_directions", axes.size());
  for (size_t i = 0; i < axes.size(); ++i) {
    NodeId& result = results[states + i];
    result = directions[i] == 0 ? result : emitReversed(in, result);
    Integers order = allAxes(in.typeOf(result).rank());
    if (const int64_t axis = normalizeAxis(axes[i], std::ssize(order)); axis > 0) {
      std::rotate(order.begin(), order.begin() + 1, order.begin() + axis + 1);
      result = in.emit("Transpose", {result}, {{"perm", order}});
    }
  }
  return results;
}

}  // namespace

std::vector<Converter> controlConverters() {
  return {{"If", 1, convertIf}, {"Loop", kAnyCount, convertLoop}, {"Scan", kAnyCount, convertScan}};
}

}  // namespace hone::onnx_import
