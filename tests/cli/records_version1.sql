-- A tuning database as Hone wrote it in format version 1. Such files must keep working.
PRAGMA application_id = 0x486f6e65;
PRAGMA user_version = 1;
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
