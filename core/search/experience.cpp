#include "search/experience.h"

#include <algorithm>
#include <map>

#include "codegen/targets.h"
#include "kernel/text.h"
#include "support/error.h"
#include "support/log.h"
#include "support/parallel.h"
#include "support/progress.h"

namespace hone {
namespace {

constexpr Logger kLog("search");
constexpr size_t kInheritedPerTask = 4;
constexpr size_t kHints = 3;

Choice choiceFor(const TuningTask& task, const NamedPoint& named, const Schedule& schedule) {
  Choice choice{.point = task.space.nearest(named).value_or(task.space.guess(0))};
  if (keyOf(task.space.scheduleAt(choice.point)) != keyOf(schedule)) {
    choice.stored = std::make_shared<Schedule>(schedule);
  }
  return choice;
}

Choice choiceFor(const TuningTask& task, const TrialRow& row) {
  return choiceFor(task, {row.sketch, row.decisions}, parseSchedule(row.schedule));
}

void thinOut(std::vector<PastTrial>& trials) {
  Random random(trials.size());
  std::ranges::shuffle(trials, random);
  trials.resize(std::min(trials.size(), TrainingSet::kCapacity));
}

void restoreTrial(TuningTask& task, const TrialRow& row) {
  const Trial& trial = task.trials.emplace_back(Trial{.choice = choiceFor(task, row),
                                                      .failed = !row.relativeTime,
                                                      .relativeTime = row.relativeTime.value_or(0),
                                                      .row = row.id});
  task.closed.insert(keyOf(task.scheduleOf(trial.choice)));
  if (!task.champion && !trial.failed) {
    task.champion = task.trials.size() - 1;
    task.unitSeconds = row.seconds.value() / trial.relativeTime;
  }
}

void restoreConfirmation(TuningTask& task, const ConfirmationRow& row) {
  const auto winner = std::ranges::lower_bound(task.trials, row.trial, {}, &Trial::row);
  if (winner == task.trials.end() || winner->failed) {
    return;
  }
  task.champion = winner - task.trials.begin();
  task.trialsAtLastGain = std::max(task.trialsAtLastGain, *task.champion + 1);
  winner->evidence = 1;
  if (row.defaultSeconds && !task.trials[kDefaultTrial].failed) {
    winner->relativeTime = task.trials[kDefaultTrial].relativeTime * row.seconds / *row.defaultSeconds;
  }
  task.unitSeconds = row.seconds / winner->relativeTime;
}

}  // namespace

void restoreRun(std::span<TuningTask> tasks, const TuningRecords& records, int64_t run,
                Experience& experience) {
  std::map<std::string, size_t> byKernel;
  for (size_t i = 0; i < tasks.size(); ++i) {
    byKernel[toText(*tasks[i].kernel)] = i;
  }
  std::map<int64_t, size_t> byRow;
  for (const TaskRow& row : records.tasks(run)) {
    const auto found = byKernel.find(row.kernel);
    if (found == byKernel.end()) {
      throw UserError(
          "run {} tuned other kernels, such as '{}'; give the model and shapes that it began with", run,
          row.name);
    }
    byRow[row.id] = found->second;
    tasks[found->second].rounds = row.nextRound;
  }

  for (const TrialRow& row : records.trials(run)) {
    const size_t position = byRow.at(row.task);
    TuningTask& task = tasks[position];
    restoreTrial(task, row);
    if (row.relativeTime) {
      experience.trials.push_back({position, task.trials.size() - 1, task.trials.back().choice});
    }
  }
  for (const ConfirmationRow& row : records.confirmations(run)) {
    restoreConfirmation(tasks[byRow.at(row.task)], row);
  }
  for (TuningTask& task : tasks) {
    if (task.champion) {
      task.history.assign(task.rounds, task.trials[*task.champion].relativeTime);
    }
  }
  thinOut(experience.trials);
}

void inheritRecords(std::span<TuningTask> tasks, const TuningRecords& records, const Target& target,
                    int threads, Experience& experience) {
  for (const Record& record : records.bestOfEachKernel(target)) {
    if (!record.failed && record.relativeTime < 1) {
      experience.precedents.push_back(
          {KernelOutline(parseKernel(record.kernel)), {record.sketch, record.decisions}});
    }
  }
  for (size_t position = 0; position < tasks.size(); ++position) {
    TuningTask& task = tasks[position];
    // Whatever they were tuned for: they are measured here before they can win.
    for (const Record& record : records.recordsOf(*task.kernel, threads)) {
      if (!record.failed && task.inherited.size() < kInheritedPerTask) {
        task.inherited.push_back(
            choiceFor(task, {record.sketch, record.decisions}, parseSchedule(record.schedule)));
      }
    }
    for (const TrialRow& row : records.trialsOf(*task.kernel, target, threads)) {
      if (row.relativeTime) {
        experience.trials.push_back({position, std::nullopt, choiceFor(task, row), *row.relativeTime});
      }
    }
  }
  thinOut(experience.trials);
}

std::vector<TrainingSet::Lesson> lessonsFrom(const Experience& experience, std::span<const TuningTask> tasks,
                                             const CostModel& model, const Target& target, int threads,
                                             const std::function<bool()>& shouldStop) {
  std::vector<TrainingSet::Lesson> lessons(experience.trials.size());
  forEachInParallel(lessons.size(), usableCores(), [&](size_t i) {
    if (shouldStop()) {
      throw Cancelled();
    }
    const PastTrial& past = experience.trials[i];
    const TuningTask& task = tasks[past.task];
    try {
      lessons[i] = {
          past.task, past.trial, past.relativeTime,
          model.describe(*task.kernel, task.scheduleOf(past.choice), {target, threads, task.flops})};
    } catch (const UserError& error) {
      kLog.debug("{}: a stored schedule no longer lowers: {}", task.name, error.what());
    }
  });
  return lessons;
}

std::vector<Point> hintsFor(const TuningTask& task, std::span<const TuningTask> tasks,
                            std::span<const Precedent> precedents) {
  std::multimap<double, Point> byDistance;
  const auto consider = [&](const KernelOutline& outline, const NamedPoint& named) {
    const std::optional<double> distance = task.outline.distanceTo(outline);
    if (std::optional<Point> point = distance ? task.space.nearest(named) : std::nullopt) {
      byDistance.emplace(*distance, std::move(*point));
    }
  };
  for (const TuningTask& other : tasks) {
    if (&other != &task && other.champion.value_or(kDefaultTrial) != kDefaultTrial) {
      consider(other.outline, other.space.nameOf(other.trials[*other.champion].choice.point));
    }
  }
  for (const Precedent& precedent : precedents) {
    consider(precedent.outline, precedent.point);
  }

  std::vector<Point> hints;
  for (auto entry = byDistance.begin(); entry != byDistance.end() && hints.size() < kHints; ++entry) {
    hints.push_back(entry->second);
  }
  return hints;
}

}  // namespace hone
