#pragma once

#include <string>
#include <vector>

#include "passes/pipeline.h"
#include "support/hash.h"

namespace hone::testing {

inline std::string otherAnswer(const GraphChoice& choice) {
  return choice.alternatives.at(choice.alternatives[0] == choice.byDefault ? 1 : 0);
}

// Overrides about half of the sites that the steps asked about. The seed says which.
inline void overrideSome(const std::vector<PassStep>& steps, unsigned seed, ChoiceOverrides& overrides) {
  for (const PassStep& step : steps) {
    for (const GraphChoice& choice : step.choices) {
      if (hashCombine(hashText(choice.site.name), seed) % 2 == 0) {
        overrides[choice.site.name] = otherAnswer(choice);
      }
    }
  }
}

}  // namespace hone::testing
