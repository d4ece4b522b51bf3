#include "views/tuning/training/study_figures.h"

#include <algorithm>
#include <cmath>

#include "views/common/text.h"

namespace hone {

Figure StudyFigures::trainingCurves(std::span<const EpochErrors> curve) {
  Series training{.name = tr("Training")};
  Series heldOut{.name = tr("Held out"), .color = 1};
  for (double epoch = 0; const EpochErrors& errors : curve) {
    training.points.push_back({++epoch, 100 * errors.training});
    heldOut.points.push_back({epoch, 100 * errors.heldOut});
  }
  return {.xTitle = tr("Epochs"), .yTitle = tr("MAPE (%)"), .wholeX = true, .series = {training, heldOut}};
}

Figure StudyFigures::predictedAgainstMeasured(const SpeedupStudy& study) {
  Figure figure{.xTitle = tr("Measured speed-up (log₂)"), .yTitle = tr("Predicted (log₂)")};
  double lowest = 0;
  double highest = 0;
  for (const SpeedupResult& result : study.results) {
    Series dots{.name = toQString(result.costModel),
                .style = Series::Style::Dots,
                .color = static_cast<int>(figure.series.size())};
    for (const SpeedupPrediction& each : result.predictions) {
      dots.points.push_back({std::log2(each.measured), std::log2(each.predicted)});
      lowest = std::min(lowest, dots.points.back().x);
      highest = std::max(highest, dots.points.back().x);
    }
    figure.series.push_back(std::move(dots));
  }
  if (!figure.isEmpty()) {
    figure.series.push_back(
        {.color = kMutedColor, .dashed = true, .points = {{lowest, lowest}, {highest, highest}}});
  }
  return figure;
}

Figure StudyFigures::errorBySpeedup(const SpeedupStudy& study) {
  Figure figure{.xTitle = tr("MAPE (%)")};
  for (const SpeedupResult& result : study.results) {
    Series bars{.name = toQString(result.costModel),
                .style = Series::Style::Bars,
                .color = static_cast<int>(figure.series.size())};
    figure.categories.clear();  // The bands are of measured speed-ups, so every model has the same.
    for (const SpeedupBand& band : result.accuracy.bands) {
      bars.points.push_back({100 * band.mape, static_cast<double>(figure.categories.size())});
      figure.categories << (std::isinf(band.high) ? tr("%L1× and more").arg(band.low)
                                                  : tr("%L1× to %L2×").arg(band.low).arg(band.high));
    }
    figure.series.push_back(std::move(bars));
  }
  return figure;
}

}  // namespace hone
