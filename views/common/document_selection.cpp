// The linked selection, and requests between views.

#include <algorithm>

#include "views/common/document_state.h"

namespace hone {
namespace {

// As the last step that has it left it.
const Node* findNode(const Model& model, NodeId id) {
  for (auto step = model.steps.rbegin(); step != model.steps.rend(); ++step) {
    if (step->graph.contains(id)) {
      return &step->graph.node(id);
    }
  }
  return nullptr;
}

template <typename Matches>
std::optional<int> firstTaskWith(const Model& model, Matches matches) {
  const auto task =
      std::ranges::find_if(model.tasks, [&](const Task& t) { return std::ranges::any_of(t.nodes, matches); });
  return task == model.tasks.end() ? std::nullopt
                                   : std::optional(static_cast<int>(task - model.tasks.begin()));
}

}  // namespace

const Selection& Document::selection() const { return state_->selection; }

std::optional<int> Document::taskOf(NodeId id) const {
  const Node* node = model() ? findNode(*drawn(), id) : nullptr;
  if (node == nullptr) {
    return std::nullopt;
  }
  const Graph& last = drawn()->finalGraph();
  if (last.contains(id) || node->origins.empty()) {
    return firstTaskWith(*model(), [id](NodeId kernel) { return kernel == id; });
  }
  return firstTaskWith(*model(), [&](NodeId kernel) {
    return std::ranges::binary_search(last.node(kernel).origins, node->origins.back());
  });
}

void Document::State::select(const Selection& wanted) {
  if (std::exchange(selection, wanted) != wanted) {
    emit self.selectionChanged();
  }
}

void Document::selectStep(int step) {
  const int last = model() ? static_cast<int>(model()->steps.size()) - 1 : 0;
  state_->select({std::clamp(step, 0, last), selection().node, selection().task});
}

void Document::selectNode(std::optional<NodeId> node) {
  state_->select({selection().step, node, node ? taskOf(*node) : std::nullopt});
}

void Document::selectTask(std::optional<int> task) {
  if (!model() || !task || *task < 0 || *task >= std::ssize(model()->tasks)) {
    selectNode(std::nullopt);
  } else if (task != selection().task) {
    state_->select({selection().step, model()->tasks[*task].nodes.front(), task});
  }
}

// Passes number their new nodes afresh, so only a node of the file is still the same node.
void Document::State::keepSelection(const ModelPtr& earlier) {
  std::optional<NodeId> node = selection.node;
  if (node && earlier && !earlier->steps[0].graph.contains(*node)) {
    const Node* made = findNode(*earlier, *node);
    node = made == nullptr || made->origins.empty() ? std::nullopt : std::optional(made->origins.back());
  }
  if (node && !drawn->steps[0].graph.contains(*node)) {
    node.reset();
  }
  selection = {std::min(selection.step, static_cast<int>(model->steps.size()) - 1), node,
               node ? self.taskOf(*node) : std::nullopt};
}

void Document::showNode(NodeId node) {
  if (!model() || findNode(*drawn(), node) == nullptr) {
    return;
  }
  int step = selection().step;
  if (!drawn()->steps[step].graph.contains(node)) {
    for (step = static_cast<int>(model()->steps.size()) - 1; !drawn()->steps[step].graph.contains(node);) {
      --step;
    }
  }
  state_->select({step, node, taskOf(node)});
  emit nodeRequested(node);
}

void Document::showTask(int task) {
  selectTask(task);
  if (selection().task) {
    emit taskRequested(task);
  }
}

void Document::openSchedule(int task, const QString& schedule, const QString& title) {
  selectTask(task);
  if (selection().task) {
    emit scheduleRequested(task, schedule, title);
  }
}

void Document::tuneTemplate(int task, const QString& scheduleTemplate) {
  selectTask(task);
  if (selection().task) {
    emit templateTuningRequested(task, scheduleTemplate);
  }
}

}  // namespace hone
