#include "store/records.h"

#include <nlohmann/json.hpp>

#include "kernel/text.h"
#include "store/schema.h"
#include "support/error.h"

namespace hone {
namespace {

// Times from different moments cannot be compared, so each run's offer is ranked by its ratio to the default
// schedule, which was timed beside it.
constexpr const char* kBestSchedule = R"(
SELECT trials.schedule
FROM kernels
JOIN tasks ON tasks.kernel = kernels.id
JOIN runs ON runs.id = tasks.run
LEFT JOIN confirmations AS confirmed ON confirmed.id = (
  SELECT max(confirmations.id) FROM confirmations JOIN trials ON trials.id = confirmations.trial
  WHERE confirmations.task = tasks.id AND failure = '')
JOIN trials ON trials.id = coalesce(confirmed.trial, (
  SELECT id FROM trials WHERE task = tasks.id AND relative_time IS NOT NULL ORDER BY relative_time LIMIT 1))
WHERE kernels.text = ?1 AND runs.target = ?2
ORDER BY abs(runs.threads - ?3), runs.threads DESC, confirmed.id IS NULL,
  coalesce(confirmed.seconds / confirmed.default_seconds, trials.relative_time), runs.id DESC
LIMIT 1)";

constexpr const char* kRuns = R"(
SELECT runs.id, started, state, runs.seconds, model, target, threads, cost_model, search, seed, options,
  count(trials.id), total(failure != '')
FROM runs LEFT JOIN tasks ON tasks.run = runs.id LEFT JOIN trials ON trials.task = tasks.id
GROUP BY runs.id ORDER BY runs.id)";

constexpr const char* kTrials = R"(
SELECT task, round, elapsed, origin, schedule, sketch, decisions, predicted, seconds, relative_time, failure,
  detail
FROM trials JOIN tasks ON tasks.id = trials.task WHERE run = ? ORDER BY trials.id)";

constexpr const char* kRounds = R"(
SELECT task, round, refused, search_seconds, features_seconds, training_seconds, prediction_seconds,
  building_seconds, timing_seconds
FROM rounds JOIN tasks ON tasks.id = rounds.task WHERE run = ? ORDER BY rounds.rowid)";

template <typename Value>
std::map<std::string, Value> parseObject(const std::string& text, const SqlConnection& source) {
  try {
    return nlohmann::json::parse(text).get<std::map<std::string, Value>>();
  } catch (const nlohmann::json::exception& error) {
    throw UserError("the tuning database '{}' is damaged: {}", source.file().string(), error.what());
  }
}

}  // namespace

TuningRecords::TuningRecords(const std::filesystem::path& file) : connection_(openForReading(file)) {}

std::optional<Schedule> TuningRecords::bestSchedule(const Kernel& kernel, const Target& target,
                                                    int threads) const {
  std::optional<Schedule> best;
  connection_.run(kBestSchedule, {toText(kernel), target.name(), int64_t{threads}}, [&](const SqlRow& row) {
    try {
      best = parseSchedule(row.text(0));
    } catch (const UserError& error) {
      throw UserError("cannot read a schedule in '{}': {}", connection_.file().string(), error.what());
    }
  });
  return best;
}

std::vector<RunSummary> TuningRecords::runs() const {
  std::vector<RunSummary> runs;
  connection_.run(kRuns, {}, [&](const SqlRow& row) {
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
    run.options = parseObject<std::string>(row.text(10), connection_);
    run.trials = static_cast<int>(row.integer(11));
    run.failedTrials = static_cast<int>(row.integer(12));
  });
  return runs;
}

std::vector<TrialRow> TuningRecords::trials(int64_t run) const {
  std::vector<TrialRow> trials;
  connection_.run(kTrials, {run}, [&](const SqlRow& row) {
    trials.push_back({.task = row.integer(0),
                      .round = static_cast<int>(row.integer(1)),
                      .elapsedSeconds = row.real(2),
                      .origin = row.text(3),
                      .schedule = row.text(4),
                      .sketch = row.text(5),
                      .decisions = parseObject<int64_t>(row.text(6), connection_),
                      .predicted = row.optionalReal(7),
                      .seconds = row.optionalReal(8),
                      .relativeTime = row.optionalReal(9),
                      .failure = row.text(10),
                      .detail = row.text(11)});
  });
  return trials;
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

}  // namespace hone
