#include "driver/verify/verify.h"

#include <algorithm>

#include "driver/verify/verify_steps.h"
#include "kernel/rounding.h"
#include "support/error.h"
#include "support/progress_part.h"

namespace hone {
namespace {

void requireSamePorts(const Library& library, const Model& model) {
  if (!mayBeEqual(inputsOf(model), library.inputs()) || !mayBeEqual(outputsOf(model), library.outputs())) {
    throw UserError("the library was not compiled from {}: their inputs or outputs differ",
                    model.file.string());
  }
}

Verification compareOutputs(std::span<const Tensor> actual, std::span<const Tensor> expected,
                            const Tolerance& tolerance) {
  Verification verification;
  for (size_t i = 0; i < actual.size(); ++i) {
    if (expected[i] && expected[i].type().shape != actual[i].type().shape) {
      throw UserError("output {} has the wrong shape: it is {}, and the reference is {}", i,
                      toText(actual[i].type()), toText(expected[i].type()));
    }
    verification.outputs.push_back(
        expected[i] ? std::optional(differenceOf(actual[i], expected[i], tolerance)) : std::nullopt);
  }
  return verification;
}

std::optional<size_t> firstMismatch(const Verification& verification) {
  const auto& outputs = verification.outputs;
  const auto wrong =
      std::ranges::find_if(outputs, [](const auto& output) { return output && !output->agrees(); });
  return wrong == outputs.end() ? std::nullopt : std::optional<size_t>(wrong - outputs.begin());
}

bool hasSameNodes(const Graph& a, const Graph& b) {
  return a.nodes() == b.nodes() &&
         std::ranges::equal(a.outputs(), b.outputs(), {}, &GraphOutput::node, &GraphOutput::node);
}

// Every step is held to what the library was held to, so the first that fails is where the mismatch begins.
Divergence locate(Library& library, std::span<const Tensor> inputs, std::span<const Tensor> expected,
                  const Model& model, const Tolerance& tolerance, GraphRunner& runner,
                  const Progress& progress) {
  // The user's absolute tolerance is in the outputs' units, which mean nothing inside the model.
  const Tolerance inside{.relative = tolerance.relative > 0 ? tolerance.relative : Tolerance().relative};
  const auto parts = static_cast<double>(model.steps.size() + 1);
  NodeValues before;
  for (int step = 0; step < std::ssize(model.steps); ++step) {
    const Graph& graph = model.steps[step].graph;
    if (step > 0 && hasSameNodes(graph, model.steps[step - 1].graph)) {
      continue;
    }
    NodeValues values = runner.valuesOf(graph, partOf(progress, step / parts, (step + 1) / parts));
    std::vector<Tensor> outputs;
    for (const GraphOutput& output : graph.outputs()) {
      outputs.push_back(values.at(output.node));
    }
    const Verification compared = compareOutputs(outputs, expected, tolerance);
    if (const std::optional<size_t> wrong = firstMismatch(compared)) {
      const NodeId output = graph.outputs()[*wrong].node;
      const Difference& difference = *compared.outputs[*wrong];
      return step == 0 ? divergenceAt(Divergence::Stage::Import, model, step, output, difference)
                       : locateInPass(model, step, before, values, output, difference, inside);
    }
    before = std::move(values);
  }
  return locateInLibrary(model, library, inputs, before, inside, progress);
}

Verification compareWithModel(Library& library, std::span<const Tensor> inputs,
                              std::span<const Tensor> outputs, std::span<const Tensor> expected,
                              const Model& model, const Tolerance& tolerance, const Progress& progress) {
  GraphRunner runner(inputs, library.seed());
  std::vector<Tensor> reference;
  if (expected.empty()) {
    expected = reference = runner.outputsOf(model.steps[0].graph, partOf(progress, 0, 0.5));
  }
  Verification verification = compareOutputs(outputs, expected, tolerance);
  if (!verification.agrees() && !reference.empty() && model.roundsToSteps()) {
    if (auto byKernel = verifyEachKernel(model, library, inputs, tolerance, partOf(progress, 0.5, 1))) {
      byKernel->fromUnoptimised = verification.outputs[firstMismatch(verification).value()];
      return *std::move(byKernel);
    }
    verification.divergence = {.stage = Divergence::Stage::OtherLibrary};
  } else if (!verification.agrees()) {
    verification.divergence =
        locate(library, inputs, expected, model, tolerance, runner, partOf(progress, 0.5, 1));
  }
  return verification;
}

}  // namespace

bool Verification::agrees() const { return !firstMismatch(*this); }

Tolerance toleranceFor(const Model& model) {
  double relative = kFloatTolerance;
  for (const Task& task : model.tasks) {
    relative = std::max(relative, toleranceOf(*task.kernel));
  }
  return {.relative = relative};
}

Verification verifyLibrary(Library& library, std::span<const Tensor> inputs, std::span<const Tensor> expected,
                           const Model* model, const Tolerance& tolerance, const Progress& progress) {
  const std::vector<Tensor> outputs = library.run(inputs);
  if (model == nullptr) {
    expect(expected.size() == outputs.size(), "there is a model or an expected value for each output");
    return compareOutputs(outputs, expected, tolerance);
  }
  requireSamePorts(library, *model);
  try {
    return compareWithModel(library, inputs, outputs, expected, *model, tolerance, progress);
  } catch (const UserError&) {
    if (!model->fallback) {
      throw;
    }
  }
  // The library took inputs that the model's own graph refuses, so its fallback has run.
  return compareWithModel(library, inputs, outputs, expected, fallbackOf(*model, {.stop = progress.stop}),
                          tolerance, progress);
}

std::string toText(const Divergence& divergence) {
  const std::string node =
      fmt::format("the node '{}' ({}) {}", divergence.nodeName, divergence.op, toText(divergence.difference));
  switch (divergence.stage) {
    case Divergence::Stage::Import:
      return fmt::format(
          "The graph as imported, before any pass, already disagrees: {}. Check that the expected outputs "
          "come from this model and these inputs.",
          node);
    case Divergence::Stage::Pass:
      return fmt::format("The first pass that diverges is {}{}: {}.", divergence.pass,
                         divergence.rule.empty() ? "" : fmt::format(" (rule {})", divergence.rule), node);
    case Divergence::Stage::Kernel:
      return fmt::format(
          "Every pass agrees, and the first kernel that diverges is {}{}: {}. Its schedule or code is wrong, "
          "or the library holds other weights.",
          divergence.kernel, divergence.tuned ? " (tuned)" : "", node);
    case Divergence::Stage::OtherLibrary:
      return "Every pass agrees, but the library's kernels are not this model's. It was compiled from "
             "another file, with other passes, with another --precision or --quantization, or by another "
             "version of Hone.";
    case Divergence::Stage::Rounding:
      break;
  }
  return "No pass or kernel diverges by itself. Their rounding errors together exceed the tolerance.";
}

}  // namespace hone
