#include "views/tuning/tables/summary_model.h"

#include <QLocale>
#include <cmath>

#include "views/common/text.h"
#include "views/tuning/figures.h"
#include "views/tuning/labels.h"

namespace hone {

SummaryModel::SummaryModel()
    : TableModel({{tr("Settings")},
                  {tr("Runs"), true},
                  {tr("Latency"), true},
                  {tr("Whole model"), true},
                  {tr("Time"), true},
                  {tr("Time to 95%"), true},
                  {tr("Trials to 95%"), true},
                  {tr("RMSE"), true},
                  {tr("Rank corr."), true}}) {}

void SummaryModel::setComparison(const Comparison& comparison) {
  const auto cellOf = [](const std::optional<Spread>& spread, QString (*format)(double)) -> Cell {
    if (!spread) {
      return {.text = Labels::unknown(), .muted = true};
    }
    const auto text = [format](double value) { return std::isinf(value) ? tr("never") : format(value); };
    return {.text = text(spread->median),
            .toolTip = spread->min == spread->max
                           ? QString()
                           : tr("The median; from %1 to %2").arg(text(spread->min), text(spread->max))};
  };
  const auto whole = [](double value) { return Labels::number(value, 0); };
  const auto fraction = [](double value) { return Labels::number(value, 2); };

  beginResetModel();
  rows_.clear();
  for (const RunGroup& group : comparison.groups) {
    rows_.push_back({{labelOf(group, comparison)},
                     {QLocale().toString(group.runs.size())},
                     cellOf(group.finalSeconds, formatDuration),
                     cellOf(group.modelSeconds, formatDuration),
                     cellOf(group.tuningSeconds, formatClock),
                     cellOf(group.secondsToNearBest, formatClock),
                     cellOf(group.trialsToNearBest, whole),
                     cellOf(group.rmse, fraction),
                     cellOf(group.spearman, fraction)});
  }
  endResetModel();
}

}  // namespace hone
