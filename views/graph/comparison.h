#pragma once

#include <memory>
#include <span>
#include <vector>

#include "views/graph/scene.h"

namespace hone {

// Pairs of heights at which two drawings show the same thing. Both lists ascend strictly.
struct Correspondence {
  std::vector<double> before;
  std::vector<double> after;

  double toAfter(double y) const;
  double toBefore(double y) const;
};

// The graph on each side of one pass.
struct StepComparison {
  std::shared_ptr<const Scene> before;  // Null for the first step.
  std::shared_ptr<const Scene> after;
  Correspondence heights;
};

StepComparison compareStep(std::span<const PassStep> steps, int step, const std::stop_token& stop = {});

// The nodes on the other side of `step` that stand for `node`; itself, if the pass kept it.
std::vector<NodeId> counterpartsAfter(const PassStep& step, NodeId node);
std::vector<NodeId> counterpartsBefore(const PassStep& step, NodeId node);

}  // namespace hone
