#include "schedule/algorithms/sum_rewriter.h"

#include <fmt/core.h>

#include <algorithm>

#include "expr/traverse.h"

namespace hone {

Expr SumRewriter::magnitudeBits(const Expr& value) {
  constexpr uint32_t kMagnitude = 0x7fffffff;
  return binary(Op::BitAnd, unary(Op::ToBits, value), kMagnitude);
}

Expr SumRewriter::roundedBits(const Expr& value, DType part, int zero) {
  // Around it a float's last place is 1, so the addition does the rounding.
  constexpr double kOffset = 0x1.8p23;
  return cast(part, unary(Op::ToBits, value + real(kOffset + zero)));
}

std::vector<Stage>::iterator SumRewriter::placeOfSum() {
  return std::ranges::find(kernel_.stages, sum_.name, &Stage::name);
}

std::vector<Axis> SumRewriter::axesOf(const Expr& factor) const {
  std::vector<Axis> axes = sum_.axes;
  std::erase_if(axes, [&](const Axis& axis) { return !usesVariable(factor, axis.name); });
  return axes;
}

Expr SumRewriter::add(std::string_view part, const std::vector<Axis>& axes, Expr body, Reducer reducer,
                      const std::vector<Axis>& over) {
  const Stage stage{kernel_.freshName(fmt::format("{}_{}", sum_.name, part)), axes, std::move(body), reducer,
                    reducer != Reducer::None && over.empty() ? sum_.reduceAxes : over};
  kernel_.stages.insert(placeOfSum(), stage);
  return stage(indicesOf(axes));
}

void SumRewriter::addScaled(const Expr& value) {
  const Stage scaled{kernel_.freshName(sum_.name + "_scaled"), sum_.axes, value};
  for (Stage& reader : kernel_.stages) {
    reader.body = replaceLoads(reader.body, sum_.name, [&](const Expr& read) { return scaled(read->args); });
  }
  kernel_.stages.insert(placeOfSum() + 1, scaled);
}

}  // namespace hone
