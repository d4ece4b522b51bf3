#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "driver/model/model.h"

namespace hone {

// A site, with the nodes and the origins of all the layers that share its name.
struct ModelChoice : GraphChoice {
  enum class Source : uint8_t { Default, Record, User };

  int step = 0;  // Of the pass that asked.
  int places = 0;
  Source source = Source::Default;
};

std::vector<ModelChoice> choicesOf(const Model& model);  // In the order in which they were first asked.
ChoiceOverrides changedAnswersOf(const Model& model);    // Those that are not the defaults.

std::string_view kindOfSite(std::string_view name);       // Such as "tail".
std::string_view operatorsOfSite(std::string_view name);  // Such as "Conv+Relu".
// The name in the file of the first layer that has the choice, or of its convolution or product.
std::string layerOf(const Model& model, const ModelChoice& choice);

// Of texts such as "SITE=ANSWER". Throws UserError.
ChoiceOverrides parseChoices(const std::set<std::string>& texts);
std::set<std::string> textsOf(const ChoiceOverrides& choices);
// For each of the user's own answers that has no effect, a sentence that says why.
std::vector<std::string> unusedChoicesOf(const Model& model);

}  // namespace hone
