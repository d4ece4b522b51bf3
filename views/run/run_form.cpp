#include "views/run/run_form.h"

#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>
#include <QImageReader>
#include <QLabel>
#include <QLineEdit>
#include <QSpinBox>
#include <QStandardItemModel>
#include <cmath>

#include "views/common/text.h"
#include "views/common/widgets.h"
#include "views/run/file_field.h"
#include "views/run/result_widgets.h"

namespace hone {
namespace {

using Source = RunRequest::Source;
using Reference = RunRequest::Reference;

constexpr int kMaxPictureSide = 1 << 15;
constexpr double kLeastDeviation = 1e-4;

template <typename Widget>
Widget* named(const char* id) {
  auto* widget = new Widget;
  widget->setObjectName(id);
  return widget;
}

// In the user's locale, or with a decimal point. Group separators are refused: 0.001 must never be read as 1.
std::optional<double> toleranceIn(const QLineEdit& field) {
  for (QLocale locale : {QLocale(), QLocale::c()}) {
    locale.setNumberOptions(QLocale::RejectGroupSeparator);
    bool isNumber = false;
    const double value = locale.toDouble(field.text(), &isNumber);
    if (isNumber && std::isfinite(value) && value >= 0) {
      return value;
    }
  }
  return {};
}

QString picturePatterns() {
  QStringList patterns;
  for (const QByteArray& format : QImageReader::supportedImageFormats()) {
    patterns << "*." + QString::fromLatin1(format);
  }
  return patterns.join(' ');
}

}  // namespace

RunForm::RunForm(Document& document) : document_(document), rows_(new QFormLayout(this)) {
  rows_->setContentsMargins({});
  addInputRows();
  addCheckRows();
  connect(source_, &QComboBox::currentIndexChanged, this, &RunForm::showRows);
  connect(reference_, &QComboBox::currentIndexChanged, this, &RunForm::showRows);
  connect(&document, &Document::modelChanged, this, &RunForm::followModel);
  followModel();
}

void RunForm::addInputRows() {
  source_ = named<QComboBox>("runSource");
  source_->addItems({tr("Random values"), tr("Arrays from a file"), tr("A picture")});
  inputs_ = new FileField(document_, "runInputs", tr("Input Arrays"), tr("NumPy archives (*.npz)"));
  inputs_->editor()->setPlaceholderText(tr("An .npz file, by input name"));
  picture_ =
      new FileField(document_, "runPicture", tr("Picture"), tr("Pictures (%1)").arg(picturePatterns()));
  size_ = named<QSpinBox>("runSize");
  size_->setRange(0, kMaxPictureSide);
  size_->setSpecialValueText(tr("Stretch to fit"));
  size_->setToolTip(
      tr("The picture's shorter side is scaled to this, and its middle is cut out. 0 stretches it."));
  blueFirst_ = named<QCheckBox>("runBlueFirst");
  blueFirst_->setText(tr("Blue first (BGR)"));
  labels_ = new FileField(document_, "runLabels", tr("Labels"), tr("Text files (*.txt);;All files (*)"));
  labels_->editor()->setPlaceholderText(tr("Optional; one label a line"));

  rows_->addRow(makeLabel(tr("Input"), "heading"));
  rows_->addRow(tr("Source"), source_);
  rows_->addRow(tr("File"), inputs_);
  rows_->addRow(tr("File"), picture_);
  rows_->addRow(tr("Size"), size_);
  rows_->addRow(tr("Mean"), makeColourRow(mean_, "runMean", PictureOptions().mean, 0));
  rows_->addRow(tr("Deviation"),
                makeColourRow(deviation_, "runDeviation", PictureOptions().deviation, kLeastDeviation));
  rows_->addRow(QString(), blueFirst_);
  rows_->addRow(tr("Labels"), labels_);
}

void RunForm::addCheckRows() {
  reference_ = named<QComboBox>("runReference");
  reference_->addItems({tr("Nothing"), tr("The unoptimised graph"), tr("Outputs from a file")});
  reference_->setCurrentIndex(static_cast<int>(Reference::Unoptimised));
  expected_ = new FileField(document_, "runExpected", tr("Expected Outputs"), tr("NumPy archives (*.npz)"));
  expected_->editor()->setPlaceholderText(tr("An .npz file, by output name or output_0, …"));
  relative_ = named<QLineEdit>("runRelative");
  relative_->setText(formatValue(Tolerance().relative));
  absolute_ = named<QLineEdit>("runAbsolute");
  absolute_->setPlaceholderText(tr("Scaled to each output"));
  absolute_->setToolTip(tr("If empty, the relative tolerance times the output's root mean square."));
  times_ = named<QCheckBox>("runTimes");
  times_->setText(tr("Time it, tuned beside untuned"));
  times_->setChecked(true);

  QLabel* heading = makeLabel(tr("Checks"), "heading");
  heading->setContentsMargins(0, 10, 0, 0);
  rows_->addRow(heading);
  rows_->addRow(tr("Compare with"), reference_);
  rows_->addRow(tr("File"), expected_);
  rows_->addRow(tr("Relative tolerance"), relative_);
  rows_->addRow(tr("Absolute tolerance"), absolute_);
  rows_->addRow(QString(), times_);
}

QWidget* RunForm::makeColourRow(ColourFields& fields, const char* id, const std::array<double, 3>& values,
                                double least) {
  const std::array colours{tr("Red"), tr("Green"), tr("Blue")};
  auto* widget = new QWidget;
  auto* row = new QHBoxLayout(widget);
  row->setContentsMargins({});
  for (size_t i = 0; i < fields.size(); ++i) {
    QDoubleSpinBox* field = fields[i] = new QDoubleSpinBox;
    field->setObjectName(id + QString::number(i));
    field->setAccessibleName(colours[i]);
    field->setToolTip(tr("%1, for pixel values from 0 to 1").arg(colours[i]));
    field->setDecimals(5);
    field->setRange(least, 1);
    field->setSingleStep(0.01);
    field->setButtonSymbols(QAbstractSpinBox::NoButtons);
    field->setValue(values[i]);
    row->addWidget(field);
  }
  return widget;
}

void RunForm::followModel() {
  if (const ModelPtr& model = document_.model()) {
    const std::optional<PictureInput> picture = pictureInputOf(*model);
    qobject_cast<QStandardItemModel*>(source_->model())
        ->item(static_cast<int>(Source::Picture))
        ->setEnabled(picture.has_value());
    if (!picture && source_->currentIndex() == static_cast<int>(Source::Picture)) {
      source_->setCurrentIndex(static_cast<int>(Source::Random));
    }
    if (picture && std::exchange(pictureSize_, picture->size()) != picture->size()) {
      size_->setValue(picture->usualShorterSide());
    }
    classifies_ = holdsClassScores(typicalType(outputsOf(*model).at(0)));
  }
  showRows();
}

void RunForm::showRows() {
  const RunRequest chosen = request();
  rows_->setRowVisible(inputs_, chosen.source == Source::Arrays);
  for (QWidget* field : QList<QWidget*>{picture_, size_, mean_[0]->parentWidget(),
                                        deviation_[0]->parentWidget(), blueFirst_}) {
    rows_->setRowVisible(field, chosen.source == Source::Picture);
  }
  rows_->setRowVisible(labels_, classifies_ && chosen.source != Source::Random);
  rows_->setRowVisible(expected_, chosen.reference == Reference::Arrays);
  rows_->setRowVisible(relative_, chosen.reference != Reference::None);
  rows_->setRowVisible(absolute_, chosen.reference != Reference::None);
}

RunRequest RunForm::request() const {
  RunRequest request{.source = static_cast<Source>(source_->currentIndex()),
                     .inputs = inputs_->path(),
                     .picture = {.file = pathText(picture_->path()),
                                 .shorterSide = size_->value(),
                                 .blueFirst = blueFirst_->isChecked()},
                     .reference = static_cast<Reference>(reference_->currentIndex()),
                     .expected = expected_->path(),
                     .tolerance = {toleranceIn(*relative_).value_or(0), toleranceIn(*absolute_)},
                     .times = times_->isChecked()};
  std::ranges::transform(mean_, request.picture.mean.begin(), &QDoubleSpinBox::value);
  std::ranges::transform(deviation_, request.picture.deviation.begin(), &QDoubleSpinBox::value);
  if (classifies_ && request.source != Source::Random) {
    request.labels = labels_->path();
  }
  return request;
}

QString RunForm::complaint() const {
  const RunRequest chosen = request();
  if ((chosen.source == Source::Arrays && chosen.inputs.empty()) ||
      (chosen.source == Source::Picture && chosen.picture.file.isEmpty())) {
    return tr("Choose the file to run on.");
  }
  if (chosen.reference == Reference::Arrays && chosen.expected.empty()) {
    return tr("Choose the file of expected outputs.");
  }
  if (chosen.reference == Reference::Arrays && chosen.source == Source::Random &&
      !inputsOf(*document_.model()).empty()) {
    return tr("Expected outputs need the inputs that they came from, not random values.");
  }
  if (chosen.reference != Reference::None &&
      (!toleranceIn(*relative_) || (!absolute_->text().isEmpty() && !toleranceIn(*absolute_)))) {
    return tr("A tolerance must be a number, and not negative.");
  }
  return {};
}

}  // namespace hone
