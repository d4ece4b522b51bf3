#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace hone {

// The files that Hone writes whole, and so may replace. Databases are only ever added to.
enum class FileKind : uint8_t {
  Library,
  Runner,
  Header,
  CExample,      // Edited or not, as the header is,
  PythonLoader,  // and this too.
  Project,
  QuantizationPlan,
  CostModelParameters,
  CostModelPrior,
  LstmWeights,
  Outputs,  // An .npz of output_0, output_1 and so on. Any other holds the user's own arrays.
  Png,
  Svg,
  Csv,
};

// Judges by the contents, and follows links. Nothing for any other file, or one that cannot be read.
std::optional<FileKind> kindOf(const std::filesystem::path& file);

std::string_view descriptionOf(FileKind kind);  // As in "a Hone project".

// `source` under two lines of comment: its licence, and a checksum. After "/*", `source` must close it.
std::string withChecksum(std::string_view commentMark, std::string_view source);

}  // namespace hone
