#include "driver/run/samples.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "import/model/typical_shapes.h"
#include "support/log.h"

namespace hone {
namespace {

constexpr Logger kLog("inputs");

std::string listOf(const std::vector<std::string>& names) {
  constexpr size_t kMostNamed = 8;
  const std::span named = std::span(names).first(std::min(names.size(), kMostNamed));
  return fmt::format("'{}'{}", fmt::join(named, "', '"),
                     names.size() > kMostNamed ? fmt::format(" and {} more", names.size() - kMostNamed) : "");
}

// An open dimension of a lone vector is its length, unless a larger input has it as its batch.
bool startsWithOpenBatch(const NamedType& input, std::span<const NamedType> inputs) {
  return std::ranges::any_of(inputs, [&](const NamedType& other) {
    return other.type.rank() > 1 && other.dimensionNames[0] == input.dimensionNames[0] &&
           onnx_import::guessTypicalExtent(other.dimensionNames[0], 0, other.type.rank()) == 1;
  });
}

struct Stack {
  Shape shape;  // Of one sample.
  int64_t count = 1;
};

Stack stackOf(Shape array, const NamedType& input, std::span<const NamedType> inputs, Stacking stacking) {
  const Shape& wanted = input.type.shape;
  if (stacking == Stacking::None || array.empty()) {
    return {array};
  }
  const int64_t length = fixedExtent(array[0]);
  if (array.size() == wanted.size() + 1) {
    return {{array.begin() + 1, array.end()}, length};
  }
  if (array.size() != wanted.size()) {
    return {array};
  }
  const bool splitsOpen = stacking == Stacking::ByBatch && startsWithOpenBatch(input, inputs);
  const int64_t batch = wanted[0].asInteger().value_or(splitsOpen ? 1 : 0);
  if (batch == 0 || length % batch != 0) {
    return {array};
  }
  array[0] = batch;
  return {array, length / batch};
}

bool fits(Scalar value, DType from, Scalar converted, DType to) {
  if (isFloat(to)) {
    return std::isfinite(converted.real) || !std::isfinite(value.real);
  }
  const auto isNegative = [](Scalar number, DType type) { return isSigned(type) && number.integer < 0; };
  return converted.integer == value.integer && isNegative(converted, to) == isNegative(value, from);
}

// NumPy makes float64 and int64 of whatever it is not told about.
Tensor partOf(const Tensor& array, const TensorType& type, int64_t position) {
  const DType given = array.type().dtype;
  if (type == array.type()) {
    return array;
  }
  const Tensor part(type);
  if (type.dtype == given) {
    std::copy_n(array.data() + position * type.byteCount(), type.byteCount(), part.data());
    return part;
  }
  const int64_t count = type.elementCount();
  for (int64_t i = 0; i < count; ++i) {
    const Scalar value = array.at(position * count + i);
    writeScalar(part.data(), type.dtype, i, convert(value, given, type.dtype));
    if (!fits(value, given, part.at(i), type.dtype)) {
      throw UserError("it is {}, and holds {}, which does not fit the model's {}", nameOf(given),
                      convert(value, given, DType::Float64).real, nameOf(type.dtype));
    }
  }
  return part;
}

}  // namespace

std::vector<std::string> arraysFor(const ArrayFile& file, const std::vector<NamedType>& inputs,
                                   Stacking stacking) {
  std::vector<std::string> present = file.names();
  if (stacking == Stacking::ByBatch && inputs.size() == 1 && present.size() == 1) {
    return present;
  }
  const bool goesByName =
      std::ranges::any_of(inputs, [&](const NamedType& input) { return file.contains(input.name); });
  std::vector<std::string> arrays;
  for (const NamedType& input : inputs) {
    arrays.push_back(goesByName ? input.name : fmt::format("arr_{}", arrays.size()));
    if (!file.contains(arrays.back())) {
      throw UserError(
          "{}: there is no array for the input '{}' {}; the file has {}. Write it with numpy.savez(file, "
          "NAME=array)",
          file.path().string(), input.name, typeText(input), present.empty() ? "none" : listOf(present));
    }
  }
  return arrays;
}

SampleFile::SampleFile(const std::filesystem::path& file, const std::vector<NamedType>& inputs,
                       Stacking stacking)
    : file_(file), arrays_(arraysFor(file_, inputs, stacking)) {
  const std::string fault = takeShapes(inputs, stacking);
  // Inputs whose open batches differ make one sample.
  if (!fault.empty() &&
      (stacking != Stacking::ByBatch || !takeShapes(inputs, Stacking::WhereNeeded).empty())) {
    throw UserError("{}: {}", file.string(), fault);
  }
}

// Returns what is wrong, if anything.
std::string SampleFile::takeShapes(const std::vector<NamedType>& inputs, Stacking stacking) {
  types_.clear();
  for (const NamedType& input : inputs) {
    const TensorType given = file_.typeOf(arrays_[types_.size()]);
    const auto [shape, count] = stackOf(given.shape, input, inputs, stacking);
    const bool isOfKind = isFloat(given.dtype) == isFloat(input.type.dtype);
    if (!isOfKind || !mayBeEqual(shape, input.type.shape) || count == 0) {
      return fmt::format("the input '{}' has the wrong {}: it is {}, and the model takes {}{}", input.name,
                         isOfKind ? "shape" : "type", toText(given), typeText(input),
                         stacking == Stacking::None ? "" : ". Prepare samples as the model's inputs are");
    }
    if (!types_.empty() && count != count_) {
      return fmt::format("'{}' has {} samples, and '{}' has {}: it is {}, and the model takes {}",
                         inputs[0].name, count_, input.name, count, toText(given), typeText(input));
    }
    count_ = count;
    types_.push_back({input.type.dtype, shape});
  }
  return {};
}

std::vector<Sample> SampleFile::read(size_t most) const {
  std::vector<Sample> samples;
  for (size_t input = 0; input < arrays_.size(); ++input) {
    const Tensor array = file_.read(arrays_[input]);
    // Only now is the count known to be true. Any number of empty samples are as good as one.
    const size_t count = array.type().elementCount() == 0 ? samples.size() : std::min<size_t>(count_, most);
    const Sample earlier = samples.empty() ? Sample() : samples[0];
    samples.resize(std::max<size_t>(count, 1), earlier);
    try {
      for (int64_t position = 0; Sample & sample : samples) {
        sample.push_back(partOf(array, types_[input], position++));
      }
    } catch (const UserError& error) {
      throw UserError("{}: cannot use the array '{}': {}", file_.path().string(), arrays_[input],
                      error.what());
    }
  }
  return samples.empty() ? std::vector<Sample>(1) : samples;
}

void SampleFile::warnOfUnusedArrays() const {
  const std::set<std::string> used(arrays_.begin(), arrays_.end());
  std::vector<std::string> unused = file_.names();
  std::erase_if(unused, [&](const std::string& name) { return used.contains(name); });
  if (!unused.empty()) {
    kLog.warning("{}: the model has no input for {}, which {} ignored", file_.path().string(), listOf(unused),
                 unused.size() == 1 ? "is" : "are");
  }
}

}  // namespace hone
