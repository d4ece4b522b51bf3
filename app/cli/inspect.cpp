#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>

#include "app/cli/choice_report.h"
#include "app/cli/flags.h"
#include "app/cli/progress_bar.h"
#include "app/cli/reading_report.h"
#include "app/cli/report.h"
#include "driver/inspect/listing.h"
#include "driver/model/kernel_key.h"
#include "graph/control.h"
#include "support/error.h"

namespace hone::cli {
namespace {

struct InspectFlags {
  ProjectFlags settings;
  std::optional<std::string> pass;
  std::optional<std::string> kernel;
  std::vector<std::string> levels = {"kernel", "schedule", "loops"};
  bool listsChoices = false;
  bool json = false;
};

const std::map<std::string, std::string KernelListing::*> kLevels = {
    {"kernel", &KernelListing::kernel},        {"schedule", &KernelListing::schedule},
    {"lowered", &KernelListing::loweredLoops}, {"loops", &KernelListing::optimizedLoops},
    {"llvm", &KernelListing::llvmIr},          {"assembly", &KernelListing::assembly},
};

size_t positionOf(const std::string& name, const std::vector<std::string>& names, std::string_view kind) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) {
    throw UserError("there is no {} named '{}'. Choose from: {}", kind, name, fmt::join(names, ", "));
  }
  return found - names.begin();
}

// A pass that runs again is numbered: "simplify-algebra-2".
std::vector<std::string> stepNames(const Model& model) {
  std::vector<std::string> names;
  std::map<std::string, int> runs;
  for (const PassStep& step : model.steps) {
    const int run = ++runs[step.pass];
    names.push_back(run == 1 ? step.pass : fmt::format("{}-{}", step.pass, run));
  }
  return names;
}

std::vector<std::string> kernelNames(const Model& model) {
  std::vector<std::string> names(model.tasks.size());
  std::ranges::transform(model.tasks, names.begin(), &Task::name);
  return names;
}

std::map<std::string, int> countOperators(const Graph& graph) {
  std::map<std::string, int> counts;
  forEachNodeWithin(graph, [&](const Graph&, const NodePtr& node) {
    if (node->op != kInputOp && node->op != kConstantOp) {
      ++counts[node->op];
    }
  });
  return counts;
}

const TensorType& resultType(const Model& model, const Task& task) {
  return graphHolding(model.finalGraph(), task.nodes.front())->node(task.nodes.front()).type;
}

std::vector<std::string> tensorRow(const char* role, const std::string& name, const TensorType& type,
                                   const Model& model) {
  std::vector<std::string> row = {role, name, namedTypeText(type, model.dimensionNames)};
  if (hasSymbols(type.shape)) {
    row.push_back(fmt::format("typically [{}]", fmt::join(typicalTypeOf(type).extents(), ", ")));
  }
  return row;
}

void printSummaryAsJson(const Model& model) {
  const Graph& graph = model.finalGraph();
  Json summary = {{"inputs", Json::array()}, {"outputs", Json::array()},
                  {"flops", model.flops()},  {"operators", countOperators(model.steps.front().graph)},
                  {"passes", Json::array()}, {"kernels", Json::array()}};
  for (const NodePtr& input : graph.inputs()) {
    summary["inputs"].push_back(describeTensor(input->name, input->type, model.dimensionNames));
  }
  for (const GraphOutput& output : graph.outputs()) {
    summary["outputs"].push_back(
        describeTensor(output.name, graph.node(output.node).type, model.dimensionNames));
  }
  for (size_t i = 0; const std::string& name : stepNames(model)) {
    const PassStep& step = model.steps[i++];
    summary["passes"].push_back({{"name", name},
                                 {"nodes", step.graph.nodes().size()},
                                 {"rewrites", step.rewrites.size()},
                                 {"seconds", step.seconds}});
  }
  for (const Task& task : model.tasks) {
    Json& kernel = summary["kernels"].emplace_back(
        describeTensor(task.name, resultType(model, task), model.dimensionNames));
    kernel["key"] = keyOf(task);
    kernel["uses"] = task.nodes.size();
    kernel["flops"] = task.flops;
  }
  printJson(withHowItWasRead(summary, model));
}

void printSummaryAsText(const Model& model) {
  const Graph& graph = model.finalGraph();
  Table tensors;
  for (const NodePtr& input : graph.inputs()) {
    tensors.push_back(tensorRow("Input", input->name, input->type, model));
  }
  for (const GraphOutput& output : graph.outputs()) {
    tensors.push_back(tensorRow("Output", output.name, graph.node(output.node).type, model));
  }
  Table operators = {{"Operator", "Nodes"}};
  for (const auto& [op, count] : countOperators(model.steps.front().graph)) {
    operators.push_back({op, fmt::to_string(count)});
  }
  Table passes = {{"Pass", "Nodes", "Rewrites", "ms"}};
  for (size_t i = 0; const std::string& name : stepNames(model)) {
    const PassStep& step = model.steps[i++];
    passes.push_back({name, fmt::to_string(step.graph.nodes().size()), fmt::to_string(step.rewrites.size()),
                      fmt::format("{:.1f}", step.seconds * 1e3)});
  }
  Table kernels = {{"Kernel", "Result", "Uses", "MFLOP"}};
  for (const Task& task : model.tasks) {
    kernels.push_back({task.name, namedTypeText(resultType(model, task), model.dimensionNames),
                       fmt::to_string(task.nodes.size()), fmt::format("{:.3f}", task.flops / 1e6)});
  }
  for (const Table* table : {&tensors, &operators, &passes, &kernels}) {
    printTable(*table);
    fmt::print("\n");
  }
  fmt::print("One run takes {:.3f} MFLOP.\n", model.flops() / 1e6);
  printPlannedSizes(model);
}

void printGraph(const Model& model, const InspectFlags& flags) {
  const PassStep& step = model.steps[positionOf(*flags.pass, stepNames(model), "pass")];
  if (flags.json) {
    printJson(withHowItWasRead(
        {{"pass", *flags.pass}, {"graph", toText(step.graph, model.offsetsAfter(step))}}, model));
  } else {
    fmt::print("{}", toText(step.graph, model.offsetsAfter(step)));
  }
}

void printKernel(const Model& model, const InspectFlags& flags) {
  const size_t position = positionOf(*flags.kernel, kernelNames(model), "kernel");
  const CompileOptions options = flags.settings.compileOptions();
  const ChosenSchedule chosen = chooseSchedules(model, options)[position];
  const KernelListing listing = listKernel(*model.tasks[position].general, chosen.schedule, options.target);
  Json result = {{"name", *flags.kernel}, {"tuned", chosen.tuned}};
  std::vector<std::string_view> texts;
  for (const std::string& level : flags.levels) {
    result[level] = texts.emplace_back(listing.*kLevels.at(level));
  }
  if (flags.json) {
    printJson(withHowItWasRead(result, model));
  } else {
    fmt::print("{}", fmt::join(texts, "\n"));
  }
}

void runInspect(const InspectFlags& flags) {
  const Model model = flags.settings.open(ProgressBar().progress());
  if (flags.pass) {
    printGraph(model, flags);
  } else if (flags.kernel) {
    printKernel(model, flags);
  } else if (flags.listsChoices) {
    const ChoiceRecords records = choiceRecordsFor(flags.settings.compileOptions());
    flags.json ? printJson(withHowItWasRead({{"choices", describeChoices(model, records)}}, model))
               : printChoices(model, records);
  } else if (flags.json) {
    printSummaryAsJson(model);
  } else {
    printSummaryAsText(model);
  }
}

}  // namespace

void addInspectCommand(CLI::App& app) {
  const auto flags = std::make_shared<InspectFlags>();
  CLI::App& command = *app.add_subcommand("inspect", "Show a model's tensors, passes and kernels");
  flags->settings.addModelFlags(command);
  CLI::Option* pass = command.add_option("--after", flags->pass, "Print the graph after this pass");
  pass->type_name("PASS");
  CLI::Option* kernel = command.add_option("--kernel", flags->kernel, "Print this kernel");
  kernel->type_name("NAME")->excludes(pass);
  command
      .add_option("--show", flags->levels, "Levels of the kernel to print (default: kernel,schedule,loops)")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember(kLevels))
      ->needs(kernel);
  command
      .add_flag("--choices", flags->listsChoices, "List the passes' choices, with their answers and times")
      ->excludes(pass, kernel);
  flags->settings.addRecordFlags(command);
  addJsonFlag(command, flags->json);
  command.callback([flags] { runInspect(*flags); });
}

}  // namespace hone::cli
