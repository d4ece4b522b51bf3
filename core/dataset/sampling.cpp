#include "dataset/sampling.h"

#include <algorithm>
#include <set>

#include "dataset/random_programs.h"
#include "kernel/text.h"
#include "lower/lower.h"
#include "sketch/loop_sketch.h"
#include "support/error.h"
#include "support/hash.h"
#include "support/log.h"

namespace hone {
namespace {

constexpr Logger kLog("dataset");

constexpr double kLayerShare = 0.14;
// The rest of a program's schedules come from the sketches that the tuner has for any kernel.
constexpr double kLoopSketchShare = 0.65;
constexpr double kLoopSketchShareOfLayers = 0.06;
constexpr int kMaxDraws = 12 * kSequencesPerProgram;

constexpr size_t kTimedTogether = 8;  // With the baseline. More would leave each one's scratch memory cold.
constexpr TimingEffort kEffort{.minPasses = 3, .maxPasses = 5, .seconds = 0.12};
constexpr int64_t kProgramsPerRetimed = 16;

// Uniform points are nearly all poor, whereas a search spends its time near the good ones.
Decisions drawDecisions(const Sketch& sketch, ProgramDice& dice) {
  Decisions decisions = sketch.guess;
  const double changed = 0.15 + 0.6 * dice.fraction();
  for (size_t knob = 0; knob < decisions.size(); ++knob) {
    if (const std::vector<int64_t>& choices = sketch.knobs[knob].choices; dice.happens(changed)) {
      decisions[knob] = choices[dice.between(0, std::ssize(choices) - 1)];
    }
  }
  return decisions;
}

bool lowers(const Kernel& kernel, const Schedule& schedule) {
  try {
    lower(kernel, schedule);
    return true;
  } catch (const UserError&) {
    return false;
  }
}

}  // namespace

DatasetProgram drawProgram(const DatasetSettings& settings, int64_t number) {
  ProgramDice dice(hashCombine(hashCombine(settings.seed, 1), number));
  const bool isLayer = dice.happens(kLayerShare);
  const Kernel kernel = parseKernel(isLayer ? randomLayer(dice) : randomLoopProgram(dice));
  const Sketch loops = loopSketch(kernel, settings.target);
  const std::vector<Sketch> others = deriveSketches(kernel, settings.target);
  DatasetProgram program{.number = number,
                         .kernel = toText(kernel),
                         .threads = dice.happens(0.5) ? settings.threads : 1,
                         .baseline = toText(loops.guessed())};
  std::set<std::string> seen{program.baseline};
  for (int draw = 0; draw < kMaxDraws && program.samples.size() < kSequencesPerProgram; ++draw) {
    const bool isDefault = draw == 0;
    const Sketch& sketch = isDefault ? others[0]
                           : dice.happens(isLayer ? kLoopSketchShareOfLayers : kLoopSketchShare)
                               ? loops
                               : others[dice.between(0, std::ssize(others) - 1)];
    const Schedule schedule = sketch.instantiate(isDefault ? sketch.guess : drawDecisions(sketch, dice));
    if (seen.insert(toText(schedule)).second && lowers(kernel, schedule)) {
      program.samples.push_back({sketch.name, toText(schedule)});
    }
  }
  return program;
}

void measureProgram(DatasetProgram& program, Measurer& measurer) {
  const Kernel kernel = parseKernel(program.kernel);
  std::vector<Schedule> schedules{parseSchedule(program.baseline)};
  for (const DatasetSample& sample : program.samples) {
    schedules.push_back(parseSchedule(sample.schedule));
  }
  measurer.buildAhead(kernel, schedules);

  std::vector<size_t> passed;
  std::vector<double> roughSeconds;
  for (size_t i = 0; i < schedules.size() && (i == 0 || !passed.empty()); ++i) {
    const Measurement checked =
        measurer.check(kernel, schedules[i], i == 0 ? std::nullopt : std::optional(roughSeconds[0]));
    if (!checked.failed()) {
      passed.push_back(i);
      roughSeconds.push_back(checked.seconds[0]);
    } else if (checked.failure != kTimeoutFailure) {
      ++program.failures;
      kLog.warning("a schedule of program {} failed ({}): {}\n{}", program.number, checked.failure,
                   checked.detail, toText(schedules[i]));
    }
  }

  for (int visit = 0; visit < (program.number % kProgramsPerRetimed == 0 ? 2 : 1); ++visit) {
    for (size_t first = 1; first < passed.size(); first += kTimedTogether) {
      std::vector<Schedule> group{schedules[0]};
      double passSeconds = roughSeconds[0];
      for (size_t i = first; i < std::min(first + kTimedTogether, passed.size()); ++i) {
        group.push_back(schedules[passed[i]]);
        passSeconds += roughSeconds[i];
      }
      const std::vector<double> seconds = measurer.time(kernel, group, kEffort, passSeconds).seconds;
      for (size_t i = 1; i < seconds.size(); ++i) {
        DatasetSample& sample = program.samples[passed[first + i - 1] - 1];
        if (visit == 0) {
          sample.seconds = seconds[i];
          sample.baselineSeconds = seconds[0];
        } else {
          sample.secondSpeedup = seconds[0] / seconds[i];
        }
      }
    }
  }
  std::erase_if(program.samples, [](const DatasetSample& sample) { return sample.seconds == 0; });
}

}  // namespace hone
