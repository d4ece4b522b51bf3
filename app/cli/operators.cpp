#include <CLI/CLI.hpp>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "app/cli/flags.h"
#include "app/cli/report.h"
#include "import/convert/supported_operators.h"

namespace hone::cli {
namespace {

constexpr size_t kLineWidth = 100;

void printSection(std::string_view heading, const std::vector<std::string>& operators) {
  fmt::print("## {} ({})\n\n", heading, operators.size());
  std::string line;
  for (const std::string& op : operators) {
    if (line.size() + op.size() >= kLineWidth) {
      fmt::print("{},\n", std::exchange(line, {}));
    }
    line += (line.empty() ? "" : ", ") + op;
  }
  fmt::print("{}\n", line);
}

void printOperators(bool asJson) {
  const OperatorSupport support = supportedOperators();
  if (asJson) {
    printJson({{"converted", support.converted},
               {"through_functions", support.throughFunctions},
               {"unsupported", support.unsupported},
               {"onnx_runtime", support.ofOnnxRuntime}});
    return;
  }
  fmt::print(
      "# Operators\n\nThose of ONNX's default domain, and then those of ONNX Runtime, as `hone operators` "
      "prints them.\n\n");
  printSection("Supported directly", support.converted);
  fmt::print("\n");
  printSection("Supported through ONNX's function bodies", support.throughFunctions);
  fmt::print("\n");
  printSection("Not supported", support.unsupported);
  fmt::print("\n");
  printSection("ONNX Runtime's own operators that are supported", support.ofOnnxRuntime);
}

}  // namespace

void addOperatorsCommand(CLI::App& app) {
  const auto json = std::make_shared<bool>(false);
  CLI::App& command = *app.add_subcommand("operators", "List the ONNX operators that Hone supports");
  addJsonFlag(command, *json);
  command.callback([json] { printOperators(*json); });
}

}  // namespace hone::cli
