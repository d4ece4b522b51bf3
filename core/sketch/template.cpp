#include "sketch/template.h"

#include <algorithm>
#include <random>
#include <ranges>
#include <sstream>

#include "lower/lower.h"
#include "schedule/steps/algorithm.h"
#include "schedule/steps/cache_read.h"
#include "schedule/steps/edits.h"
#include "schedule/steps/list.h"
#include "schedule/steps/pack.h"
#include "schedule/steps/prefetch.h"
#include "schedule/steps/rfactor.h"
#include "schedule/steps/split.h"
#include "schedule/steps/unroll.h"
#include "schedule/steps/vectorize.h"
#include "sketch/cpu/register_tiles.h"
#include "support/arithmetic.h"
#include "support/text.h"

namespace hone {
namespace {

constexpr std::string_view kOpenMarks = "?[";
constexpr size_t kFirstSize = 2;  // Among a step's operands, after the stage and what it divides.
constexpr size_t kMaxFactors = 256;
constexpr int64_t kMaxUnrolled = 16;
constexpr int64_t kMaxVectors = 8;
constexpr int64_t kBlocksGuessed = 16;
constexpr int kGuessesTried = 64;

// `?`, `?name`, `[1, 2]` or `?name[1, 2]`.
struct Factor {
  std::string name;
  std::vector<int64_t> listed;
};

// Where a knob's value goes.
struct Hole {
  size_t step = 0;
  size_t operand = 0;
  size_t knob = 0;
  bool isFree = false;  // A bare `?`, whose value may be adjusted to suit its neighbours.
};

bool isOpen(const std::string& operand) { return operand.find_first_of(kOpenMarks) != std::string::npos; }

// What stands before the open factor, such as "1/".
std::string prefixOf(const std::string& operand) {
  return operand.substr(0, operand.find_first_of(kOpenMarks));
}

// The step with 1 for each open factor, so that its other operands can be read.
Step outlineOf(const Step& step) {
  Words operands = step.operands();
  for (std::string& operand : operands) {
    operand = isOpen(operand) ? prefixOf(operand) + "1" : operand;
  }
  return readStep(step.verb(), operands);
}

Factor parseFactor(std::string_view text) {
  const size_t bracket = std::min(text.find('['), text.size());
  Factor factor{std::string(text.starts_with('?') ? text.substr(1, bracket - 1) : "")};
  if ((!factor.name.empty() && !isIdentifier(factor.name)) ||
      (bracket < text.size() && !text.ends_with(']'))) {
    throw UserError("write an open factor as ?, ?name, [4, 8] or ?name[4, 8]");
  }
  if (bracket < text.size()) {
    std::string list(text.substr(bracket + 1, text.size() - bracket - 2));
    std::ranges::replace(list, ',', ' ');
    std::istringstream words(list);
    std::set<int64_t> values;
    for (std::string word; words >> word;) {
      values.insert(checkedSize(numberIn(word)));
    }
    if (values.empty()) {
      throw UserError("the list of choices is empty");
    }
    factor.listed.assign(values.begin(), values.end());
  }
  return factor;
}

// Multiples of `unit`: the first few, powers of two, and those that cut `extent` into nearly equal parts.
std::vector<int64_t> sizesFor(int64_t extent, int64_t unit, int64_t largest) {
  const int64_t units = std::max<int64_t>(ceilDiv(extent, unit), 1);
  const std::vector<int64_t> balanced = blockChoices(units);
  std::set<int64_t> counts(balanced.begin(), balanced.end());
  for (int64_t count = 1; count < units; count += count < 8 ? 1 : count) {
    counts.insert(count);
  }
  std::vector<int64_t> sizes;
  for (int64_t count : counts) {
    if (sizes.empty() || count * unit <= largest) {
      sizes.push_back(std::clamp<int64_t>(count * unit, 1, std::max<int64_t>(std::min(extent, largest), 1)));
    }
  }
  return sizes;
}

// Adjusts the sizes at the positions `free`, so that a tile holds whole inner tiles and fits the one around
// it.
SplitStep nested(SplitStep split, const std::vector<size_t>& free) {
  std::vector<int64_t>& sizes = split.sizes;
  for (const size_t size : std::views::reverse(free)) {
    sizes[size] = roundUp(sizes[size], size + 1 < sizes.size() ? checkedSize(sizes[size + 1]) : 1);
  }
  for (const size_t size : free) {
    sizes[size] = size > 0 ? std::min(sizes[size], sizes[size - 1]) : sizes[size];
  }
  return split;
}

Step filled(const Step& step, const std::vector<Hole>& holes, size_t position, const Decisions& decisions) {
  Words operands = step.operands();
  std::vector<size_t> free;
  for (const Hole& hole : std::ranges::equal_range(holes, position, {}, &Hole::step)) {
    operands[hole.operand] = prefixOf(operands[hole.operand]) + std::to_string(decisions.at(hole.knob));
    if (hole.isFree) {
      free.push_back(hole.operand - kFirstSize);
    }
  }
  Step result = readStep(step.verb(), operands);
  if (const auto* split = result.as<SplitStep>()) {
    result = nested(*split, free);
  }
  result.line = step.line;
  return result;
}

class TemplateReader {
 public:
  TemplateReader(const Kernel& kernel, const Schedule& schedule, const Target& target)
      : schedule_(schedule), lanes_(floatLanes(target)), state_(kernel) {}

  // Replays the steps with the guesses, since what a loop's extent is depends on the steps before.
  Sketch read() {
    for (size_t position = 0; position < schedule_.steps.size(); ++position) {
      state_.apply(guessAt(position));
    }
    sketch_.instantiate = [schedule = schedule_, holes = holes_](const Decisions& decisions) {
      Schedule result;
      for (const Step& step : schedule.steps) {
        result.steps.push_back(filled(step, holes, result.steps.size(), decisions));
      }
      return result;
    };
    return sketch_;
  }

 private:
  struct Suggestion {
    std::vector<int64_t> choices;
    int64_t wanted = 1;
  };

  Step guessAt(size_t position) try {
    const Words operands = schedule_.steps[position].operands();
    for (size_t operand = 0; operand < operands.size(); ++operand) {
      if (isOpen(operands[operand])) {
        addHole(position, operands, operand);
      }
    }
    return filled(schedule_.steps[position], holes_, position, sketch_.guess);
  } catch (const UserError& error) {
    refuse(schedule_.steps[position], error.what());
  }

  void addHole(size_t position, const Words& operands, size_t operand) {
    const std::string& word = operands[operand];
    const Factor factor = parseFactor(std::string_view(word).substr(word.find_first_of(kOpenMarks)));
    if (holes_.size() == kMaxFactors) {
      throw UserError("a template may have at most {} open factors", kMaxFactors);
    }
    const Step outline = outlineOf(schedule_.steps[position]);
    Suggestion suggestion = suggest(outline, operands, operand);
    if (const auto known = named_.find(factor.name); known != named_.end()) {
      if (!factor.listed.empty() && factor.listed != sketch_.knobs[known->second].choices) {
        throw UserError("give the choices of ?{} where it first appears", factor.name);
      }
      holes_.push_back({position, operand, known->second});
      return;
    }
    if (!factor.name.empty()) {
      named_[factor.name] = sketch_.knobs.size();
    }
    std::vector<int64_t> choices = factor.listed.empty() ? suggestion.choices : factor.listed;
    if (outline.is<SplitStep>() && operand > kFirstSize && !holes_.empty() &&
        holes_.back().step == position && !holes_.back().isFree) {
      suggestion.wanted = std::min(suggestion.wanted, sketch_.guess[holes_.back().knob]);
    }
    holes_.push_back({position, operand, sketch_.knobs.size(), factor.name.empty() && factor.listed.empty()});
    sketch_.guess.push_back(largestWithin(choices, suggestion.wanted));
    sketch_.knobs.push_back({knobName(position, outline, operand), std::move(choices)});
  }

  std::string knobName(size_t position, const Step& outline, size_t operand) const {
    const Step& step = schedule_.steps[position];
    const Words operands = step.operands();
    std::string name =
        step.line != 0 ? fmt::format("line {}", step.line) : fmt::format("step {}", position + 1);
    name += fmt::format(": {} {}", step.verb(), operands[0]);
    name += outline.is<PackStep>() ? "" : " " + operands[1];
    if (std::ranges::count_if(operands, isOpen) > 1) {
      name += fmt::format(" ({})", std::ranges::count_if(std::span(operands).first(operand + 1), isOpen));
    }
    return name;
  }

  Suggestion suggest(const Step& outline, const Words& operands, size_t operand) const {
    const std::string prefix = prefixOf(operands[operand]);
    if (const auto* copy = outline.as<CacheReadStep>();
        copy && operand >= kFirstSize && prefix.ends_with('/')) {
      const Stage& stage = state_.stage(copy->stage);
      const Axis axis = stage.allAxes()[positionOfAxis(stage, copy->levels[operand - kFirstSize].axis)];
      return suggestVectors(fixedExtent(axis.extent), 2);
    }
    if (const auto* pack = outline.as<PackStep>(); pack && operand > 0 && prefix.ends_with('/')) {
      const std::vector<int64_t> extents = state_.kernel().typeOf(pack->weight).extents();
      const size_t dimension = pack->levels[operand - 1].dimension;
      return suggestVectors(dimension < extents.size() ? extents[dimension] : 1, 2);
    }
    if (prefix.empty() && operand >= kFirstSize) {
      if (outline.is<AlgorithmStep>()) {
        return {{2, 4, 6}, 4};
      }
      if (outline.is<PrefetchStep>()) {
        return {{4, 8, 16, 32, 64}, 16};
      }
      if (const auto* rfactor = outline.as<RfactorStep>()) {
        const int64_t extent = extentOf(rfactor->stage, rfactor->axisName);
        return operand + 1 == operands.size()
                   ? suggestVectors(extent, 4)
                   : Suggestion{sizesFor(extent, 1, extent), extent / kBlocksGuessed};
      }
      if (const auto* split = outline.as<SplitStep>()) {
        return suggestSize(*split, std::span(operands).subspan(kFirstSize), operand - kFirstSize);
      }
    }
    throw UserError("'{}' stands where no size belongs, and only sizes can be left open", operands[operand]);
  }

  Suggestion suggestVectors(int64_t extent, int64_t wanted, int64_t largest = Interval::kUnbounded) const {
    return {sizesFor(extent, lanes_, std::min(largest, kMaxVectors * lanes_)), wanted * lanes_};
  }

  // By what becomes of the loop that walks the tile.
  Suggestion suggestSize(const SplitStep& split, std::span<const std::string> written, size_t size) const {
    const std::string loop = split.loops()[size + 1];
    const auto vectorizes = [&](const Step& step) { return step == VectorizeStep{split.stage, loop}; };
    const auto unrolls = [&](const Step& step) {
      const auto* unroll = step.as<UnrollStep>();
      return unroll && unroll->stage == split.stage && std::ranges::count(unroll->loops, loop) > 0;
    };
    const int64_t extent = extentOf(split.stage, split.axis);
    int64_t largest = Interval::kUnbounded;
    for (size_t outer = 0; outer < size; ++outer) {
      largest = isOpen(written[outer]) ? largest : checkedSize(split.sizes[outer]);
    }
    if (std::ranges::any_of(schedule_.steps, vectorizes)) {
      return suggestVectors(extent, 2, largest);
    }
    const bool isInnermost = size + 1 == split.sizes.size();
    if (isInnermost && std::ranges::any_of(schedule_.steps, unrolls)) {
      return {sizesFor(extent, 1, std::min(largest, kMaxUnrolled)), 4};
    }
    return {sizesFor(extent, 1, largest), isInnermost ? 2 * lanes_ : 8 * lanes_};
  }

  int64_t extentOf(const std::string& stage, const std::string& loop) const {
    const StageSchedule& schedule = state_.scheduleOf(stage);
    return fixedExtent(state_.stage(stage).allAxes()[schedule.loops[schedule.positionOf(loop)].axis].extent);
  }

  const Schedule& schedule_;
  int64_t lanes_;
  ScheduleState state_;
  Sketch sketch_{.name = "template"};
  std::vector<Hole> holes_;
  std::map<std::string, size_t> named_;
};

}  // namespace

bool hasOpenFactors(const Schedule& schedule) {
  return std::ranges::any_of(schedule.steps,
                             [](const Step& step) { return std::ranges::any_of(step.operands(), isOpen); });
}

Sketch templateSketch(const Kernel& kernel, const Schedule& schedule, const Target& target) {
  Sketch sketch = TemplateReader(kernel, schedule, target).read();
  // The guess may unroll too much. Then come the smallest choices, and some at random.
  std::exception_ptr firstRefusal;
  std::mt19937_64 random;
  for (int attempt = 0; attempt < (sketch.knobs.empty() ? 1 : kGuessesTried); ++attempt) {
    try {
      lower(kernel, sketch.guessed(), target);
      return sketch;
    } catch (const UserError&) {
      firstRefusal = firstRefusal ? firstRefusal : std::current_exception();
    }
    std::ranges::transform(sketch.knobs, sketch.guess.begin(), [&](const Knob& knob) {
      return knob.choices[attempt == 0 ? 0 : random() % knob.choices.size()];
    });
  }
  std::rethrow_exception(firstRefusal);
}

}  // namespace hone
