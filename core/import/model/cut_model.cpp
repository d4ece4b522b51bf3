#include "import/model/cut_model.h"

#include <algorithm>

#include "ops/operator.h"

namespace hone::onnx_import {
namespace {

bool hasTensor(const ModelFile& file, const std::string& name) {
  const auto writesIt = [&](const FileNode& node) { return std::ranges::count(node.outputs, name) > 0; };
  return !name.empty() && (file.initializers.contains(name) || std::ranges::any_of(file.nodes, writesIt) ||
                           std::ranges::count(file.inputs, name, &FileInput::name) > 0);
}

// A name may itself hold commas, so an entry is a list only if no tensor has that name.
std::vector<std::string> splitLists(const ModelFile& file, const std::vector<std::string>& entries) {
  std::vector<std::string> names;
  for (const std::string& entry : entries) {
    if (hasTensor(file, entry)) {
      names.push_back(entry);
      continue;
    }
    for (size_t start = 0, end = 0; start <= entry.size(); start = end + 1) {
      end = std::min(entry.find(',', start), entry.size());
      start = std::min(entry.find_first_not_of(' ', start), end);
      names.push_back(entry.substr(start, end - start));
    }
  }
  return names;
}

NamedTensor tensorNamed(const ModelFile& file, const std::string& text, std::string_view flag) {
  if (hasTensor(file, text)) {
    return {text};
  }
  const size_t colon = text.rfind(':');
  const bool mayHaveType = flag == kInputTensorsFlag && colon != std::string::npos;
  const std::optional<DType> type = mayHaveType ? dtypeNamed(text.substr(colon + 1)) : std::nullopt;
  const std::string name = type ? text.substr(0, colon) : text;
  if (hasTensor(file, name)) {
    return {name, type};
  }
  const auto node = std::ranges::find(file.nodes, name, &FileNode::name);
  if (node != file.nodes.end() && !node->outputs.empty()) {
    throw UserError("{} names '{}', which is a node; its output is the tensor '{}'", flag, name,
                    node->outputs[0]);
  }
  throw UserError("{} names '{}', but the model's main graph has no such tensor", flag, name);
}

// The node that wrote the tensor may still be needed for its other outputs.
void makeInput(ModelFile& file, const FileInput& input) {
  require(std::ranges::count(file.inputs, input.name, &FileInput::name) == 0,
          "{} names '{}', which is an input already", kInputTensorsFlag, input.name);
  for (FileNode& node : file.nodes) {
    if (const auto output = std::ranges::find(node.outputs, input.name); output != node.outputs.end()) {
      node.name = node.label();
      *output += " (replaced by an input)";
    }
  }
  file.initializers.erase(input.name);
  file.inputs.push_back(input);
}

}  // namespace

std::unordered_set<std::string> dropUnneededNodes(ModelFile& file) {
  std::unordered_multimap<std::string_view, size_t> producers;
  for (size_t i = 0; i < file.nodes.size(); ++i) {
    for (const std::string& output : file.nodes[i].outputs) {
      producers.emplace(output, i);
    }
  }
  std::unordered_set<std::string> tensors;
  std::vector<bool> isNeeded(file.nodes.size());
  for (std::vector<std::string_view> pending(file.outputs.begin(), file.outputs.end()); !pending.empty();) {
    const std::string_view tensor = pending.back();
    pending.pop_back();
    if (tensor.empty() || !tensors.emplace(tensor).second) {
      continue;
    }
    for (auto [producer, end] = producers.equal_range(tensor); producer != end; ++producer) {
      if (!isNeeded[producer->second]) {
        isNeeded[producer->second] = true;
        const FileNode& node = file.nodes[producer->second];
        pending.insert(pending.end(), node.inputs.begin(), node.inputs.end());
        pending.insert(pending.end(), node.captures.begin(), node.captures.end());
      }
    }
  }
  std::vector<FileNode> kept;
  for (size_t i = 0; i < file.nodes.size(); ++i) {
    if (isNeeded[i]) {
      kept.push_back(std::move(file.nodes[i]));
    }
  }
  file.nodes = std::move(kept);
  return tensors;
}

std::vector<NamedTensor> tensorsNamed(const ModelFile& file, const std::vector<std::string>& entries,
                                      std::string_view flag) {
  std::vector<NamedTensor> tensors;
  std::unordered_set<std::string> seen;
  for (const std::string& text : splitLists(file, entries)) {
    const std::string& name = tensors.emplace_back(tensorNamed(file, text, flag)).name;
    require(seen.insert(name).second, "{} names '{}' twice", flag, name);
  }
  return tensors;
}

void cutModel(ModelFile& file, const std::vector<FileInput>& inputs, std::vector<std::string> outputs) {
  for (const FileInput& input : inputs) {
    makeInput(file, input);
  }
  file.outputs = std::move(outputs);
  const std::unordered_set<std::string> needed = dropUnneededNodes(file);
  for (const FileInput& input : inputs) {
    require(needed.contains(input.name), "{} names '{}', but no output then depends on it", kInputTensorsFlag,
            input.name);
  }
  for (const FileInput& input : file.inputs) {
    if (!needed.contains(input.name)) {
      file.droppedInputs.push_back(input.name);
    }
  }
  std::erase_if(file.inputs, [&](const FileInput& input) { return !needed.contains(input.name); });
}

}  // namespace hone::onnx_import
