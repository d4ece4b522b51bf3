#include "sketch/writer.h"

#include <algorithm>

#include "schedule/steps/cache_write.h"
#include "schedule/steps/compute_at.h"
#include "schedule/steps/inline.h"
#include "schedule/steps/parallel.h"
#include "schedule/steps/reorder.h"
#include "schedule/steps/split.h"
#include "schedule/steps/unroll.h"
#include "schedule/steps/vectorize.h"
#include "support/arithmetic.h"
#include "support/error.h"

namespace hone {

Sketch SketchWriter::sketchOf(std::string name, Schedule prefix, Rule rule) {
  SketchWriter first;
  rule(first);
  auto instantiate = [prefix = std::move(prefix), rule = std::move(rule)](const Decisions& decisions) {
    SketchWriter writer;
    writer.schedule_ = prefix;
    writer.decisions_ = decisions;
    writer.replays_ = true;
    rule(writer);
    expect(writer.asked_ == decisions.size(), "there is a decision for each knob");
    return std::move(writer.schedule_);
  };
  return {std::move(name), std::move(first.knobs_), std::move(first.decisions_), std::move(instantiate)};
}

int64_t SketchWriter::choose(std::string_view name, std::vector<int64_t> choices, int64_t guess) {
  const int times = replays_ || guesses_ ? 0 : ++timesAsked_[std::string(name)];
  if (choices.size() == 1 || guesses_) {
    return guess;
  }
  if (!replays_) {
    expect(std::ranges::count(choices, guess) == 1, "a guess is one of the choices");
    knobs_.push_back(
        {times == 1 ? std::string(name) : fmt::format("{} {}", name, times), std::move(choices)});
    decisions_.push_back(guess);
  }
  return decisions_.at(asked_++);
}

void SketchWriter::withGuesses(const std::function<void()>& part) {
  const bool before = std::exchange(guesses_, true);
  part();
  guesses_ = before;
}

template <typename Typed>
void SketchWriter::appendForLoops(const std::string& stage, Words loops) {
  if (!loops.empty()) {
    append(Typed{stage, std::move(loops)});
  }
}

void SketchWriter::inlineStage(const std::string& stage) { append(InlineStep{stage}); }

void SketchWriter::reorder(const std::string& stage, Words loops) {
  appendForLoops<ReorderStep>(stage, std::move(loops));
}

void SketchWriter::parallel(const std::string& stage, Words loops) {
  appendForLoops<ParallelStep>(stage, std::move(loops));
}

void SketchWriter::unroll(const std::string& stage, Words loops) {
  appendForLoops<UnrollStep>(stage, std::move(loops));
}

void SketchWriter::vectorize(const std::string& stage, const std::string& loop) {
  append(VectorizeStep{stage, loop});
}

void SketchWriter::computeAt(const std::string& stage, Attachment place) {
  append(ComputeAtStep{stage, std::move(place)});
}

void SketchWriter::cacheWrite(const std::string& stage, const std::string& loop) {
  append(CacheWriteStep{stage, loop});
}

Words SketchWriter::split(const std::string& stage, const std::string& axis,
                          const std::vector<int64_t>& sizes) {
  if (sizes.empty()) {
    return {axis};
  }
  const SplitStep step{stage, axis, sizes};
  append(step);
  return step.loops();
}

std::vector<int64_t> blockChoices(int64_t tiles) {
  std::vector<int64_t> choices;
  for (int64_t size = 1; size < tiles; size += std::max<int64_t>(1, size / 2)) {
    const int64_t balanced = ceilDiv(tiles, ceilDiv(tiles, size));
    if (choices.empty() || balanced > choices.back()) {
      choices.push_back(balanced);
    }
  }
  choices.push_back(std::max<int64_t>(tiles, 1));
  return choices;
}

int64_t largestWithin(const std::vector<int64_t>& choices, int64_t limit) {
  const auto beyond = std::ranges::upper_bound(choices, limit);
  return beyond == choices.begin() ? choices.front() : *(beyond - 1);
}

}  // namespace hone
