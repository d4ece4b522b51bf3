#include "views/graph/panels/pass_list_model.h"

#include <QLocale>
#include <algorithm>
#include <map>

#include "views/common/icons.h"
#include "views/common/text.h"
#include "views/common/theme.h"

namespace hone {

void PassListModel::setModel(std::shared_ptr<const Model> model) {
  beginResetModel();
  model_ = std::move(model);
  nodeCounts_.clear();
  for (size_t step = 0; model_ && step < model_->steps.size(); ++step) {
    nodeCounts_.push_back(static_cast<int>(std::ranges::count_if(
        model_->steps[step].graph.nodes(), [](const NodePtr& node) { return node->op != kConstantOp; })));
  }
  endResetModel();
}

void PassListModel::setDisabled(const PassIds& passes) {
  if (std::exchange(disabled_, passes) != passes && rowCount() > 0) {
    emit dataChanged(index(0, Title), index(rowCount() - 1, Time));
  }
}

QString PassListModel::titleOf(std::string_view pass) {
  static const std::map<std::string_view, const char*> kTitles = {
      {"import", QT_TR_NOOP("Import")},
      {"fold-constants", QT_TR_NOOP("Fold constants")},
      {"eliminate-no-ops", QT_TR_NOOP("Remove no-ops")},
      {"eliminate-empty-tensors", QT_TR_NOOP("Remove empty tensors")},
      {"simplify-algebra", QT_TR_NOOP("Simplify algebra")},
      {"fold-batch-norm", QT_TR_NOOP("Fold batch norm")},
      {"eliminate-common-subexpressions", QT_TR_NOOP("Merge subexpressions")},
      {"eliminate-dead-code", QT_TR_NOOP("Remove dead code")},
      {"recognize-functions", QT_TR_NOOP("Recognise functions")},
      {"sink-reshapes", QT_TR_NOOP("Move reshapes down")},
      {"recognize-attention", QT_TR_NOOP("Recognise attention")},
      {"merge-products", QT_TR_NOOP("Merge products")},
      {"calibrate", QT_TR_NOOP("Apply calibration")},
      {"quantize-weights", QT_TR_NOOP("Quantise weights")},
      {"integer-products", QT_TR_NOOP("Make integer products")},
      {"keep-int8", QT_TR_NOOP("Keep int8 between layers")},
      {"fuse-requantization", QT_TR_NOOP("Fuse requantisation")},
      {"transform-layout", QT_TR_NOOP("Transform layout")},
      {"split-convolutions", QT_TR_NOOP("Split convolutions")},
      {"lower-precision", QT_TR_NOOP("Lower precision")},
      {"narrow-weights", QT_TR_NOOP("Narrow weights")},
      {"stack-results", QT_TR_NOOP("Stack results")},
      {"fuse-operators", QT_TR_NOOP("Fuse operators")},
      {"plan-memory", QT_TR_NOOP("Plan memory")},
  };
  const auto found = kTitles.find(pass);
  return found == kTitles.end() ? toQString(pass) : tr(found->second);
}

bool PassListModel::isIdle(int row) const {
  const PassStep& step = model_->steps[row];
  return row > 0 && step.rewrites.empty() && !step.disabled && !disabled_.contains(step.pass);
}

bool PassListModel::isOptional(int row) const {
  return std::ranges::any_of(pipelinePasses(), [&](const PassInfo& pass) {
    return pass.id == model_->steps[row].pass && !pass.required;
  });
}

int PassListModel::rowCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : static_cast<int>(nodeCounts_.size());
}

int PassListModel::columnCount(const QModelIndex& parent) const { return parent.isValid() ? 0 : Time + 1; }

QString PassListModel::textOf(int row, int column) const {
  const PassStep& step = model_->steps[row];
  if (column == Title) {
    return titleOf(step.pass);
  }
  if (column == Nodes) {
    return QLocale().toString(nodeCounts_[row]);
  }
  return step.disabled ? tr("off") : formatDuration(step.seconds);
}

QString PassListModel::toolTipOf(int row) const {
  const PassStep& step = model_->steps[row];
  QStringList lines{titleOf(step.pass) + QStringLiteral(" (") + toQString(step.pass) + ')'};
  if (row > 0) {
    lines << tr("Nodes, without constants: %L1 before, %L2 after")
                 .arg(nodeCounts_[row - 1])
                 .arg(nodeCounts_[row])
          << tr("Rewrites: %L1").arg(step.rewrites.size())
          << (isOptional(row) ? tr("Space switches it off or on.")
                              : tr("The compiler cannot do without this pass."));
  }
  return plainToolTip(lines.join('\n'));
}

QVariant PassListModel::data(const QModelIndex& index, int role) const {
  if (!index.isValid()) {
    return {};
  }
  const int row = index.row();
  const bool isOff = disabled_.contains(model_->steps[row].pass);
  switch (role) {
    case Qt::DisplayRole:
      return textOf(row, index.column());
    case Qt::ToolTipRole:
      return toolTipOf(row);
    case Qt::CheckStateRole:
      return index.column() == Title && isOptional(row) ? QVariant(isOff ? Qt::Unchecked : Qt::Checked)
                                                        : QVariant();
    case Qt::DecorationRole:
      return index.column() == Title && !isOptional(row) ? QVariant(icon(row == 0 ? "file" : "pin"))
                                                         : QVariant();
    case Qt::ForegroundRole:
      return isOff || isIdle(row) || index.column() == Time ? QVariant(theme().mutedText) : QVariant();
    default:
      return role == Qt::TextAlignmentRole ? headerData(index.column(), Qt::Horizontal, role) : QVariant();
  }
}

QVariant PassListModel::headerData(int section, Qt::Orientation orientation, int role) const {
  if (orientation != Qt::Horizontal || section < Title || section > Time) {
    return {};
  }
  if (role == Qt::TextAlignmentRole) {
    return ((section == Title ? Qt::AlignLeft : Qt::AlignRight) | Qt::AlignVCenter).toInt();
  }
  return role == Qt::DisplayRole ? QVariant(QStringList{tr("Pass"), tr("Nodes"), tr("Time")}[section])
                                 : QVariant();
}

Qt::ItemFlags PassListModel::flags(const QModelIndex& index) const {
  const bool checkable = index.isValid() && index.column() == Title && isOptional(index.row());
  return QAbstractTableModel::flags(index) | (checkable ? Qt::ItemIsUserCheckable : Qt::NoItemFlags);
}

bool PassListModel::setData(const QModelIndex& index, const QVariant& value, int role) {
  if (role != Qt::CheckStateRole || !flags(index).testFlag(Qt::ItemIsUserCheckable)) {
    return false;
  }
  emit switched(toQString(model_->steps[index.row()].pass), value.toInt() == Qt::Checked);
  return true;
}

}  // namespace hone
