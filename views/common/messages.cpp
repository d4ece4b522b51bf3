#include "views/common/messages.h"

namespace hone {

void Messages::add(const Finding& finding) {
  findings_.removeIf([&](const Finding& other) {
    return other.headline == finding.headline && other.problem.message == finding.problem.message;
  });
  findings_ << finding;
  log(finding.headline + ": " + finding.problem.message);
  emit findingsChanged();
  emit reported(finding);
}

void Messages::withdraw(const QString& headline) {
  if (findings_.removeIf([&](const Finding& finding) { return finding.headline == headline; }) > 0) {
    emit findingsChanged();
  }
}

void Messages::report(const QString& headline, const Problem& problem, std::optional<NodeId> node) {
  add({Finding::Severity::Error, headline, problem, node});
}

void Messages::warn(const QString& headline, const QString& message, std::optional<NodeId> node) {
  add({Finding::Severity::Warning, headline, {message}, node});
}

void Messages::announce(const QString& headline, const QString& details) {
  log(details.isEmpty() ? headline : headline + '\n' + details);
  emit announced(headline, details);
}

void Messages::log(const QString& line) { emit logged(line); }

void Messages::clearFindings() {
  findings_.clear();
  emit findingsChanged();
}

}  // namespace hone
