#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "driver/compile/compile.h"
#include "driver/run/library.h"

namespace hone {

// Judges the results of a model's tuned libraries by those of its untuned one, on one set of inputs. The
// models that they are given may differ in their graph choices.
class ResultCheck {
 public:
  ResultCheck(Library& untuned, std::span<const Tensor> inputs);

  struct Verdict {
    double error = 0;  // The largest relative error among the outputs.
    bool isAccepted = false;
  };

  // Rounding may grow on its way through a model. So where the outputs differ by more than their type
  // explains, the library is still right if each kernel is right on the inputs that it really had.
  Verdict judge(const Model& model, Library& library, const Progress& progress) const;

  // For options whose library is not accepted: the kernels whose schedules must go so that it is.
  std::set<std::string> findDoubtful(const Model& model, const CompileOptions& options,
                                     const Progress& progress) const;

 private:
  std::span<const Tensor> inputs_;
  std::vector<Tensor> expected_;
};

}  // namespace hone
