#pragma once

#include <map>
#include <optional>
#include <string>

#include "kernel/kernel.h"

namespace hone {

// A softmax of masked scores, whose reductions may stop at the last term that the mask lets through.
struct MaskedTerms {
  Kernel kernel;        // With the stages that find that term, which the loops read and no formula does.
  std::string maximum;  // The stage of each row's largest logit.
  Expr reach;           // How many terms matter, as a load at the axes of `maximum`.
  std::map<std::string, Axis> reductions;  // By stage: the axis along which the rest change nothing.
};

// Nothing unless `maximum` takes the largest of a float32 product's results, each masked by other tensors,
// and some sum's terms are weighed by exp(logit - maximum). Any other sum stays whole.
std::optional<MaskedTerms> findMaskedTerms(const Kernel& kernel, const Stage& maximum);

}  // namespace hone
