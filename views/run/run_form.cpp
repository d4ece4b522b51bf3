#include "views/run/run_form.h"

#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>
#include <QImageReader>
#include <QLabel>
#include <QLineEdit>
#include <QScopedValueRollback>
#include <QSpinBox>
#include <QStandardItemModel>
#include <algorithm>
#include <cmath>

#include "graph/control.h"
#include "graph/draw.h"
#include "views/common/file_field.h"
#include "views/common/file_list.h"
#include "views/common/text.h"
#include "views/common/widgets.h"

namespace hone {
namespace {

using Source = RunRequest::Source;
using Reference = RunRequest::Reference;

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

QString toleranceText(std::optional<double> value) {
  QLocale locale;
  locale.setNumberOptions(QLocale::OmitGroupSeparator);
  return value ? locale.toString(*value, 'g', QLocale::FloatingPointShortest) : QString();
}

QString picturePatterns() {
  QStringList patterns;
  for (const QByteArray& format : QImageReader::supportedImageFormats()) {
    patterns << "*." + QString::fromLatin1(format);
  }
  return patterns.join(' ');
}

}  // namespace

RunForm::RunForm(Document& document)
    : document_(document),
      rows_(new QFormLayout(this)),
      editors_(fieldsOf(edited_), "run", [&document] { return toPath(document.file()); }),
      sampleRow_(document, "run") {
  rows_->setContentsMargins({});
  addInputRows();
  addCheckRows();
  connect(&editors_, &FieldEditors::edited, this, &RunForm::followEdit);
  for (QLineEdit* field : {picture_->editor(), relative_, absolute_}) {
    connect(field, &QLineEdit::textChanged, this, &RunForm::followEdit);
  }
  for (QDoubleSpinBox* box : findChildren<QDoubleSpinBox*>()) {
    connect(box, &QDoubleSpinBox::valueChanged, this, &RunForm::followEdit);
  }
  connect(samples_, &FileList::currentChanged, this, &RunForm::followEdit);
  connect(blueFirst_, &QCheckBox::toggled, this, &RunForm::followEdit);
  connect(size_, &QSpinBox::valueChanged, this, &RunForm::followEdit);
  connect(&document, &Document::modelChanged, this, &RunForm::followModel);
  followModel();
}

void RunForm::addInputRows() {
  picture_ =
      new FileField(document_, "runPicture", tr("Picture"), tr("Pictures (%1)").arg(picturePatterns()));
  size_ = named<QSpinBox>("runSize");
  size_->setRange(0, PictureOptions::kLongestSide);
  size_->setSpecialValueText(tr("Stretch to fit"));
  size_->setToolTip(
      tr("The picture's shorter side is scaled to this, and its middle is cut out. 0 stretches it."));
  blueFirst_ = named<QCheckBox>("runBlueFirst");
  blueFirst_->setText(tr("Blue first (BGR)"));

  rows_->addRow(makeLabel(tr("Input"), "heading"));
  editors_.addRow(rows_, "source");
  samples_ = sampleRow_.addTo(rows_);
  rows_->addRow(tr("File"), picture_);
  rows_->addRow(tr("Size"), size_);
  rows_->addRow(tr("Mean"), makeColourRow(mean_, "runMean", 0));
  rows_->addRow(tr("Deviation"), makeColourRow(deviation_, "runDeviation", kLeastDeviation));
  rows_->addRow(QString(), blueFirst_);
  editors_.addRow(rows_, "labels");
  editors_.addRow(rows_, "seed");
}

void RunForm::addCheckRows() {
  relative_ = named<QLineEdit>("runRelative");
  relative_->setPlaceholderText(tr("Suited to the model's types"));
  absolute_ = named<QLineEdit>("runAbsolute");
  absolute_->setPlaceholderText(tr("Scaled to each output"));
  absolute_->setToolTip(tr("If empty, the relative tolerance times the output's root mean square."));

  QLabel* heading = makeLabel(tr("Checks"), "heading");
  heading->setContentsMargins(0, 10, 0, 0);
  rows_->addRow(heading);
  editors_.addRow(rows_, "reference");
  editors_.addRow(rows_, "expected");
  rows_->addRow(tr("Relative tolerance"), relative_);
  rows_->addRow(tr("Absolute tolerance"), absolute_);
  editors_.addOtherRows(rows_);
}

QWidget* RunForm::makeColourRow(ColourFields& fields, const char* id, double least) {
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
    row->addWidget(field);
  }
  return widget;
}

void RunForm::followModel() {
  RunRequest request = document_.work().runRequest;
  if (const ModelPtr& model = document_.model()) {
    const std::optional<PictureInput> picture = pictureInputOf(*model);
    qobject_cast<QStandardItemModel*>(qobject_cast<QComboBox*>(editors_.editorOf("source"))->model())
        ->item(static_cast<int>(Source::Picture))
        ->setEnabled(picture.has_value());
    if (!picture && request.source == Source::Picture) {
      request.source = Source::Random;
    }
    // Samples take the place of random values, until the user chooses those although there are samples.
    if (request.source == Source::Random && !model->samples.empty() &&
        std::ranges::count(model->samples, request.inputs) == 0) {
      request.source = Source::Arrays;
    }
    usualShorterSide_ = picture ? picture->usualShorterSide() : 0;
    bool draws = false;
    forEachNodeWithin(model->steps[0].graph,
                      [&](const Graph&, const NodePtr& node) { draws |= node->op == kDrawOp; });
    rows_->setRowVisible(editors_.editorOf("seed"), draws);
    classifies_ = holdsClassScores(typicalType(outputsOf(*model).at(0)));
  }
  showRequest(request);
  showRows();
}

void RunForm::showRequest(const RunRequest& request) {
  const QScopedValueRollback notByTheUser(isFilling_, true);
  edited_ = request;
  editors_.showValues();
  samples_->setCurrent(pathText(request.inputs));
  picture_->setPath(request.picture.file);
  size_->setValue(request.picture.shorterSide.value_or(usualShorterSide_));
  for (size_t colour = 0; colour < mean_.size(); ++colour) {
    mean_[colour]->setValue(request.picture.mean[colour]);
    deviation_[colour]->setValue(request.picture.deviation[colour]);
  }
  blueFirst_->setChecked(request.picture.blueFirst);
  relative_->setText(toleranceText(request.relativeTolerance));
  absolute_->setText(toleranceText(request.absoluteTolerance));
}

void RunForm::followEdit() {
  if (!isFilling_) {
    document_.editWork([this](UserWork& work) { work.runRequest = request(); });
    showRows();
  }
}

void RunForm::showRows() {
  const RunRequest chosen = request();
  rows_->setRowVisible(samples_, chosen.source == Source::Arrays);
  for (QWidget* field : QList<QWidget*>{picture_, size_, mean_[0]->parentWidget(),
                                        deviation_[0]->parentWidget(), blueFirst_}) {
    rows_->setRowVisible(field, chosen.source == Source::Picture);
  }
  rows_->setRowVisible(editors_.editorOf("labels"), classifies_ && chosen.source != Source::Random);
  rows_->setRowVisible(editors_.editorOf("expected"), chosen.reference == Reference::Arrays);
  rows_->setRowVisible(relative_, chosen.reference != Reference::None);
  rows_->setRowVisible(absolute_, chosen.reference != Reference::None);
}

RunRequest RunForm::request() const {
  RunRequest request = edited_;
  request.inputs = toPath(samples_->current());
  request.picture = {.file = picture_->path(), .blueFirst = blueFirst_->isChecked()};
  request.relativeTolerance = toleranceIn(*relative_);
  request.absoluteTolerance = toleranceIn(*absolute_);
  std::ranges::transform(mean_, request.picture.mean.begin(), &QDoubleSpinBox::value);
  std::ranges::transform(deviation_, request.picture.deviation.begin(), &QDoubleSpinBox::value);
  if (size_->value() != usualShorterSide_) {
    request.picture.shorterSide = size_->value();
  }
  return request;
}

QString RunForm::complaint() const {
  const RunRequest chosen = request();
  if (chosen.source == Source::Arrays && chosen.inputs.empty()) {
    return tr("Add a sample: an .npz or .npy file of real inputs.");
  }
  if (chosen.source == Source::Picture && chosen.picture.file.empty()) {
    return tr("Choose the file to run on.");
  }
  if (chosen.reference == Reference::Arrays && chosen.expected.empty()) {
    return tr("Choose the file of expected outputs.");
  }
  if (chosen.reference == Reference::Arrays && chosen.source == Source::Random &&
      !inputsOf(*document_.model()).empty()) {
    return tr("Expected outputs need the inputs that they came from, not random values.");
  }
  const auto isWrong = [](const QLineEdit* field) {
    return !field->text().isEmpty() && !toleranceIn(*field);
  };
  if (chosen.reference != Reference::None && (isWrong(relative_) || isWrong(absolute_))) {
    return tr("A tolerance must be a number, and not negative.");
  }
  return {};
}

}  // namespace hone
