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
  makeInput_ = addCommand("makeInput", tr("Mak&e the Result an Input"), {}, [this] {
    if (const std::optional<std::string> tensor = selectedTensor()) {
      Project changed = document().settings();
      changed.opening.inputTensors.push_back(*tensor);
      document().setSettings(changed);
    }
  });
  restoreInputs_ = addCommand("restoreInputs", tr("Go &Back to the File's Inputs"), {}, [this] {
    Project changed = document().settings();
    changed.opening.inputTensors.clear();
    document().setSettings(changed);
  });
}

void GraphWorkspace::updateCutCommands() {
  const std::optional<std::string> tensor = selectedTensor();
  const bool isComputed = tensor && selectedNode().op != kUnsupportedOp;
  cut_->setEnabled(isComputed);
  makeInput_->setEnabled(tensor && selectedNode().op != kInputOp);
  restoreInputs_->setEnabled(!document().settings().opening.inputTensors.empty());
  addOutput_->setEnabled(
      isComputed && std::ranges::count(model_->steps[0].graph.outputs(), *tensor, &GraphOutput::name) == 0);
  restoreOutputs_->setEnabled(!document().settings().opening.outputTensors.empty());
}

const Node& GraphWorkspace::selectedNode() const {
  return model_->steps[view_->prefersBefore() ? step_ - 1 : step_].graph.node(view_->selectedBox()->node);
}

// A node that a pass made yields the last of the file's tensors that it stands for.
std::optional<std::string> GraphWorkspace::selectedTensor() const {
  if (!isCurrent() || view_->selectedBox() == nullptr) {
    return std::nullopt;
  }
  const Node& node = selectedNode();
  const auto found =
      node.origins.empty() ? model_->tensorNames.end() : model_->tensorNames.find(node.origins.back());
  if (found == model_->tensorNames.end()) {
    return std::nullopt;
  }
  return found->second;
}

}  // namespace hone
