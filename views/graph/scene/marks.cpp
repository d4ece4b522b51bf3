#include "views/graph/scene/marks.h"

#include <QCoreApplication>
#include <set>

#include "graph/storage.h"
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
      return after.node(id).fusedOps().size() > 1 ? Mark::Fused : Mark::Changed;
    }
  }
  return Mark::None;
}

using Identity = std::pair<std::string, std::string>;

Identity identityOf(const Node& node) { return {node.op, node.name}; }

// Those `nodes` that are in `graph` and not in `other`.
std::set<Identity> onlyIn(const Graph& graph, const Graph& other, const std::vector<NodeId>& nodes) {
  std::set<Identity> found;
  for (const NodeId id : nodes) {
    if (graph.contains(id) && !other.contains(id)) {
      found.insert(identityOf(graph.node(id)));
    }
  }
  return found;
}

// A node that gives way to one with its operator and name is changed, rather than removed and added.
// One that was there already, and merely takes over a removed node's users, gets no mark.
void markRewrite(const Rewrite& rewrite, const Graph& before, const Graph& after, PassMarks& marks) {
  const Mark asKernel = kernelMark(rewrite, before, after);
  const std::set<Identity> gone = onlyIn(before, after, rewrite.before);
  const std::set<Identity> made = onlyIn(after, before, rewrite.after);
  for (const NodeId id : rewrite.before) {
    const bool livesOn = after.contains(id) || made.contains(identityOf(before.node(id)));
    const Mark mark = asKernel != Mark::None ? asKernel : (livesOn ? Mark::Changed : Mark::Removed);
    marks.before[id] = mark;
    if (after.contains(id)) {
      marks.after[id] = mark;
    }
  }
  for (const NodeId id : rewrite.after) {
    if (after.contains(id) && !before.contains(id)) {
      const Mark mark = gone.contains(identityOf(after.node(id))) ? Mark::Changed : Mark::Added;
      marks.after[id] = asKernel != Mark::None ? asKernel : mark;
    }
  }
}

}  // namespace

PassMarks markRewrites(const Graph& before, const PassStep& step) {
  PassMarks marks;
  for (const Rewrite& rewrite : step.rewrites) {
    markRewrite(rewrite, before, step.graph, marks);
  }
  return marks;
}

Marks markDevices(const Graph& graph, const std::set<NodeId>& onGpu) {
  Marks marks;
  for (const NodePtr& node : graph.nodes()) {
    if (isCall(*node)) {
      marks[node->id] = onGpu.contains(node->id) ? Mark::OnGpu : Mark::OnCpu;
    }
  }
  return marks;
}

MarkStyle styleOf(Mark mark, const Theme& colors) {
  switch (mark) {
    case Mark::Removed:
      return {MarkText::tr("− removed"), colors.red, Qt::DashLine};
    case Mark::Added:
      return {MarkText::tr("+ added"), colors.green};
    case Mark::Changed:
      return {MarkText::tr("~ changed"), colors.amber};
    case Mark::Fused:
      return {MarkText::tr("» fused"), colors.violet};
    case Mark::Unsupported:
      return {MarkText::tr("! unsupported"), colors.red};
    case Mark::OnGpu:
      return {MarkText::tr("▦ GPU"), colors.teal};
    case Mark::OnCpu:
      return {MarkText::tr("□ CPU"), colors.amber, Qt::DashLine};
    case Mark::None:
      break;
  }
  return {{}, colors.wire};
}

}  // namespace hone
