#include "views/run/precision_dialog.h"

#include <QComboBox>
#include <QFormLayout>
#include <QLabel>
#include <QPushButton>
#include <QStyledItemDelegate>

#include "driver/precision/calibration.h"
#include "driver/precision/study.h"
#include "driver/project/project_file.h"
#include "views/common/text.h"
#include "views/common/widgets.h"
#include "views/run/precision_curve.h"
#include "views/run/quantize_dialog.h"
#include "views/run/result_widgets.h"

namespace hone {
namespace {

constexpr int kCurveHeight = 220;

class PrecisionDelegate : public QStyledItemDelegate {
 public:
  PrecisionDelegate(const PrecisionLayersModel& layers, QObject* parent)
      : QStyledItemDelegate(parent), layers_(layers) {}

  QWidget* createEditor(QWidget* parent, const QStyleOptionViewItem& /*option*/,
                        const QModelIndex& index) const override {
    auto* box = new QComboBox(parent);
    box->addItems(layers_.choicesFor(index.row()));
    connect(box, &QComboBox::activated, this, [delegate = const_cast<PrecisionDelegate*>(this), box] {
      emit delegate->commitData(box);
      emit delegate->closeEditor(box);
    });
    return box;
  }

  void setEditorData(QWidget* editor, const QModelIndex& index) const override {
    static_cast<QComboBox*>(editor)->setCurrentText(index.data().toString());
  }

 private:
  const PrecisionLayersModel& layers_;
};

}  // namespace

PrecisionDialog::PrecisionDialog(Document& document, QWidget* parent)
    : JobDialog(document, "precision", tr("Measuring each layer's error and time"), {}, parent,
                TrackedJob::LostWith::Model),
      editors_(fieldsOf(options_), "precision", [&document] { return toPath(document.file()); }),
      samples_(document, "precision"),
      curve_(new PrecisionCurve),
      state_(makeParagraph("precisionState", "muted")),
      summary_(makeParagraph("precisionSummary")),
      useFloat_(makePushButton("precisionUseFloat", tr("Go Back to Float"))),
      apply_(makePushButton("precisionApply", tr("Use This Build"))) {
  setWindowTitle(tr("Precision"));
  setStartText(tr("Measure"));
  arrange(makeForm(), makeResults(),
          tr("A curve of speed against error appears here, with each layer's precision."));
  resize(1180, 720);
  connect(apply_, &QPushButton::clicked, this,
          [this] { usePlan(this->document().work().precision.report.planFor(chosenPrecisions())); });
  connect(useFloat_, &QPushButton::clicked, this, [this] { usePlan({}); });
  connect(curve_, &PrecisionCurve::chosen, this, [this](size_t build) {
    editWork([&](PrecisionWork& work) {
      work.report.chosen = build;
      work.options.fixedLayers.clear();
    });
  });
  connect(&layers_, &PrecisionLayersModel::chosen, this,
          [this](const std::string& layer, Precision precision) {
            editWork([&](PrecisionWork& work) { work.options.fixedLayers[layer] = precision; });
          });
  connect(&editors_, &FieldEditors::edited, this, [this] {
    this->document().editWork([this](UserWork& work) { work.precision.options = options_; });
  });
  connect(&document, &Document::activityChanged, this, &PrecisionDialog::showState);
  connect(&document, &Document::modelChanged, this, &PrecisionDialog::showWork);
  // A study that is stopped, or fails, leaves the earlier results.
  connect(&job(), &Job::stateChanged, this, [this] {
    showResults(!job().isRunning() && !this->document().work().precision.report.builds.empty());
  });
  showWork();
}

QWidget* PrecisionDialog::makeForm() {
  QPushButton* calibrate = makePushButton("precisionCalibrate", tr("Calibrated Int8…"));
  calibrate->setToolTip(
      tr("Keeps tensors in 8 bits from layer to layer. It is often faster still, and has no bound."));
  connect(calibrate, &QPushButton::clicked, this,
          [this] { bringUp<QuantizeDialog>(document(), parentWidget()); });
  auto* page = new QWidget;
  auto* form = new QFormLayout(page);
  samples_.addTo(form);
  editors_.addOtherRows(form);
  form->addRow(state_);
  form->addRow(useFloat_);
  form->addRow(calibrate);
  return page;
}

QWidget* PrecisionDialog::makeResults() {
  auto* table = new Table("precisionLayers", &layers_);
  table->setTextElideMode(Qt::ElideMiddle);
  table->setItemDelegateForColumn(PrecisionLayersModel::RunsIn, new PrecisionDelegate(layers_, table));
  table->setEditTriggers(QAbstractItemView::DoubleClicked | QAbstractItemView::SelectedClicked |
                         QAbstractItemView::EditKeyPressed);
  curve_->setObjectName("precisionCurve");
  curve_->setMinimumHeight(kCurveHeight);
  auto* page = new QFrame;
  auto* grid = new QGridLayout(page);
  grid->addWidget(curve_, 0, 0, 1, 2);
  grid->addWidget(summary_, 1, 0);
  grid->addWidget(apply_, 1, 1);
  grid->addWidget(table, 2, 0, 1, 2);
  grid->setColumnStretch(0, 1);
  grid->setRowStretch(0, 1);
  grid->setRowStretch(2, 1);
  return page;
}

void PrecisionDialog::start() {
  if (document().settings().opening.samples.empty()) {
    complain(tr("Add samples: .npz or .npy files of real inputs."));
    return;
  }
  PrecisionOptions options = options_;
  // Under other settings, the layers that the user chose for may be gone.
  if (document().work().precision.measuredWith != fingerprintOf(document().settings())) {
    options.fixedLayers.clear();
  }
  job().start(
      [model = document().model(), options,
       compiling = document().compileOptions()](const JobContext& context) {
        return studyPrecision(*model, calibrationSamples(*model, {}), options, compiling, Curve::On,
                              context.progress);
      },
      [this, options, fingerprint = fingerprintOf(document().settings())](PrecisionReport report) {
        editWork([&](PrecisionWork& work) { work = {options, std::move(report), fingerprint}; });
      });
}

void PrecisionDialog::editWork(const std::function<void(PrecisionWork&)>& edit) {
  document().editWork([&](UserWork& work) { edit(work.precision); });
  showWork();
}

LayerPrecisions PrecisionDialog::chosenPrecisions() const {
  const PrecisionWork& work = document().work().precision;
  LayerPrecisions precisions = work.options.fixedLayers;
  if (!work.report.builds.empty()) {
    precisions.merge(LayerPrecisions(work.report.builds[work.report.chosen].precisions));
  }
  std::erase_if(precisions, [](const auto& entry) { return entry.second == Precision::Float32; });
  return precisions;
}

void PrecisionDialog::usePlan(const QuantizationPlan& plan) {
  Project changed = document().settings();
  changed.opening.quantization = plan;
  changed.opening.precision = Precision::Float32;
  document().setSettings(changed);
}

void PrecisionDialog::showWork() {
  const PrecisionWork& work = document().work().precision;
  options_ = work.options;
  editors_.showValues();
  curve_->show(work.report);
  layers_.show(work.report.layers, chosenPrecisions());
  showResults(!work.report.builds.empty());
  showState();
}

void PrecisionDialog::showState() {
  const ModelOptions& inUse = document().settings().opening;
  const bool isUsed = document().model() == nullptr || !document().model()->lacksItsPlan;
  const size_t lowered = inUse.quantization.precisions.size() + inUse.quantization.inputRanges.size();
  state_->setText(
      inUse.precision != Precision::Float32
          ? tr("Model Settings lowers the open model to %1.").arg(toQString(nameOf(inUse.precision)))
          : tr("Layers of the open model that are lowered: %L1").arg(isUsed ? lowered : 0));
  useFloat_->setEnabled(lowered != 0 || inUse.precision != Precision::Float32);
  const PrecisionReport& report = document().work().precision.report;
  apply_->setEnabled(
      document().canStartTiming() &&
      (report.planFor(chosenPrecisions()) != inUse.quantization || inUse.precision != Precision::Float32));
  summary_->setText(report.builds.empty() ? QString() : describeChoice());
}

QString PrecisionDialog::describeChoice() const {
  const PrecisionWork& work = document().work().precision;
  const PrecisionReport& report = work.report;
  const PrecisionBuild& build = report.builds[report.chosen];
  QStringList lines{
      tr("%L1 of %L2 layers are lowered.").arg(chosenPrecisions().size()).arg(report.layers.size())};
  if (work.measuredWith != fingerprintOf(document().settings())) {
    return (lines << tr(
                "These figures were measured with other settings. Measure again for the present ones."))
        .join(' ');
  }
  if (chosenPrecisions() != build.precisions) {
    return (lines << tr("Measure again to learn the error and the time with your own choices.")).join(' ');
  }
  lines << tr("The model takes %1, at %L2× its float32 speed, with an error of %L3.")
               .arg(formatDuration(build.seconds))
               .arg(report.speedOf(build), 0, 'f', 2)
               .arg(build.error, 0, 'g', 2);
  if (build.agreement) {
    lines << tr("Its top class is float32's on %L1% of the samples.").arg(100 * *build.agreement, 0, 'f', 0);
  }
  if (!build.isWithinBound()) {
    lines << (build.error > report.maxError ? tr("That is over your bound.")
                                            : tr("That leaves too little margin for other inputs."));
  }
  if (report.samples < PrecisionReport::kSamplesToTrust) {
    lines << tr("The samples are too few to trust: add some, up to %L1 or more.")
                 .arg(PrecisionReport::kSamplesToTrust);
  }
  return lines.join(' ');
}

}  // namespace hone
