#include "search/strategy.h"

#include <fmt/format.h>

#include <array>

#include "support/error.h"

namespace hone {
namespace {

struct NamedStrategy {
  std::string_view name;
  Strategy strategy;
};

constexpr std::array kStrategies = {
    NamedStrategy{"evolution", proposeByEvolution},
    NamedStrategy{"random", proposeAtRandom},
};

}  // namespace

std::vector<Candidate> proposeAtRandom(Round& round, size_t count) {
  std::vector<Candidate> batch;
  while (batch.size() < count) {
    std::optional<Candidate> candidate = round.sample();
    if (!candidate) {
      break;
    }
    batch.push_back(std::move(*candidate));
  }
  return batch;
}

std::vector<std::string> strategyNames() {
  std::vector<std::string> names;
  for (const NamedStrategy& entry : kStrategies) {
    names.emplace_back(entry.name);
  }
  return names;
}

Strategy strategyNamed(std::string_view name) {
  for (const NamedStrategy& entry : kStrategies) {
    if (entry.name == name) {
      return entry.strategy;
    }
  }
  throw UserError("there is no search '{}'; the choices are {}", name, fmt::join(strategyNames(), ", "));
}

}  // namespace hone
