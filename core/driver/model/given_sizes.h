#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "driver/model/model.h"
#include "driver/run/samples.h"

// The sizes that a model is planned for, and where they come from.
namespace hone {

// How the importer learns the typical shapes from a file of samples.
TypicalSample typicalSampleIn(const std::filesystem::path& file);

// Sets `givenSizes` and `guessedSymbols` of a model that has just been imported with the shapes `typical`.
// Throws UserError if a sample does not fit it. Returns whether the estimates are the first sample's sizes.
bool noteGivenSizes(Model& model, const InputShapes& typical, bool cameFromSample);

SampleFile openSamples(const Model& model, const std::filesystem::path& file);  // One of Model::samples.

// One or more of the inputs' open dimensions, under a name that parseInputShapes takes.
struct OpenDimension {
  std::string name;
  Expr symbol;
  bool isGuessed = false;
  std::string position;  // Where it first is, as in "x.shape[1]". Exporters make up names such as "s81".
};

// In the inputs' order. Dimensions of one name count once, unless they are planned for different sizes.
std::vector<OpenDimension> openDimensionsOf(const Model& model);

// The estimates, followed by each other entry of Model::givenSizes. Empty if no input has an open dimension.
std::vector<SymbolValues> plannedSizesOf(const Model& model);

// As in "batch=1, past=128". A long list is cut short.
std::string sizesText(const std::vector<OpenDimension>& dimensions, const SymbolValues& sizes);

}  // namespace hone
