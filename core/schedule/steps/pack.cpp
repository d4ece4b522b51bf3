#include "schedule/steps/pack.h"

#include <algorithm>

#include "expr/traverse.h"
#include "kernel/symbols.h"
#include "support/require.h"

namespace hone {

PackStep PackStep::read(OperandReader& in) {
  PackStep step{in.word()};
  for (const std::string& word : in.rest()) {
    const AxisLevel level = levelIn(word);
    const int64_t dimension = numberIn(level.axis);
    require(dimension >= 0, "dimensions are numbered from 0");
    step.levels.push_back({static_cast<size_t>(dimension), level.step});
  }
  return step;
}

Words PackStep::operands() const {
  Words words{weight};
  for (const DimensionLevel& level : levels) {
    words.push_back(toText(AxisLevel{std::to_string(level.dimension), level.step}));
  }
  return words;
}

Touched PackStep::apply(ScheduleState& state) const {
  Kernel kernel = state.kernel();
  const TensorType type = kernel.typeOf(weight);
  // A part of a weight that symbols choose is packed at run time.
  require(compileTimeTensors(bindSymbols(kernel)).contains(weight),
          "'{}' is not known at compile time; only weights can be packed, and cache_read copies the rest",
          weight);
  const CopyLayout layout(type.shape, levels);
  for (size_t dimension = 0; dimension < type.shape.size(); ++dimension) {
    require(layout.reachesElements(dimension), "every dimension must appear, and last of all with no step");
  }
  const Stage packed = layout.stage(kernel.freshName(weight + "_packed"), [&](const std::vector<Expr>& at) {
    return load(weight, type.dtype, at);
  });
  for (Stage& reader : kernel.stages) {
    reader.body = replaceLoads(reader.body, weight,
                               [&](const Expr& node) { return packed(layout.indicesOf(node->args)); });
  }
  const auto producer = std::ranges::find(kernel.stages, weight, &Stage::name);
  kernel.stages.insert(producer == kernel.stages.end() ? kernel.stages.begin() : producer + 1, packed);
  state.replaceKernel(std::move(kernel));
  return {.subject = weight, .buffers = {packed.name}, .copied = weight};
}

}  // namespace hone
