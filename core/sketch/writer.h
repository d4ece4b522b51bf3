#pragma once

#include <fmt/core.h>

#include <map>
#include <string>
#include <vector>

#include "schedule/steps/operands.h"
#include "sketch/sketch.h"

namespace hone {

// What a sketch rule writes its steps to, and asks for its open decisions. A rule must ask the same
// questions in the same order whatever the answers, because its first run is what lists the knobs.
class SketchWriter {
 public:
  using Rule = std::function<void(SketchWriter&)>;

  // The schedules that are `prefix` and then whatever `rule` writes.
  static Sketch sketchOf(std::string name, Schedule prefix, Rule rule);

  // The name says what is decided and not for which stage, so that it means the same in every kernel. Asked
  // again, it is numbered: "tile", "tile 2".
  int64_t choose(std::string_view name, std::vector<int64_t> choices, int64_t guess);
  bool chooseWhether(std::string_view name, bool guess) { return choose(name, {0, 1}, guess ? 1 : 0) != 0; }
  // Runs `part` with every question answered by its guess, so it may depend on earlier answers.
  void withGuesses(const std::function<void()>& part);

  void append(Step step) { schedule_.steps.push_back(std::move(step)); }

  // The commonest steps. Those that take a list write nothing if it is empty.
  void inlineStage(const std::string& stage);
  void reorder(const std::string& stage, Words loops);
  void parallel(const std::string& stage, Words loops);
  void unroll(const std::string& stage, Words loops);
  void vectorize(const std::string& stage, const std::string& loop);
  void computeAt(const std::string& stage, Attachment place);
  void cacheWrite(const std::string& stage, const std::string& loop);
  // Returns the new loops, outermost first.
  Words split(const std::string& stage, const std::string& axis, const std::vector<int64_t>& sizes);

 private:
  template <typename Typed>
  void appendForLoops(const std::string& stage, Words loops);

  Schedule schedule_;
  std::vector<Knob> knobs_;
  Decisions decisions_;
  std::map<std::string, int> timesAsked_;
  bool replays_ = false;
  bool guesses_ = false;
  size_t asked_ = 0;
};

// Numbers of tiles for a block: about doubling, each cutting `tiles` into nearly equal parts, then all of
// them.
std::vector<int64_t> blockChoices(int64_t tiles);
// The largest choice that is at most `limit`, or else the smallest.
int64_t largestWithin(const std::vector<int64_t>& choices, int64_t limit);

}  // namespace hone
