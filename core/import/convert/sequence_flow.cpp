#include "import/convert/sequence_flow.h"

#include <algorithm>
#include <array>

#include "expr/traverse.h"
#include "import/convert/sequence.h"

namespace hone::onnx_import {
namespace {

using Sequences = std::vector<std::optional<Sequence>>;  // Unset for a tensor.

using Symbols = std::unordered_set<Expr, ExprHash>;
Symbols symbolsDefinedFrom(GraphBuilder& graph, NodeId id) {
  Symbols symbols;
  for (; id < graph.nextId(); ++id) {
    symbols.insert(graph.node(id).defines().begin(), graph.node(id).defines().end());
  }
  return symbols;
}

Sequences sequencesOf(NodeImport& in, std::span<const NodeId> values) {
  Sequences sequences;
  for (NodeId id : values) {
    sequences.push_back(sequenceOf(in.graph().node(id)));
  }
  return sequences;
}

// Notes on each handle among `values` what is known of its sequence.
Results withNotes(NodeImport& in, Results values, Sequences known) {
  for (size_t i = 0; i < known.size(); ++i) {
    if (known[i]) {
      known[i]->handle = values[i];
      values[i] = emitSequence(in, *known[i]);
    }
  }
  return values;
}

// What holds of a value that may be either's, outside the nodes from `first` on. Sizes that those nodes
// define mean nothing there, or in another iteration.
Sequences eitherOf(NodeImport& in, const Sequences& some, const Sequences& others, NodeId first) {
  std::optional<Symbols> inner;
  const auto isInner = [&](const Expr& size) {
    inner = inner ? std::move(inner) : symbolsDefinedFrom(in.graph(), first);
    return anyNode(size, [&](const Expr& part) { return inner->contains(part); });
  };
  Sequences result(some.size());
  for (size_t i = 0; i < some.size(); ++i) {
    const std::optional<Sequence>& a = some[i];
    const std::optional<Sequence>& b = others[i];
    require(a.has_value() == b.has_value() && (!a || a->isOptional == b->isOptional),
            "its value {} must be always a tensor, always a sequence or always an optional tensor", i);
    if (a) {
      const bool keepsLength = a->length && b->length && a->length == b->length && !isInner(a->length);
      result[i] = {.common = merged(a->common, b->common),
                   .length = keepsLength ? a->length : Expr(),
                   .isOptional = a->isOptional};
      std::ranges::replace_if(result[i]->common.type.shape, isInner, CommonType::kVaries);
    }
  }
  return result;
}

bool tellsSame(const std::optional<Sequence>& a, const std::optional<Sequence>& b) {
  return !a || (a->common == b->common && static_cast<bool>(a->length) == static_cast<bool>(b->length));
}

// What a body's first conversion assumes. It keeps the length of an empty sequence, so that a branch which
// reads the last tensor, if there is one, is not converted while nothing is known of that tensor.
Sequences firstAssumption(Sequences initial) {
  for (std::optional<Sequence>& sequence : initial) {
    if (sequence) {
      sequence->tensors.reset();
      sequence->length = sequence->common.kind == CommonType::Kind::NoTensors ? sequence->length : Expr();
    }
  }
  return initial;
}

}  // namespace

Results emitIfOfValues(NodeImport& in, NodeId condition, const Branch& then, const Branch& otherwise) {
  const NodeId first = in.graph().nextId();
  std::array<Results, 2> outputs;
  Results results =
      emitIf(in, condition, [&] { return outputs[0] = then(); }, [&] { return outputs[1] = otherwise(); });
  if (std::ranges::count(outputs, results) != 0) {
    return results;  // Only that branch is compiled.
  }
  return withNotes(in, results,
                   eitherOf(in, sequencesOf(in, outputs[0]), sequencesOf(in, outputs[1]), first));
}

// The body is converted again until what it assumes of its sequences holds for those that it yields.
Results emitLoopOfValues(NodeImport& in, NodeId limit, NodeId condition, const Results& initial,
                         const LoopBody& body) {
  Sequences assumed = firstAssumption(sequencesOf(in, initial));
  Sequences yielded;
  const auto bodyOfHandles = [&](NodeId iteration, const Results& carried) {
    Results outputs = body(iteration, withNotes(in, carried, assumed));
    yielded.clear();
    for (size_t i = 0; i < outputs.size(); ++i) {
      if (i == 0 || i > carried.size()) {
        requireTensor(in.graph().node(outputs[i]), in.graph().node(outputs[i]).name);
        continue;
      }
      if (assumed[i - 1] && assumed[i - 1]->isOptional && !isSequence(in.graph().node(outputs[i]))) {
        outputs[i] = emitSequence(in, optionalOf(in, outputs[i]));
      }
      yielded.push_back(sequenceOf(in.graph().node(outputs[i])));
    }
    return outputs;
  };
  while (true) {
    const NodeId first = in.graph().nextId();
    const Results results = emitLoop(in, limit, condition, initial, bodyOfHandles);
    Sequences found = eitherOf(in, assumed, yielded, first);
    if (std::ranges::equal(assumed, found, tellsSame)) {
      return withNotes(in, results, assumed);
    }
    discardAttempt(in.graph(), first);
    assumed = std::move(found);
  }
}

}  // namespace hone::onnx_import
