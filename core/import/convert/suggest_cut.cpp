#include "import/convert/suggest_cut.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <unordered_set>

#include "import/convert/unsupported.h"
#include "import/model/cut_model.h"
#include "import/model/node_order.h"

namespace hone::onnx_import {
namespace {

constexpr size_t kMostTensors = 8;  // Nobody would type more.

using Names = std::unordered_set<std::string>;

std::vector<std::string> readsOf(const FileNode& node) {
  std::vector<std::string> names = node.inputs;
  names.insert(names.end(), node.captures.begin(), node.captures.end());
  std::erase(names, "");
  return names;
}

// No shapes are known past an unsupported node, so work goes by the weights that a node reads, and among
// nodes without any by their number. A lookup reads little of its table.
double weightsReadBy(const FileNode& node, const ModelFile& file) {
  double count = 0;
  for (const std::string& name : node.op.starts_with("Gather") ? node.captures : readsOf(node)) {
    count += file.weightSizes.contains(name) ? file.weightSizes.at(name) : 0;
  }
  for (const auto& [attribute, subgraph] : node.subgraphs) {
    for (const FileNode& inner : subgraph->nodes) {
      count += weightsReadBy(inner, *subgraph);
    }
  }
  return count;
}

struct Cut {
  std::vector<std::string> tensors;
  double share = 0;  // Of the model's work that it keeps.

  void add(const std::string& tensor) {
    if (tensors.size() <= kMostTensors && std::ranges::count(tensors, tensor) == 0) {
      tensors.push_back(tensor);
    }
  }
  std::string text(std::string_view flag) const {
    return fmt::format("{} at '{}'", flag, fmt::join(tensors, "', '"));
  }
};

class Cuts {
 public:
  explicit Cuts(const ModelFile& file) : file_(file), nodes_(sortNodes(file.nodes)) {
    Names variable;
    std::ranges::transform(file.inputs, std::inserter(variable, variable.end()), &FileInput::name);
    for (const FileNode* node : nodes_) {
      const std::vector<std::string> reads = readsOf(*node);
      const auto readsAny = [&](const Names& names) {
        return std::ranges::any_of(reads, [&](const std::string& name) { return names.contains(name); });
      };
      if (!findUnsupportedOperators(*node, file.opset).empty()) {
        unsupported_.insert(node);
      }
      if (unsupported_.contains(node) || readsAny(blocked_)) {
        blocked_.insert(node->outputs.begin(), node->outputs.end());
      } else if (readsAny(variable)) {
        variable.insert(node->outputs.begin(), node->outputs.end());
        computed_.insert(node->outputs.begin(), node->outputs.end());
      }
      total_ += workOf(*node);
    }
  }

  // At all that the rest of the model takes from the part that compiles; or, where those are too many, at
  // what the unsupported nodes themselves take.
  Cut before() const {
    Cut all;
    Cut direct;
    for (const FileNode* node : nodes_) {
      const bool isBlocked = std::ranges::any_of(
          node->outputs, [&](const std::string& name) { return blocked_.contains(name); });
      for (const std::string& name : readsOf(*node)) {
        if (isBlocked && computed_.contains(name)) {
          all.add(name);
          if (unsupported_.contains(node)) {
            direct.add(name);
          }
        }
      }
    }
    for (const std::string& name : file_.outputs) {
      if (computed_.contains(name)) {
        all.add(name);
      }
    }
    const Cut& cut = all.tensors.size() <= kMostTensors ? all : direct;
    return withShare(cut, cut.tensors);
  }

  // At the results of the last unsupported nodes.
  Cut after() const {
    Cut cut;
    Names needed(file_.outputs.begin(), file_.outputs.end());
    for (const FileNode* node : std::views::reverse(nodes_)) {
      for (const std::string& name : node->outputs) {
        if (needed.contains(name) && unsupported_.contains(node)) {
          cut.add(name);
        } else if (needed.contains(name)) {
          std::ranges::copy(readsOf(*node), std::inserter(needed, needed.end()));
        }
      }
    }
    return withShare(cut, file_.outputs);
  }

 private:
  double workOf(const FileNode& node) const {
    return weightsReadBy(node, file_) + (unsupported_.contains(&node) || node.inputs.empty() ? 0 : 1);
  }

  // Work of which `outputs` take only the shape counts for nothing.
  Cut withShare(Cut cut, const std::vector<std::string>& outputs) const {
    if (cut.tensors.empty() || cut.tensors.size() > kMostTensors) {
      return {};
    }
    Names needed(outputs.begin(), outputs.end());
    for (const FileNode* node : std::views::reverse(nodes_)) {
      if (!unsupported_.contains(node) && node->op != "Shape" && node->op != "Size" &&
          std::ranges::any_of(node->outputs,
                              [&](const std::string& name) { return needed.contains(name); })) {
        cut.share += workOf(*node) / std::max(total_, 1.0);
        std::ranges::copy(readsOf(*node), std::inserter(needed, needed.end()));
      }
    }
    return cut;
  }

  const ModelFile& file_;
  std::vector<const FileNode*> nodes_;
  std::unordered_set<const FileNode*> unsupported_;
  Names blocked_;   // What depends on an unsupported node.
  Names computed_;  // The rest of what nodes compute from the inputs.
  double total_ = 0;
};

}  // namespace

std::string suggestCut(const ModelFile& file) {
  constexpr double kMostOfTheWork = 0.6;
  const Cuts cuts(file);
  const Cut before = cuts.before();
  const Cut after = cuts.after();
  std::string text;
  if (before.share > kMostOfTheWork) {
    text += "\nTo compile what comes before them, cut the model with " + before.text(kOutputTensorsFlag);
  }
  if (after.share > kMostOfTheWork) {
    text += "\nTo compile what comes after them, cut the model with " + after.text(kInputTensorsFlag);
  }
  if (text.empty() && before.share + after.share > 0.75) {
    text = fmt::format(
        "\nTo compile the parts before and after them as two libraries, cut the model with {}, and then with "
        "{}",
        before.text(kOutputTensorsFlag), after.text(kInputTensorsFlag));
  }
  return text;
}

}  // namespace hone::onnx_import
