#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace hone {

// What a file says about its model, which a library repeats and nothing relies on. Texts may hold any bytes.
struct ModelMetadata {
  std::string producerName;
  std::string producerVersion;
  std::string domain;
  std::string description;
  std::optional<int64_t> version;
  std::string graphName;
  std::string graphDescription;
  std::map<std::string, std::string> properties;
  std::map<std::string, std::vector<std::string>> outputDimensions;  // By output, each axis's name or "".
};

}  // namespace hone
