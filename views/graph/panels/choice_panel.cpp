#include "views/graph/panels/choice_panel.h"

#include <QAction>

#include "codegen/targets.h"
#include "driver/tune/graph_search.h"
#include "views/common/text.h"
#include "views/common/widgets.h"

namespace hone {

ChoicePanel::ChoicePanel(Document& document)
    : document_(document),
      table_(new Table("choiceList", &choices_, ChoiceListModel::Site)),
      switch_(makeAction(this, "switchChoice", tr("Use the Alternative"))),
      restore_(makeAction(this, "restoreChoice", tr("Drop My Answers"))),
      time_(makeAction(this, "timeChoice", tr("Time Both"))) {
  fillWith(this, table_);
  setFocusProxy(table_);
  table_->setAccessibleName(tr("Choices"));
  table_->setTextElideMode(Qt::ElideMiddle);
  table_->setPlaceholder(tr("The places where a pass could go either way appear here."));
  table_->setContextMenuPolicy(Qt::ActionsContextMenu);
  addActions({time_, switch_, restore_});
  table_->addActions(actions());
  document.jobs().track({&timeJob_, "cancelTimingChoice", tr("Timing a choice"),
                         tr("Could not time the choice"), TrackedJob::Kind::Timing});

  connect(switch_, &QAction::triggered, this, [this] {
    // Going back to the answer that it had before needs none of the user's.
    const ChoiceListModel::Row row = *selected();
    const bool goesBack = row.choice.source == ModelChoice::Source::User &&
                          row.choice.answerUnder(document_.model()->recordedChoices) == row.otherAnswer();
    document_.setChoice(row.choice.site.name, goesBack ? std::nullopt : std::optional(row.otherAnswer()));
  });
  connect(restore_, &QAction::triggered, this, [this] {
    Project settings = document_.settings();
    settings.opening.choices.clear();
    document_.setSettings(settings);
  });
  connect(time_, &QAction::triggered, this, &ChoicePanel::timeSelected);
  connect(table_->selectionModel(), &QItemSelectionModel::currentRowChanged, this, &ChoicePanel::showInGraph);
  connect(&document, &Document::modelChanged, this, &ChoicePanel::listChoices);
  connect(&document, &Document::schedulesChanged, this, &ChoicePanel::showTimes);
  connect(&document, &Document::activityChanged, this, &ChoicePanel::updateActions);
  updateActions();
}

const ChoiceListModel::Row* ChoicePanel::selected() const {
  return table_->currentIndex().isValid() ? &choices_.at(table_->currentIndex().row()) : nullptr;
}

void ChoicePanel::listChoices() {
  listJob_.cancel();
  choices_.setRows({});
  updateActions();
  if (!document_.model()) {
    selectedSite_.clear();
    return;
  }
  listJob_.start([model = document_.model()](const JobContext&) { return ChoiceListModel::rowsOf(*model); },
                 [this](std::vector<ChoiceListModel::Row> rows) {
                   choices_.setRows(std::move(rows));
                   for (int row = 0; row < choices_.rowCount(); ++row) {
                     if (choices_.at(row).choice.site.name == selectedSite_) {
                       table_->selectRow(row);
                     }
                   }
                 });
}

void ChoicePanel::showTimes() {
  const std::pair now(document_.settings().target, document_.settings().threads);
  if (std::exchange(timedFor_, now) != now) {
    timeJob_.cancel();
    timedHere_.clear();
  }
  ChoiceRecords times = timedHere_;
  times.insert(document_.choiceRecords().begin(), document_.choiceRecords().end());
  choices_.setTimes(std::move(times));
}

void ChoicePanel::showInGraph() {
  updateActions();
  const ChoiceListModel::Row* row = selected();
  if (row == nullptr || std::exchange(selectedSite_, row->choice.site.name) == row->choice.site.name) {
    return;
  }
  document_.selection().selectStep(row->choice.step);
  const Graph& given = document_.drawn()->steps[row->choice.step - 1].graph;
  const std::vector<NodeId>& nodes = row->choice.site.nodes;
  if (const auto node = std::ranges::find_if(nodes, [&](NodeId id) { return given.contains(id); });
      node != nodes.end()) {
    document_.selection().selectNode(*node);
  }
}

void ChoicePanel::timeSelected() {
  timeJob_.start(
      [model = document_.model(), row = *selected(),
       options = document_.compileOptions()](const JobContext& job) {
        return timeChoice(*model, row.choice, row.otherAnswer(), options, job.progress);
      },
      [this](const ChoiceTrialRow& trial) {
        timedHere_[trial.site] = trial;
        showTimes();
      });
}

void ChoicePanel::updateActions() {
  switch_->setEnabled(selected() != nullptr && document_.isReady());
  restore_->setEnabled(!document_.settings().opening.choices.empty() && document_.isReady());
  time_->setEnabled(selected() != nullptr && document_.canStartTiming() && hostCanRun(document_.target()));
}

}  // namespace hone
