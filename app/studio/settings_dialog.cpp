#include "app/studio/settings_dialog.h"

#include <QComboBox>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLabel>
#include <QPushButton>
#include <QRegularExpression>
#include <QSpinBox>

#include "codegen/gpu/device.h"
#include "codegen/targets.h"
#include "support/error.h"
#include "views/common/text.h"
#include "views/common/widgets.h"

namespace hone {

std::optional<QString> shapesAskedFor(const Problem& problem) {
  static const QRegularExpression kFlag(R"re(--input-shapes(?: "(.*)")?)re");
  const QRegularExpressionMatch match = kFlag.match(problem.message);
  return match.hasMatch() ? std::optional(match.captured(1)) : std::nullopt;
}

SettingsDialog::SettingsDialog(Project project, const Model* model, const QString& reason, QWidget* parent)
    : QDialog(parent),
      project_(std::move(project)),
      editors_(joined({fieldsOf(project_.opening), recordFieldsOf(project_)}), "settings",
               [this] { return project_.model; }),
      gpuNote_(makeLabel({}, "muted")),
      complaint_(makeLabel({}, "complaint")) {
  setWindowTitle(tr("Settings for %1").arg(pathText(project_.model.filename())));
  setMinimumWidth(520);
  auto* form = new QFormLayout(this);
  form->setVerticalSpacing(8);
  if (!reason.isEmpty()) {
    QLabel* label = makeLabel(reason);
    label->setObjectName("settingsReason");
    label->setWordWrap(true);
    form->addRow(label);
  }
  addDarknetFields(form, model);
  editors_.addRow(form, "samples", tr("&Samples"));
  QWidget* plansForSamples = editors_.addRow(form, "plan_for_samples");
  const auto offerSizes = [=, this] {
    form->setRowVisible(plansForSamples, !project_.opening.samples.empty());
  };
  connect(&editors_, &FieldEditors::edited, this, offerSizes);
  offerSizes();
  shapes_.addTo(form, project_.opening, model);
  // The graph's menu makes a cut. This can undo one that keeps the file from opening.
  form->setRowVisible(editors_.addRow(form, "input_tensors", tr("Inner i&nputs")),
                      !project_.opening.inputTensors.empty());
  form->setRowVisible(editors_.addRow(form, "output_tensors", tr("&Outputs")),
                      !project_.opening.outputTensors.empty());

  gpuNote_->setObjectName("settingsGpu");
  gpuNote_->setWordWrap(true);
  form->addRow(makeLabel(tr("Machine"), "heading"));
  auto* target = qobject_cast<QComboBox*>(editors_.addRow(form, "target", tr("&Target")));
  form->addRow(QString(), gpuNote_);
  qobject_cast<QSpinBox*>(editors_.addRow(form, "threads", tr("T&hreads")))
      ->setSpecialValueText(tr("Every core (%L1)").arg(usableCores()));
  editors_.addOtherRows(form);

  complaint_->setObjectName("settingsComplaint");
  complaint_->setWordWrap(true);
  complaint_->setMinimumHeight(2 * fontMetrics().lineSpacing());
  complaint_->setAlignment(Qt::AlignTop);
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
  confirm_ = buttons->button(QDialogButtonBox::Ok);
  confirm_->setObjectName("settingsOk");
  form->addRow(complaint_);
  form->addRow(buttons);

  connect(target, &QComboBox::currentTextChanged, this, &SettingsDialog::lookForGpu);
  connect(&shapes_, &ShapeRows::edited, this, &SettingsDialog::validate);
  connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
  connect(&gpuJob_, &Job::stateChanged, this, &SettingsDialog::validate);
  connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
  lookForGpu();
}

void SettingsDialog::addDarknetFields(QFormLayout* form, const Model* model) {
  QWidget* weights = editors_.addRow(form, "weights", tr("&Weights"));
  auto* batchNorm = qobject_cast<QComboBox*>(editors_.addRow(form, "darknet_batch_norm", tr("&Batch norm")));
  for (QWidget* editor : QWidgetList{weights, batchNorm}) {
    form->setRowVisible(editor, formatOf(project_.model) == ModelFormat::Darknet);
  }
  if (model != nullptr && model->darknetBatchNorm) {
    QLabel* inUse = makeLabel(toQString(toText(*model->darknetBatchNorm)), "muted");
    inUse->setObjectName("settingsBatchNormInUse");
    inUse->setWordWrap(true);
    form->addRow(inUse);
    connect(batchNorm, &QComboBox::currentIndexChanged, inUse, &QLabel::clear);
  }
}

Project SettingsDialog::project() const {
  Project changed = project_;
  shapes_.writeTo(changed.opening);
  return changed;
}

// A driver is slow only the first time that it is asked, so that is done here, off the GUI thread.
void SettingsDialog::lookForGpu() {
  gpuJob_.cancel();
  const std::string description = project_.target;
  GpuApi api = GpuApi::None;
  try {
    api = parseTarget(description).gpu.api;
  } catch (const UserError&) {
    // validate() says what is wrong.
    api = GpuApi::None;
  }
  gpuNote_->setVisible(api != GpuApi::None);
  gpuNote_->setText(tr("Looking for the device…"));
  if (api != GpuApi::None) {
    gpuJob_.start(
        [api](const JobContext&) { return presenceOf(api); },
        [this, api](const GpuPresence& found) {
          QStringList lines{found.whyAbsent.empty()
                                ? tr("This machine has %1.").arg(toQString(found.model()))
                                : tr("You can export for it, but not run or tune here: %1")
                                      .arg(toQString(found.whyAbsent))};
          if (api == GpuApi::Cuda) {
            lines << tr("Hone's CUDA back end has not yet run on hardware.");
          }
          gpuNote_->setText(lines.join('\n'));
          // A window does not grow by itself for text that wraps.
          gpuNote_->setMinimumHeight(gpuNote_->heightForWidth(editors_.editorOf("target")->width()));
        });
  }
  validate();
}

void SettingsDialog::validate() {
  QString complaint = shapes_.complaint();
  try {
    parseTarget(project_.target);
  } catch (const UserError& error) {
    complaint = toQString(error.what());
  }
  complaint_->setText(complaint);
  confirm_->setEnabled(complaint.isEmpty() && !gpuJob_.isRunning());
}

}  // namespace hone
