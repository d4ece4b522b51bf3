#include "views/common/table_model.h"

#include "views/common/text.h"
#include "views/common/theme.h"

namespace hone {

int TableModel::rowCount(const QModelIndex& parent) const { return parent.isValid() ? 0 : size(); }

int TableModel::columnCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : static_cast<int>(columns_.size());
}

QVariant TableModel::data(const QModelIndex& index, int role) const {
  if (!index.isValid()) {
    return {};
  }
  const auto content = [&] { return cell(index.row(), index.column()); };
  switch (role) {
    case Qt::DisplayRole:
      return content().text;
    case Qt::ToolTipRole: {
      const Cell found = content();
      return plainToolTip(found.toolTip.isEmpty() ? found.text : found.toolTip);
    }
    case kSortRole: {
      const Cell found = content();
      return found.sortKey.isValid() ? found.sortKey : found.text;
    }
    case Qt::ForegroundRole:
      return content().muted ? QVariant(theme().mutedText) : QVariant();
    case Qt::CheckStateRole: {
      const std::optional<bool> checked = content().checked;
      return checked ? QVariant(*checked ? Qt::Checked : Qt::Unchecked) : QVariant();
    }
    case Qt::TextAlignmentRole:
      return alignmentOf(index.column());
    default:
      return {};
  }
}

QVariant TableModel::headerData(int section, Qt::Orientation orientation, int role) const {
  if (orientation != Qt::Horizontal || section < 0 || section >= columns_.size()) {
    return {};
  }
  if (role == Qt::DisplayRole) {
    return columns_[section].title;
  }
  return role == Qt::TextAlignmentRole ? alignmentOf(section) : QVariant();
}

QVariant TableModel::alignmentOf(int column) const {
  return ((columns_[column].numeric ? Qt::AlignRight : Qt::AlignLeft) | Qt::AlignVCenter).toInt();
}

}  // namespace hone
