#pragma once

#include "views/common/table_model.h"
#include "views/common/workspace.h"

namespace hone {

// The document's findings, newest first.
class ProblemsModel : public TableModel {
  Q_OBJECT

 public:
  enum Field : uint8_t { Severity, Headline, Node, Details };

  explicit ProblemsModel(const Document& document, QObject* parent = nullptr);

  const Finding& findingAt(int row) const { return findings_.at(findings_.size() - 1 - row); }

 private:
  int size() const override { return static_cast<int>(findings_.size()); }
  Cell cell(int row, int column) const override;
  QString nameOf(NodeId node) const;

  const Document& document_;
  QList<Finding> findings_;
};

// The problems list. Choosing an entry shows its node.
Dock* makeProblemsDock(Document& document);

}  // namespace hone
