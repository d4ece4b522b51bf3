#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "import/model/model_inputs.h"
#include "ops/symbolic_value.h"

namespace hone::onnx_import {

using Initializers = std::unordered_map<std::string, LazyTensor>;

// The imported graph as it grows, what the file's tensor names mean in it, and what is known of its values
// and open dimensions.
class GraphBuilder {
 public:
  // What the attempts of buildGraph share.
  struct Memory {
    InputDimensions inputs;
    std::unordered_map<std::string, Tensor> weights;
    std::unordered_set<std::string> warned;  // Nodes, by label.
    // Whether open dimensions that meet in broadcasting may be taken to be equal, where that is faster.
    bool mayAssume = true;
    bool hasAssumed = false;  // In any attempt.
  };

  GraphBuilder(const ModelFile& file, std::shared_ptr<Memory> memory);  // Adds and binds the inputs.

  // Gives `node` its id and origin and, if it is an operator, its type. What the operator needs of open
  // dimensions is checked by Require nodes before it, and its operands may be reshaped or expanded to fit.
  NodeId add(Node node);
  NodeId addConstant(std::string name, Tensor value);
  NodeId addValues(const SymbolicValue& values, const TensorType& type);
  NodeId addReshape(NodeId id, const Shape& shape);  // `id` itself if it has that shape.
  const Node& node(NodeId id) const { return graph_.node(id); }
  NodeId nextId() const { return graph_.nextId(); }

  void bind(const std::string& tensor, NodeId id);
  std::optional<NodeId> find(const std::string& tensor) const;  // In the innermost scope.
  NodeId resolve(const std::string& tensor);  // An initializer becomes a node on its first use.
  // Names bound in a scope hide outer ones, and go with it. So does what was checked or read at run time in
  // it, unless it is sure to run whenever the enclosing scope does.
  void enterScope(const Initializers& initializers, bool alwaysRuns = false);
  void leaveScope();
  // Says that the new innermost scope runs just where a condition on symbols is as given.
  void enterCase(const Expr& condition, bool holds);

  // The nodes of the file that are being converted, outermost first. They name new nodes and messages.
  void enterNode(const FileNode& node) { current_.push_back(&node); }
  void leaveNode() { current_.pop_back(); }

  // Whether its value follows from constants and fixed dimensions alone.
  bool isKnown(NodeId id) const { return known_.contains(id); }
  // The value of a known node. The nodes that compute it stay in the graph, for the passes to remove.
  // Here and below, float16 is worked out and given as float32, as it is in a run.
  Tensor valueOf(NodeId id);
  // The elements of a small tensor, in its type, if they all follow from constants and dimensions.
  std::optional<SymbolicValue> symbolicValue(NodeId id);

  // The elements of a small tensor of integers, as canonical dimensions. Those that depend on the inputs'
  // values are read at run time, clamped to +-kMaxDimension; `typical` is what to tune for, where it reaches.
  Shape integersIn(NodeId id, const Integers& typical = {});
  Shape sizesIn(NodeId id, std::string_view role, const Integers& typical = {});  // None may be negative.

  int symbolCount() const { return symbolCount_; }
  bool isTypicalGiven(const Expr& size) const { return memory_->inputs.isTypicalGiven(size); }
  Expr newSymbol(int64_t typical) { return symbol(symbolCount_++, typical); }
  // A symbol for the value that an i64 scalar has at run time.
  Expr addDimension(NodeId scalar, int64_t typical);
  // A size that is cheap to carry through the graph: `size` itself, or a new symbol if it is long or is no
  // index arithmetic. `typical` serves where guesses at run-time values would make it empty.
  Expr shortened(const Expr& size, int64_t typical);
  Expr named(const Expr& size, int64_t typical = 1);  // The same, however short it is.

  // Throws UserError if the condition is false at compile time; else the run fails where it is.
  void requireThat(const Expr& holds, std::string_view reason);
  void requireTrue(NodeId boolScalar, std::string_view reason);
  // For what a run checks in some other way: the guessed sizes will meet it, if they can.
  void guessSoThat(const Expr& holds) { memory_->inputs.noteRequirement({holds}, false); }
  // These two take a canonical condition on symbols, which the first decides from there on.
  void requireCase(const Expr& condition, bool holds, std::string_view reason);
  std::optional<bool> decided(const Expr& condition) const;
  void warn(std::string_view text);  // Of the current node, and only once.

  // Makes open dimensions that meet in broadcasting the same, leaving out the last `skipped` of each operand.
  void alignOperands(std::span<NodeId> operands, size_t skipped = 0);
  // The result of broadcasting two dimensions; each of them is then that, or 1, or the run has failed.
  Expr broadcastDimension(const Expr& preferred, const Expr& other, std::string_view reason);

  // Whether some dimension may be 1 that would have been taken to equal another, had that been allowed.
  // Whether it has made an assumption, or has done without one that it could have made.
  bool hasMetAssumption() const { return hasMetAssumption_; }

  std::map<std::string, std::string> dimensionNames() const { return memory_->inputs.names(); }
  Graph finish() &&;

 private:
  struct Scope {
    const Initializers* initializers = nullptr;
    bool alwaysRuns = true;
    bool isCase = false;
    std::unordered_map<std::string, NodeId> bindings;
  };
  // What holds from some point on, as far as the end of the scope that may not run.
  struct Facts {
    std::unordered_set<Expr, ExprHash> required;
    std::map<std::pair<NodeId, int64_t>, Expr> readElements;
    std::unordered_map<Expr, Expr, ExprHash> shortNames;
    // For a size, those that are either the same or 1.
    std::unordered_multimap<Expr, Expr, ExprHash> stretchedTo;
    bool isTypical = true;  // False in a case that the typical sizes never reach.
  };

  NodeId append(Node node);
  NodeId addOperator(std::string_view op, std::vector<NodeId> inputs, Attributes attributes = {});
  NodeId addRetyped(NodeId id, const Shape& shape);
  void fitOperands(Node& node);
  const SymbolicValue& partialValue(NodeId id);
  Shape elementsOf(NodeId id, const Integers& typical, std::optional<std::string_view> roleOfSizes);
  Expr readElement(NodeId id, int64_t position, int64_t typical, std::optional<std::string_view> roleOfSizes);
  bool isRequired(const Expr& condition) const;
  bool isTypicalCase() const;

  // In graph_builder_broadcasting.cpp.
  bool feedsHeavyWork();
  bool followsFromInputShapes(const Expr& size) const;
  bool isWorthStretching(const Expr& dimension, const Expr& other);
  bool mayBeOneAlone(const Expr& dimension, const Expr& other) const;
  bool assumes();  // Notes that an assumption would help here, and returns whether it is made.
  bool mayStretch(const Expr& dimension, const Expr& other);
  bool yields(const Expr& dimension, const Expr& whole) const;
  Expr jointOf(const Expr& a, const Expr& b);

  std::string label() const { return current_.empty() ? "" : current_.back()->label(); }
  std::string failureMessage(std::string_view reason) const;
  NodeLookup lookup() const { return std::bind_front(&Graph::node, &graph_); }
  const Node& computed(NodeId id);  // The node as it is evaluated.
  NodeLookup computedLookup() { return std::bind_front(&GraphBuilder::computed, this); }

  const ModelFile& file_;
  std::shared_ptr<Memory> memory_;
  Graph graph_;
  std::vector<Scope> scopes_;
  std::vector<Facts> facts_;
  std::vector<const FileNode*> current_;
  int symbolCount_ = 0;
  std::unordered_set<NodeId> known_;
  std::unordered_set<NodeId> fromSymbols_;  // Small tensors that follow from constants and open dimensions.
  std::unordered_map<NodeId, Node> widenedNodes_;
  std::unordered_map<NodeId, Tensor> values_;
  std::unordered_map<NodeId, SymbolicValue> symbolicValues_;
  std::optional<std::unordered_set<std::string>> beforeHeavyWork_;  // Tensors of the file.
  std::unordered_set<Expr, ExprHash> joints_;  // Symbols for the results of broadcasting.
  bool hasMetAssumption_ = false;
};

// Calls `addNodes` with a builder that has the inputs. Where that shows open dimensions to be one, or the
// typical shapes not to fit, it starts again with better inputs. Returns the last builder.
std::unique_ptr<GraphBuilder> buildGraph(const ModelFile& file,
                                         const std::shared_ptr<GraphBuilder::Memory>& memory,
                                         const std::function<void(GraphBuilder&)>& addNodes);

}  // namespace hone::onnx_import
