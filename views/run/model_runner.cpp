#include "views/run/model_runner.h"

#include <algorithm>

#include "codegen/targets.h"
#include "driver/run/run_inputs.h"
#include "support/progress_part.h"

namespace hone {
namespace {

constexpr int kClassesShown = 5;

}  // namespace

std::optional<PictureInput> pictureInputOf(const Model& model) {
  const std::vector<NamedType> inputs = inputsOf(model);
  return inputs.size() == 1 ? PictureInput::of(typicalType(inputs[0])) : std::nullopt;
}

RunResult ModelRunner::run(const RunRequest& request, const Progress& progress) {
  // The user's files come first, so that a mistake in one is told before the wait for the compiler.
  RunResult result{.ports = outputsOf(*model_),
                   .threads = options_.threads == 0 ? usableCores() : options_.threads};
  std::vector<Tensor> inputs;
  if (request.source == RunRequest::Source::Picture) {
    const PictureInput input = pictureInputOf(*model_).value();
    result.picture = input.read(request.picture);
    inputs = {input.toTensor(result.picture, request.picture)};
  } else if (request.source == RunRequest::Source::Arrays) {
    inputs = readInputs(request.inputs, inputsOf(*model_), Stacking::WhereNeeded);
  }
  std::vector<std::string> labels;
  if (!request.labels.empty() && request.source != RunRequest::Source::Random &&
      holdsClassScores(typicalType(result.ports.at(0)))) {
    checkLabels(typicalType(result.ports.at(0)), labels = readLabels(request.labels));
  }
  std::vector<Tensor> expected;
  if (request.reference == RunRequest::Reference::Arrays) {
    expected = readExpected(request.expected, result.ports);
  }

  if (!library_) {
    library_.emplace(loadCompiled(*model_, options_, partOf(progress, 0, 0.35)));
  }
  library_->setSeed(seedOrFresh(request.seed));
  if (request.source == RunRequest::Source::Random) {
    inputs = runnableInputs(*library_);
  }
  for (const Tensor& output : library_->run(inputs)) {
    std::ranges::copy(output.bytes(), result.outputs.emplace_back(output.type()).data());
  }
  if (request.source != RunRequest::Source::Random && holdsClassScores(result.outputs.at(0).type())) {
    result.classes = topClasses(result.outputs[0], labels, kClassesShown);
  }
  if (request.reference != RunRequest::Reference::None) {
    const Tolerance tolerance{request.relativeTolerance.value_or(toleranceFor(*model_).relative),
                              request.absoluteTolerance};
    result.verification =
        verifyLibrary(*library_, inputs, expected, model_.get(), tolerance, partOf(progress, 0.35, 0.6));
  }
  if (request.times) {
    time(inputs, result, partOf(progress, 0.6, 1));
  }
  return result;
}

void ModelRunner::time(std::span<const Tensor> inputs, RunResult& result, const Progress& progress) {
  const bool isTuned =
      std::ranges::any_of(chooseSchedules(*model_, options_), &ChosenSchedule::mayDifferFromDefault);
  std::vector libraries{&library_.value()};
  if (isTuned) {
    if (!untuned_) {
      untuned_.emplace(loadCompiled(*model_, {.target = options_.target, .threads = options_.threads},
                                    partOf(progress, 0, 0.6)));
    }
    untuned_->setSeed(library_->seed());
    libraries.push_back(&*untuned_);
  }
  const std::vector<TimeStatistics> times =
      timeLibraries(libraries, inputs, 0, partOf(progress, isTuned ? 0.6 : 0, 1));
  result.untunedTime = times.back();
  if (isTuned) {
    result.tunedTime = times.front();
  }
}

}  // namespace hone
