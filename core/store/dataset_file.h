#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "store/sqlite.h"
#include "target/target.h"

namespace hone {

// What decides a dataset's programs and schedules. The target has no list of features once it is stored.
struct DatasetSettings {
  uint64_t seed = 0;
  Target target;
  int threads = 1;  // Half of the programs run on this many, and half on one.
};

struct DatasetSample {
  std::string sketch;
  std::string schedule;
  double seconds = 0;
  double baselineSeconds = 0;           // Timed in turn with it.
  std::optional<double> secondSpeedup;  // If the two were timed again, to show the noise.

  double speedup() const { return baselineSeconds / seconds; }
};

struct DatasetProgram {
  int64_t number = 0;  // With the seed, it gives the text.
  std::string kernel;
  int threads = 1;
  std::string baseline;
  std::vector<DatasetSample> samples;
  int failures = 0;  // Schedules that gave a wrong result or crashed.
};

// Measured speed-ups of random programs, in an SQLite file. All members throw UserError, naming it.
class DatasetFile {
 public:
  explicit DatasetFile(const std::filesystem::path& file);  // For reading.
  // Creates the file, or goes on with one that has the same settings.
  DatasetFile(const std::filesystem::path& file, const DatasetSettings& settings);

  static bool isOne(const std::filesystem::path& file);

  DatasetSettings settings() const;
  int64_t programCount() const;
  int64_t sampleCount() const;
  std::vector<DatasetProgram> programs() const;

  void add(const DatasetProgram& program);  // All of it is committed, or none.

 private:
  void requireOurs() const;

  SqlConnection connection_;
};

}  // namespace hone
