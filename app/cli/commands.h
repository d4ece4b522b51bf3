#pragma once

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace hone::cli {

// Each adds one subcommand, which runs once the command line has been parsed.
void addInspectCommand(CLI::App& app);
void addOperatorsCommand(CLI::App& app);
void addTargetsCommand(CLI::App& app);
void addRunnerCommand(CLI::App& app);
void addCompileCommand(CLI::App& app);
void addTuneCommand(CLI::App& app);
void addRunCommand(CLI::App& app);
void addRunsCommand(CLI::App& app);
void addCompareCommand(CLI::App& app);
void addDatasetCommand(CLI::App& app);
void addCostModelCommand(CLI::App& app);

}  // namespace hone::cli
