#include "views/run/outputs_model.h"

#include <QLocale>

#include "views/common/text.h"
#include "views/run/result_widgets.h"

namespace hone {
namespace {

constexpr int64_t kValuesShown = 8;

QString firstValues(const Tensor& tensor) {
  const int64_t count = tensor.type().elementCount();
  QStringList values;
  for (int64_t i = 0; i < std::min(count, kValuesShown); ++i) {
    const Scalar value = tensor.at(i);
    values << (isFloat(tensor.type().dtype) ? formatValue(value.real, 4)
               : tensor.type().dtype == DType::UInt64
                   ? QLocale().toString(static_cast<quint64>(value.integer))
                   : QLocale().toString(qint64{value.integer}));
  }
  if (count > kValuesShown) {
    values << QStringLiteral("…");
  }
  return values.join("  ");
}

}  // namespace

OutputsModel::OutputsModel()
    : TableModel({{tr("Output")}, {tr("Shape")}, {tr("Check")}, {tr("First values")}}) {}

void OutputsModel::setResult(RunResult result) {
  beginResetModel();
  result_ = std::move(result);
  endResetModel();
}

TableModel::Cell OutputsModel::cell(int row, int column) const {
  switch (column) {
    case Name:
      return {toQString(result_.ports[row].name)};
    case Shape:
      return {formatShape(result_.outputs[row].type())};
    case Check:
      return checkCell(row);
    default:
      return {firstValues(result_.outputs[row])};
  }
}

TableModel::Cell OutputsModel::checkCell(int row) const {
  const std::optional<Difference> difference =
      result_.verification ? result_.verification->outputs[row] : std::nullopt;
  if (!difference) {
    return {.text = tr("Not compared"), .muted = true};
  }
  return {.text = difference->agrees()
                      ? tr("Agrees")
                      : tr("%1 differ").arg(QLocale().toString(qint64{difference->mismatches})),
          .toolTip = tr("The largest error is %1.").arg(formatValue(difference->maxError, 3))};
}

}  // namespace hone
