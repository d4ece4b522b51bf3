#include "views/run/quantize_dialog.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDoubleSpinBox>
#include <QFormLayout>
#include <QLabel>
#include <QPushButton>

#include "views/common/text.h"
#include "views/common/widgets.h"
#include "views/run/file_field.h"
#include "views/run/result_widgets.h"

namespace hone {
namespace {

template <typename Widget, typename... Arguments>
Widget* named(const char* id, Arguments&&... arguments) {
  auto* widget = new Widget(std::forward<Arguments>(arguments)...);
  widget->setObjectName(id);
  return widget;
}

QDoubleSpinBox* makeNumber(const char* id, double least, double most, int decimals, double value) {
  auto* box = named<QDoubleSpinBox>(id);
  box->setDecimals(decimals);
  box->setRange(least, most);
  box->setValue(value);
  return box;
}

}  // namespace

QuantizeDialog::QuantizeDialog(Document& document, QWidget* parent)
    : JobDialog(document, "quantize", tr("Calibrating and timing"), {}, parent),
      calibration_(
          new FileField(document, "quantizeCalibration", tr("Samples"), tr("NumPy archives (*.npz)"))),
      method_(named<QComboBox>("quantizeMethod")),
      percentile_(makeNumber("quantizePercentile", 51, 100, 4, QuantizeOptions().percentile)),
      weightBits_(named<QComboBox>("quantizeWeightBits")),
      leastSignalToNoise_(makeNumber("quantizeLeastSnr", -99, 150, 1, QuantizeOptions().leastSignalToNoise)),
      timesLayers_(
          named<QCheckBox>("quantizeTimesLayers", tr("Leave a layer in float where that is faster"))),
      state_(makeParagraph("quantizeState", "muted")),
      useFloat_(named<QPushButton>("quantizeUseFloat", tr("Go Back to Float"))),
      summary_(makeParagraph("quantizeSummary")),
      apply_(named<QPushButton>("quantizeApply", tr("Use These Layers"))) {
  setWindowTitle(tr("Quantise to Int8"));
  setStartText(tr("Calibrate"));
  arrange(makeForm(), makeResults(),
          tr("Each layer's signal-to-noise ratio, and its time against float, appear here."));
  resize(1120, 620);
  connect(apply_, &QPushButton::clicked, this, [this] { usePlan(layers_.report().plan()); });
  connect(useFloat_, &QPushButton::clicked, this, [this] { usePlan({}); });
  connect(&layers_, &LayersModel::dataChanged, this, &QuantizeDialog::showState);
  connect(&document, &Document::activityChanged, this, &QuantizeDialog::showState);
  // Using a plan opens the model again, and the report still holds for that.
  connect(&document, &Document::modelChanged, this, [this] {
    Project now = this->document().settings();
    now.quantization = studied_.quantization;
    if (now.model != studied_.model || !opensAlike(now, studied_)) {
      layers_.setReport({});
    }
    showResults(layers_.rowCount() > 0);
    showState();
  });
  showState();
}

QWidget* QuantizeDialog::makeForm() {
  method_->addItems({tr("Smallest to largest"), tr("Percentile"), tr("Least KL divergence")});
  connect(method_, &QComboBox::currentIndexChanged, this, [this](int method) {
    percentile_->setEnabled(method == static_cast<int>(CalibrationMethod::Percentile));
  });
  method_->setCurrentIndex(static_cast<int>(QuantizeOptions().method));
  weightBits_->addItem(tr("8 bits"), 8);
  weightBits_->addItem(tr("7 bits: faster with no VNNI"), 7);
  leastSignalToNoise_->setSuffix(QStringLiteral(" dB"));
  leastSignalToNoise_->setToolTip(tr("A noisier layer stays in float."));
  calibration_->setToolTip(
      tr("Real inputs, stacked along a first dimension, in arrays named after the model's inputs."));
  timesLayers_->setChecked(true);
  useFloat_->setAutoDefault(false);
  auto* page = new QWidget;
  auto* form = new QFormLayout(page);
  form->addRow(tr("Samples"), calibration_);
  form->addRow(tr("Ranges"), method_);
  form->addRow(tr("Percentile"), percentile_);
  form->addRow(tr("Weights"), weightBits_);
  form->addRow(tr("Least SNR"), leastSignalToNoise_);
  form->addRow(timesLayers_);
  form->addRow(state_);
  form->addRow(useFloat_);
  return page;
}

QWidget* QuantizeDialog::makeResults() {
  auto* table = new Table("quantizeLayers", &layers_);
  table->setTextElideMode(Qt::ElideMiddle);
  apply_->setAutoDefault(false);
  auto* page = new QFrame;
  auto* grid = new QGridLayout(page);
  grid->addWidget(summary_, 0, 0);
  grid->addWidget(apply_, 0, 1);
  grid->addWidget(table, 1, 0, 1, 2);
  grid->setColumnStretch(0, 1);
  return page;
}

void QuantizeDialog::start() {
  if (calibration_->path().empty()) {
    complain(tr("Name an .npz file of sample inputs."));
    return;
  }
  QuantizeOptions options{.calibration = calibration_->path(),
                          .method = static_cast<CalibrationMethod>(method_->currentIndex()),
                          .percentile = percentile_->value(),
                          .weightBits = weightBits_->currentData().toInt(),
                          .leastSignalToNoise = leastSignalToNoise_->value(),
                          .timesLayers = timesLayers_->isChecked()};
  for (const LayerReport& layer : layers_.report().layers) {
    if (layer.choice == LayerReport::Choice::ByUser) {
      options.floatLayers.insert(layer.name);
    }
  }
  studied_ = document().settings();
  job().start(
      [model = document().model(), options,
       compiling = document().compileOptions()](const JobContext& context) {
        return studyQuantization(*model, options, compiling, context.progress);
      },
      [this](QuantizationReport report) {
        measured_ = report.plan();
        layers_.setReport(std::move(report));
        showResults(true);
        showState();
      });
}

void QuantizeDialog::usePlan(const QuantizationPlan& plan) {
  Project changed = document().settings();
  changed.quantization = plan;
  document().setSettings(changed);
}

void QuantizeDialog::showState() {
  const QuantizationPlan& inUse = document().settings().quantization;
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
  if (plan != measured_) {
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
