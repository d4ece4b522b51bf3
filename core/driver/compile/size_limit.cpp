#include "driver/compile/size_limit.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <optional>
#include <tuple>

#include "driver/compile/task_sketches.h"
#include "support/error.h"

namespace hone {
namespace {

// Room for the runtime and the tables, and for each variant's code.
constexpr int64_t kFixedBytes = 64 << 10;
constexpr int64_t kCodeBytes = 32 << 10;
// Another register tile than the guess may pad the weights by one part in this many.
constexpr int64_t kPaddingShare = 50;
constexpr double kMegabyte = 1e6;

struct Option {
  Sketch sketch;
  int64_t bytes = 0;
};

struct Choice {
  std::vector<Option> options;  // The most promising first.
  int64_t uses = 0;
  size_t chosen = 0;

  int64_t bytes() const { return uses * options[chosen].bytes; }
};

// The change to a smaller option that loses the fewest cycles for each byte that it saves. False if none is
// left.
bool shrink(std::vector<Choice>& choices) {
  std::optional<std::tuple<double, size_t, size_t>> best;
  for (size_t task = 0; task < choices.size(); ++task) {
    const std::vector<Option>& options = choices[task].options;
    const Option& now = options[choices[task].chosen];
    for (size_t other = 0; other < options.size(); ++other) {
      if (const int64_t saved = now.bytes - options[other].bytes; saved > 0) {
        const std::tuple change(
            (options[other].sketch.cycles - now.sketch.cycles) / static_cast<double>(saved), task, other);
        best = std::min(best.value_or(change), change);
      }
    }
  }
  if (best) {
    choices[std::get<1>(*best)].chosen = std::get<2>(*best);
  }
  return best.has_value();
}

Choice choiceFor(const Task& task, const Target& target) {
  Choice choice{.uses = std::ssize(task.nodes)};
  for (Sketch& sketch : typicalSketchesOf(task, target, SketchSet::All)) {
    const int64_t bytes = bytesOfWeightForms(*task.kernel, lower(*task.kernel, sketch.guessed(), target));
    choice.options.push_back({std::move(sketch), bytes + bytes / kPaddingShare});
  }
  return choice;
}

}  // namespace

int64_t bytesOfWeightForms(const Kernel& kernel, const LoweredKernel& lowered) {
  int64_t bytes = 0;
  for (const ArgumentSource& source : lowered.arguments) {
    if (source.preparation) {
      bytes += source.preparation->output().type().byteCount();
    } else if (const Parameter& parameter = kernel.parameters[source.parameters[0]]; parameter.isWeight) {
      bytes += parameter.type.byteCount();
    }
  }
  return bytes;
}

std::vector<SizeShare> shareOutSize(const Model& model, const Target& target, int64_t maxLibraryBytes) {
  std::vector<Choice> choices;
  choices.reserve(model.tasks.size());
  int64_t code = kFixedBytes;
  for (const Task& task : model.tasks) {
    choices.push_back(choiceFor(task, target));
    code += kCodeBytes * std::ssize(task.variants);
  }
  const auto weights = [&] {
    return std::transform_reduce(choices.begin(), choices.end(), int64_t{0}, std::plus(),
                                 std::mem_fn(&Choice::bytes));
  };
  while (code + weights() > maxLibraryBytes) {
    if (!shrink(choices)) {
      throw UserError(
          "the library may need {:.1f} MB even with the smallest weights; raise --max-library-size from "
          "{:.1f} MB",
          std::ceil(static_cast<double>(code + weights()) / kMegabyte * 10) / 10,
          static_cast<double>(maxLibraryBytes) / kMegabyte);
    }
  }

  // What is left over goes to each kernel in proportion, so that a loose limit rules out nothing.
  const double room =
      static_cast<double>(maxLibraryBytes - code) / static_cast<double>(std::max<int64_t>(weights(), 1));
  std::vector<SizeShare> shares;
  for (Choice& choice : choices) {
    const int64_t chosenBytes = choice.options[choice.chosen].bytes;
    SizeShare share{{choice.options[choice.chosen].sketch},
                    std::max(chosenBytes, static_cast<int64_t>(static_cast<double>(chosenBytes) * room))};
    for (Option& option : choice.options) {
      if (option.sketch.name != share.sketches[0].name && option.bytes <= share.weightBytes &&
          option.sketch.cycles <= kHopelessRatio * share.sketches[0].cycles) {
        share.sketches.push_back(std::move(option.sketch));
      }
    }
    shares.push_back(std::move(share));
  }
  return shares;
}

}  // namespace hone
