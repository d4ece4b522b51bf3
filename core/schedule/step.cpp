#include "schedule/step.h"

#include "schedule/steps/list.h"
#include "schedule/steps/unread.h"
#include "support/error.h"
#include "support/text.h"

namespace hone {
namespace {

Step readOrKeep(std::string_view verb, const Words& operands) {
  try {
    return readStep(verb, operands);
  } catch (const UserError& error) {
    return UnreadStep{operands, error.what()};
  }
}

}  // namespace

Step::Step(std::string verb, const std::vector<std::string>& operands, int lineInText)
    : line(lineInText), verb_(std::move(verb)), held_(readOrKeep(verb_, operands).held_) {}

std::string toText(const Step& step) {
  std::string text = step.verb();
  for (const std::string& operand : step.operands()) {
    text += " " + operand;
  }
  return text;
}

void refuse(const Step& step, std::string_view reason) {
  const std::string message = fmt::format("'{}': {}", toText(step), reason);
  if (step.line == 0) {
    throw UserError("{}", message);
  }
  throw LineError(step.line, message);
}

}  // namespace hone
