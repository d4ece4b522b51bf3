// RNN, GRU and LSTM. The inputs of all steps go through one matrix product, and a loop does the rest.

#include <array>
#include <span>

#include "import/convert/control_flow.h"
#include "import/convert/recurrent_activations.h"

namespace hone::onnx_import {
namespace {

enum Input : uint8_t { kX, kW, kR, kBias, kLengths, kFirstState, kPeepholes = 7 };

// What the three operators share. A gate's values are a matrix of the batch by the hidden size.
class Layer {
 public:
  // Gives the next states, the hidden one first, from a step's row of the input product and the last states.
  using Step = std::function<Results(NodeId projected, const Results& states)>;

  struct Direction {
    int64_t index = 0;
    NodeId recurrence = 0;  // R
    NodeId inputBias = 0;   // Added in the input product; a cell may change it.
    NodeId recurrenceBias = 0;
    std::span<const Activation> activations;
  };

  Layer(NodeImport& in, int64_t gates, size_t states, const std::vector<std::string>& defaultActivations)
      : in_(in),
        gates_(gates),
        states_(states),
        isBatchFirst_(in.integer("layout", 0) != 0),
        clip_(in.find<double>("clip")) {
    in.ignore({"output_sequence"});  // Whether Y is wanted, before opset 7.
    const std::string direction = in.text("direction", "forward");
    require(direction == "forward" || direction == "reverse" || direction == "bidirectional",
            "the direction '{}' is unknown", direction);
    directions_ = direction == "bidirectional" ? 2 : 1;
    lastIsReversed_ = direction != "forward";
    activations_ = readActivations(in, defaultActivations, directions_);
    require(!clip_ || *clip_ > 0, "its clip must be positive");
    require(isFloat(in.type().dtype) && in.type().rank() == 3 && in.type(kR).rank() == 3,
            "X and R must be floats of 3 dimensions, not {} and {}", toText(in.type()), toText(in.type(kR)));
    x_ = batchSecond(in.input(kX));
    steps_ = in.typeOf(x_).shape[0];
    batch_ = in.typeOf(x_).shape[1];
    const std::optional<int64_t> hidden = in.find<int64_t>("hidden_size");
    hidden_ = hidden ? *hidden : constantExtent(in.type(kR).shape[2], "its hidden size");
    requireRange({hidden_}, 1, "hidden_size");
    if (in.hasInput(kLengths)) {
      lengths_ = checkedLengths();
    }
  }

  Results emit(const std::function<Step(Direction&)>& makeCell) {
    std::vector<Results> parts(1 + states_);  // Of Y and of each state, by direction.
    // The input products come first, so that the two loops are neighbours and can run side by side.
    std::array<Direction, 2> directions;
    std::array<Step, 2> steps;
    Results projected;
    for (int64_t index = 0; index < directions_; ++index) {
      steps.at(index) = makeCell(directions.at(index) = emitWeights(index));
      projected.push_back(emitInputProduct(directions.at(index)));
    }
    for (int64_t index = 0; index < directions_; ++index) {
      const Results results = emitSteps(index, steps.at(index), projected[index]);
      parts[0].push_back(in_.emitReshape(results[states_], {steps_, 1, batch_, hidden_}));
      for (size_t i = 0; i < states_; ++i) {
        const NodeId last =
            lengths_ ? where(op("Less", {in_.emitScalar(0), *lengths_}), results[i], scalar(0)) : results[i];
        parts[1 + i].push_back(in_.emitReshape(last, {1, batch_, hidden_}));
      }
    }
    const NodeId all = joined(parts[0], 1);
    Results outputs{isBatchFirst_ ? in_.emit("Transpose", {all}, {{"perm", Integers{2, 0, 1, 3}}}) : all};
    for (size_t i = 0; i < states_; ++i) {
      outputs.push_back(batchSecond(joined(parts[1 + i], 0)));
    }
    return outputs;
  }

  NodeId op(std::string_view name, std::vector<NodeId> inputs) {
    return in_.emit(name, std::move(inputs), {});
  }
  NodeId oneMinus(NodeId x) { return op("Sub", {scalar(1), x}); }
  // `count` gates' worth of an axis, from the gate `first` on.
  NodeId gate(NodeId id, int64_t first, int64_t count = 1, int64_t axis = 1) {
    return in_.emitSlice(id, axis, first * hidden_, count * hidden_);
  }
  NodeId product(NodeId rows, NodeId weights, NodeId addend) {
    const Attributes attributes{{"alpha", 1.0}, {"beta", 1.0}, {"transA", 0}, {"transB", 1}};
    // As an operand of the Gemm, a step's slice of the input product would have to be copied out first.
    return op("Add", {in_.emit("Gemm", {rows, weights}, attributes), addend});
  }
  NodeId activate(const Activation& activation, NodeId x) {
    return activation(clip_ ? in_.emit("Clip", {x}, {{"min", -*clip_}, {"max", *clip_}}) : x);
  }
  NodeId peepholes(int64_t direction) { return part(in_.input(kPeepholes), direction, {3 * hidden_}, "P"); }

 private:
  NodeId scalar(double value) { return in_.emitScalar(constant(in_.type().dtype, value)); }
  NodeId zeros(const Shape& shape) { return in_.emitFill(shape, in_.type().dtype, 0.0); }
  NodeId where(NodeId condition, NodeId then, NodeId otherwise) {
    return op("Where", {condition, then, otherwise});
  }
  NodeId joined(const Results& parts, int64_t axis) {
    return parts.size() == 1 ? parts[0] : in_.emit("Concat", parts, {{"axis", axis}});
  }
  // From the file's layout, or back to it.
  NodeId batchSecond(NodeId id) {
    return isBatchFirst_ ? in_.emit("Transpose", {id}, {{"perm", Integers{1, 0, 2}}}) : id;
  }

  // One direction's entry of a tensor that has one of the shape `shape` for each.
  NodeId part(NodeId id, int64_t direction, const Shape& shape, std::string_view role) {
    require(in_.typeOf(id).dtype == in_.type().dtype, "its {} must be {}, as X is", role,
            nameOf(in_.type().dtype));
    Shape whole = shape;
    whole.insert(whole.begin(), directions_);
    id = in_.requireShape(id, whole, role);
    return in_.emitReshape(directions_ == 1 ? id : in_.emitSlice(id, 0, direction, 1), shape);
  }

  // As an i64 column.
  NodeId checkedLengths() {
    require(isSigned(in_.type(kLengths).dtype), "its sequence_lens must be integers");
    const NodeId given = in_.requireShape(in_.input(kLengths), {batch_}, "sequence_lens");
    const NodeId lengths = in_.emit("Cast", {given}, {{"to", "i64"}});
    const NodeId isWrong =
        op("Or", {op("Less", {lengths, in_.emitScalar(0)}), op("Less", {in_.emitScalar(steps_), lengths})});
    const NodeId wrong = in_.emit("ReduceSum", {in_.emit("Cast", {isWrong}, {{"to", "i64"}})},
                                  {{"axes", Integers{0}}, {"keepdims", 0}});
    in_.requireTrue(op("Equal", {wrong, in_.emitScalar(0)}),
                    "a value in its sequence_lens is negative or above the length of X");
    return in_.emitReshape(lengths, {batch_, 1});
  }

  Direction emitWeights(int64_t index) {
    const int64_t width = gates_ * hidden_;
    const NodeId biases =
        in_.hasInput(kBias) ? part(in_.input(kBias), index, {2 * width}, "B") : zeros({2 * width});
    const size_t functions = activations_.size() / directions_;
    return {index, part(in_.input(kR), index, {width, hidden_}, "R"), gate(biases, 0, gates_, 0),
            gate(biases, gates_, gates_, 0), std::span(activations_).subspan(index * functions, functions)};
  }

  NodeId emitInputProduct(const Direction& direction) {
    const Expr features = in_.typeOf(x_).shape[2];
    const NodeId rows = in_.emitReshape(x_, {canonical(steps_ * batch_), features});
    return product(rows, part(in_.input(kW), direction.index, {gates_ * hidden_, features}, "W"),
                   direction.inputBias);
  }

  // The last states, and then the hidden state of every step.
  Results emitSteps(int64_t index, const Step& step, NodeId projected) {
    const Shape state{batch_, hidden_};
    Results initial;
    for (size_t position = kFirstState; position < kFirstState + states_; ++position) {
      require(!in_.hasInput(position) || in_.type(position).rank() == 3,
              "an initial state must have 3 dimensions");
      initial.push_back(in_.hasInput(position)
                            ? part(batchSecond(in_.input(position)), index, state, "initial state")
                            : zeros(state));
    }
    const bool isReversed = lastIsReversed_ && index == directions_ - 1;
    Results results = emitCountedLoop(in_, steps_, initial, [&](NodeId iteration, const Results& states) {
      const NodeId time = isReversed ? emitPositionFromEnd(in_, iteration, steps_) : iteration;
      Results next =
          step(steps_ == 1 ? projected
                           : in_.emit("SliceFrom", {projected, time},
                                      {{"axis", 0}, {"size", dimensionsAttribute({batch_})}, {"by_size", 1}}),
               states);
      next.push_back(next[0]);
      if (lengths_) {
        // Past its end a sequence keeps its states, and its output is 0.
        const NodeId isInside = op("Less", {time, *lengths_});
        for (size_t i = 0; i < next.size(); ++i) {
          next[i] = where(isInside, next[i], i < states_ ? states[i] : scalar(0));
        }
      }
      return next;
    });
    if (isReversed) {
      results.back() = emitReversed(in_, results.back());
    }
    return results;
  }

  NodeImport& in_;
  int64_t gates_;
  size_t states_;
  bool isBatchFirst_;
  std::optional<double> clip_;
  int64_t directions_ = 1;
  bool lastIsReversed_ = false;
  std::vector<Activation> activations_;
  NodeId x_ = 0;
  Expr steps_;
  Expr batch_;
  int64_t hidden_ = 0;
  std::optional<NodeId> lengths_;
};

void addBothBiasesToInput(Layer& layer, Layer::Direction& direction) {
  direction.inputBias = layer.op("Add", {direction.inputBias, direction.recurrenceBias});
}

Results convertRnn(NodeImport& in) {
  Layer layer(in, 1, 1, {"Tanh"});
  return layer.emit([&](Layer::Direction& direction) -> Layer::Step {
    addBothBiasesToInput(layer, direction);
    return [&](NodeId x, const Results& states) {
      return Results{
          layer.activate(direction.activations[0], layer.product(states[0], direction.recurrence, x))};
    };
  });
}

// The gates are update, reset and candidate.
Results convertGru(NodeImport& in) {
  Layer layer(in, 3, 1, {"Sigmoid", "Tanh"});
  const bool isLinearBeforeReset = in.integer("linear_before_reset", 0) != 0;
  return layer.emit([&](Layer::Direction& direction) -> Layer::Step {
    const NodeId ofGates = layer.gate(direction.recurrence, 0, 2, 0);
    const NodeId ofCandidate = layer.gate(direction.recurrence, 2, 1, 0);
    if (!isLinearBeforeReset) {
      addBothBiasesToInput(layer, direction);
    }
    return [&, ofGates, ofCandidate](NodeId x, const Results& states) {
      const NodeId h = states[0];
      const NodeId product = isLinearBeforeReset
                                 ? layer.product(h, direction.recurrence, direction.recurrenceBias)
                                 : layer.product(h, ofGates, layer.gate(x, 0, 2));
      const auto gate = [&](int64_t index) {
        const NodeId sum = layer.gate(product, index);
        return layer.activate(direction.activations[0],
                              isLinearBeforeReset ? layer.op("Add", {sum, layer.gate(x, index)}) : sum);
      };
      const NodeId update = gate(0);
      const NodeId reset = gate(1);
      const NodeId gated = layer.op("Mul", {reset, isLinearBeforeReset ? layer.gate(product, 2) : h});
      const NodeId sum = isLinearBeforeReset ? layer.op("Add", {gated, layer.gate(x, 2)})
                                             : layer.product(gated, ofCandidate, layer.gate(x, 2));
      const NodeId fresh =
          layer.op("Mul", {layer.oneMinus(update), layer.activate(direction.activations[1], sum)});
      return Results{layer.op("Add", {fresh, layer.op("Mul", {update, h})})};
    };
  });
}

// The gates are input, output, forget and candidate; the first three may have peepholes.
Results convertLstm(NodeImport& in) {
  Layer layer(in, 4, 2, {"Sigmoid", "Tanh", "Tanh"});
  const bool isCoupled = in.integer("input_forget", 0) != 0;
  return layer.emit([&](Layer::Direction& direction) -> Layer::Step {
    addBothBiasesToInput(layer, direction);
    Results peepholes;
    for (int64_t index = 0; index < 3 && in.hasInput(kPeepholes); ++index) {
      peepholes.push_back(layer.gate(layer.peepholes(direction.index), index, 1, 0));
    }
    return [&, peepholes](NodeId x, const Results& states) {
      const NodeId sums = layer.product(states[0], direction.recurrence, x);
      const auto gate = [&](int64_t index, NodeId cell) {
        const NodeId sum = layer.gate(sums, index);
        return layer.activate(
            direction.activations[0],
            peepholes.empty() ? sum : layer.op("Add", {sum, layer.op("Mul", {peepholes[index], cell})}));
      };
      const NodeId input = gate(0, states[1]);
      const NodeId forget = isCoupled ? layer.oneMinus(input) : gate(2, states[1]);
      const NodeId candidate = layer.activate(direction.activations[1], layer.gate(sums, 3));
      const NodeId cell =
          layer.op("Add", {layer.op("Mul", {forget, states[1]}), layer.op("Mul", {input, candidate})});
      return Results{layer.op("Mul", {gate(1, cell), direction.activations[2](cell)}), cell};
    };
  });
}

}  // namespace

std::vector<Converter> recurrentConverters() {
  return {{"RNN", 6, convertRnn}, {"GRU", 6, convertGru}, {"LSTM", 8, convertLstm}};
}

}  // namespace hone::onnx_import
