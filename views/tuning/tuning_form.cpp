#include "views/tuning/tuning_form.h"

#include <QComboBox>
#include <QFormLayout>
#include <QMenu>
#include <QPushButton>
#include <QSpinBox>
#include <QToolButton>

#include "views/common/document.h"
#include "views/common/file_field.h"
#include "views/common/text.h"

namespace hone {
namespace {

constexpr int kMostSeeds = 20;
constexpr int kNarrowestChoice = 80;  // One as wide as its longest item would not fit a narrow panel.

template <typename Widget>
Widget* named(const char* id) {
  auto* widget = new Widget;
  widget->setObjectName(id);
  return widget;
}

QFormLayout* makeForm(QWidget* parent) {
  auto* form = new QFormLayout(parent);
  form->setContentsMargins({});
  form->setVerticalSpacing(5);
  return form;
}

void addRow(QFormLayout* form, const QString& label, QWidget* field, const QString& help) {
  form->addRow(label, field);
  field->setToolTip(help);
  form->labelForField(field)->setToolTip(help);
}

// Unlike the command, the window goes on from what it has.
Fields formFieldsOf(TuneOptions& options) {
  Fields fields = fieldsOf(options);
  Field& earlier = *std::ranges::find(fields, "earlier_records", &Field::name);
  earlier.help = Field::tr("Start from these records. A comparison starts from none");
  earlier.unset = Field::tr("This model's records");
  return fields;
}

}  // namespace

TuningForm::TuningForm(Document& document)
    : document_(document),
      editors_(formFieldsOf(options_), {}, [&document] { return toPath(document.file()); }),
      records_(new FileField(document, "recordsFile", tr("Tuning Records"), tr("Tuning records (*.db)"),
                             FileField::Mode::OpenOrCreate)) {
  QFormLayout* form = makeForm(this);
  for (const char* name : {"cost_model", "seconds", "trials", "threads"}) {
    editors_.addRow(form, name);
  }
  addRow(form, tr("Records"), records_,
         tr("The database that keeps every trial. It is created or added to."));

  auto* more = named<QToolButton>("moreSettings");
  more->setText(tr("More settings"));
  more->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  more->setArrowType(Qt::RightArrow);
  more->setIconSize({10, 10});
  more->setAutoRaise(true);
  QWidget* rare = makeRareSettings();
  rare->hide();
  form->addRow(more);
  form->addRow(rare);

  connect(more, &QToolButton::clicked, this, [this, more, rare] {
    rare->setVisible(rare->isHidden());
    more->setArrowType(rare->isHidden() ? Qt::RightArrow : Qt::DownArrow);
    emit unfolded(!rare->isHidden());
  });
  for (QAbstractSpinBox* box : findChildren<QAbstractSpinBox*>()) {
    box->setKeyboardTracking(false);  // Each change of the threads chooses the schedules again.
  }
  for (QComboBox* box : findChildren<QComboBox*>()) {
    box->setMinimumWidth(kNarrowestChoice);
  }
  connect(&editors_, &FieldEditors::edited, this, &TuningForm::followEdit);
  connect(records_, &FileField::chosen, this, [this] {
    document_.setRecordsFile(pathText(records_->path()));
    showSettings();
  });
  connect(&document, &Document::settingsChanged, this, &TuningForm::showSettings);
  connect(&document, &Document::modelChanged, this, &TuningForm::showSettings);
  connect(&document, &Document::modelChanged, this, &TuningForm::showTasks);
  showSettings();
  offerLstmSettings();
}

QWidget* TuningForm::makeRareSettings() {
  tasks_ = named<QPushButton>("tasksToTune");
  taskMenu_ = new QMenu(tasks_);
  taskMenu_->setObjectName("tasksToTuneMenu");
  tasks_->setMenu(taskMenu_);
  connect(taskMenu_, &QMenu::triggered, this, &TuningForm::showChosenTasks);
  seeds_ = named<QSpinBox>("seedsToCompare");
  seeds_->setRange(1, kMostSeeds);

  auto* rare = new QWidget;
  QFormLayout* form = makeForm(rare);
  for (const char* name : {"run_name", "search", "no_measure"}) {
    editors_.addRow(form, name);
  }
  addRow(form, tr("Kernels"), tasks_, tr("Tune only the ticked kernels; with none ticked, all."));
  editors_.addRow(form, "seed");
  addRow(form, tr("Seeds"), seeds_, tr("How many seeds a comparison of xgb and lgb runs for each."));
  editors_.addOtherRows(form);
  return rare;
}

void TuningForm::followEdit() {
  document_.editWork([this](UserWork& work) { work.tuningBudget = options_.budget; });
  Project settings = document_.settings();
  settings.threads = options_.threads;
  settings.library.maxLibraryBytes = options_.maxLibraryBytes;
  document_.setSettings(settings);
  offerLstmSettings();
}

void TuningForm::showSettings() {
  const Project& settings = document_.settings();
  options_.threads = settings.threads;
  options_.maxLibraryBytes = settings.library.maxLibraryBytes;
  options_.budget = settings.work.tuningBudget;
  editors_.showValues();
  records_->setPath(settings.tuningRecords);
}

void TuningForm::offerLstmSettings() {
  for (const char* name : {"cost_model_weights", "no_measure"}) {
    editors_.editorOf(name)->setEnabled(usesLstm());
  }
}

TuneOptions TuningForm::options() const {
  TuneOptions options = options_;
  options.tasks = chosenTasks();
  if (!usesLstm()) {
    options.costModelWeights.clear();
    options.predictsOnly = false;
  }
  return options;
}

int TuningForm::seedsToCompare() const { return seeds_->value(); }

// A field takes what was typed when it loses the focus, which a shortcut or a tool button does not move.
void TuningForm::commitTyping() {
  if (focusWidget() != nullptr) {
    focusWidget()->clearFocus();
  }
}

void TuningForm::showTasks() {
  const Model* model = document_.model().get();
  taskMenu_->clear();
  for (size_t task = 0; model != nullptr && task < model->tasks.size(); ++task) {
    const QString name = toQString(model->tasks[task].name);
    QAction* entry = taskMenu_->addAction(QString(name).replace('&', "&&"));
    entry->setData(name);
    entry->setCheckable(true);
  }
  showChosenTasks();
}

std::vector<std::string> TuningForm::chosenTasks() const {
  std::vector<std::string> names;
  for (const QAction* entry : taskMenu_->actions()) {
    if (entry->isChecked()) {
      names.push_back(entry->data().toString().toStdString());
    }
  }
  return names;
}

void TuningForm::showChosenTasks() {
  const size_t chosen = chosenTasks().size();
  tasks_->setText(chosen == 0 ? tr("All") : tr("%L1 of %L2").arg(chosen).arg(taskMenu_->actions().size()));
}

}  // namespace hone
