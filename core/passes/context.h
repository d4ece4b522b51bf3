#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "graph/graph.h"
#include "passes/quantization/plan.h"

namespace hone {

// A place in a graph at which a pass has a choice.
struct Site {
  // Such as "tail:Conv+Relu:5c1f0e6a9d3b7c42". It comes from the nodes' operators, wiring and types, and
  // holds no id, no name and no number that training sets. So equal layers have one name, in any model.
  std::string name;
  std::vector<NodeId> nodes;  // Of the graph that the pass was given.
  std::set<NodeId> origins;   // Theirs.
};

using ChoiceOverrides = std::map<std::string, std::string>;  // The answer, by the site's name.

// A question that a pass asked, where every answer gives the same results and only speed differs.
struct GraphChoice {
  Site site;
  std::vector<std::string> alternatives;
  std::string byDefault;
  std::string answer;

  // An override counts only if it is one of the alternatives.
  const std::string& answerUnder(const ChoiceOverrides& overrides) const;
};

// What a pass is given beside the graph.
class PassContext {
 public:
  explicit PassContext(ChoiceOverrides overrides = {}, QuantizationPlan quantization = {})
      : overrides_(std::move(overrides)), quantization_(std::move(quantization)) {}

  // Returns the site's override if that is one of the alternatives, and else the default.
  std::string choose(Site site, std::vector<std::string> alternatives, std::string_view byDefault);
  // The same between two alternatives. Returns whether the first is chosen.
  bool choosesFirst(Site site, const char* first, const char* second, bool isFirstByDefault);

  const std::vector<GraphChoice>& choices() const {
    return choices_;
  }  // In the order in which they were asked.
  const QuantizationPlan& quantization() const { return quantization_; }

 private:
  ChoiceOverrides overrides_;
  QuantizationPlan quantization_;
  std::vector<GraphChoice> choices_;
};

}  // namespace hone
