#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "app/cli/flags.h"
#include "app/cli/report.h"
#include "driver/library.h"
#include "driver/npz.h"
#include "support/error.h"

namespace hone::cli {
namespace {

constexpr int kDefaultTimedRuns = 10;
constexpr int kMaxRuns = 100'000'000;
constexpr int64_t kValuesShown = 5;

struct RunFlags {
  std::string library;
  std::optional<std::string> inputs;
  std::optional<std::string> outputs;
  std::optional<int> repeat;
  int threads = 0;
  bool printTime = false;
  bool json = false;
};

std::vector<Tensor> randomInputs(const Library& library) {
  std::vector<Tensor> inputs;
  for (const NamedType& input : library.inputs()) {
    inputs.push_back(Tensor::random(input.type, inputs.size()));
  }
  return inputs;
}

std::vector<Tensor> readInputs(const std::string& file, const Library& library) {
  const NamedTensors arrays = readNpz(file);
  std::vector<std::string> expected;
  for (const NamedType& input : library.inputs()) {
    expected.push_back(fmt::format("'{}' {}", input.name, toText(input.type)));
  }
  for (const auto& [name, array] : arrays) {
    if (std::ranges::find(library.inputs(), name, &NamedType::name) == library.inputs().end()) {
      throw UserError("{}: the model has no input named '{}'. Its inputs are: {}", file, name,
                      fmt::join(expected, ", "));
    }
  }
  std::vector<Tensor> inputs;
  for (const NamedType& input : library.inputs()) {
    const auto array = arrays.find(input.name);
    if (array == arrays.end()) {
      throw UserError("{}: there is no array for the input {}", file, expected[inputs.size()]);
    }
    // The library would refuse these too, but it cannot name the file.
    if (const TensorType& given = array->second.type(); given != input.type) {
      throw UserError("{}: the input '{}' has the wrong {}: it is {}, and the model takes {}", file,
                      input.name, given.dtype != input.type.dtype ? "type" : "shape", toText(given),
                      toText(input.type));
    }
    inputs.push_back(array->second);
  }
  return inputs;
}

Json statisticsOf(std::vector<double> times) {
  std::ranges::sort(times);
  const size_t count = times.size();
  const double mean = std::accumulate(times.begin(), times.end(), 0.0) / static_cast<double>(count);
  double squares = 0;
  for (double time : times) {
    squares += (time - mean) * (time - mean);
  }
  return {{"mean", mean},
          {"median", (times[(count - 1) / 2] + times[count / 2]) / 2},
          {"max", times.back()},
          {"min", times.front()},
          {"std", std::sqrt(squares / static_cast<double>(count))}};
}

std::string firstValues(const Tensor& tensor) {
  const int64_t count = tensor.type().elementCount();
  std::string text;
  for (int64_t index = 0; index < std::min(count, kValuesShown); ++index) {
    text += isFloat(tensor.type().dtype) ? fmt::format("{:.6g} ", tensor.at(index).real)
                                         : fmt::format("{} ", tensor.at(index).integer);
  }
  return count > kValuesShown ? text + "..." : text;
}

std::string outputKey(size_t position) { return fmt::format("output_{}", position); }

void printAsText(const Library& library, const std::vector<Tensor>& outputs, const Json& milliseconds) {
  Table rows;
  for (size_t i = 0; i < outputs.size(); ++i) {
    rows.push_back(
        {outputKey(i), library.outputs()[i].name, toText(outputs[i].type()), firstValues(outputs[i])});
  }
  printTable(rows);
  if (!milliseconds.is_null()) {
    Table summary(2);
    for (const auto& statistic : milliseconds.items()) {
      summary[0].push_back(statistic.key() + " (ms)");
      summary[1].push_back(fmt::format("{:.4f}", statistic.value().get<double>()));
    }
    fmt::print("\nExecution time summary:\n");
    printTable(summary);
  }
}

void printAsJson(const Library& library, const std::vector<Tensor>& outputs, const Json& milliseconds,
                 int runs) {
  Json result = {{"target", library.target()}, {"outputs", Json::array()}, {"repeat", runs}};
  for (size_t i = 0; i < outputs.size(); ++i) {
    result["outputs"].push_back(describeTensor(library.outputs()[i].name, outputs[i].type()));
  }
  if (!milliseconds.is_null()) {
    result["time_ms"] = milliseconds;
  }
  printJson(result);
}

void runLibrary(const RunFlags& flags) {
  if (flags.outputs) {
    refuseToOverwrite(flags.library, *flags.outputs);
    refuseToOverwrite(flags.inputs.value_or(""), *flags.outputs);
  }
  Library library(flags.library, flags.threads);
  if (!flags.inputs && !library.inputs().empty()) {
    fmt::print(stderr, "hone: no --inputs given, so the inputs are random\n");
  }
  const std::vector<Tensor> inputs =
      flags.inputs ? readInputs(*flags.inputs, library) : randomInputs(library);

  if (flags.printTime) {
    library.run(inputs);  // The first run pages in the weights.
  }
  const int runs = flags.repeat.value_or(flags.printTime ? kDefaultTimedRuns : 1);
  std::vector<Tensor> outputs;
  std::vector<double> times;
  for (int run = 0; run < runs; ++run) {
    const Stopwatch stopwatch;
    outputs = library.run(inputs);
    times.push_back(stopwatch.seconds() * 1e3);
  }

  if (flags.outputs) {
    NamedTensors arrays;
    for (const Tensor& output : outputs) {
      arrays.emplace(outputKey(arrays.size()), output);
    }
    writeNpz(*flags.outputs, arrays);
  }
  const Json milliseconds = flags.printTime ? statisticsOf(std::move(times)) : Json();
  if (flags.json) {
    printAsJson(library, outputs, milliseconds, runs);
  } else {
    printAsText(library, outputs, milliseconds);
  }
}

}  // namespace

void addRunCommand(CLI::App& app) {
  const auto flags = std::make_shared<RunFlags>();
  CLI::App& command = *app.add_subcommand("run", "Run a compiled library, and optionally time it");
  command.add_option("LIB", flags->library, "A library written by `hone compile`")
      ->type_name("FILE")
      ->required();
  command.add_option("-i,--inputs", flags->inputs, "Arrays by input name (default: random values)")
      ->type_name("IN.npz");
  command.add_option("-o,--outputs,--output", flags->outputs, "Where to write output_0, output_1, ...")
      ->type_name("OUT.npz");
  command.add_flag("--print-time", flags->printTime,
                   "Print the mean, median, max, min and std of the run time");
  command.add_option("--repeat", flags->repeat, "Number of runs (default: 1, or 10 with --print-time)")
      ->check(CLI::Range(1, kMaxRuns));
  addThreadsFlag(command, flags->threads, "Run on this many threads");
  addJsonFlag(command, flags->json);
  command.callback([flags] { runLibrary(*flags); });
}

}  // namespace hone::cli
