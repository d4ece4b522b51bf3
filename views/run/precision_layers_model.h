#pragma once

#include "driver/precision/precision_report.h"
#include "views/common/table_model.h"

namespace hone {

// Each layer's time and effect in the precision that it has, which can be edited.
class PrecisionLayersModel : public TableModel {
  Q_OBJECT

 public:
  enum ColumnId : uint8_t { Name, RunsIn, Effect, FloatTime, Time, SpeedUp };

  PrecisionLayersModel();

  void show(const std::vector<PrecisionLayer>& layers, const LayerPrecisions& precisions);
  QStringList choicesFor(int row) const;  // The names of the precisions that were measured.

  Qt::ItemFlags flags(const QModelIndex& index) const override;
  bool setData(const QModelIndex& index, const QVariant& value, int role) override;

 signals:
  void chosen(const std::string& layer, hone::Precision precision);

 private:
  int size() const override { return static_cast<int>(layers_.size()); }
  Cell cell(int row, int column) const override;

  std::vector<PrecisionLayer> layers_;
  PrecisionBuild build_;
};

}  // namespace hone
