#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "search/round.h"

namespace hone {

// Chooses up to `count` candidates to measure next. None means that it has no more for this task.
using Proposer = std::vector<Candidate> (*)(Round& round, size_t count);

// Uniform samples: the baseline.
std::vector<Candidate> proposeAtRandom(Round& round, size_t count);

// Breeds from the fastest trials for a few generations, and takes what the cost model scores best, with a few
// that it has no say in.
std::vector<Candidate> proposeByEvolution(Round& round, size_t count);

// Coordinate descent: the schedules one step of one knob away from the champion, the best scores first.
std::vector<Candidate> proposeByDescent(Round& round, size_t count);

struct Strategy {
  std::string_view name;
  Proposer propose = nullptr;
  Proposer finish = nullptr;  // If set, it goes first in the last part of a run.
  bool usesCostModel = false;
};

std::vector<std::string> strategyNames();
Strategy strategyNamed(std::string_view name);  // Throws UserError, listing the names.

}  // namespace hone
