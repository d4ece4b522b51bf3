#include "ops/stage_builder.h"

#include <algorithm>
#include <ranges>
#include <unordered_set>

#include "expr/sizes.h"
#include "expr/text.h"
#include "kernel/loads.h"
#include "support/error.h"

namespace hone {

namespace {

// Counts of bytes and of operations must not overflow.
constexpr int64_t kMaxComputedElements = int64_t{1} << 48;

void checkExtentsWithin(const Integers& extents, int64_t mostElements, std::string_view kind) {
  if (std::ssize(extents) > kMaxRank) {
    throw UserError("a tensor has {} dimensions, and the limit is {}", extents.size(), kMaxRank);
  }
  int64_t room = mostElements;
  for (int64_t extent : extents) {
    if (extent < 0) {
      throw UserError("the shape {} has a negative dimension", toText(shapeOf(extents)));
    }
    if (extent > kMaxElements) {
      throw UserError("the shape {} is past the limit of {} elements along a dimension",
                      toText(shapeOf(extents)), kMaxElements);
    }
    room /= std::max<int64_t>(extent, 1);
  }
  if (room == 0) {
    throw UserError("the shape {} is past the limit of {} elements in {}", toText(shapeOf(extents)),
                    mostElements, kind);
  }
}

Integers constantPartOf(const Shape& shape) {
  Integers extents;
  for (const Expr& dimension : shape) {
    extents.push_back(dimension.asInteger().value_or(1));
  }
  return extents;
}

}  // namespace

void checkExtents(const Integers& extents) { checkExtentsWithin(extents, kMaxElements, "a stored tensor"); }

void checkStoredShape(const Shape& shape) { checkExtents(constantPartOf(shape)); }

void checkShape(const Shape& shape) {
  checkExtentsWithin(constantPartOf(shape), kMaxComputedElements, "any tensor");
}

Expr Operand::broadcastAt(const std::vector<Axis>& axes) const {
  std::vector<Expr> indices;
  for (size_t d = 0; d < type.shape.size(); ++d) {
    const Axis& axis = axes[axes.size() - type.shape.size() + d];
    indices.push_back(type.shape[d].asInteger() == 1 && axis.extent != type.shape[d] ? Expr(0)
                                                                                     : axis.index());
  }
  return (*this)(std::move(indices));
}

Shape broadcastShapes(const Shape& a, const Shape& b) {
  StageBuilder stages;
  Shape result = stages.broadcast(a, b);
  if (!stages.conditions().empty()) {
    throw UserError(
        "only the run can tell whether the shapes {} and {} broadcast. Fix them with --input-shapes",
        toText(a), toText(b));
  }
  return result;
}

std::vector<Axis> plainAxes(const Shape& shape) {
  constexpr std::string_view kNames = "ijklmnabdefg";
  static_assert(kNames.size() == kMaxRank);
  checkShape(shape);
  std::vector<Axis> axes;
  for (size_t d = 0; d < shape.size(); ++d) {
    axes.push_back({std::string(1, kNames[d]), canonical(shape[d])});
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

Operand StageBuilder::addUpdated(const std::string& stem, std::vector<Axis> axes, Expr body,
                                 const std::function<Update(const Operand& self)>& update) {
  Operand self = add(stem, std::move(axes), std::move(body));
  Update stores = update(self);
  expect(kernel_.output().name == self.name, "an update adds no stages");
  for (Axis& axis : stores.axes) {
    axis.extent = canonical(axis.extent);
  }
  const auto isEmpty = [](const Axis& axis) { return axis.extent.asInteger() == 0; };
  if (!hasNoElements(self.type.shape) && std::ranges::none_of(stores.axes, isEmpty)) {
    kernel_.stages.back().update = std::move(stores);
  }
  return self;
}

void StageBuilder::requireThat(const Expr& holds, std::string_view reason) {
  const Expr condition = canonical(holds);
  if (condition.asInteger() == 0) {
    throw UserError("{}", reason);
  }
  if (condition.asInteger() != 1) {
    conditions_.push_back({condition, std::string(reason)});
  }
}

Expr StageBuilder::requireEqual(const Expr& a, const Expr& b, std::string_view reason) {
  Shape pair = canonical(Shape{a, b});
  if (pair[0] == pair[1]) {
    return pair[0];
  }
  const Expr condition = canonical(equal(a, b));
  if (condition.asInteger() == 0) {
    throw UserError("{}", reason);
  }
  if (isSimpler(pair[0], pair[1])) {
    std::swap(pair[0], pair[1]);
  }
  conditions_.push_back({condition, std::string(reason), pair});
  return pair[1];
}

Shape StageBuilder::requireEqual(const Shape& a, const Shape& b, std::string_view reason) {
  requireThat(boolean(a.size() == b.size()), reason);
  Shape result;
  for (size_t d = 0; d < a.size(); ++d) {
    result.push_back(requireEqual(a[d], b[d], reason));
  }
  return result;
}

Shape StageBuilder::broadcast(const Shape& a, const Shape& b) {
  Shape result = a.size() >= b.size() ? a : b;
  const Shape& shorter = a.size() >= b.size() ? b : a;
  for (size_t d = 0; d < shorter.size(); ++d) {
    Expr& extent = result[result.size() - shorter.size() + d];
    if (extent.asInteger() == 1) {
      extent = shorter[d];
    } else if (shorter[d].asInteger() != 1 && shorter[d] != extent) {
      extent = requireEqual(extent, shorter[d],
                            fmt::format("the shapes {} and {} do not broadcast", toText(a), toText(b)));
    }
  }
  return result;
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
      for (const Expr& read : loadsOf(stage)) {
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
  for (std::vector<Axis>* axes : {&stage.axes, &stage.reduceAxes}) {
    for (Axis& axis : *axes) {
      axis.extent = canonical(axis.extent);
      if (!axis.extent->args.empty() && !isProvable(lessEqual(0, axis.extent))) {
        requireThat(lessEqual(0, axis.extent),
                    fmt::format("the dimension {} is negative", toText(axis.extent)));
      }
    }
  }
  Operand result{stage.name, stage.type()};
  checkShape(result.type.shape);
  if (hasNoElements(result.type.shape)) {
    stage = {.name = stage.name, .axes = stage.axes, .body = constant(result.dtype(), Scalar{})};
  }
  stage.precision = stage.sumsFloatProducts() ? precision_ : Precision::Float32;
  kernel_.stages.push_back(std::move(stage));
  return result;
}

}  // namespace hone
