#include "import/onnx/external_data.h"

#include <algorithm>
#include <charconv>
#include <fstream>

#include "ops/operator.h"

namespace hone::onnx_import {
namespace {

namespace fs = std::filesystem;

int64_t numberOf(const std::map<std::string, std::string>& entries, const std::string& key,
                 int64_t fallback) {
  if (!entries.contains(key)) {
    return fallback;
  }
  const std::string& text = entries.at(key);
  int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  require(error == std::errc() && end == text.data() + text.size() && number >= 0,
          "its external data has the {} '{}'", key, text);
  return number;
}

bool isInside(const fs::path& file, const fs::path& folder) {
  return std::ranges::mismatch(folder, file).in1 == folder.end();
}

// Links are followed. Download caches link both the model and its data into one other folder, so the folder
// of the model's own target counts too.
fs::path locate(const fs::path& model, const std::string& location) {
  const fs::path folder = fs::canonical(fs::absolute(model).parent_path());
  std::error_code error;
  const fs::path file = fs::weakly_canonical(folder / location, error);
  require(!error, "cannot open its data file '{}': {}", location, error.message());
  require(isInside(file, folder) || isInside(file, fs::canonical(model).parent_path()),
          "its data file '{}' is outside the model's folder", location);
  require(fs::is_regular_file(file, error), "its data file '{}' is missing; it must be beside the model",
          location);
  return file;
}

}  // namespace

std::string readHead(const fs::path& file) {
  std::string head(4096, '\0');
  std::ifstream stream(file, std::ios::binary);
  head.resize(stream.read(head.data(), std::ssize(head)).gcount());
  return head;
}

Tensor readExternalData(const fs::path& model, const std::map<std::string, std::string>& entries,
                        const TensorType& type) {
  require(entries.contains("location"), "its external data has no location");
  const std::string& location = entries.at("location");
  const fs::path file = locate(model, location);
  require(!isGitLfsPointer(readHead(file)),
          "its data file '{}' is a Git LFS pointer. Fetch it with: git lfs pull", location);
  const int64_t offset = numberOf(entries, "offset", 0);
  const int64_t length = numberOf(entries, "length", type.byteCount());
  require(length == type.byteCount(), "it has {} bytes, but its type is {}", length, toText(type));
  require(offset <= static_cast<int64_t>(fs::file_size(file)) - length, "its data file '{}' is truncated",
          location);

  Tensor tensor(type);
  std::ifstream stream(file, std::ios::binary);
  stream.seekg(offset).read(reinterpret_cast<char*>(tensor.data()), length);
  require(stream.good(), "cannot read its data file '{}'", location);
  return tensor;
}

}  // namespace hone::onnx_import
