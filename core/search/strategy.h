#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "search/round.h"

namespace hone {

// Chooses up to `count` candidates to measure next. None means that the task's space is exhausted.
using Strategy = std::vector<Candidate> (*)(Round& round, size_t count);

// Uniform samples: the baseline.
std::vector<Candidate> proposeAtRandom(Round& round, size_t count);

// Breeds from the fastest trials for a few generations, and takes what the cost model scores best, with a few
// that it has no say in.
std::vector<Candidate> proposeByEvolution(Round& round, size_t count);

std::vector<std::string> strategyNames();
Strategy strategyNamed(std::string_view name);  // Throws UserError, listing the names.

}  // namespace hone
