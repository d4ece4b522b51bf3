#include "store/run_log.h"

#include <nlohmann/json.hpp>

#include "kernel/text.h"
#include "store/schema.h"

namespace hone {
namespace {

std::string jsonText(const nlohmann::json& value) {
  return value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace

RunLog::RunLog(const std::filesystem::path& file, const RunSettings& settings)
    : connection_(openForWriting(file)),
      run_(connection_.insert(
          "INSERT INTO runs (model, target, threads, cost_model, search, seed, options) "
          "VALUES (?, ?, ?, ?, ?, ?, ?)",
          {settings.model, settings.target, int64_t{settings.threads}, settings.costModel, settings.search,
           static_cast<int64_t>(settings.seed), jsonText(settings.options)})) {}

int64_t RunLog::addTask(const Kernel& kernel, const std::string& name, int weight) {
  const std::string text = toText(kernel);
  int64_t task = 0;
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
  return id;
}

void RunLog::retractTrial(int64_t trial, const std::string& failure, const std::string& detail) {
  connection_.run(
      "UPDATE trials SET seconds = NULL, relative_time = NULL, failure = ?, detail = ? WHERE id = ?",
      {failure, detail, trial});
}

void RunLog::addRound(const RoundRow& round) {
  const PhaseSeconds& seconds = round.seconds;
  connection_.run(
      "INSERT INTO rounds (task, round, refused, search_seconds, features_seconds, training_seconds, "
      "prediction_seconds, building_seconds, timing_seconds) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
      {round.task, int64_t{round.round}, int64_t{round.refused}, seconds.search, seconds.features,
       seconds.training, seconds.prediction, seconds.building, seconds.timing});
}

void RunLog::addConfirmation(const ConfirmationRow& confirmation) {
  connection_.run(
      "INSERT INTO confirmations (task, trial, elapsed, seconds, default_seconds) VALUES (?, ?, ?, ?, ?)",
      {confirmation.task, confirmation.trial, confirmation.elapsedSeconds, confirmation.seconds,
       orNull(confirmation.defaultSeconds)});
}

void RunLog::finish(double seconds, bool stopped) {
  connection_.run("UPDATE runs SET seconds = ?, state = ? WHERE id = ?",
                  {seconds, std::string_view(stopped ? "stopped" : "finished"), run_});
}

}  // namespace hone
