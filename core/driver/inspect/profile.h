#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "driver/compile/compile.h"
#include "driver/run/library.h"

namespace hone {

struct TaskProfile {
  std::string name;
  int64_t uses = 0;
  bool tuned = false;
  double flops = 0;    // Of all its uses in one run of the model, at the sizes that they had.
  double seconds = 0;  // Of all its uses.
  double share = 0;    // Of the time in kernels, from 0 to 1.

  double gflops() const { return seconds > 0 ? flops / seconds * 1e-9 : 0; }
};

// Where a model's time goes, measured inside whole runs of its library, so that each kernel finds the caches
// as the one before left them. Each call's time is its median over the runs.
struct Profile {
  std::vector<TaskProfile> tasks;   // As in Model::tasks, and then the routines.
  std::vector<double> callSeconds;  // In the program's order; a loop's repeats add up.
  std::map<NodeId, double>
      nodeSeconds;     // By Kernel or Routine node of the final graph. Only profileModel knows these.
  double seconds = 0;  // The sum of the calls.
  int runs = 0;
};

// With 0 `runs`, takes as many as fit in about a second, and at least five. Throws UserError if the library
// was compiled before Hone could profile.
Profile profileLibrary(Library& library, std::span<const Tensor> inputs, int runs = 0,
                       const Progress& progress = {});

// Only Profile::callSeconds, and with no run to warm up.
std::vector<double> timeEachCall(Library& library, std::span<const Tensor> inputs, int runs,
                                 const Progress& progress);

// Compiles the model as an export would, and profiles it on typicalInputs and `options.threads` threads.
// Throws UserError if this machine cannot run the target.
Profile profileModel(const Model& model, const CompileOptions& options, const Progress& progress = {});

}  // namespace hone
