#pragma once

#include <span>

#include "graph/graph.h"
#include "runtime/routines/sequences.h"

namespace hone {

// Runs the functions of Routine nodes (runtime/routines/) in this process, and holds the sequences that they
// make.
class RoutineRunner {
 public:
  RoutineRunner() = default;
  ~RoutineRunner() { hone_rt_release(store_.memory); }
  RoutineRunner(const RoutineRunner&) = delete;
  RoutineRunner& operator=(const RoutineRunner&) = delete;

  // `type` is the node's, with a value for each symbol.
  Tensor run(const Node& node, std::span<const Tensor> inputs, const TensorType& type);

 private:
  hone_store store_{};
};

}  // namespace hone
