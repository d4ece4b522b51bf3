#pragma once

#include <QAbstractItemModel>
#include <memory>
#include <optional>

#include "views/tuning/run_set.h"

namespace hone {

// The decisions of a beam search or MCTS, with the way to the chosen schedule in bold. Each kernel is a root.
class SearchTreeModel : public QAbstractItemModel {
  Q_OBJECT

 public:
  enum Column : uint8_t { Decision, Predicted, Measured, Visits, ColumnCount };

  // With no task, it shows them all. Returns whether that changed anything.
  bool setTrees(const std::shared_ptr<const RunSet>& set, std::optional<int> task);
  QModelIndexList chosenPath(int root) const;  // From the kernel down.

  QModelIndex index(int row, int column, const QModelIndex& parent = {}) const override;
  QModelIndex parent(const QModelIndex& child) const override;
  int rowCount(const QModelIndex& parent = {}) const override;
  int columnCount(const QModelIndex& parent = {}) const override;
  QVariant data(const QModelIndex& index, int role) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

 private:
  struct Item {
    SearchNodeRow node;
    size_t parent = 0;
    int row = 0;
    std::vector<size_t> children;
  };

  void add(const SearchNodeRow& node, size_t parent);
  const Item& itemAt(const QModelIndex& index) const {
    return items_[index.isValid() ? index.internalId() : 0];
  }

  std::shared_ptr<const RunSet> set_;
  std::optional<int> task_;
  std::vector<Item> items_ = {{}};  // The first holds the kernels.
};

}  // namespace hone
