#include "driver/model/given_sizes.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "expr/traverse.h"
#include "graph/attributes.h"
#include "import/model/input_shapes.h"
#include "import/model/typical_shapes.h"
#include "support/log.h"
#include "support/require.h"

namespace hone {
namespace {

constexpr Logger kLog("import");

using namespace onnx_import;

NamedType portOf(const FileInput& input) {
  NamedType port{input.name, {input.dtype, {}}};
  for (const auto& size : input.shape.value_or(decltype(input.shape)::value_type())) {
    const auto* name = std::get_if<std::string>(&size);
    port.type.shape.push_back(name != nullptr ? symbol(port.type.rank(), 1) : Expr(std::get<int64_t>(size)));
    port.dimensionNames.push_back(name != nullptr ? *name : "");
  }
  return port;
}

std::vector<NamedType> plannedInputsOf(const Model& model) {
  return inputsOf(model.steps[0].graph, model.dimensionNames);
}

// Calls `visit(input, axis, symbol)` for each open dimension.
void forEachOpenAxis(const std::vector<NamedType>& inputs,
                     const std::function<void(size_t, size_t, const Expr&)>& visit) {
  for (size_t input = 0; input < inputs.size(); ++input) {
    for (size_t axis = 0; const Expr& size : inputs[input].type.shape) {
      if (isSymbol(size)) {
        visit(input, axis, size);
      }
      ++axis;
    }
  }
}

SymbolValues estimatesOf(const std::vector<NamedType>& inputs) {
  SymbolValues values;
  forEachOpenAxis(inputs,
                  [&](size_t, size_t, const Expr& size) { values[size->name] = typicalExtent(size); });
  return values;
}

// The checks of every run that the inputs' shapes decide.
std::vector<Requirement> requirementsOn(const Graph& graph, const SymbolValues& sizes) {
  const auto isUnknown = [&](const Expr& part) { return isSymbol(part) && !sizes.contains(part->name); };
  std::vector<Requirement> requirements;
  for (const NodePtr& node : graph.nodes()) {
    if (node->op == kRequireOp && node->inputs.empty()) {
      if (const Expr holds = dimensionsOf(node->attributes, "condition").at(0); !anyNode(holds, isUnknown)) {
        requirements.push_back({holds, textOf(node->attributes, "message")});
      }
    }
  }
  return requirements;
}

SymbolValues sizesOf(const std::vector<TensorType>& sample, const std::vector<NamedType>& inputs,
                     const std::vector<Requirement>& requirements) {
  SymbolValues sizes;
  forEachOpenAxis(inputs, [&](size_t input, size_t axis, const Expr& size) {
    const int64_t given = fixedExtent(sample[input].shape[axis]);
    const int64_t first = sizes.emplace(size->name, given).first->second;
    require(given == first, "{} is {}, and must equal an earlier dimension that is {}",
            nameByPosition(inputs[input].name, axis), given, first);
  });
  for (const Requirement& requirement : requirements) {
    require(bindSymbols(requirement.holds, sizes).asInteger() != 0, "{}", requirement.message);
  }
  return sizes;
}

bool fallbackTakes(const Model& model, const std::vector<TensorType>& sample) try {
  const std::vector<NamedType> inputs = inputsOf(model);
  sizesOf(sample, inputs, requirementsOn(model.fallback->graph, estimatesOf(inputs)));
  return true;
} catch (const UserError&) {
  return false;
}

// Nothing can be scheduled for a size of 0.
SymbolValues withoutZeros(const SymbolValues& sizes, const std::vector<Requirement>& requirements) {
  Guesses raised;
  for (const auto& [name, size] : sizes) {
    raised[name] = {.value = std::max<int64_t>(size, 1), .isGiven = true};
  }
  return chooseTypicalValues(raised, requirements, {});
}

std::set<std::string> guessedSymbolsOf(const std::vector<NamedType>& inputs, const InputShapes& typical) {
  std::set<std::string> guessed;
  std::set<std::string> given;  // Symbols, and names.
  forEachOpenAxis(inputs, [&](size_t input, size_t axis, const Expr& size) {
    if (const auto shape = typical.find(inputs[input].name);
        shape != typical.end() && shape->second.at(axis) != kOpenDimension) {
      given.insert({size->name, inputs[input].dimensionNames.at(axis)});
    }
  });
  given.erase("");
  forEachOpenAxis(inputs, [&](size_t input, size_t axis, const Expr& size) {
    if (!given.contains(size->name) && !given.contains(inputs[input].dimensionNames.at(axis))) {
      guessed.insert(size->name);
    }
  });
  return guessed;
}

}  // namespace

TypicalSample typicalSampleIn(const std::filesystem::path& file) {
  return {file.string(), [file](const std::vector<FileInput>& declared) {
            std::vector<NamedType> inputs(declared.size());
            std::ranges::transform(declared, inputs.begin(), portOf);
            const ArrayFile arrays(file);
            for (size_t i = 0; const std::string& array : arraysFor(arrays, inputs, Stacking::WhereNeeded)) {
              if (FileInput input = declared[i++]; !input.shape) {
                input.shape.emplace(arrays.typeOf(array).rank(), "?");
                inputs[i - 1] = portOf(input);
              }
            }
            InputShapes shapes;
            const SampleFile samples(file, inputs, Stacking::WhereNeeded);
            for (size_t i = 0; i < inputs.size(); ++i) {
              shapes[inputs[i].name] = samples.types()[i].extents();
            }
            return shapes;
          }};
}

bool noteGivenSizes(Model& model, const InputShapes& typical, bool cameFromSample) {
  const std::vector<NamedType> inputs = plannedInputsOf(model);
  const SymbolValues estimates = estimatesOf(inputs);
  if (!model.isLoopProgram()) {  // A kernel file states its estimates.
    model.guessedSymbols = guessedSymbolsOf(inputs, typical);
  }
  std::set<SymbolValues> seen;
  const auto add = [&](const SymbolValues& sizes) {
    if (!sizes.empty() && seen.insert(sizes).second) {
      model.givenSizes.push_back(sizes);
    }
  };
  if (!typical.empty()) {
    add(estimates);
  }
  const std::vector<Requirement> requirements = requirementsOn(model.steps[0].graph, estimates);
  std::optional<SymbolValues> first;
  for (const std::filesystem::path& file :
       std::span(model.samples).first(model.plansForSamples ? model.samples.size() : 0)) {
    const SampleFile samples = openSamples(model, file);
    samples.warnOfUnusedArrays();
    try {
      const SymbolValues sizes = sizesOf(samples.types(), inputs, requirements);
      first = first.value_or(sizes);
      if (!cameFromSample || sizes != first) {
        add(withoutZeros(sizes, requirements));
      }
    } catch (const UnfitSizes&) {
      continue;  // The model takes only an empty input there, so there is nothing to plan.
    } catch (const UserError& error) {
      require(model.fallback && fallbackTakes(model, samples.types()), "the shapes in {} do not fit: {}",
              file.string(), error.what());
      kLog.warning(
          "{} runs in the fallback graph, which is not planned for it. If it is the usual case, give it "
          "first",
          file.string());
    }
  }
  return first && (cameFromSample || first == estimates);
}

SampleFile openSamples(const Model& model, const std::filesystem::path& file) {
  return {file, inputsOf(model), model.plansForSamples ? Stacking::WhereNeeded : Stacking::ByBatch};
}

std::vector<OpenDimension> openDimensionsOf(const Model& model) {
  const std::vector<NamedType> inputs = plannedInputsOf(model);
  std::set<std::string> ambiguous{""};
  std::map<std::string, Expr> firstOfName;
  std::map<std::pair<size_t, std::string>, Expr> firstInInput;
  forEachOpenAxis(inputs, [&](size_t input, size_t axis, const Expr& size) {
    const std::string& name = inputs[input].dimensionNames.at(axis);
    if (typicalExtent(firstOfName.emplace(name, size).first->second) != typicalExtent(size) ||
        firstInInput.emplace(std::pair(input, name), size).first->second != size) {
      ambiguous.insert(name);
    }
  });
  std::vector<OpenDimension> dimensions;
  std::set<std::string> listed;  // Symbols, and names.
  forEachOpenAxis(inputs, [&](size_t input, size_t axis, const Expr& size) {
    const std::string position = nameByPosition(inputs[input].name, axis);
    const std::string& own = inputs[input].dimensionNames.at(axis);
    const std::string& name = ambiguous.contains(own) ? position : own;
    if (listed.insert(size->name).second && listed.insert(name).second) {
      dimensions.push_back({name, size, model.guessedSymbols.contains(size->name), position});
    }
  });
  return dimensions;
}

std::vector<SymbolValues> plannedSizesOf(const Model& model) {
  const SymbolValues estimates = estimatesOf(plannedInputsOf(model));
  std::vector<SymbolValues> planned(estimates.empty() ? 0 : 1, estimates);
  std::ranges::remove_copy(model.givenSizes, std::back_inserter(planned), estimates);
  return planned;
}

std::string sizesText(const std::vector<OpenDimension>& dimensions, const SymbolValues& sizes) {
  constexpr size_t kMostListed = 8;
  std::vector<std::string> parts;
  for (const OpenDimension& dimension :
       std::span(dimensions).first(std::min(dimensions.size(), kMostListed))) {
    parts.push_back(fmt::format("{}={}", dimension.name, sizes.at(dimension.symbol->name)));
  }
  return fmt::format("{}{}", fmt::join(parts, ", "), dimensions.size() > kMostListed ? ", ..." : "");
}

}  // namespace hone
