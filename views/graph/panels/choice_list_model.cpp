#include "views/graph/panels/choice_list_model.h"

#include <algorithm>

#include "views/common/text.h"

namespace hone {

const std::string& ChoiceListModel::Row::otherAnswer() const {
  const std::vector<std::string>& all = choice.alternatives;
  return all[(std::ranges::find(all, choice.answer) - all.begin() + 1) % all.size()];
}

ChoiceListModel::ChoiceListModel()
    : TableModel(
          {{tr("Site")}, {tr("Answer")}, {tr("Time"), true}, {tr("Alternative")}, {tr("Its time"), true}}) {}

std::vector<ChoiceListModel::Row> ChoiceListModel::rowsOf(const Model& model) {
  std::vector<Row> rows;
  for (const ModelChoice& choice : choicesOf(model)) {
    rows.push_back({choice, toQString(layerOf(model, choice))});
  }
  return rows;
}

void ChoiceListModel::setRows(std::vector<Row> rows) {
  beginResetModel();
  rows_ = std::move(rows);
  endResetModel();
}

void ChoiceListModel::setTimes(ChoiceRecords times) {
  times_ = std::move(times);
  if (size() > 0) {
    emit dataChanged(index(0, Time), index(size() - 1, OtherTime));
  }
}

TableModel::Cell ChoiceListModel::cell(int row, int column) const {
  const Row& shown = rows_[row];
  const ModelChoice& choice = shown.choice;
  switch (column) {
    case Site:
      return {
          .text = tr("%1 of %2 at %3")
                      .arg(toQString(kindOfSite(choice.site.name)),
                           toQString(operatorsOfSite(choice.site.name)), shown.layer),
          .toolTip = tr("%1\nLayers that share it: %L2").arg(toQString(choice.site.name)).arg(choice.places)};
    case Answer:
      return answerCell(choice);
    case Time:
      return timeCell(choice, choice.answer);
    case Other:
      return {.text = toQString(shown.otherAnswer()), .muted = true};
    default:
      return timeCell(choice, shown.otherAnswer());
  }
}

TableModel::Cell ChoiceListModel::answerCell(const ModelChoice& choice) const {
  const QString answer = toQString(choice.answer);
  if (choice.source == ModelChoice::Source::Default) {
    return {.text = answer,
            .toolTip =
                times_.contains(choice.site.name) ? tr("The default, and it was timed") : tr("The default")};
  }
  return {
      .text = (choice.source == ModelChoice::Source::User ? tr("%1 (yours)") : tr("%1 (tuned)")).arg(answer),
      .toolTip = tr("The default is %1").arg(toQString(choice.byDefault))};
}

TableModel::Cell ChoiceListModel::timeCell(const ModelChoice& choice, const std::string& answer) const {
  const std::map<std::string, double> seconds = secondsOfAnswers(times_, choice.site.name);
  if (!seconds.contains(answer)) {
    return {.text = QStringLiteral("–"), .toolTip = tr("Not measured yet"), .muted = true};
  }
  return {
      .text = formatDuration(seconds.at(answer)),
      .toolTip = tr("Of the kernels that the answer changes, inside the model and with default schedules")};
}

}  // namespace hone
