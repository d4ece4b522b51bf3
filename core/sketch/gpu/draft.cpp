#include "sketch/gpu/draft.h"

#include "expr/traverse.h"
#include "schedule/steps/cache_read.h"
#include "schedule/steps/fuse.h"

namespace hone {

void Draft::rewrite(const Step& step) {
  state.apply(step);
  writer.append(step);
}

std::string Draft::fuse(const std::string& stage, size_t firstAxis, size_t endAxis) {
  const auto nameAt = [&](size_t axis) { return state.stage(stage).allAxes()[axis].name; };
  for (; endAxis > firstAxis + 1; --endAxis) {
    rewrite(FuseStep{stage, nameAt(firstAxis), nameAt(firstAxis + 1)});
  }
  return nameAt(firstAxis);
}

std::string Draft::copy(const std::string& stage, const std::string& tensor, const Words& axes) {
  const Expr read = copyableRead(state.stage(stage), tensor);
  CacheReadStep step{stage, tensor};
  for (const std::string& axis : axes) {
    if (usesVariable(read, axis) || &axis == &axes.back()) {
      step.levels.push_back({axis});
    }
  }
  std::string name = kernel().freshName(tensor + "_cached");
  rewrite(std::move(step));
  return name;
}

}  // namespace hone
