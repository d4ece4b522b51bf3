#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "driver/run/samples.h"
#include "driver/tune/regions.h"
#include "driver/tune/timing_watch.h"
#include "driver/verify/result_check.h"

namespace hone {

// One way to build the model, loaded.
struct Entrant {
  Model model;
  KeyedSchedules schedules;  // By the tasks' names.
  Library library;
  std::vector<ModelCall> calls;
  std::vector<double> callSeconds;  // Rough.
  double seconds = 0;               // Their sum.

  double secondsReachedBy(const Change& change) const;
};
using EntrantPtr = std::shared_ptr<Entrant>;

// A region's times in one run of the model. `after` includes what it gains or costs the calls that follow it.
struct Duel {
  std::vector<size_t> changes;
  double before = 0;
  double after = 0;
  double shareOfTurnsWon = 0;

  // By this share of its time or more, and in most turns.
  bool isWon(double margin) const;
};

// Builds rival libraries of one model, and times them in turns on its typical inputs. A kernel's time there
// has the caches and the neighbours that it really has. Each function may throw Cancelled.
class ModelBench {
 public:
  // It builds `model` with the default schedules.
  ModelBench(const Model& model, const Target& target, int threads, TimingWatch& watch, Progress progress);

  const EntrantPtr& untuned() const { return untuned_; }
  const CompileOptions& options() const { return options_; }
  const Progress& progress() const { return progress_; }
  double firstBuildSeconds() const { return firstBuildSeconds_; }  // Later ones reuse its kernels.

  EntrantPtr build(Model model, KeyedSchedules schedules = {});
  // A *heat*: one timing of two libraries, with a duel for each region in which `changes` made them differ.
  // If they have the same kernels, there is one duel of their whole runs.
  std::vector<Duel> runHeat(Entrant& before, Entrant& after, std::span<const Change> changes);
  std::vector<double> timeWhole(
      std::span<const EntrantPtr> entrants);  // One that is there twice is timed once.
  double secondsToTimeWhole(size_t entrants) const;

  ResultCheck::Verdict judge(Entrant& entrant) const;
  std::set<std::string> findDoubtful(const Entrant& entrant) const;

 private:
  EntrantPtr load(Model model, KeyedSchedules schedules);
  void profile(Entrant& entrant);
  int runsIn(double seconds) const;

  CompileOptions options_;
  TimingWatch& watch_;
  Progress progress_;
  bool needsFallback_ = false;
  EntrantPtr untuned_;
  Sample inputs_;
  std::optional<ResultCheck> check_;
  double firstBuildSeconds_ = 0;
};

}  // namespace hone
