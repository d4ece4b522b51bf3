#include "views/tuning/labels.h"

#include <QLocale>

#include "driver/tune/tune_options.h"
#include "store/rows.h"
#include "views/common/field_editors.h"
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

QString labelOfOption(std::string_view field, std::string_view name) {
  TuneOptions any;
  return choiceLabel(fieldNamed(fieldsOf(any), field), name);
}

}  // namespace

QString Labels::costModel(std::string_view name) { return labelOfOption("cost_model", name); }

QString Labels::search(std::string_view name) { return labelOfOption("search", name); }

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
  if (run.predictions > 0) {
    return tr("Predicted");
  }
  return lookUp(run.state,
                {{"finished", tr("Finished")}, {"stopped", tr("Stopped")}, {"unfinished", tr("Cut short")}});
}

QString Labels::run(const RunSummary& run) {
  if (!run.name.empty()) {
    return toQString(run.name);
  }
  QString method = toQString(run.costModel);
  if (run.search == "random") {
    method = tr("Random search");
  } else if (run.search == "beam-execution" || run.search == "polyhedral") {
    method = search(run.search);
  } else if (run.search != "evolution") {
    method += ' ' + toQString(run.search);
  }
  return tr("%1, seed %2").arg(method, QString::number(run.seed));
}

QString Labels::number(std::optional<double> value, int decimals) {
  return value ? QLocale().toString(*value, 'f', decimals) : unknown();
}

QString Labels::ratio(std::optional<double> before, std::optional<double> after) {
  return before && after && *after > 0 ? number(*before / *after, 2) + QChar(u'×') : unknown();
}

}  // namespace hone
