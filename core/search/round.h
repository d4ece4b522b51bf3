#pragma once

#include <functional>
#include <span>
#include <unordered_map>
#include <unordered_set>

#include "cost/cost_model.h"
#include "search/task.h"
#include "store/rows.h"
#include "support/progress.h"

namespace hone {

// Adds its own lifetime to a total.
class PhaseTimer {
 public:
  explicit PhaseTimer(double& total) : total_(total) {}
  ~PhaseTimer() { total_ += clock_.seconds(); }
  PhaseTimer(const PhaseTimer&) = delete;
  PhaseTimer& operator=(const PhaseTimer&) = delete;

 private:
  double& total_;
  Stopwatch clock_;
};

// What a search works with while it chooses one batch of one task's candidates. It never gets the same
// schedule twice, nor one that was measured before. Any call may throw Cancelled.
class Round {
 public:
  struct Tools {
    const Target& target;
    int threads;
    CostModel* model;  // Null for a search that wants no scores, and so no features.
    Random& random;
    std::function<bool()> shouldStop;
  };

  // `effortSeconds` is how long choosing may take before it costs more than it saves. `hints` did well on
  // similar kernels, the most similar first.
  Round(TuningTask& task, Tools tools, double effortSeconds, std::vector<Point> hints = {});

  TuningTask& task() const { return task_; }
  Random& random() const { return tools_.random; }
  const Target& target() const { return tools_.target; }
  RoundRow& row() { return row_; }
  const std::vector<Point>& hints() const { return hints_; }
  bool canPredict() const { return tools_.model != nullptr && tools_.model->isTrained(); }
  // How many candidates can be admitted within the effort; 0 until their cost is known.
  double affordableAdmissions() const {
    return task_.secondsPerAdmission > 0 ? effortSeconds_ / task_.secondsPerAdmission : 0;
  }

  // Those that are new and that `lower` accepts, in order. They are lowered on every core.
  std::vector<Candidate> admit(std::span<const Choice> choices, const char* origin);
  std::vector<Candidate> admit(std::span<const Point> points, const char* origin);
  // Admits `count` of the points that `draw` gives, or fewer if it seems to have no more.
  std::vector<Candidate> admitDrawn(size_t count, const std::function<Point()>& draw, const char* origin);
  // The task's unmeasured candidates from earlier rounds.
  std::vector<Candidate> takePopulation();

  // Sets each one's score, if the cost model is trained.
  void predict(std::span<Candidate> candidates);
  // Predicts, and puts the best score first.
  void rank(std::vector<Candidate>& candidates);
  // What the trained model says of any schedules, new or not: each one's speed over the default schedule's,
  // or 0 if it is illegal.
  std::vector<double> predictSpeedups(std::span<const Schedule> schedules);

 private:
  std::optional<Candidate> ifNew(Choice choice, const char* origin);
  void keepLegal(std::vector<Candidate>& candidates);
  void stopIfAsked() const;
  std::vector<double> scoresOf(std::span<const Schedule> schedules);

  TuningTask& task_;
  Tools tools_;
  double effortSeconds_;
  std::vector<Point> hints_;
  RoundRow row_;
  std::unordered_set<uint64_t> admitted_;
  std::unordered_map<uint64_t, double> scores_;  // By key.
};

void append(std::vector<Candidate>& to, std::vector<Candidate> from);
void sortByScore(std::vector<Candidate>& candidates);

}  // namespace hone
