#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "driver/tune/compare.h"

namespace hone {

struct Model;
struct TrialEvent;

struct PlottedTrial : Moment {  // Its `trials` is its own number, from 1.
  int run = 0;                  // Position in Comparison::runs.
  int task = 0;                 // Position in RunAnalysis::tasks.
  int taskTrials = 0;
  double gflops = 0;      // 0 if it failed.
  double throughput = 0;  // Relative to the task's best when its round began, as `predicted` is.
  std::optional<double> predicted;
  std::string failure;  // As in TrialRow, like the rest.
  std::string detail;
  std::string schedule;
};

// The runs that the workspace shows: stored ones, or the one that is going on.
struct RunSet {
  std::filesystem::path database;
  Comparison comparison;
  std::vector<PlottedTrial> trials;
  std::vector<std::map<std::string, double>> importances;  // Of features, for each run.
  std::vector<std::vector<SearchNodeRow>> searchTrees;     // For each task of a lone, stored run.
  // For each task, its position in the open model, which may have no such kernel.
  std::vector<std::optional<int>> modelTasks;

  bool isEmpty() const { return comparison.runs.empty(); }
  const RunAnalysis& first() const { return comparison.runs.front(); }
  std::vector<int64_t> ids() const;
  std::optional<int> taskNamed(const std::string& name) const;

  // Extends the only run. The event's task is its position in the open model, or -1.
  void add(TrialEvent event);
};

using TaskPositions = std::unordered_map<std::string, int>;  // By the kernel's text.
TaskPositions positionsOfTasks(const Model& model);

// Throws UserError as compareRuns does.
RunSet readRunSet(const std::filesystem::path& database, const std::vector<int64_t>& runs, const Model& model,
                  const Progress& progress = {});

}  // namespace hone
