#include "driver/model/choices.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "graph/control.h"
#include "ops/operator.h"
#include "support/require.h"

namespace hone {

std::vector<ModelChoice> choicesOf(const Model& model) {
  std::vector<ModelChoice> choices;
  std::map<std::string, size_t> positions;
  for (int step = 0; step < std::ssize(model.steps); ++step) {
    for (const GraphChoice& asked : model.steps[step].choices) {
      const auto [position, isNew] = positions.try_emplace(asked.site.name, choices.size());
      if (isNew) {
        using enum ModelChoice::Source;
        const bool isOwn = model.choices.contains(asked.site.name);
        choices.push_back({asked, step, 1,
                           isOwn                             ? User
                           : asked.answer != asked.byDefault ? Record
                                                             : Default});
        continue;
      }
      ModelChoice& known = choices[position->second];
      known.site.nodes.insert(known.site.nodes.end(), asked.site.nodes.begin(), asked.site.nodes.end());
      known.site.origins.insert(asked.site.origins.begin(), asked.site.origins.end());
      ++known.places;
    }
  }
  return choices;
}

ChoiceOverrides changedAnswersOf(const Model& model) {
  ChoiceOverrides answers;
  for (const PassStep& step : model.steps) {
    for (const GraphChoice& choice : step.choices) {
      if (choice.answer != choice.byDefault) {
        answers[choice.site.name] = choice.answer;
      }
    }
  }
  return answers;
}

std::string_view kindOfSite(std::string_view name) { return name.substr(0, name.find(':')); }

std::string_view operatorsOfSite(std::string_view name) {
  return kindOfSite(name.substr(name.find(':') + 1));
}

std::string layerOf(const Model& model, const ModelChoice& choice) {
  const Node* first = nullptr;
  forEachNodeWithin(model.steps[0].graph, [&](const Graph&, const NodePtr& node) {
    if (choice.site.origins.contains(node->id) && node->op != kConstantOp &&
        (first == nullptr || (hasTrait(*node, Trait::Layer) && !hasTrait(*first, Trait::Layer)))) {
      first = node.get();
    }
  });
  return first != nullptr ? first->name : "";
}

ChoiceOverrides parseChoices(const std::set<std::string>& texts) {
  ChoiceOverrides choices;
  for (const std::string& text : texts) {
    const size_t equals = text.rfind('=');
    require(equals != std::string::npos,
            "the choice '{}' must be SITE=ANSWER; `hone inspect --choices` lists both", text);
    require(choices.emplace(text.substr(0, equals), text.substr(equals + 1)).second,
            "the site '{}' is given two answers", text.substr(0, equals));
  }
  return choices;
}

std::set<std::string> textsOf(const ChoiceOverrides& choices) {
  std::set<std::string> texts;
  for (const auto& [site, answer] : choices) {
    texts.insert(fmt::format("{}={}", site, answer));
  }
  return texts;
}

std::vector<std::string> unusedChoicesOf(const Model& model) {
  const std::vector<ModelChoice> asked =
      model.choices.empty() ? std::vector<ModelChoice>() : choicesOf(model);
  std::vector<std::string> reasons;
  for (const auto& own : model.choices) {
    const auto choice =
        std::ranges::find(asked, own.first, [](const ModelChoice& each) { return each.site.name; });
    if (choice == asked.end()) {
      reasons.push_back(
          fmt::format("the model has no site '{}' with these shapes and other choices", own.first));
    } else if (choice->answer != own.second) {
      reasons.push_back(fmt::format("the site '{}' has no answer '{}', only {}", own.first, own.second,
                                    fmt::join(choice->alternatives, " and ")));
    }
  }
  return reasons;
}

}  // namespace hone
