#pragma once

#include <functional>
#include <span>

#include "search/task.h"
#include "search/training_set.h"
#include "store/records.h"

namespace hone {

// A schedule that beat the default on some kernel.
struct Precedent {
  KernelOutline outline;
  NamedPoint point;
};

// A trial that was measured before this process began.
struct PastTrial {
  size_t task = 0;
  std::optional<size_t> trial;  // Its place in the task, if it is the resumed run's own.
  Choice choice;
  double relativeTime = 0;
};

// What a run knows before its first trial.
struct Experience {
  std::vector<Precedent> precedents;
  std::vector<PastTrial> trials;  // No more than the cost model can use.
};

// Puts the tasks back as a stored run left them. Tasks that the run never had stay new.
void restoreRun(std::span<TuningTask> tasks, const TuningRecords& records, int64_t run,
                Experience& experience);

// Takes what other runs found: the same kernels' best schedules and trials, and similar kernels' decisions.
void inheritRecords(std::span<TuningTask> tasks, const TuningRecords& records, const Target& target,
                    int threads, Experience& experience);

// Extracts the past trials' features, on every core. Throws Cancelled once `shouldStop` says so.
std::vector<TrainingSet::Lesson> lessonsFrom(const Experience& experience, std::span<const TuningTask> tasks,
                                             const CostModel& model, const Target& target, int threads,
                                             const std::function<bool()>& shouldStop);

// The points of `task` nearest to what won on the most similar kernels, in this run or among `precedents`.
std::vector<Point> hintsFor(const TuningTask& task, std::span<const TuningTask> tasks,
                            std::span<const Precedent> precedents);

}  // namespace hone
