#include "store/run_log.h"

#include <nlohmann/json.hpp>

#include "kernel/text.h"
#include "store/schema.h"
#include "support/log.h"

namespace hone {
namespace {

constexpr Logger kLog("store");
constexpr double kMostCheckpointShare = 0.05;  // Of the time between trials.

std::string jsonText(const nlohmann::json& value) {
  return value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace

RunLog::RunLog(const std::filesystem::path& file, const RunSettings& settings)
    : connection_(openForWriting(file)) {
  connection_.transaction([&] {
    run_ = connection_.insert(
        "INSERT INTO runs (id, model, target, threads, cost_model, search, seed, options, name, graph) "
        "VALUES "
        "((SELECT max(id) + 1 FROM (SELECT id FROM runs UNION SELECT id FROM deleted_runs)), "
        "?, ?, ?, ?, ?, ?, ?, ?, ?)",
        {settings.model, settings.target, int64_t{settings.threads}, settings.costModel, settings.search,
         static_cast<int64_t>(settings.seed), jsonText(settings.options), settings.name, settings.graph});
    lock_ = std::make_unique<RunLock>(file, run_);
  });
  checkpoint();
  kLog.debug("run {} begins in {}", run_, file.string());
}

RunLog::RunLog(const std::filesystem::path& file, int64_t run)
    : connection_(openForWritingRun(file, run)), run_(run), isResumed_(true) {
  connection_.transaction([&] {
    lock_ = std::make_unique<RunLock>(file, run_);
    // The whole model's times were for the records as they stood.
    connection_.run(
        "UPDATE runs SET state = 'unfinished', default_seconds = NULL, graph_seconds = NULL, tuned_seconds = "
        "NULL WHERE id = ?",
        {run_});
  });
  checkpoint();
  kLog.debug("run {} resumes in {}", run_, file.string());
}

void RunLog::checkpoint() {
  const Stopwatch duration;
  connection_.checkpoint();
  checkpointSeconds_ = duration.seconds();
  sinceCheckpoint_ = {};
}

int64_t RunLog::addTask(const Kernel& kernel, const std::string& name, int weight) {
  const std::string text = toText(kernel);
  int64_t task = !isResumed_ ? 0
                             : connection_.queryInteger(
                                   "SELECT tasks.id FROM tasks JOIN kernels ON kernels.id = tasks.kernel "
                                   "WHERE run = ? AND text = ? "
                                   "ORDER BY name != ? LIMIT 1",
                                   {run_, text, name});
  if (task != 0) {
    return task;
  }
  connection_.transaction([&] {
    connection_.run("INSERT OR IGNORE INTO kernels (text, flops) VALUES (?, ?)", {text, countFlops(kernel)});
    task = connection_.insert(
        "INSERT INTO tasks (run, kernel, name, weight) VALUES (?, (SELECT id FROM kernels WHERE text = ?), "
        "?, ?)",
        {run_, text, name, int64_t{weight}});
  });
  return task;
}

int64_t RunLog::addTrial(const TrialRow& trial) {
  int64_t id = 0;
  connection_.transaction([&] {
    id = connection_.insert(
        "INSERT INTO trials (task, round, elapsed, origin, schedule, sketch, decisions, predicted, seconds, "
        "relative_time, failure, detail) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        {trial.task, int64_t{trial.round}, trial.elapsedSeconds, trial.origin, trial.schedule, trial.sketch,
         jsonText(trial.decisions), orNull(trial.predicted), orNull(trial.seconds),
         orNull(trial.relativeTime), trial.failure, trial.detail});
    connection_.run("UPDATE runs SET seconds = ? WHERE id = ?", {trial.elapsedSeconds, run_});
  });
  if (checkpointSeconds_ <= kMostCheckpointShare * sinceCheckpoint_.seconds()) {
    checkpoint();
  }
  kLog.trace("trial {} is stored", id);
  return id;
}

void RunLog::retractTrial(int64_t trial, const std::string& failure, const std::string& detail) {
  connection_.run(
      "UPDATE trials SET seconds = NULL, relative_time = NULL, failure = ?, detail = ? WHERE id = ?",
      {failure, detail, trial});
  checkpoint();
}

void RunLog::addRound(const RoundRow& round) {
  const PhaseSeconds& seconds = round.seconds;
  connection_.run(
      "INSERT INTO rounds (task, round, refused, search_seconds, features_seconds, training_seconds, "
      "prediction_seconds, building_seconds, timing_seconds) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9) "
      "ON CONFLICT DO UPDATE SET refused = refused + ?3, search_seconds = search_seconds + ?4, "
      "features_seconds = features_seconds + ?5, training_seconds = training_seconds + ?6, "
      "prediction_seconds = prediction_seconds + ?7, building_seconds = building_seconds + ?8, "
      "timing_seconds = timing_seconds + ?9",
      {round.task, int64_t{round.round}, int64_t{round.refused}, seconds.search, seconds.features,
       seconds.training, seconds.prediction, seconds.building, seconds.timing});
  checkpoint();
}

void RunLog::addConfirmation(const ConfirmationRow& confirmation) {
  connection_.run(
      "INSERT INTO confirmations (task, trial, elapsed, seconds, default_seconds) VALUES (?, ?, ?, ?, ?)",
      {confirmation.task, confirmation.trial, confirmation.elapsedSeconds, confirmation.seconds,
       orNull(confirmation.defaultSeconds)});
  checkpoint();
}

void RunLog::addChoiceTrials(std::span<const ChoiceTrialRow> trials) {
  if (trials.empty()) {
    return;
  }
  connection_.transaction([&] {
    for (const ChoiceTrialRow& trial : trials) {
      connection_.run("INSERT INTO choice_trials VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                      {run_, int64_t{trial.heat}, trial.elapsedSeconds, trial.site, trial.answer, trial.other,
                       static_cast<int64_t>(trial.won), trial.seconds, trial.otherSeconds, trial.modelSeconds,
                       trial.failure});
      connection_.run("UPDATE runs SET seconds = ? WHERE id = ?", {trial.elapsedSeconds, run_});
    }
  });
  checkpoint();
  kLog.trace("heat {} is stored", trials.back().heat);
}

void RunLog::addPrediction(const PredictionRow& prediction) {
  connection_.run("INSERT OR REPLACE INTO predictions VALUES (?, ?, ?, ?, ?)",
                  {prediction.task, prediction.schedule, prediction.sketch, jsonText(prediction.decisions),
                   prediction.speedup});
  checkpoint();
}

void RunLog::setSearchTree(int64_t task, std::span<const SearchNodeRow> nodes) {
  connection_.transaction([&] {
    connection_.run("DELETE FROM search_nodes WHERE task = ?", {task});
    for (int64_t position = 0; const SearchNodeRow& node : nodes) {
      connection_.run(
          "INSERT INTO search_nodes VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
          {task, position++, node.parent, node.decision, orNull(node.predictedSpeedup),
           orNull(node.measuredSpeedup), int64_t{node.visits}, static_cast<int64_t>(node.isChosen)});
    }
  });
  checkpoint();
}

void RunLog::setOptions(const std::map<std::string, std::string>& options) {
  connection_.run("UPDATE runs SET options = ? WHERE id = ?", {jsonText(options), run_});
  checkpoint();
}

void RunLog::setModelSeconds(double byDefault, double withGraph, double tuned) {
  connection_.run("UPDATE runs SET default_seconds = ?, graph_seconds = ?, tuned_seconds = ? WHERE id = ?",
                  {byDefault, withGraph, tuned, run_});
  checkpoint();
}

void RunLog::setFeatureImportance(const FeatureImportance& importance) {
  connection_.transaction([&] {
    connection_.run("DELETE FROM feature_importance WHERE run = ?", {run_});
    for (const auto& [feature, value] : importance) {
      connection_.run("INSERT INTO feature_importance VALUES (?, ?, ?)", {run_, feature, value});
    }
  });
  checkpoint();
}

void RunLog::finish(double seconds, bool stopped) {
  connection_.run("UPDATE runs SET seconds = ?, state = ? WHERE id = ?",
                  {seconds, std::string_view(stopped ? "stopped" : "finished"), run_});
  checkpoint();
}

}  // namespace hone
