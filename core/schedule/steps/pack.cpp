#include <algorithm>

#include "expr/traverse.h"
#include "schedule/steps/steps.h"
#include "support/arithmetic.h"
#include "support/error.h"

namespace hone {
namespace {

// One dimension of the packed tensor: it counts `extent` steps along a dimension of the original.
struct Level {
  size_t dimension = 0;
  int64_t step = 1;
  int64_t extent = 0;
};

std::vector<Level> parseLevels(Operands operands, const std::vector<int64_t>& extents) {
  std::vector<Level> levels;
  std::vector<int64_t> outerSteps(extents.size(), 0);
  for (std::string_view operand : operands) {
    const size_t slash = operand.find('/');
    const auto dimension = static_cast<size_t>(numberOperand(operand.substr(0, slash), 0));
    const int64_t step = slash == std::string_view::npos ? 1 : numberOperand(operand.substr(slash + 1), 1);
    if (dimension >= extents.size()) {
      throw UserError("the tensor has {} dimensions, numbered from 0", extents.size());
    }
    const int64_t outer = std::exchange(outerSteps[dimension], step);
    if (outer % step != 0) {
      throw UserError("step {} must divide the dimension's previous step, {}", step, outer);
    }
    if (step > roundUp(std::max<int64_t>(extents[dimension], 1), 64) * 2) {
      throw UserError("step {} is far larger than the dimension, {}", step, extents[dimension]);
    }
    levels.push_back({dimension, step, ceilDiv(outer == 0 ? extents[dimension] : outer, step)});
  }
  if (!std::ranges::all_of(outerSteps, [](int64_t step) { return step == 1; })) {
    throw UserError("every dimension must appear, and last of all with no step");
  }
  return levels;
}

// Steps that do not divide a dimension leave a last block, which is padded with zeros.
Stage packingStage(std::string name, const std::string& source, const TensorType& type,
                   const std::vector<Level>& levels) {
  Stage stage{.name = std::move(name)};
  std::vector<Expr> indices(type.shape.size(), 0);
  for (const Level& level : levels) {
    stage.axes.push_back({fmt::format("p{}", stage.axes.size()), level.extent});
    indices[level.dimension] = indices[level.dimension] + stage.axes.back().index() * level.step;
  }
  const VariableBounds bounds = axisBounds(stage);
  Expr inside = boolean(true);
  for (size_t dimension = 0; dimension < indices.size(); ++dimension) {
    if (boundsOf(indices[dimension], bounds).high >= fixedExtent(type.shape[dimension])) {
      inside = both(inside, less(indices[dimension], type.shape[dimension]));
    }
  }
  stage.body = select(inside, load(source, type.dtype, indices), 0);
  return stage;
}

}  // namespace

void applyPack(ScheduleState& state, Operands operands) {
  const std::string& source = operands[0];
  Kernel kernel = state.kernel();
  const TensorType type = kernel.typeOf(source);
  if (!compileTimeTensors(kernel).contains(source)) {
    throw UserError("'{}' is not known at compile time; only weights can be packed", source);
  }
  const std::vector<Level> levels = parseLevels(operands.subspan(1), type.extents());
  const Stage packed = packingStage(kernel.freshName(source + "_packed"), source, type, levels);
  for (Stage& reader : kernel.stages) {
    reader.body = transform(reader.body, [&](const Expr& node) {
      if (node->op != Op::Load || node->name != source) {
        return node;
      }
      std::vector<Expr> indices;
      std::vector<Expr> rest = node->args;
      for (const Level& level : levels) {
        indices.push_back(floorDiv(rest[level.dimension], level.step));
        rest[level.dimension] = floorMod(node[level.dimension], level.step);
      }
      return packed(std::move(indices));
    });
  }
  const auto producer = std::ranges::find(kernel.stages, source, &Stage::name);
  kernel.stages.insert(producer == kernel.stages.end() ? kernel.stages.begin() : producer + 1, packed);
  state.replaceKernel(std::move(kernel));
}

}  // namespace hone
