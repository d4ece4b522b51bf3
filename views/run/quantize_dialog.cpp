#include "views/run/quantize_dialog.h"

#include <QFormLayout>
#include <QLabel>
#include <QPushButton>

#include "driver/project/project_file.h"
#include "views/common/text.h"
#include "views/common/widgets.h"
#include "views/run/result_widgets.h"

namespace hone {
namespace {

std::set<std::string> int8LayersOf(const QuantizationReport& report) {
  std::set<std::string> names;
  for (const auto& [name, range] : report.plan().inputRanges) {
    names.insert(name);
  }
  return names;
}

}  // namespace

QuantizeDialog::QuantizeDialog(Document& document, QWidget* parent)
    : JobDialog(document, "quantize", tr("Calibrating and timing"), {}, parent, TrackedJob::LostWith::Model),
      editors_(fieldsOf(options_), "quantize", [&document] { return toPath(document.file()); }),
      samples_(document, "quantize"),
      state_(makeParagraph("quantizeState", "muted")),
      useFloat_(makePushButton("quantizeUseFloat", tr("Go Back to Float"))),
      summary_(makeParagraph("quantizeSummary")),
      apply_(makePushButton("quantizeApply", tr("Use These Layers"))) {
  setWindowTitle(tr("Calibrated Int8"));
  setStartText(tr("Calibrate"));
  arrange(makeForm(), makeResults(),
          tr("Each layer's signal-to-noise ratio, and its time against float, appear here."));
  resize(1120, 620);
  connect(apply_, &QPushButton::clicked, this, [this] { usePlan(layers_.report().plan()); });
  connect(useFloat_, &QPushButton::clicked, this, [this] { usePlan({}); });
  connect(&layers_, &LayersModel::dataChanged, this, [this] {
    this->document().editWork([this](UserWork& work) { work.calibration.report = layers_.report(); });
    showState();
  });
  connect(&document, &Document::activityChanged, this, &QuantizeDialog::showState);
  connect(&document, &Document::modelChanged, this, &QuantizeDialog::showWork);
  // A calibration that is stopped, or fails, leaves the earlier results.
  connect(&job(), &Job::stateChanged, this,
          [this] { showResults(!job().isRunning() && layers_.rowCount() > 0); });
  connect(&editors_, &FieldEditors::edited, this, &QuantizeDialog::followEdit);
  showWork();
}

void QuantizeDialog::showWork() {
  const CalibrationWork& work = document().work().calibration;
  options_ = work.options;
  editors_.showValues();
  offerPercentile();
  if (layers_.report() != work.report) {
    layers_.setReport(work.report);
  }
  showResults(layers_.rowCount() > 0);
  showState();
}

void QuantizeDialog::followEdit() {
  document().editWork([this](UserWork& work) { work.calibration.options = options_; });
  offerPercentile();
}

void QuantizeDialog::offerPercentile() {
  editors_.editorOf("percentile")->setEnabled(options_.method == CalibrationMethod::Percentile);
}

QWidget* QuantizeDialog::makeForm() {
  auto* page = new QWidget;
  auto* form = new QFormLayout(page);
  samples_.addTo(form);
  editors_.addOtherRows(form);
  form->addRow(state_);
  form->addRow(useFloat_);
  return page;
}

QWidget* QuantizeDialog::makeResults() {
  auto* table = new Table("quantizeLayers", &layers_);
  table->setTextElideMode(Qt::ElideMiddle);
  auto* page = new QFrame;
  auto* grid = new QGridLayout(page);
  grid->addWidget(summary_, 0, 0);
  grid->addWidget(apply_, 0, 1);
  grid->addWidget(table, 1, 0, 1, 2);
  grid->setColumnStretch(0, 1);
  return page;
}

void QuantizeDialog::start() {
  if (document().settings().opening.samples.empty()) {
    complain(tr("Add a sample: an .npz or .npy file of real inputs."));
    return;
  }
  QuantizeOptions options = options_;
  for (const LayerReport& layer : layers_.report().layers) {
    if (layer.choice == LayerReport::Choice::ByUser) {
      options.floatLayers.insert(layer.name);
    }
  }
  job().start(
      [model = document().model(), options,
       compiling = document().compileOptions()](const JobContext& context) {
        return studyQuantization(*model, options, compiling, context.progress);
      },
      [this, fingerprint = fingerprintOf(document().settings())](QuantizationReport report) {
        keepReport(std::move(report), fingerprint);
      });
}

void QuantizeDialog::keepReport(QuantizationReport report, const std::string& fingerprint) {
  for (LayerReport& layer : report.layers) {
    layer.node = 0;  // It holds only until the model is opened again.
  }
  document().editWork([&](UserWork& work) {
    work.calibration = {work.calibration.options, report, int8LayersOf(report), fingerprint};
  });
  showWork();
}

void QuantizeDialog::usePlan(const QuantizationPlan& plan) {
  Project changed = document().settings();
  changed.opening.quantization = plan;
  document().setSettings(changed);
}

void QuantizeDialog::showState() {
  const QuantizationPlan& inUse = document().settings().opening.quantization;
  const QuantizationReport& report = layers_.report();
  const QuantizationPlan plan = report.plan();
  const bool isUsed = document().model() == nullptr || !document().model()->lacksItsPlan;
  state_->setText(
      tr("Layers of the open model that Hone has quantised: %L1").arg(isUsed ? inUse.inputRanges.size() : 0));
  useFloat_->setEnabled(!inUse.inputRanges.empty());
  apply_->setEnabled(document().canStartTiming() && plan != inUse);
  QStringList lines{tr("%L1 of %L2 layers are ticked to run in int8.")
                        .arg(plan.inputRanges.size())
                        .arg(report.layers.size())};
  const CalibrationWork& work = document().work().calibration;
  if (!report.layers.empty() && work.measuredWith != fingerprintOf(document().settings())) {
    lines << tr("These figures were measured with other settings. Calibrate again for the present ones.");
  } else if (int8LayersOf(report) != work.measuredLayers) {
    lines << tr("Calibrate again to measure the whole model with these layers in float.");
  } else {
    if (report.signalToNoise) {
      lines << tr("The outputs' signal-to-noise ratio is %L1 dB.").arg(*report.signalToNoise, 0, 'f', 1);
    }
    if (report.chosenSeconds && report.floatSeconds) {
      lines << tr("The model takes %1, and %2 in float.")
                   .arg(formatDuration(*report.chosenSeconds), formatDuration(*report.floatSeconds));
    }
  }
  summary_->setText(lines.join(' '));
}

}  // namespace hone
