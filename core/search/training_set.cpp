#include "search/training_set.h"

#include <algorithm>

namespace hone {
namespace {

constexpr size_t kMinLessons = 12;
constexpr size_t kLessonsPerNewOne = 16;  // Training costs more as the set grows, so it is done more rarely.

}  // namespace

void TrainingSet::add(Lesson lesson, Random& random) {
  if (lesson.features.values.empty()) {
    return;
  }
  ++newLessons_;
  if (lessons_.size() < kCapacity) {
    lessons_.push_back(std::move(lesson));
  } else {
    lessons_[pickBelow(kCapacity, random)] = std::move(lesson);
  }
}

void TrainingSet::teach(CostModel& model, std::span<const TuningTask> tasks,
                        const std::function<bool()>& shouldStop) {
  if (lessons_.size() < kMinLessons || newLessons_ * kLessonsPerNewOne < lessons_.size()) {
    return;
  }
  std::vector<TrainingSample> samples;
  std::vector<double> best(tasks.size());
  for (const Lesson& lesson : lessons_) {
    const Trial* trial = lesson.trial ? &tasks[lesson.task].trials[*lesson.trial] : nullptr;
    if (trial == nullptr || !trial->failed) {
      const double speed = 1 / (trial != nullptr ? trial->relativeTime : lesson.relativeTime);
      best[lesson.task] = std::max(best[lesson.task], speed);
      samples.push_back({&lesson.features, speed, static_cast<int>(lesson.task)});
    }
  }
  for (TrainingSample& sample : samples) {
    const TuningTask& task = tasks[sample.task];
    // Predictions are relative to the champion, as the figures that they are later compared with are.
    const double unit = task.champion ? 1 / task.trials[*task.champion].relativeTime : best[sample.task];
    sample.throughput = unit > 0 ? sample.throughput / unit : 0;
  }
  model.train(samples, shouldStop);
  newLessons_ = 0;
}

}  // namespace hone
