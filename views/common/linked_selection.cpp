#include "views/common/linked_selection.h"

#include <algorithm>
#include <utility>

#include "views/common/document.h"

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

std::optional<int> LinkedSelection::taskOf(NodeId id) const {
  const Node* node = document_.model() ? findNode(*document_.drawn(), id) : nullptr;
  if (node == nullptr) {
    return std::nullopt;
  }
  const Graph& last = document_.drawn()->finalGraph();
  if (last.contains(id) || node->origins.empty()) {
    return firstTaskWith(*document_.model(), [id](NodeId kernel) { return kernel == id; });
  }
  return firstTaskWith(*document_.model(), [&](NodeId kernel) {
    return std::ranges::binary_search(last.node(kernel).origins, node->origins.back());
  });
}

void LinkedSelection::select(const Selected& wanted) {
  if (std::exchange(selected_, wanted) != wanted) {
    emit changed();
  }
}

void LinkedSelection::selectStep(int step) {
  const int last = document_.model() ? static_cast<int>(document_.model()->steps.size()) - 1 : 0;
  select({std::clamp(step, 0, last), selected_.node, selected_.task});
}

void LinkedSelection::selectNode(std::optional<NodeId> node) {
  select({selected_.step, node, node ? taskOf(*node) : std::nullopt});
}

void LinkedSelection::selectTask(std::optional<int> task) {
  if (!document_.model() || !task || *task < 0 || *task >= std::ssize(document_.model()->tasks)) {
    selectNode(std::nullopt);
  } else if (task != selected_.task) {
    select({selected_.step, document_.model()->tasks[*task].nodes.front(), task});
  }
}

// Passes number their new nodes afresh, so only a node of the file is still the same node.
void LinkedSelection::carryOverQuietly(const Model* earlier) {
  std::optional<NodeId> node = selected_.node;
  if (node && earlier != nullptr && !earlier->steps[0].graph.contains(*node)) {
    const Node* made = findNode(*earlier, *node);
    node = made == nullptr || made->origins.empty() ? std::nullopt : std::optional(made->origins.back());
  }
  if (node && !document_.drawn()->steps[0].graph.contains(*node)) {
    node.reset();
  }
  selected_ = {std::min(selected_.step, static_cast<int>(document_.model()->steps.size()) - 1), node,
               node ? taskOf(*node) : std::nullopt};
}

void LinkedSelection::showNode(NodeId node) {
  if (!document_.model() || findNode(*document_.drawn(), node) == nullptr) {
    return;
  }
  int step = selected_.step;
  if (!document_.drawn()->steps[step].graph.contains(node)) {
    for (step = static_cast<int>(document_.model()->steps.size()) - 1;
         !document_.drawn()->steps[step].graph.contains(node);) {
      --step;
    }
  }
  select({step, node, taskOf(node)});
  emit nodeRequested(node);
}

void LinkedSelection::showTask(int task) {
  selectTask(task);
  if (selected_.task) {
    emit taskRequested(task);
  }
}

void LinkedSelection::openSchedule(int task, const QString& schedule, const QString& title) {
  selectTask(task);
  if (selected_.task) {
    emit scheduleRequested(task, schedule, title);
  }
}

void LinkedSelection::tuneTemplate(int task, const QString& scheduleTemplate) {
  selectTask(task);
  if (selected_.task) {
    emit templateTuningRequested(task, scheduleTemplate);
  }
}

}  // namespace hone
