#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/cli/flags.h"
#include "app/cli/quantize_flags.h"
#include "driver/tune/tune.h"

namespace hone::cli {

// What is not given comes from the resumed run, or else is the default.
struct TuneFlags {
  ProjectFlags settings;  // The model and the target.
  QuantizeFlags quantize;
  TuneOptions given;
  std::string output;
  std::vector<std::string> templates;
  bool resume = false;
  std::optional<int64_t> run;
  bool json = false;
  const CLI::App* parsed = nullptr;

  void addTo(CLI::App& command);
  bool listsTasks() const;
  void checkFiles() const;
  Model open(const Progress& progress) const;  // With the graph choices of the records that it starts from.
  TuneOptions optionsFor(const Model& opened) const;
};

}  // namespace hone::cli
