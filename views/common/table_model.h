#pragma once

#include <QAbstractTableModel>
#include <QList>
#include <optional>

namespace hone {

// A read-only table. A subclass names its columns, counts its rows and describes one cell at a time.
class TableModel : public QAbstractTableModel {
 public:
  static constexpr int kSortRole = Qt::UserRole;

  int rowCount(const QModelIndex& parent = {}) const final;
  int columnCount(const QModelIndex& parent = {}) const final;
  QVariant data(const QModelIndex& index, int role) const final;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const final;

 protected:
  struct Column {
    QString title;
    bool numeric = false;
  };

  struct Cell {
    QString text;
    QVariant sortKey;  // The text, if unset.
    QString toolTip;   // The text, if empty.
    bool muted = false;
    std::optional<bool> checked;  // Set for a cell with a check box.
  };

  explicit TableModel(QList<Column> columns) : columns_(std::move(columns)) {}

  virtual int size() const = 0;
  virtual Cell cell(int row, int column) const = 0;

 private:
  QVariant alignmentOf(int column) const;

  QList<Column> columns_;
};

}  // namespace hone
