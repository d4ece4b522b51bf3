#include <algorithm>
#include <map>

#include "expr/text.h"
#include "ops/determinant.h"

namespace hone {
namespace {

const Integers& labelsOf(const Call& call, size_t position) {
  return call.integers(position == 0 ? "left" : "right");
}

// One operand, or the product of two, summed over the labels that "result" lacks. "left" and "right" label
// the operands' dimensions; a label that repeats in one takes its diagonal, and a dimension of 1 broadcasts.
Operand defineEinsum(const Call& call) {
  requireDomain(call.inputs, Domain::Number);
  const Integers& kept = call.integers("result");
  std::map<int64_t, Axis> axisOf;
  Integers summed;
  for (size_t position = 0; position < call.inputs.size(); ++position) {
    for (size_t d = 0; d < labelsOf(call, position).size(); ++d) {
      const int64_t label = labelsOf(call, position)[d];
      const Expr& extent = call.inputs[position].type.shape[d];
      const auto [known, isNew] = axisOf.try_emplace(label, Axis{"", extent});
      Expr& common = known->second.extent;
      if (common == 1) {
        common = extent;
      } else if (extent != 1) {
        common =
            call.stages.requireEqual(common, extent,
                                     fmt::format("its equation gives one label to dimensions of {} and {}",
                                                 toText(common), toText(extent)));
      }
      if (isNew && std::ranges::count(kept, label) == 0) {
        summed.push_back(label);
      }
    }
  }
  // Named by position, so that the kernel does not depend on the equation's letters.
  const auto axesOf = [&](const Integers& labels, char stem) {
    std::vector<Axis> axes;
    for (int64_t label : labels) {
      axisOf.at(label).name = fmt::format("{}{}", stem, axes.size());
      axes.push_back(axisOf.at(label));
    }
    return axes;
  };
  const std::vector<Axis> axes = axesOf(kept, 'i');
  const std::vector<Axis> reduceAxes = axesOf(summed, 'k');

  const auto element = [&](size_t position) {
    std::vector<Axis> point;
    for (int64_t label : labelsOf(call, position)) {
      point.push_back(axisOf.at(label));
    }
    return call.inputs[position].broadcastAt(point);
  };
  return call.stages.addReduction("einsum", axes, Reducer::Sum, reduceAxes,
                                  call.inputs.size() == 1 ? element(0) : element(0) * element(1));
}

}  // namespace

std::vector<Operator> einsumOperators() {
  return {{"Einsum", Fusion::Anchor, 1, 2, defineEinsum}, {"Det", Fusion::Anchor, 1, 1, defineDeterminant}};
}

}  // namespace hone
