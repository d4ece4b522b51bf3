#include <algorithm>

#include "expr/prove.h"
#include "expr/simplify.h"
#include "expr/traverse.h"
#include "kernel/symbols.h"
#include "schedule/steps/steps.h"
#include "support/arithmetic.h"
#include "support/error.h"

namespace hone {
namespace {

constexpr double kMaxCopiedElements = 0x1p36;

// One dimension of the packed tensor: it counts `extent` steps along a dimension of the original.
struct Level {
  size_t dimension = 0;
  int64_t step = 1;
  Expr extent;
};

// `dimensionOf` reads the part of an operand before its step.
std::vector<Level> parseLevels(Operands operands, const Shape& extents,
                               const std::function<size_t(std::string_view)>& dimensionOf) {
  std::vector<Level> levels;
  std::vector<int64_t> outerSteps(extents.size(), 0);
  for (std::string_view operand : operands) {
    const size_t slash = operand.find('/');
    const size_t dimension = dimensionOf(operand.substr(0, slash));
    const int64_t step = slash == std::string_view::npos ? 1 : numberOperand(operand.substr(slash + 1), 1);
    const int64_t outer = std::exchange(outerSteps[dimension], step);
    if (outer % step != 0) {
      throw UserError("step {} must divide the dimension's previous step, {}", step, outer);
    }
    const int64_t typical = typicalExtent(extents[dimension]);
    if (step > roundUp(std::max<int64_t>(typical, 1), 64) * 2) {
      throw UserError("step {} is far larger than the dimension, {}", step, typical);
    }
    levels.push_back(
        {dimension, step, simplify(floorDiv((outer == 0 ? extents[dimension] : outer) + (step - 1), step))});
  }
  return levels;
}

bool reachesElements(const std::vector<Level>& levels, size_t dimension) {
  return std::ranges::any_of(
      levels, [&](const Level& level) { return level.dimension == dimension && level.step == 1; });
}

std::vector<Expr> packedIndices(const std::vector<Expr>& position, const std::vector<Level>& levels) {
  std::vector<Expr> indices;
  std::vector<Expr> rest = position;
  for (const Level& level : levels) {
    indices.push_back(floorDiv(rest[level.dimension], level.step));
    rest[level.dimension] = floorMod(position[level.dimension], level.step);
  }
  return indices;
}

bool isGuarded(const Expr& body, std::string_view tensor) {
  return anyNode(body, [&](const Expr& node) {
    return node->op == Op::Select && (loadsFrom(node[1], tensor) || loadsFrom(node[2], tensor));
  });
}

// Steps that do not divide a dimension leave a last block, which is padded with zeros.
Stage packingStage(std::string name, const Shape& extents, const std::vector<Level>& levels,
                   const std::function<Expr(const std::vector<Expr>&)>& valueAt) {
  Stage stage{.name = std::move(name)};
  std::vector<Expr> indices(extents.size(), 0);
  for (const Level& level : levels) {
    stage.axes.push_back({fmt::format("p{}", stage.axes.size()), level.extent});
    indices[level.dimension] = indices[level.dimension] + stage.axes.back().index() * level.step;
  }
  VariableBounds bounds;
  for (const Axis& axis : stage.axes) {
    bounds.bindRange(axis.name, 0, axis.extent);
  }
  Expr inside = boolean(true);
  for (size_t dimension = 0; dimension < indices.size(); ++dimension) {
    if (!provesAtMost(indices[dimension] + 1, extents[dimension], bounds)) {
      inside = both(inside, less(indices[dimension], extents[dimension]));
    }
  }
  stage.body = select(inside, valueAt(indices), 0);
  return stage;
}

}  // namespace

Expr copyableRead(const Stage& stage, std::string_view tensor) {
  std::vector<Expr> reads = loadsOf(stage.body);
  std::erase_if(reads, [&](const Expr& read) { return read->name != tensor; });
  const bool isOne = !reads.empty() && std::ranges::count(reads, reads[0]) == std::ssize(reads);
  return isOne && !stage.scatter && !isGuarded(stage.body, tensor) ? reads[0] : Expr();
}

void applyPack(ScheduleState& state, Operands operands) {
  const std::string& source = operands[0];
  Kernel kernel = state.kernel();
  const TensorType type = kernel.typeOf(source);
  // A part of a weight that symbols choose is packed at run time.
  if (!compileTimeTensors(bindSymbols(kernel)).contains(source)) {
    throw UserError(
        "'{}' is not known at compile time; only weights can be packed, and cache_read copies the rest",
        source);
  }
  const std::vector<Level> levels =
      parseLevels(operands.subspan(1), type.shape, [&](std::string_view number) {
        const auto dimension = static_cast<size_t>(numberOperand(number, 0));
        if (dimension >= type.shape.size()) {
          throw UserError("the tensor has {} dimensions, numbered from 0", type.shape.size());
        }
        return dimension;
      });
  for (size_t dimension = 0; dimension < type.shape.size(); ++dimension) {
    if (!reachesElements(levels, dimension)) {
      throw UserError("every dimension must appear, and last of all with no step");
    }
  }
  const Stage packed =
      packingStage(kernel.freshName(source + "_packed"), type.shape, levels,
                   [&](const std::vector<Expr>& at) { return load(source, type.dtype, at); });
  for (Stage& reader : kernel.stages) {
    reader.body = replaceLoads(reader.body, source,
                               [&](const Expr& node) { return packed(packedIndices(node->args, levels)); });
  }
  const auto producer = std::ranges::find(kernel.stages, source, &Stage::name);
  kernel.stages.insert(producer == kernel.stages.end() ? kernel.stages.begin() : producer + 1, packed);
  state.replaceKernel(std::move(kernel));
}

void applyCacheRead(ScheduleState& state, Operands operands) {
  const Stage& reader = state.stage(operands[0]);
  const Expr read = copyableRead(reader, operands[1]);
  if (!read) {
    throw UserError("'{}' must read '{}' at just one place, and not under a select", reader.name,
                    operands[1]);
  }
  const std::vector<Axis> axes = reader.allAxes();
  Shape extents(axes.size());
  std::ranges::transform(axes, extents.begin(), &Axis::extent);
  const std::vector<Level> levels = parseLevels(
      operands.subspan(2), extents, [&](std::string_view name) { return axisOperand(reader, name); });
  for (size_t axis = 0; axis < axes.size(); ++axis) {
    if (usesVariable(read, axes[axis].name) && !reachesElements(levels, axis)) {
      throw UserError("the read follows '{}', so that must appear, and last of all with no step",
                      axes[axis].name);
    }
  }
  Kernel kernel = state.kernel();
  const Stage copy = packingStage(kernel.freshName(read->name + "_cached"), extents, levels,
                                  [&](const std::vector<Expr>& at) {
                                    Substitution position;
                                    for (size_t axis = 0; axis < axes.size(); ++axis) {
                                      position[axes[axis].name] = at[axis];
                                    }
                                    return substitute(read, position);
                                  });
  if (pointCount(copy.axes) > kMaxCopiedElements) {
    throw UserError("the copy would have more than 2^36 elements");
  }
  const Expr cached = copy(packedIndices(indicesOf(axes), levels));
  const auto place = std::ranges::find(kernel.stages, reader.name, &Stage::name);
  place->body = replaceLoads(place->body, read->name, [&](const Expr&) { return cached; });
  kernel.stages.insert(place, copy);
  state.replaceKernel(std::move(kernel));
}

}  // namespace hone
