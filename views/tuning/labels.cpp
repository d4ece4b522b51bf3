#include "views/tuning/labels.h"

#include <QLocale>

#include "store/rows.h"
#include "views/common/text.h"

namespace hone {
namespace {

QString lookUp(std::string_view name, std::initializer_list<std::pair<std::string_view, QString>> labels) {
  for (const auto& [known, label] : labels) {
    if (name == known) {
      return label;
    }
  }
  return toQString(name);
}

}  // namespace

QString Labels::costModel(std::string_view name) {
  return lookUp(name, {{"xgb", "XGBoost (xgb)"}, {"lgb", "LightGBM (lgb)"}, {"random", tr("Random scores")}});
}

QString Labels::search(std::string_view name) {
  return lookUp(name, {{"evolution", tr("Evolution")}, {"random", tr("Random")}});
}

QString Labels::failure(std::string_view cause) {
  return lookUp(cause, {{"crash", tr("Crash")},
                        {"timeout", tr("Time-out")},
                        {"wrong", tr("Wrong result")},
                        {"error", tr("Build error")}});
}

QString Labels::phase(std::string_view name) {
  return lookUp(name, {{"search", tr("Search")},
                       {"features", tr("Features")},
                       {"training", tr("Training")},
                       {"prediction", tr("Prediction")},
                       {"building", tr("Building")},
                       {"timing", tr("Timing")}});
}

QString Labels::state(const RunSummary& run) {
  if (run.isLive) {
    return tr("Running");
  }
  return lookUp(run.state,
                {{"finished", tr("Finished")}, {"stopped", tr("Stopped")}, {"unfinished", tr("Cut short")}});
}

QString Labels::run(const RunSummary& run) {
  if (!run.name.empty()) {
    return toQString(run.name);
  }
  const QString method = run.search == "random" ? tr("Random search") : toQString(run.costModel);
  return tr("%1, seed %2").arg(method, QString::number(run.seed));
}

QString Labels::number(std::optional<double> value, int decimals) {
  return value ? QLocale().toString(*value, 'f', decimals) : unknown();
}

QString Labels::ratio(std::optional<double> before, std::optional<double> after) {
  return before && after && *after > 0 ? number(*before / *after, 2) + QChar(u'×') : unknown();
}

}  // namespace hone
