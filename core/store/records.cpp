#include "store/records.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <set>

#include "kernel/text.h"
#include "store/run_lock.h"
#include "store/schema.h"
#include "support/error.h"

namespace hone {
namespace {

// Times from different moments cannot be compared, so each run's offer is ranked by its ratio to the default
// schedule, which was timed beside it. ?2 is the thread count to be near.
constexpr const char* kRecords = R"(
SELECT runs.id, kernels.text, runs.target, runs.threads, trials.origin, sketch, decisions, schedule,
  coalesce(confirmed.seconds / confirmed.default_seconds, trials.relative_time) AS ratio,
  coalesce(confirmed.seconds, trials.seconds)
FROM kernels
JOIN tasks ON tasks.kernel = kernels.id
JOIN runs ON runs.id = tasks.run
LEFT JOIN confirmations AS confirmed ON confirmed.id = (
  SELECT max(confirmations.id) FROM confirmations JOIN trials ON trials.id = confirmations.trial
  WHERE confirmations.task = tasks.id AND failure = '')
JOIN trials ON trials.id = coalesce(confirmed.trial, (
  SELECT id FROM trials WHERE task = tasks.id AND relative_time IS NOT NULL ORDER BY relative_time LIMIT 1), (
  SELECT id FROM trials WHERE task = tasks.id LIMIT 1))
WHERE {} = ?1
ORDER BY abs(runs.threads - ?2), runs.threads DESC, confirmed.id IS NULL, ratio IS NULL, ratio, runs.id DESC)";

constexpr const char* kPredictions = R"(
SELECT runs.id, kernels.text, runs.target, runs.threads, 'prediction', sketch, decisions, schedule, 1 / speedup, 0
FROM kernels
JOIN tasks ON tasks.kernel = kernels.id
JOIN runs ON runs.id = tasks.run
JOIN predictions ON predictions.task = tasks.id
WHERE kernels.text = ?1
ORDER BY abs(runs.threads - ?2), runs.threads DESC, runs.id DESC)";

constexpr const char* kRuns = R"(
SELECT runs.id, started, state, runs.seconds, model, target, threads, cost_model, search, seed, options,
  count(trials.id), count(trials.id) - count(trials.relative_time), runs.name, default_seconds, tuned_seconds,
  (SELECT count(*) FROM predictions JOIN tasks AS own ON own.id = predictions.task WHERE own.run = runs.id),
  graph, graph_seconds
FROM runs LEFT JOIN tasks ON tasks.run = runs.id LEFT JOIN trials ON trials.task = tasks.id
WHERE runs.id BETWEEN ? AND ? GROUP BY runs.id ORDER BY runs.id)";

constexpr const char* kTasks = R"(
SELECT tasks.id, name, weight, text, flops, 1 + max(
  coalesce((SELECT max(round) FROM trials WHERE task = tasks.id), -1),
  coalesce((SELECT max(round) FROM rounds WHERE task = tasks.id), -1))
FROM tasks JOIN kernels ON kernels.id = tasks.kernel WHERE run = ? ORDER BY tasks.id)";

constexpr const char* kTrials = R"(
SELECT task, round, elapsed, origin, {}, predicted, trials.seconds, relative_time, failure, detail, trials.id
FROM trials JOIN tasks ON tasks.id = trials.task JOIN runs ON runs.id = tasks.run
JOIN kernels ON kernels.id = tasks.kernel
WHERE {} ORDER BY trials.id)";

constexpr const char* kWholeTrial = "schedule, sketch, decisions";

constexpr const char* kRounds = R"(
SELECT task, round, refused, search_seconds, features_seconds, training_seconds, prediction_seconds,
  building_seconds, timing_seconds
FROM rounds JOIN tasks ON tasks.id = rounds.task WHERE run = ? ORDER BY rounds.rowid)";

constexpr const char* kConfirmations = R"(
SELECT task, trial, elapsed, seconds, default_seconds
FROM confirmations JOIN tasks ON tasks.id = confirmations.task WHERE run = ? ORDER BY confirmations.id)";

constexpr const char* kChoiceTrials = R"(
SELECT heat, elapsed, site, answer, other, won, choice_trials.seconds, other_seconds, model_seconds, failure
FROM choice_trials JOIN runs ON runs.id = run WHERE {})";

// A run that ended before its first kernel has confirmed none of its winners, and tuned none of their
// kernels.
constexpr const char* kChoicesThatApply = R"(
target = ?1 AND failure = '' AND iif(?3 IS NULL, EXISTS (SELECT 1 FROM tasks WHERE tasks.run = runs.id), run = ?3)
ORDER BY abs(threads - ?2), threads DESC, run DESC, choice_trials.id DESC)";

template <typename Value>
std::map<std::string, Value> parseObject(const std::string& text, const SqlConnection& source) {
  try {
    return nlohmann::json::parse(text).get<std::map<std::string, Value>>();
  } catch (const nlohmann::json::exception& error) {
    throw UserError("the tuning database '{}' is damaged: {}", source.file().string(), error.what());
  }
}

std::vector<Record> selectRecords(const SqlConnection& connection, const std::string& query,
                                  const std::string& value, int threads) {
  std::vector<Record> records;
  connection.run(query.c_str(), {value, int64_t{threads}}, [&](const SqlRow& row) {
    records.push_back({.run = row.integer(0),
                       .kernel = row.text(1),
                       .target = row.text(2),
                       .threads = static_cast<int>(row.integer(3)),
                       .origin = row.text(4),
                       .sketch = row.text(5),
                       .decisions = parseObject<int64_t>(row.text(6), connection),
                       .schedule = row.text(7),
                       .relativeTime = row.real(8),
                       .seconds = row.real(9),
                       .failed = !row.optionalReal(9),
                       .isPredicted = row.text(4) == "prediction"});
  });
  return records;
}

std::vector<RunSummary> selectRuns(const SqlConnection& connection, int64_t first, int64_t last) {
  std::vector<RunSummary> runs;
  connection.run(kRuns, {first, last}, [&](const SqlRow& row) {
    RunSummary& run = runs.emplace_back();
    run.id = row.integer(0);
    run.started = row.text(1);
    run.state = row.text(2);
    run.seconds = row.real(3);
    run.model = row.text(4);
    run.target = row.text(5);
    run.threads = static_cast<int>(row.integer(6));
    run.costModel = row.text(7);
    run.search = row.text(8);
    run.seed = static_cast<uint64_t>(row.integer(9));
    run.options = parseObject<std::string>(row.text(10), connection);
    run.trials = static_cast<int>(row.integer(11));
    run.failedTrials = static_cast<int>(row.integer(12));
    run.name = row.text(13);
    run.defaultModelSeconds = row.optionalReal(14);
    run.tunedModelSeconds = row.optionalReal(15);
    run.predictions = static_cast<int>(row.integer(16));
    run.graph = row.text(17);
    run.graphModelSeconds = row.optionalReal(18);
    run.isLive = run.state == "unfinished" && RunLock::isHeld(connection.file(), run.id);
  });
  return runs;
}

std::vector<TrialRow> selectTrials(const SqlConnection& connection, const char* columns,
                                   const char* condition, SqlValues values) {
  std::vector<TrialRow> trials;
  connection.run(fmt::format(kTrials, columns, condition).c_str(), values, [&](const SqlRow& row) {
    trials.push_back({.task = row.integer(0),
                      .round = static_cast<int>(row.integer(1)),
                      .elapsedSeconds = row.real(2),
                      .origin = row.text(3),
                      .schedule = row.text(4),
                      .sketch = row.text(5),
                      .decisions = parseObject<int64_t>(row.text(6), connection),
                      .predicted = row.optionalReal(7),
                      .seconds = row.optionalReal(8),
                      .relativeTime = row.optionalReal(9),
                      .failure = row.text(10),
                      .detail = row.text(11),
                      .id = row.integer(12)});
  });
  return trials;
}

std::vector<ChoiceTrialRow> selectChoiceTrials(const SqlConnection& connection, const char* conditionAndOrder,
                                               SqlValues values) {
  std::vector<ChoiceTrialRow> trials;
  connection.run(fmt::format(kChoiceTrials, conditionAndOrder).c_str(), values, [&](const SqlRow& row) {
    trials.push_back({static_cast<int>(row.integer(0)), row.real(1), row.text(2), row.text(3), row.text(4),
                      row.integer(5) != 0, row.real(6), row.real(7), row.real(8), row.text(9)});
  });
  return trials;
}

}  // namespace

TuningRecords::TuningRecords(const std::filesystem::path& file) : connection_(openForReading(file)) {}

std::vector<Record> TuningRecords::recordsOf(const Kernel& kernel, int threads) const {
  const std::string text = toText(kernel);
  std::vector<Record> records =
      selectRecords(connection_, fmt::format(kRecords, "kernels.text"), text, threads);
  std::ranges::move(selectRecords(connection_, kPredictions, text, threads), std::back_inserter(records));
  return records;
}

std::vector<Record> TuningRecords::bestOfEachKernel(const Target& target) const {
  std::vector<Record> best;
  std::set<std::pair<std::string, int>> seen;
  for (Record& record : selectRecords(connection_, fmt::format(kRecords, "runs.target"), target.name(), 0)) {
    if (!record.failed && seen.emplace(record.kernel, record.threads).second) {
      best.push_back(std::move(record));
    }
  }
  return best;
}

std::map<std::string, ChoiceTrialRow> TuningRecords::lastChoiceTrials(const Target& target, int threads,
                                                                      std::optional<int64_t> onlyRun) const {
  std::map<std::string, ChoiceTrialRow> last;
  for (const ChoiceTrialRow& trial : selectChoiceTrials(connection_, kChoicesThatApply,
                                                        {target.name(), int64_t{threads}, orNull(onlyRun)})) {
    // An answer that has fought off a third one still stands.
    if (ChoiceTrialRow& later = last.try_emplace(trial.site, trial).first->second;
        !later.won && trial.won && trial.answer == later.other) {
      later = trial;
    }
  }
  return last;
}

std::vector<ChoiceTrialRow> TuningRecords::choiceTrials(int64_t run) const {
  return selectChoiceTrials(connection_, "run = ? ORDER BY choice_trials.id", {run});
}

std::vector<RunSummary> TuningRecords::runs() const { return selectRuns(connection_, 0, INT64_MAX); }

RunSummary TuningRecords::run(int64_t id) const {
  std::vector<RunSummary> found;
  atOneMoment([&] {
    requireRun(connection_, id);
    found = selectRuns(connection_, id, id);
  });
  return found.at(0);
}

std::vector<TaskRow> TuningRecords::tasks(int64_t run) const {
  std::vector<TaskRow> tasks;
  connection_.run(kTasks, {run}, [&](const SqlRow& row) {
    tasks.push_back({.id = row.integer(0),
                     .name = row.text(1),
                     .weight = static_cast<int>(row.integer(2)),
                     .kernel = row.text(3),
                     .flops = row.real(4),
                     .nextRound = static_cast<int>(row.integer(5))});
  });
  return tasks;
}

std::vector<TrialRow> TuningRecords::trials(int64_t run) const {
  return selectTrials(connection_, kWholeTrial, "tasks.run = ?", {run});
}

std::vector<TrialRow> TuningRecords::trialTimings(int64_t run) const {
  return selectTrials(connection_, "iif(relative_time = 1, schedule, ''), '', '{}'", "tasks.run = ?", {run});
}

std::vector<TrialRow> TuningRecords::trialsOf(const Kernel& kernel, const Target& target, int threads) const {
  return selectTrials(connection_, kWholeTrial, "kernels.text = ? AND target = ? AND threads = ?",
                      {toText(kernel), target.name(), int64_t{threads}});
}

std::vector<RoundRow> TuningRecords::rounds(int64_t run) const {
  std::vector<RoundRow> rounds;
  connection_.run(kRounds, {run}, [&](const SqlRow& row) {
    rounds.push_back(
        {.task = row.integer(0),
         .round = static_cast<int>(row.integer(1)),
         .refused = static_cast<int>(row.integer(2)),
         .seconds = {row.real(3), row.real(4), row.real(5), row.real(6), row.real(7), row.real(8)}});
  });
  return rounds;
}

std::vector<ConfirmationRow> TuningRecords::confirmations(int64_t run) const {
  std::vector<ConfirmationRow> confirmations;
  connection_.run(kConfirmations, {run}, [&](const SqlRow& row) {
    confirmations.push_back({row.integer(0), row.integer(1), row.real(2), row.real(3), row.optionalReal(4)});
  });
  return confirmations;
}

std::vector<SearchNodeRow> TuningRecords::searchTree(int64_t task) const {
  std::vector<SearchNodeRow> nodes;
  connection_.run("SELECT * FROM search_nodes WHERE task = ? ORDER BY position", {task},
                  [&](const SqlRow& row) {
                    nodes.push_back({std::clamp<int64_t>(row.integer(2), -1, std::ssize(nodes) - 1),
                                     row.text(3), row.optionalReal(4), row.optionalReal(5),
                                     static_cast<int>(row.integer(6)), row.integer(7) != 0});
                  });
  return nodes;
}

FeatureImportance TuningRecords::featureImportance(int64_t run) const {
  FeatureImportance importance;
  connection_.run("SELECT feature, importance FROM feature_importance WHERE run = ?", {run},
                  [&](const SqlRow& row) { importance[row.text(0)] = row.real(1); });
  return importance;
}

}  // namespace hone
