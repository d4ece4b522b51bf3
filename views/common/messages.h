#pragma once

#include <QList>
#include <QObject>
#include <optional>

#include "graph/graph.h"
#include "views/common/job.h"

namespace hone {

// An entry of the problems list.
struct Finding {
  enum class Severity : uint8_t { Error, Warning };

  Severity severity = Severity::Error;
  QString headline;
  Problem problem;
  std::optional<NodeId> node;
};

// What the window tells the user: the problems list, the strip across the window, and the log.
class Messages : public QObject {
  Q_OBJECT

 public:
  // An error also appears in the strip.
  void report(const QString& headline, const Problem& problem, std::optional<NodeId> node = {});
  void warn(const QString& headline, const QString& message, std::optional<NodeId> node = {});
  void announce(const QString& headline, const QString& details);  // A success, for the strip and the log.
  void log(const QString& line);

  const QList<Finding>& findings() const { return findings_; }
  void withdraw(const QString& headline);  // Every finding under it.
  void clearFindings();

 signals:
  void reported(const hone::Finding& finding);
  void findingsChanged();
  void announced(const QString& headline, const QString& details);
  void logged(const QString& line);

 private:
  void add(const Finding& finding);

  QList<Finding> findings_;
};

}  // namespace hone
