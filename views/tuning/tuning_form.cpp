#include "views/tuning/tuning_form.h"

#include <QComboBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QLineEdit>
#include <QSpinBox>
#include <QToolButton>

#include "codegen/targets.h"
#include "views/common/text.h"

namespace hone {
namespace {

enum BudgetKind { TimeBudget, TrialBudget };

QSpinBox* makeSpinBox(const char* id, int most, int value) {
  auto* box = new QSpinBox;
  box->setObjectName(id);
  box->setRange(1, most);
  box->setValue(value);
  box->setKeyboardTracking(false);
  return box;
}

}  // namespace

TuningForm::TuningForm()
    : costModel_(new QComboBox),
      budgetKind_(new QComboBox),
      seconds_(makeSpinBox("seconds", 999'999, 300)),
      trials_(makeSpinBox("trials", 9'999'999, 1000)),
      threads_(makeSpinBox("threads", usableCores(), usableCores())),
      records_(new QLineEdit) {
  costModel_->setObjectName("costModel");
  costModel_->addItem(tr("XGBoost (xgb)"), QStringLiteral("xgb"));
  costModel_->addItem(tr("LightGBM (lgb)"), QStringLiteral("lgb"));
  threads_->setToolTip(tr("Tune for the number of threads that the library will run on."));

  auto* form = new QFormLayout(this);
  form->setContentsMargins({});
  form->addRow(tr("Cost model"), costModel_);
  form->addRow(tr("Budget"), makeBudgetRow());
  form->addRow(tr("Threads"), threads_);
  form->addRow(tr("Records"), makeRecordsRow());
  connect(threads_, &QSpinBox::valueChanged, this, &TuningForm::threadsChosen);
}

QLayout* TuningForm::makeBudgetRow() {
  budgetKind_->setObjectName("budgetKind");
  budgetKind_->addItems({tr("seconds"), tr("trials")});
  trials_->hide();
  connect(budgetKind_, &QComboBox::currentIndexChanged, this, [this](int kind) {
    seconds_->setVisible(kind == TimeBudget);
    trials_->setVisible(kind == TrialBudget);
  });
  auto* row = new QHBoxLayout;
  row->addWidget(seconds_, 1);
  row->addWidget(trials_, 1);
  row->addWidget(budgetKind_, 1);
  return row;
}

QLayout* TuningForm::makeRecordsRow() {
  records_->setObjectName("recordsFile");
  connect(records_, &QLineEdit::editingFinished, this, [this] {
    if (records_->isModified()) {
      emit recordsFileChosen(records_->text().trimmed());
    }
  });
  auto* browse = new QToolButton;
  browse->setText(tr("…"));
  browse->setToolTip(tr("Choose the records file"));
  connect(browse, &QToolButton::clicked, this, &TuningForm::browseForRecords);
  auto* row = new QHBoxLayout;
  row->addWidget(records_, 1);
  row->addWidget(browse);
  return row;
}

TuneOptions TuningForm::options() const {
  TuneOptions options{.database = toPath(records_->text()),
                      .threads = threads_->value(),
                      .costModel = costModel_->currentData().toString().toStdString()};
  if (budgetKind_->currentIndex() == TimeBudget) {
    options.seconds = seconds_->value();
  } else {
    options.trials = trials_->value();
  }
  return options;
}

void TuningForm::setRecordsFile(const QString& file) {
  records_->setText(file);
  records_->setToolTip(plainToolTip(file));
}

void TuningForm::browseForRecords() {
  auto* dialog = new QFileDialog(window(), tr("Tuning Records"), records_->text(),
                                 tr("Tuning records (*.db);;All files (*)"));
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setLabelText(QFileDialog::Accept, tr("Use"));  // A new file is created, and an old one added to.
  connect(dialog, &QFileDialog::fileSelected, this, &TuningForm::recordsFileChosen);
  dialog->open();
}

}  // namespace hone
