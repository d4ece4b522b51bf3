#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "driver/model/model.h"
#include "target/target.h"

namespace hone {

struct FoundRecords {
  std::filesystem::path database;
  std::string model;  // The file that its newest run tuned.
  int kernels = 0;    // Of the model that was asked about.
};

// The tuning database in `folder` that has records for the most of the model's kernels, if any has some. It
// passes over files that cannot be read. Throws Cancelled.
std::optional<FoundRecords> findRecords(const std::filesystem::path& folder, const Model& model,
                                        const Target& target, const Progress& progress = {});

}  // namespace hone
