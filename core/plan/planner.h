#pragma once

#include <map>
#include <span>
#include <unordered_map>

#include "graph/storage.h"
#include "plan/plan.h"
#include "plan/residence.h"

// Private to plan/.
namespace hone {

// What the graph and its subgraphs share: functions, weights and memory.
class PlanBuilder {
 public:
  // What is worked out once for each kernel.
  struct KernelFacts {
    std::vector<Expr> symbols;
    std::vector<Expr> innerExtents;  // Those of its stages that some shapes could make negative.
    // By argument, of every variant. Equal ones are one object.
    std::map<const ArgumentSource*, std::shared_ptr<const Kernel>> preparations;
  };

  explicit PlanBuilder(const std::vector<LoweredVariants>& kernels);

  // What follows is of this graph and its subgraphs. Its memory comes after that of earlier graphs.
  void beginGraph(const FinalGraph& graph);

  size_t positionOf(const Node& kernel) const { return kernelOf_.at(kernel.id); }
  const LoweredVariants& variantsOf(const Node& kernel) const { return kernels_[positionOf(kernel)]; }
  const KernelFacts& factsOf(const Node& kernel);
  bool usesGpu() const { return usesGpu_; }

  // `layouts` has, for each buffer, the extents that differ from its own, with 0 for the others.
  host::Call kernelCall(const LoopProgram& lowered, const std::vector<std::vector<int64_t>>& layouts,
                        std::vector<host::Location> buffers);
  host::Call routineCall(const std::string& name);
  host::Location placeWeight(std::vector<Tensor> sources, std::shared_ptr<const Kernel> preparation = {});
  Expr newVariable();

  Plan plan;
  WeightPool weights;
  MemoryPlan memory;

 private:
  const std::vector<LoweredVariants>& kernels_;
  bool usesGpu_;
  std::map<NodeId, size_t> kernelOf_;
  std::map<size_t, KernelFacts> facts_;
  std::map<std::string, std::shared_ptr<const Kernel>> preparations_;  // By text.
  std::map<std::tuple<const LoopProgram*, std::vector<std::vector<int64_t>>, std::vector<bool>>, size_t>
      functions_;
  std::map<std::string, std::pair<size_t, size_t>> routines_;  // Function, label.
  int variables_ = 0;
};

// The steps that must come before those of an outermost graph.
void resetDrawCounts(const Graph& graph, host::Steps& steps);

// A tensor, and where it lies.
struct Placed {
  TensorType type;
  host::Location location;
};

// Writes the steps of one graph or subgraph.
class GraphPlanner {
 public:
  // `inputs` follow Graph::inputs().
  GraphPlanner(PlanBuilder& builder, const Graph& graph, std::span<const host::Location> inputs,
               host::Steps& steps);

  std::vector<Placed> outputs();

 private:
  // These three add the copies between CPU and GPU that the use needs.
  host::Location locationOf(NodeId id);
  host::Location locationOnGpu(NodeId id, int64_t bytes);
  host::Location locationToWrite(NodeId id, Side side);
  host::Location homeOf(NodeId id);
  void addGroup(const BranchGroup& group);
  void addNode(const Node& node);
  void allocateFor(const Node& writer);
  void checkExtents(std::span<const Expr> extents, const Node& node);
  void addKernel(const Node& node);
  host::Call callOf(const Node& node, const LoweredKernel& lowered);
  void addRoutine(const Node& node);
  void addReshape(const Node& node);
  void addRequire(const Node& node);
  void addDimension(const Node& node);
  void addDraw(const Node& node);
  Expr loadScalar(NodeId id);

  // In control_flow.cpp.
  void addIf(const Node& node);
  void addLoop(const Node& node);
  bool mayShare(const Node& control, size_t result, NodeId source);
  void appendCaptures(const Node& control, std::vector<host::Location>& locations);

  PlanBuilder& builder_;
  const Graph& graph_;
  const Storage storage_;
  host::Steps& steps_;
  Residence residence_;
  std::map<NodeId, host::Location> staged_;
  std::unordered_map<NodeId, std::vector<host::Location>> results_;  // Of each If and Loop.
  std::unordered_map<NodeId, host::Location> locations_;
};

}  // namespace hone
