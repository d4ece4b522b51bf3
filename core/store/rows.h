#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace hone {

// What a run was asked to do.
struct RunSettings {
  std::string model;   // The file's path, for people: no record depends on it.
  std::string target;  // Target::name()
  int threads = 1;
  std::string costModel;
  std::string search;
  uint64_t seed = 0;
  std::map<std::string, std::string> options;  // The rest, by flag name.
  std::string name;                            // The user's own; may be empty.
  std::string graph;  // A fingerprint of the model's kernels before any choice is tuned; empty in older runs.
};

struct RunSummary : RunSettings {
  int64_t id = 0;
  std::string started;  // UTC, in ISO 8601.
  std::string state;    // "finished", "stopped", or "unfinished" while it runs and if it was killed.
  int trials = 0;
  int failedTrials = 0;
  int predictions = 0;  // Tasks that have a schedule from a run with no measuring.
  double seconds = 0;
  bool isLive = false;  // Some process is tuning it now.
  // The whole compiled model, timed at the end of the run with the default schedules and with its records.
  std::optional<double> defaultModelSeconds;
  std::optional<double> tunedModelSeconds;
  std::optional<double> graphModelSeconds;  // With its graph choices alone.
};

struct TaskRow {
  int64_t id = 0;
  std::string name;
  int weight = 1;      // How often the model runs it.
  std::string kernel;  // Its text.
  double flops = 0;
  int nextRound = 0;  // Past every round that has a row or a trial.
};

struct TrialRow {
  int64_t task = 0;
  int round = 0;  // Counts within the task.
  double elapsedSeconds = 0;
  std::string origin;  // How the search came by it, such as "default" or "mutation".
  std::string schedule;
  std::string sketch;
  std::map<std::string, int64_t> decisions;  // By knob name.
  std::optional<double> predicted;           // The cost model's score before it was measured.
  std::optional<double> seconds;             // Unset if it failed, as is the next.
  // Its time over that of the task's first valid trial, free of the machine's drift between the two.
  std::optional<double> relativeTime;
  std::string failure;  // Empty, or the kind: "crash", "timeout", "wrong" or "error".
  std::string detail;
  int64_t id = 0;  // Set when it is read.

  bool operator==(const TrialRow& other) const = default;
};

struct PhaseSeconds {
  double search = 0;
  double features = 0;
  double training = 0;
  double prediction = 0;
  double building = 0;
  double timing = 0;
};

struct RoundRow {
  int64_t task = 0;
  int round = 0;
  int refused = 0;  // Candidates that could not be lowered; they are not trials.
  PhaseSeconds seconds;
};

// The winner when a task's best trials and its default schedule were timed again, interleaved.
struct ConfirmationRow {
  int64_t task = 0;
  int64_t trial = 0;
  double elapsedSeconds = 0;
  double seconds = 0;
  std::optional<double> defaultSeconds;  // Unset if the default schedule fails.
};

// An answer at a site of the graph, timed inside the model beside the other one.
struct ChoiceTrialRow {
  int heat = 0;  // From 1. With 0, the run took it from earlier records.
  double elapsedSeconds = 0;
  std::string site;
  std::string answer;
  std::string other;
  bool won = false;
  // Of the kernels that differ between the two. Sites that change the same kernels share their times.
  double seconds = 0;
  double otherSeconds = 0;
  double modelSeconds = 0;  // Of all kernels, with the other answer.
  std::string failure;      // Empty, or why it could not be used.

  const std::string& kept() const { return won ? answer : other; }
  bool operator==(const ChoiceTrialRow& another) const = default;
};

// The schedule that a run with no measuring chose for a task.
struct PredictionRow {
  int64_t task = 0;
  std::string schedule;
  std::string sketch;
  std::map<std::string, int64_t> decisions;
  double speedup = 1;  // Over the default schedule, as the cost model has it.
};

// One decision in a task's beam search or MCTS. It stands for the schedule that leaves the later ones at
// their guesses. Speed-ups are over the default schedule.
struct SearchNodeRow {
  int64_t parent = -1;  // Its position in the task's list, where it comes earlier; -1 for a sketch.
  std::string decision;
  std::optional<double> predictedSpeedup;
  std::optional<double> measuredSpeedup;  // The best of the trials below it.
  int visits = 0;
  bool isChosen = false;  // It is on the way to the task's record.
};

// What one run offers for a kernel: its last confirmed winner, or else its fastest trial, or its prediction.
struct Record {
  int64_t run = 0;
  std::string kernel;  // Its text.
  std::string target;
  int threads = 1;
  std::string origin;
  std::string sketch;
  std::map<std::string, int64_t> decisions;
  std::string schedule;
  double relativeTime = 1;  // Its time over the default schedule's.
  double seconds = 0;
  bool failed = false;  // Every trial failed, so the run has nothing to offer.
  bool isPredicted =
      false;  // Nothing was measured: `relativeTime` is a cost model's, and there are no seconds.
};

using FeatureImportance = std::map<std::string, double>;  // By the feature's name.

}  // namespace hone
