#pragma once

#include <filesystem>
#include <vector>

namespace hone {

struct Field;

// What an export does besides writing the library and its header.
struct ExportOptions {
  std::filesystem::path library;
  bool cExample = false;
  bool pythonLoader = false;
  // Where this machine can run the library: compare it with the unoptimised graph on the samples or on random
  // inputs, and time it.
  bool check = false;
};

std::vector<Field> fieldsOf(ExportOptions& options);  // All but the library.

}  // namespace hone
