#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "kernel/tensor.h"

struct zip;  // NOLINT(readability-identifier-naming)

namespace hone {

using NamedTensors = std::map<std::string, Tensor>;

// What numpy.savez, numpy.savez_compressed or numpy.save wrote. The last has one array, which is named
// "arr_0" here. An array is read only when it is asked for, so the others may be of any kind. Each function
// throws UserError, naming the file and the array.
class ArrayFile {
 public:
  explicit ArrayFile(std::filesystem::path file);

  const std::filesystem::path& path() const { return file_; }
  std::vector<std::string> names() const;
  bool contains(const std::string& name) const { return entries_.contains(name); }
  TensorType typeOf(const std::string& name) const;  // It does not read the values.
  Tensor read(const std::string& name) const;

 private:
  template <typename Result>
  Result parse(const std::string& name, size_t mostBytes, Result (*parser)(std::string_view)) const;

  std::filesystem::path file_;
  std::shared_ptr<zip> archive_;  // Null for an .npy file.
  std::map<std::string, uint64_t> entries_;
};

NamedTensors readNpz(const std::filesystem::path& file);  // All of an ArrayFile.

// On failure, an earlier file stays whole.
void writeNpz(const std::filesystem::path& file, const NamedTensors& tensors);

}  // namespace hone
