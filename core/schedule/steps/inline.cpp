#include "schedule/steps/inline.h"

#include <unordered_map>

#include "expr/traverse.h"
#include "support/error.h"

namespace hone {
namespace {

// Inlining copies expressions, so a chain of them can grow exponentially.
constexpr int64_t kMaxNodes = 50000;
constexpr int kMaxHeight = 2000;

}  // namespace

Touched InlineStep::apply(ScheduleState& state) const {
  const Stage& inlined = state.stage(stage);
  if (inlined.isReduction() || &inlined == &state.kernel().output()) {
    throw UserError("neither a reduction nor the output can be inlined");
  }
  const int64_t bodyNodes = nodeCount(inlined.body);
  Kernel kernel = state.kernel();
  for (Stage& reader : kernel.stages) {
    int64_t added = 0;
    std::unordered_map<Expr, Expr, ExprHash> copies;
    reader.body = replaceLoads(reader.body, inlined.name, [&](const Expr& node) {
      added += bodyNodes;
      Expr& copy = copies[node];
      if (!copy) {
        copy = added > kMaxNodes ? node : bodyAt(inlined, node->args);
      }
      return copy;
    });
    if (added > 0 &&
        (added > kMaxNodes || reader.body->height > kMaxHeight || nodeCount(reader.body) > kMaxNodes)) {
      throw UserError("'{}' would grow past {} operations or {} levels", reader.name, kMaxNodes, kMaxHeight);
    }
  }
  state.replaceKernel(std::move(kernel));
  return {.subject = stage, .rewriting = Touched::Rewriting::Inlined};
}

}  // namespace hone
