#include "views/run/precision_layers_model.h"

#include <QLocale>

#include "views/common/text.h"

namespace hone {

PrecisionLayersModel::PrecisionLayersModel()
    : TableModel({{tr("Layer")},
                  {tr("Runs in")},
                  {tr("Effect on outputs"), true},
                  {tr("Float"), true},
                  {tr("Chosen"), true},
                  {tr("Speed-up"), true}}) {}

void PrecisionLayersModel::show(const std::vector<PrecisionLayer>& layers,
                                const LayerPrecisions& precisions) {
  build_.precisions = precisions;
  if (layers != layers_) {
    beginResetModel();
    layers_ = layers;
    endResetModel();
  } else if (!layers.empty()) {
    emit dataChanged(index(0, RunsIn), index(size() - 1, SpeedUp));
  }
}

QStringList PrecisionLayersModel::choicesFor(int row) const {
  QStringList names;
  for (const auto& [precision, cost] : layers_[row].costs) {
    names << toQString(nameOf(precision));
  }
  return names;
}

Qt::ItemFlags PrecisionLayersModel::flags(const QModelIndex& index) const {
  const bool isChoice = index.column() == RunsIn && layers_[index.row()].costs.size() > 1;
  return TableModel::flags(index) | (isChoice ? Qt::ItemIsEditable : Qt::NoItemFlags);
}

bool PrecisionLayersModel::setData(const QModelIndex& index, const QVariant& value, int role) {
  if (role != Qt::EditRole || !flags(index).testFlag(Qt::ItemIsEditable) ||
      !choicesFor(index.row()).contains(value.toString())) {
    return false;
  }
  if (value != index.data()) {
    emit chosen(layers_[index.row()].name, precisionNamed(value.toString().toStdString()).value());
  }
  return true;
}

TableModel::Cell PrecisionLayersModel::cell(int row, int column) const {
  const PrecisionLayer& layer = layers_[row];
  const Precision precision = build_.precisionOf(layer.name);
  const double floatSeconds = layer.costs.at(Precision::Float32).seconds;
  const auto cost = layer.costs.find(precision);
  if (column == Name) {
    return {.text = toQString(layer.name).simplified(), .toolTip = toQString(layer.op + ": " + layer.name)};
  }
  if (column == RunsIn) {
    return {.text = toQString(nameOf(precision)),
            .toolTip = layer.isPinned
                           ? tr("It leads to a decision, such as a length, that later layers follow.")
                           : tr("Double-click to change it."),
            .muted = layer.isPinned};
  }
  if (column == FloatTime) {
    return {formatDuration(floatSeconds)};
  }
  if (precision == Precision::Float32 || cost == layer.costs.end() || cost->second.seconds <= 0) {
    return {};
  }
  return {column == Effect ? QLocale().toString(cost->second.effect, 'e', 1)
          : column == Time ? formatDuration(cost->second.seconds)
                           : QLocale().toString(floatSeconds / cost->second.seconds, 'f', 2) + QChar(u'×')};
}

}  // namespace hone
