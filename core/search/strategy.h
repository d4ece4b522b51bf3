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

// Takes each sketch's decisions in order, keeps the few that the cost model scores best at each, and offers
// the best of all that it saw.
std::vector<Candidate> proposeByBeam(Round& round, size_t count);
// The same search, but every schedule that it considers is measured.
std::vector<Candidate> proposeByMeasuredBeam(Round& round, size_t count);

// Monte Carlo tree search. It descends by the cost model, and what is measured corrects the decisions above
// it.
std::vector<Candidate> proposeByMcts(Round& round, size_t count);

// isl's one schedule.
std::vector<Candidate> proposePolyhedral(Round& round, size_t count);

// `points` has the best first. A model compares within a sketch better than between two, so the best of each
// sketch that has had no trial beyond its guess moves ahead of the winner's look-alikes.
std::vector<Point> inOrderOfTrial(std::vector<Point> points, const TuningTask& task);

// The first `count` of these points that are new and legal.
std::vector<Candidate> admitFirst(Round& round, std::span<const Point> points, size_t count,
                                  const char* origin);

struct Strategy {
  std::string_view name;
  Proposer propose = nullptr;
  Proposer finish = nullptr;  // If set, it goes first in the last part of a run.
  bool usesCostModel = false;
  bool triesGuesses = true;  // The sketches' guesses are measured before it starts.
};

std::vector<std::string> strategyNames();
Strategy strategyNamed(std::string_view name);  // Throws UserError, listing the names.

}  // namespace hone
