#include "views/run/layers_model.h"

#include <QLocale>

#include "views/common/text.h"

namespace hone {

using Choice = LayerReport::Choice;

LayersModel::LayersModel()
    : TableModel({{tr("Layer")},
                  {tr("SNR (dB)"), true},
                  {tr("Float"), true},
                  {tr("Int8"), true},
                  {tr("Speed-up"), true},
                  {tr("Runs in")}}) {}

void LayersModel::setReport(QuantizationReport report) {
  beginResetModel();
  report_ = std::move(report);
  endResetModel();
}

Qt::ItemFlags LayersModel::flags(const QModelIndex& index) const {
  const bool isChoice = index.column() == Name && report_.layers[index.row()].hasRange();
  return TableModel::flags(index) | (isChoice ? Qt::ItemIsUserCheckable : Qt::NoItemFlags);
}

bool LayersModel::setData(const QModelIndex& index, const QVariant& value, int role) {
  if (role != Qt::CheckStateRole || !flags(index).testFlag(Qt::ItemIsUserCheckable)) {
    return false;
  }
  report_.layers[index.row()].choice = value.toInt() == Qt::Checked ? Choice::Int8 : Choice::ByUser;
  emit dataChanged(index, index.siblingAtColumn(RunsIn));
  return true;
}

TableModel::Cell LayersModel::cell(int row, int column) const {
  const LayerReport& layer = report_.layers[row];
  const bool isFloat = layer.choice != Choice::Int8;
  const auto time = [](std::optional<double> seconds, bool isUnused) {
    return Cell{.text = seconds ? formatDuration(*seconds) : QString(), .muted = isUnused};
  };
  switch (column) {
    case Name:
      return {.text = toQString(layer.name).simplified(),
              .toolTip = tr("%1, with inputs from %L2 to %L3")
                             .arg(toQString(layer.op))
                             .arg(layer.inputRange.low)
                             .arg(layer.inputRange.high),
              .checked = !isFloat};
    case SignalToNoise:
      return {QLocale().toString(layer.signalToNoise, 'f', 1)};
    case FloatTime:
      return time(layer.floatSeconds, !isFloat);
    case Int8Time:
      return time(layer.int8Seconds, isFloat);
    case SpeedUp:
      return {layer.floatSeconds && layer.int8Seconds > 0
                  ? QLocale().toString(*layer.floatSeconds / layer.int8Seconds.value_or(1), 'f', 2) +
                        QChar(u'×')
                  : QString()};
    default:
      return {QStringList{tr("Int8"), tr("Float: faster"), tr("Float: more accurate"),
                          tr("Float: your choice")}[static_cast<int>(layer.choice)]};
  }
}

}  // namespace hone
