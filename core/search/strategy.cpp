#include "search/strategy.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "support/error.h"

namespace hone {
namespace {

constexpr std::array kStrategies = {
    Strategy{"evolution", proposeByEvolution, proposeByDescent, /*usesCostModel=*/true},
    Strategy{"random", proposeAtRandom},
};

}  // namespace

std::vector<Candidate> proposeAtRandom(Round& round, size_t count) {
  return round.admitDrawn(count, [&] { return round.task().space.sample(round.random()); }, "random");
}

std::vector<Candidate> proposeByDescent(Round& round, size_t count) {
  const TuningTask& task = round.task();
  if (!task.champion) {
    return {};
  }
  std::vector<Candidate> steps =
      round.admit(task.space.neighbours(task.trials[*task.champion].choice.point), "descent");
  round.rank(steps);
  steps.resize(std::min(steps.size(), count));
  return steps;
}

std::vector<std::string> strategyNames() {
  std::vector<std::string> names;
  for (const Strategy& strategy : kStrategies) {
    names.emplace_back(strategy.name);
  }
  return names;
}

Strategy strategyNamed(std::string_view name) {
  const auto* found = std::ranges::find(kStrategies, name, &Strategy::name);
  if (found == kStrategies.end()) {
    throw UserError("there is no search '{}'; the choices are {}", name, fmt::join(strategyNames(), ", "));
  }
  return *found;
}

}  // namespace hone
