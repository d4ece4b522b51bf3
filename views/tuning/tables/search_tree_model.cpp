#include "views/tuning/tables/search_tree_model.h"

#include <QFont>
#include <QLocale>
#include <algorithm>

#include "views/common/text.h"
#include "views/tuning/labels.h"

namespace hone {

void SearchTreeModel::add(const SearchNodeRow& node, size_t parent) {
  const auto row = static_cast<int>(items_[parent].children.size());
  items_[parent].children.push_back(items_.size());
  items_.push_back({node, parent, row});
}

bool SearchTreeModel::setTrees(const std::shared_ptr<const RunSet>& set, std::optional<int> task) {
  if (set == set_ && task == task_) {
    return false;
  }
  beginResetModel();
  set_ = set;
  task_ = task;
  items_ = {{}};
  for (int each = 0; each < std::ssize(set->searchTrees); ++each) {
    if (each != task.value_or(each) || set->searchTrees[each].empty()) {
      continue;
    }
    const size_t root = items_.size();
    add({.decision = set->first().tasks[each].task.name}, 0);
    for (const SearchNodeRow& node : set->searchTrees[each]) {
      add(node,
          std::min(root + static_cast<size_t>(std::max<int64_t>(node.parent + 1, 0)), items_.size() - 1));
    }
  }
  endResetModel();
  return true;
}

QModelIndexList SearchTreeModel::chosenPath(int root) const {
  QModelIndexList path;
  for (QModelIndex at = index(root, 0); at.isValid();) {
    path << at;
    const std::vector<size_t>& children = itemAt(at).children;
    const auto next =
        std::ranges::find_if(children, [&](size_t child) { return items_[child].node.isChosen; });
    at = index(static_cast<int>(next - children.begin()), 0, at);
  }
  return path;
}

QModelIndex SearchTreeModel::index(int row, int column, const QModelIndex& parent) const {
  return hasIndex(row, column, parent) ? createIndex(row, column, itemAt(parent).children[row])
                                       : QModelIndex();
}

QModelIndex SearchTreeModel::parent(const QModelIndex& child) const {
  const size_t parent = itemAt(child).parent;
  return parent == 0 ? QModelIndex() : createIndex(items_[parent].row, 0, parent);
}

int SearchTreeModel::rowCount(const QModelIndex& parent) const {
  return parent.column() > 0 ? 0 : static_cast<int>(itemAt(parent).children.size());
}

int SearchTreeModel::columnCount(const QModelIndex& /*parent*/) const { return ColumnCount; }

QVariant SearchTreeModel::data(const QModelIndex& index, int role) const {
  const SearchNodeRow& node = itemAt(index).node;
  if (role == Qt::FontRole && node.isChosen) {
    QFont bold;
    bold.setBold(true);
    return bold;
  }
  if (role == Qt::TextAlignmentRole && index.column() > Decision) {
    return static_cast<int>(Qt::AlignRight | Qt::AlignVCenter);
  }
  if (role != Qt::DisplayRole || !index.isValid()) {
    return {};
  }
  switch (index.column()) {
    case Decision:
      return toQString(node.decision);
    case Predicted:
      return node.predictedSpeedup == 0 ? tr("illegal")
             : node.predictedSpeedup    ? Labels::ratio(node.predictedSpeedup, 1)
                                        : QString();
    case Measured:
      return node.measuredSpeedup ? Labels::ratio(node.measuredSpeedup, 1) : QString();
    default:
      return node.visits > 0 ? QLocale().toString(node.visits) : QString();
  }
}

QVariant SearchTreeModel::headerData(int section, Qt::Orientation orientation, int role) const {
  if (orientation != Qt::Horizontal || (role != Qt::DisplayRole && role != Qt::ToolTipRole)) {
    return {};
  }
  const QStringList titles = {tr("Decision"), tr("Predicted"), tr("Measured"), tr("Visits")};
  const QStringList help = {
      tr("A sketch, and below it one knob at each level"),
      tr("The speed-up over the default schedule, with the later knobs at their guesses"),
      tr("The best speed-up that was measured below it"), tr("How often the search went on from it")};
  return (role == Qt::DisplayRole ? titles : help).value(section);
}

}  // namespace hone
