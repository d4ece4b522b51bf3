#pragma once

#include <filesystem>
#include <map>
#include <vector>

#include "driver/run/samples.h"

namespace hone {

// The same values on every call, at the typical shapes.
std::vector<Tensor> randomInputs(const std::vector<NamedType>& inputs);

// The same, but integers may be indices, masks or sizes, so their range is narrowed until the library takes
// them and gives finite outputs. `shapes`, as parseInputShapes gives them, replace the typical ones. Throws
// UserError if no run succeeds.
std::vector<Tensor> runnableInputs(Library& library,
                                   const std::map<std::string, std::vector<int64_t>>& shapes = {});

// The first sample of a file, as SampleFile reads it. It warns of arrays that are not used.
Sample readInputs(const std::filesystem::path& file, const std::vector<NamedType>& inputs,
                  Stacking stacking = Stacking::None);

// What to time and profile a model's library on: its first sample at the typical sizes, or else its first
// sample, or else runnableInputs.
Sample typicalInputs(const Model& model, Library& library);

// From an `.npz` file whose arrays go by the outputs' names, as output_N or as arr_N. An output that it lacks
// is a null tensor. Throws UserError on an unknown name, another shape, or no array at all.
std::vector<Tensor> readExpected(const std::filesystem::path& file, const std::vector<NamedType>& outputs);

std::string outputKey(size_t position);  // "output_0"
void writeOutputs(const std::filesystem::path& file, std::span<const Tensor> outputs);

}  // namespace hone
