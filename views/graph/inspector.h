#pragma once

#include <QList>
#include <QPlainTextEdit>

#include "driver/model.h"

namespace hone {

struct NodeFact {
  QString heading;
  QStringList lines;
};

// What there is to say of a node in the graph of model.steps[step].
QList<NodeFact> describeNode(const Model& model, int step, NodeId id);

// The position in model.tasks of the task that a Kernel node runs.
std::optional<int> taskOfNode(const Model& model, const Node& node);

// Shows facts as plain text that wraps and can be copied.
class Inspector : public QPlainTextEdit {
  Q_OBJECT

 public:
  Inspector();

  void setFacts(const QList<NodeFact>& facts);

 protected:
  void paintEvent(QPaintEvent* event) override;
};

}  // namespace hone
