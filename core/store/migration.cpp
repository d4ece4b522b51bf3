#include "store/migration.h"

#include <array>

#include "support/error.h"

namespace hone {
namespace {

// docs/records.md explains the columns. A new file is made by taking every step from nothing.
constexpr const char* kToVersion1 = R"(
CREATE TABLE runs (
  id INTEGER PRIMARY KEY,
  started TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ', 'now')),
  model TEXT NOT NULL,
  target TEXT NOT NULL,
  threads INTEGER NOT NULL,
  cost_model TEXT NOT NULL,
  search TEXT NOT NULL,
  seed INTEGER NOT NULL,
  options TEXT NOT NULL,
  state TEXT NOT NULL DEFAULT 'unfinished',
  seconds REAL NOT NULL DEFAULT 0);

CREATE TABLE kernels (
  id INTEGER PRIMARY KEY,
  text TEXT NOT NULL UNIQUE,
  flops REAL NOT NULL);

CREATE TABLE tasks (
  id INTEGER PRIMARY KEY,
  run INTEGER NOT NULL REFERENCES runs,
  kernel INTEGER NOT NULL REFERENCES kernels,
  name TEXT NOT NULL,
  weight INTEGER NOT NULL);
CREATE INDEX tasks_by_run ON tasks (run);
CREATE INDEX tasks_by_kernel ON tasks (kernel);

CREATE TABLE trials (
  id INTEGER PRIMARY KEY,
  task INTEGER NOT NULL REFERENCES tasks,
  round INTEGER NOT NULL,
  elapsed REAL NOT NULL,
  origin TEXT NOT NULL,
  schedule TEXT NOT NULL,
  sketch TEXT NOT NULL,
  decisions TEXT NOT NULL,
  predicted REAL,
  seconds REAL,
  relative_time REAL,
  failure TEXT NOT NULL,
  detail TEXT NOT NULL,
  CHECK ((failure = '') = (seconds IS NOT NULL)));
CREATE INDEX trials_by_task ON trials (task, relative_time);

CREATE TABLE rounds (
  task INTEGER NOT NULL REFERENCES tasks,
  round INTEGER NOT NULL,
  refused INTEGER NOT NULL,
  search_seconds REAL NOT NULL,
  features_seconds REAL NOT NULL,
  training_seconds REAL NOT NULL,
  prediction_seconds REAL NOT NULL,
  building_seconds REAL NOT NULL,
  timing_seconds REAL NOT NULL,
  PRIMARY KEY (task, round));

CREATE TABLE confirmations (
  id INTEGER PRIMARY KEY,
  task INTEGER NOT NULL REFERENCES tasks,
  trial INTEGER NOT NULL REFERENCES trials,
  elapsed REAL NOT NULL,
  seconds REAL NOT NULL,
  default_seconds REAL);
CREATE INDEX confirmations_by_task ON confirmations (task);
)";

// Without the index, deleting a trial would read every confirmation.
constexpr const char* kToVersion2 = R"(
ALTER TABLE runs ADD COLUMN name TEXT NOT NULL DEFAULT '';
ALTER TABLE runs ADD COLUMN default_seconds REAL;
ALTER TABLE runs ADD COLUMN tuned_seconds REAL;

CREATE TABLE feature_importance (
  run INTEGER NOT NULL REFERENCES runs,
  feature TEXT NOT NULL,
  importance REAL NOT NULL,
  PRIMARY KEY (run, feature));

CREATE TABLE deleted_runs (id INTEGER PRIMARY KEY);

CREATE INDEX confirmations_by_trial ON confirmations (trial);
)";

constexpr const char* kToVersion3 = R"(
CREATE TABLE predictions (
  task INTEGER PRIMARY KEY REFERENCES tasks,
  schedule TEXT NOT NULL,
  sketch TEXT NOT NULL,
  decisions TEXT NOT NULL,
  speedup REAL NOT NULL CHECK (speedup > 0));

CREATE TABLE search_nodes (
  task INTEGER NOT NULL REFERENCES tasks,
  position INTEGER NOT NULL,
  parent INTEGER NOT NULL CHECK (parent >= -1 AND parent < position),
  decision TEXT NOT NULL,
  predicted_speedup REAL,
  measured_speedup REAL,
  visits INTEGER NOT NULL,
  chosen INTEGER NOT NULL,
  PRIMARY KEY (task, position)) WITHOUT ROWID;
)";

constexpr const char* kToVersion4 = R"(
ALTER TABLE runs ADD COLUMN graph TEXT NOT NULL DEFAULT '';
ALTER TABLE runs ADD COLUMN graph_seconds REAL;

CREATE TABLE choice_trials (
  id INTEGER PRIMARY KEY,
  run INTEGER NOT NULL REFERENCES runs,
  heat INTEGER NOT NULL,
  elapsed REAL NOT NULL,
  site TEXT NOT NULL,
  answer TEXT NOT NULL,
  other TEXT NOT NULL,
  won INTEGER NOT NULL,
  seconds REAL NOT NULL,
  other_seconds REAL NOT NULL,
  model_seconds REAL NOT NULL,
  failure TEXT NOT NULL);
CREATE INDEX choice_trials_by_run ON choice_trials (run);
)";

// A new version adds its step at the end.
constexpr std::array kSteps{kToVersion1, kToVersion2, kToVersion3, kToVersion4};
constexpr int64_t kNewestVersion = kSteps.size();

int64_t versionOf(const SqlConnection& connection) { return connection.queryInteger("PRAGMA user_version"); }

}  // namespace

void requireKnownVersion(const SqlConnection& connection) {
  if (const int64_t version = versionOf(connection); version < 1 || version > kNewestVersion) {
    throw UserError("the tuning database '{}' has format version {}, and this Hone reads versions 1 to {}",
                    connection.file().string(), version, kNewestVersion);
  }
}

bool isOfNewestVersion(const SqlConnection& connection) { return versionOf(connection) == kNewestVersion; }

void migrate(const SqlConnection& connection) {
  for (int64_t version = versionOf(connection); version < kNewestVersion; ++version) {
    connection.runScript(fmt::format("{} PRAGMA user_version = {};", kSteps.at(version), version + 1));
  }
}

}  // namespace hone
