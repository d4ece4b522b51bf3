#include "search/round.h"

#include <utility>

#include "schedule/lower.h"
#include "support/error.h"
#include "support/hash.h"

namespace hone {
namespace {

// Enough to find the last schedule of a space of a few dozen.
constexpr int kSampleAttempts = 500;

}  // namespace

Round::Round(TuningTask& task, Tools tools, double effortSeconds)
    : task_(task),
      tools_(std::move(tools)),
      featureContext_{tools_.target, tools_.threads, countFlops(*task.kernel)},
      effortSeconds_(effortSeconds),
      row_{.task = task.row, .round = task.rounds} {}

std::optional<Candidate> Round::admit(const Point& point, std::string_view origin) {
  if (tools_.shouldStop && tools_.shouldStop()) {
    throw Cancelled();
  }
  Candidate candidate{
      .point = point, .schedule = task_.space.scheduleAt(point), .origin = std::string(origin)};
  candidate.key = hashText(toText(candidate.schedule));
  if (task_.closed.contains(candidate.key) || !admitted_.insert(candidate.key).second) {
    return std::nullopt;
  }

  const PhaseTimer timer(row_.seconds.features);
  LoweredKernel lowered;
  try {
    lowered = lower(*task_.kernel, candidate.schedule);
  } catch (const UserError&) {
    if (task_.trials.empty()) {
      return candidate;  // The default schedule: a failed trial will say why it was refused.
    }
    ++row_.refused;
    task_.closed.insert(candidate.key);
    return std::nullopt;
  } catch (const InternalError&) {
    return candidate;  // Not worth ending a long run for. The worker meets it too, and it is stored.
  }
  candidate.features = extractFeatures(lowered.program, featureContext_);
  return candidate;
}

std::optional<Candidate> Round::sample() {
  for (int attempt = 0; attempt < kSampleAttempts; ++attempt) {
    if (std::optional<Candidate> candidate = admit(task_.space.sample(tools_.random), "random")) {
      return candidate;
    }
  }
  return std::nullopt;
}

std::vector<Candidate> Round::takeReserve() {
  std::vector<Candidate> reserve = std::exchange(task_.reserve, {});
  std::erase_if(reserve, [&](const Candidate& candidate) {
    return task_.closed.contains(candidate.key) || admitted_.contains(candidate.key);
  });
  for (const Candidate& candidate : reserve) {
    admitted_.insert(candidate.key);
  }
  return reserve;
}

void Round::predict(std::span<Candidate> candidates) {
  if (!canPredict()) {
    return;
  }
  const PhaseTimer timer(row_.seconds.prediction);
  std::vector<const Features*> programs;
  for (const Candidate& candidate : candidates) {
    programs.push_back(&candidate.features);
  }
  const std::vector<double> scores = tools_.model.predict(programs);
  for (size_t i = 0; i < candidates.size(); ++i) {
    candidates[i].predicted = scores[i];
  }
}

}  // namespace hone
