#include "ops/stage_builder.h"

#include <algorithm>
#include <ranges>
#include <unordered_set>

#include "expr/text.h"
#include "support/error.h"

namespace hone {

void checkExtents(const Integers& extents) {
  if (std::ssize(extents) > kMaxRank) {
    throw UserError("a tensor has {} dimensions, and the limit is {}", extents.size(), kMaxRank);
  }
  int64_t room = kMaxElements;
  for (int64_t extent : extents) {
    if (extent < 0) {
      throw UserError("the shape {} has a negative dimension", toText(shapeOf(extents)));
    }
    room /= std::max<int64_t>(extent, 1);
  }
  if (room == 0) {
    throw UserError("the shape {} is past the limit of {} elements a tensor", toText(shapeOf(extents)),
                    kMaxElements);
  }
}

Expr Operand::broadcastAt(const std::vector<Axis>& axes) const {
  std::vector<Expr> indices;
  for (size_t d = 0; d < type.shape.size(); ++d) {
    const Axis& axis = axes[axes.size() - type.shape.size() + d];
    indices.push_back(axis.extent == type.shape[d] ? axis.index() : Expr(0));
  }
  return (*this)(std::move(indices));
}

Shape broadcastShapes(const Shape& a, const Shape& b) {
  Shape result = a.size() >= b.size() ? a : b;
  const Shape& shorter = a.size() >= b.size() ? b : a;
  for (size_t d = 0; d < shorter.size(); ++d) {
    Expr& extent = result[result.size() - shorter.size() + d];
    if (extent.asInteger() == 1) {
      extent = shorter[d];
    } else if (shorter[d].asInteger() != 1 && shorter[d] != extent) {
      throw UserError("the shapes {} and {} do not broadcast", toText(a), toText(b));
    }
  }
  return result;
}

std::vector<Axis> plainAxes(const Shape& shape) {
  constexpr std::string_view kNames = "ijklmnabdefg";
  static_assert(kNames.size() == kMaxRank);
  checkExtents(fixedExtents(shape));
  std::vector<Axis> axes;
  for (size_t d = 0; d < shape.size(); ++d) {
    axes.push_back({std::string(1, kNames[d]), shape[d]});
  }
  return axes;
}

Operand StageBuilder::addParameter(TensorType type, bool isWeight) {
  const std::string name = isWeight ? fmt::format("w{}", weightCount_++) : fmt::format("in{}", inputCount_++);
  kernel_.parameters.push_back({name, type, isWeight});
  return {name, std::move(type)};
}

Operand StageBuilder::add(const std::string& stem, std::vector<Axis> axes, Expr body) {
  return append({.name = kernel_.freshName(stem), .axes = std::move(axes), .body = std::move(body)});
}

Operand StageBuilder::addReduction(const std::string& stem, std::vector<Axis> axes, Reducer reducer,
                                   std::vector<Axis> reduceAxes, Expr body) {
  if (std::ranges::any_of(reduceAxes, [](const Axis& axis) { return axis.extent.asInteger() == 0; })) {
    return add(stem, std::move(axes), identityOf(reducer, body->type));
  }
  const Reducer needed = reduceAxes.empty() ? Reducer::None : reducer;
  return append({kernel_.freshName(stem), std::move(axes), std::move(body), needed, std::move(reduceAxes)});
}

std::vector<Axis> StageBuilder::axesFor(const Shape& shape) const {
  for (const Stage& stage : std::views::reverse(kernel_.stages)) {
    if (std::ranges::equal(stage.axes, shape, {}, &Axis::extent)) {
      return stage.axes;
    }
  }
  return plainAxes(shape);
}

Kernel StageBuilder::finish() && {
  std::unordered_set<std::string> needed{kernel_.output().name};
  for (const Stage& stage : std::views::reverse(kernel_.stages)) {
    if (needed.contains(stage.name)) {
      for (const Expr& read : loadsOf(stage.body)) {
        needed.insert(read->name);
      }
    }
  }
  const auto isUnused = [&](const auto& tensor) { return !needed.contains(tensor.name); };
  std::erase_if(kernel_.stages, isUnused);
  std::erase_if(kernel_.parameters, isUnused);
  return std::move(kernel_);
}

Operand StageBuilder::append(Stage stage) {
  Operand result{stage.name, stage.type()};
  checkExtents(result.type.extents());
  if (result.type.elementCount() == 0) {
    stage = {.name = stage.name, .axes = stage.axes, .body = constant(result.dtype(), Scalar{})};
  }
  kernel_.stages.push_back(std::move(stage));
  return result;
}

}  // namespace hone
