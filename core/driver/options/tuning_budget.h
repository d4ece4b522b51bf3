#pragma once

#include <optional>
#include <vector>

namespace hone {

struct Field;

// A run ends at whichever limit comes first; with neither of the first two, after kDefaultSeconds. A resumed
// run's limits count what it had already used.
struct TuningBudget {
  static constexpr double kDefaultSeconds = 300;

  std::optional<double> seconds;
  std::optional<int> trials;         // For the whole model.
  std::optional<int> earlyStopping;  // A task is left after this many trials without a gain.

  bool operator==(const TuningBudget& other) const = default;
};

std::vector<Field> fieldsOf(TuningBudget& budget);

}  // namespace hone
