#include "import/hk/kernel_file.h"

#include <algorithm>
#include <cctype>
#include <set>

#include "kernel/in_bounds.h"
#include "kernel/loads.h"
#include "kernel/symbols.h"
#include "kernel/text.h"
#include "support/error.h"
#include "support/files.h"

namespace hone {
namespace {

using Names = std::set<std::string>;

// The stages that are stored whole, of those that the output needs.
Names storedStages(const Kernel& program) {
  Names needed{program.output().name};
  Names stored = needed;
  for (auto stage = program.stages.rbegin(); stage != program.stages.rend(); ++stage) {
    for (const Expr& read : needed.contains(stage->name) ? loadsOf(*stage) : std::vector<Expr>()) {
      needed.insert(read->name);
      if (const Stage* source = program.findStage(read->name);
          source != nullptr && (stage->update || source->update)) {
        stored.insert(read->name);
      }
    }
  }
  return stored;
}

// The stages that lead to `last` from the parameters and the other stored stages.
Kernel kernelEndingAt(const Kernel& program, const Stage& last, const Names& stored) {
  if (stored.size() == 1 && !last.update) {
    Kernel whole = program;
    if (std::ranges::any_of(whole.stages, [](const Stage& stage) { return stage.update.has_value(); })) {
      dropUnreadStages(whole);
    }
    return whole;
  }
  Kernel kernel{.parameters = program.parameters};
  Names needed{last.name};
  for (const Stage* stage = &last + 1; stage-- != program.stages.data();) {
    if (!needed.contains(stage->name)) {
      continue;
    }
    if (stage != &last && stored.contains(stage->name)) {
      kernel.parameters.push_back({stage->name, stage->type()});
      continue;
    }
    kernel.stages.insert(kernel.stages.begin(), *stage);
    std::ranges::for_each(loadsOf(*stage), [&](const Expr& read) { needed.insert(read->name); });
  }
  std::erase_if(kernel.parameters,
                [&](const Parameter& each) { return stored.size() > 1 && !needed.contains(each.name); });
  return kernel;
}

// Passes know operators by their capitalised names, and a user's stage is none of them.
std::string labelOf(const Stage& stage) {
  std::string label = stage.name;
  label[0] = static_cast<char>(std::tolower(label[0]));
  return label;
}

Kernel readProgram(const std::filesystem::path& file, const ImportOptions& options) {
  const std::string text = readFile(file);
  try {
    if (!options.inputShapes.empty() || !options.typicalShapes.empty()) {
      throw UserError("a kernel's shapes are written in its file, so input shapes cannot be given");
    }
    if (!options.outputTensors.empty()) {
      throw UserError("a kernel's output is its last stage, so output tensors cannot be given");
    }
    if (!options.inputTensors.empty()) {
      throw UserError("a kernel's inputs are written in its file, so input tensors cannot be given");
    }
    Kernel program = parseKernel(text);
    checkInBounds(program);
    return program;
  } catch (const UserError& error) {
    throw UserError("{}: {}", file.string(), error.what());
  }
}

}  // namespace

Graph graphOfKernelFile(const std::filesystem::path& file, const ImportOptions& options) {
  Kernel program = readProgram(file, options);
  Graph graph;
  std::map<std::string, NodeId> ids;
  const auto add = [&](Node node) {
    node.id = ids[node.name] = graph.nextId();
    node.origins = {node.id};
    graph.add(std::make_shared<const Node>(std::move(node)));
  };
  for (Parameter& parameter : program.parameters) {
    parameter.isWeight = false;
    add({.op = std::string(kInputOp), .name = parameter.name, .type = parameter.type});
  }
  const Names stored = storedStages(program);
  for (const Stage& stage : program.stages) {
    if (!stored.contains(stage.name)) {
      continue;
    }
    const auto kernel = std::make_shared<const Kernel>(kernelEndingAt(program, stage, stored));
    Node call{.op = std::string(kKernelOp),
              .name = stage.name,
              .type = stage.type(),
              .own = KernelCall{kernel, {labelOf(stage)}, symbolsOf(*kernel)}};
    std::ranges::for_each(kernel->parameters,
                          [&](const Parameter& each) { call.inputs.push_back(ids.at(each.name)); });
    add(std::move(call));
  }
  graph.addOutput({program.output().name, ids.at(program.output().name)});
  return graph;
}

}  // namespace hone
