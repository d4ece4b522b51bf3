#include "views/graph/marks.h"

#include <QCoreApplication>

#include "views/common/theme.h"

namespace hone {
namespace {

struct MarkText {
  Q_DECLARE_TR_FUNCTIONS(MarkText)
};

// The mark for every operator of a rewrite that makes a kernel out of them; None for any other rewrite.
Mark kernelMark(const Rewrite& rewrite, const Graph& before, const Graph& after) {
  for (const NodeId id : rewrite.after) {
    const bool wasKernel = before.contains(id) && before.node(id).op == kKernelOp;
    if (after.contains(id) && after.node(id).op == kKernelOp && !wasKernel) {
      return after.node(id).fusedOps.size() > 1 ? Mark::Fused : Mark::Changed;
    }
  }
  return Mark::None;
}

}  // namespace

PassMarks markRewrites(const Graph& before, const PassStep& step) {
  const Graph& after = step.graph;
  PassMarks marks;
  for (const Rewrite& rewrite : step.rewrites) {
    const Mark asKernel = kernelMark(rewrite, before, after);
    for (const NodeId id : rewrite.before) {
      if (asKernel != Mark::None) {
        marks.before[id] = asKernel;
      } else {
        marks.before[id] = after.contains(id) ? Mark::Changed : Mark::Removed;
      }
      if (after.contains(id)) {
        marks.after[id] = marks.before[id];
      }
    }
    // A node that was there already, and that merely takes over a removed one's users, gets no mark.
    for (const NodeId id : rewrite.after) {
      if (!before.contains(id) && after.contains(id)) {
        marks.after[id] = after.node(id).op == kKernelOp && asKernel != Mark::None ? asKernel : Mark::Added;
      }
    }
  }
  return marks;
}

MarkStyle styleOf(Mark mark) {
  switch (mark) {
    case Mark::Removed:
      return {MarkText::tr("− removed"), theme().red, Qt::DashLine};
    case Mark::Added:
      return {MarkText::tr("+ added"), theme().green};
    case Mark::Changed:
      return {MarkText::tr("~ changed"), theme().amber};
    case Mark::Fused:
      return {MarkText::tr("» fused"), theme().violet};
    case Mark::None:
      break;
  }
  return {{}, theme().wire};
}

}  // namespace hone
