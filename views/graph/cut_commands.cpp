// The commands that cut the model at a tensor.

#include <QAction>
#include <algorithm>

#include "views/graph/graph_workspace.h"
#include "views/graph/panels/comparison_view.h"

namespace hone {

void GraphWorkspace::addCutCommands() {
  const auto setOutputs = [this](std::vector<std::string> tensors) {
    Project changed = document().settings();
    changed.opening.outputTensors = std::move(tensors);
    document().setSettings(changed);
  };
  cut_ = addCommand("cutModel", tr("&Cut the Model Here"), {}, [this, setOutputs] {
    if (const std::optional<std::string> tensor = selectedTensor()) {
      setOutputs({*tensor});
    }
  });
  addOutput_ = addCommand("addOutput", tr("A&dd to the Outputs"), {}, [this, setOutputs] {
    if (const std::optional<std::string> tensor = selectedTensor()) {
      std::vector<std::string> tensors;
      for (const GraphOutput& output : model_->steps[0].graph.outputs()) {
        tensors.push_back(output.name);
      }
      tensors.push_back(*tensor);
      setOutputs(std::move(tensors));
    }
  });
  restoreOutputs_ =
      addCommand("restoreOutputs", tr("&Restore the File's Outputs"), {}, [setOutputs] { setOutputs({}); });
}

void GraphWorkspace::updateCutCommands() {
  const std::optional<std::string> tensor = selectedTensor();
  cut_->setEnabled(tensor.has_value());
  addOutput_->setEnabled(
      tensor && std::ranges::count(model_->steps[0].graph.outputs(), *tensor, &GraphOutput::name) == 0);
  restoreOutputs_->setEnabled(!document().settings().opening.outputTensors.empty());
}

// A node that a pass made yields the last of the file's tensors that it stands for.
std::optional<std::string> GraphWorkspace::selectedTensor() const {
  const SceneBox* box = isCurrent() ? view_->selectedBox() : nullptr;
  if (box == nullptr) {
    return std::nullopt;
  }
  const Node& node = model_->steps[view_->prefersBefore() ? step_ - 1 : step_].graph.node(box->node);
  const auto found =
      node.origins.empty() ? model_->tensorNames.end() : model_->tensorNames.find(node.origins.back());
  if (found == model_->tensorNames.end() || node.op == kUnsupportedOp) {
    return std::nullopt;
  }
  return found->second;
}

}  // namespace hone
