#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "arrays/npz.h"
#include "driver/run/library.h"

namespace hone {

using Sample = std::vector<Tensor>;  // One run's inputs.

// Whether a file may hold several samples, along the first dimension of its arrays.
enum class Stacking : uint8_t {
  None,
  WhereNeeded,  // If the arrays have a dimension more than the inputs, or a multiple of a fixed batch.
  ByBatch,      // An open batch is taken apart too, and a lone input takes a lone array of any name.
};

// For each input, the array of its name, or else arr_N for the Nth. Throws UserError if one has none.
std::vector<std::string> arraysFor(const ArrayFile& file, const std::vector<NamedType>& inputs,
                                   Stacking stacking);

// An `.npz` or `.npy` file of a model's inputs. Floats of any width serve for floats, and integers of any
// width for integers, if their values fit. Each function throws UserError, naming the file.
class SampleFile {
 public:
  // It checks names, types and shapes, and reads no values.
  SampleFile(const std::filesystem::path& file, const std::vector<NamedType>& inputs, Stacking stacking);

  const std::vector<TensorType>& types() const { return types_; }  // Of one sample.
  std::vector<Sample> read(size_t most = SIZE_MAX) const;          // At least one.
  void warnOfUnusedArrays() const;

 private:
  std::string takeShapes(const std::vector<NamedType>& inputs, Stacking stacking);

  ArrayFile file_;
  std::vector<std::string> arrays_;  // By input.
  std::vector<TensorType> types_;
  int64_t count_ = 1;
};

}  // namespace hone
