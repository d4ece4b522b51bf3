#include "app/studio/settings_dialog.h"

#include <QComboBox>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QRegularExpression>
#include <QScrollArea>
#include <QSpinBox>

#include "codegen/gpu/device.h"
#include "codegen/targets.h"
#include "support/error.h"
#include "views/common/text.h"
#include "views/common/widgets.h"

namespace hone {
namespace {

constexpr size_t kInputsWithoutScrolling = 8;
constexpr int kMostNameWidth = 220;

QString extentsText(const std::vector<int64_t>& extents) {
  QStringList sizes;
  for (const int64_t extent : extents) {
    sizes << (extent < 0 ? QStringLiteral("?") : QString::number(extent));
  }
  return sizes.join(QStringLiteral(" × "));
}

// People write 1x3x8, [1, 3, 8] or (1 3 8), and a Chinese keyboard gives wide commas and digits.
QStringList sizesIn(const QString& text) {
  static const QRegularExpression kSeparators(QStringLiteral(R"([\s,xX×*\[\]()])"));
  return text.normalized(QString::NormalizationForm_KC).split(kSeparators, Qt::SkipEmptyParts);
}

std::string shapesText(const std::map<std::string, QLineEdit*>& fields) {
  QStringList shapes;
  for (const auto& [name, field] : fields) {
    if (const QStringList sizes = sizesIn(field->text()); !sizes.isEmpty()) {
      shapes << toQString(name) + ":[" + sizes.join(',') + ']';
    }
  }
  return shapes.join(' ').toStdString();
}

bool isSize(const QString& text) {
  bool isNumber = false;
  return text == '?' || (text.toLongLong(&isNumber) >= 0 && isNumber && text[0].isDigit());
}

InputShapes parsedShapes(const std::string& text) {
  try {
    return parseInputShapes(text);
  } catch (const UserError&) {
    return {};  // The problems list has the reason, and this dialog replaces the text.
  }
}

}  // namespace

std::optional<QString> shapesAskedFor(const Problem& problem) {
  static const QRegularExpression kFlag(R"re(--input-shapes(?: "(.*)")?)re");
  const QRegularExpressionMatch match = kFlag.match(problem.message);
  return match.hasMatch() ? std::optional(match.captured(1)) : std::nullopt;
}

SettingsDialog::SettingsDialog(Project project, const InputSizes& inputs, const QString& reason,
                               QWidget* parent)
    : QDialog(parent),
      project_(std::move(project)),
      editors_(joined({fieldsOf(project_.opening), recordFieldsOf(project_)}), "settings",
               [this] { return project_.model; }),
      batchNormNote_(makeLabel({}, "muted")),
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
  addDarknetFields(form);
  addShapeFields(form, inputs);
  // The graph's menu makes a cut. This can undo one that keeps the file from opening.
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
  connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
  connect(&gpuJob_, &Job::stateChanged, this, &SettingsDialog::validate);
  connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
  lookForGpu();
}

void SettingsDialog::addDarknetFields(QFormLayout* form) {
  QWidget* weights = editors_.addRow(form, "weights", tr("&Weights"));
  auto* batchNorm = qobject_cast<QComboBox*>(editors_.addRow(form, "darknet_batch_norm", tr("&Batch norm")));
  for (QWidget* editor : QWidgetList{weights, batchNorm}) {
    form->setRowVisible(editor, formatOf(project_.model) == ModelFormat::Darknet);
  }
  batchNormNote_->setObjectName("settingsBatchNormInUse");
  batchNormNote_->setWordWrap(true);
  form->addRow(batchNormNote_);
  batchNormNote_->hide();
  connect(batchNorm, &QComboBox::currentIndexChanged, batchNormNote_, &QLabel::clear);
}

void SettingsDialog::showBatchNormInUse(const std::optional<BatchNormChoice>& choice) {
  if (choice) {
    batchNormNote_->setText(toQString(toText(*choice)));
    batchNormNote_->show();
  }
}

void SettingsDialog::addShapeFields(QFormLayout* form, const InputSizes& inputs) {
  std::map<std::string, QStringList> declared;
  std::map<std::string, QStringList> typical;
  for (const auto& [name, size] : inputs) {
    declared[name] = size.declared;
    if (size.isOpen) {
      typical[name] = size.typical;
    }
  }
  if (!declared.empty() || !parsedShapes(project_.opening.inputShapes).empty()) {
    form->addRow(makeLabel(tr("Input shapes"), "heading"));
    form->addRow(makeLabel(tr("Write sizes as 1 × 3 × 224 × 224, with ? to leave one open. An empty field "
                              "keeps the file's shape."),
                           "muted"));
    shapes_ = addFields(form, "shape:", project_.opening.inputShapes, declared);
  }
  if (!typical.empty() || !parsedShapes(project_.opening.typicalShapes).empty()) {
    form->addRow(makeLabel(tr("Typical shapes"), "heading"));
    form->addRow(
        makeLabel(tr("The library takes any size of an open dimension, and is tuned for these."), "muted"));
    typicalShapes_ = addFields(form, "typical:", project_.opening.typicalShapes, typical);
  }
}

SettingsDialog::ShapeFields SettingsDialog::addFields(QFormLayout* form, const char* id,
                                                      const std::string& given,
                                                      const std::map<std::string, QStringList>& hints) {
  ShapeFields fields;
  for (const auto& [name, extents] : parsedShapes(given)) {
    fields[name] = new QLineEdit(extentsText(extents));
  }
  for (const auto& [name, sizes] : hints) {
    if (!fields.contains(name)) {
      (fields[name] = new QLineEdit)->setPlaceholderText(sizes.join(QStringLiteral(" × ")));
    }
  }
  if (fields.size() > kInputsWithoutScrolling) {
    auto* area = new QScrollArea;
    area->setWidgetResizable(true);
    area->setWidget(new QWidget);
    form->addRow(area);
    form = new QFormLayout(area->widget());
  }
  for (const auto& [name, field] : fields) {
    field->setObjectName(id + toQString(name));
    field->setAccessibleName(toQString(name));
    connect(field, &QLineEdit::textChanged, this, &SettingsDialog::validate);
    form->addRow(makeLabel(fontMetrics().elidedText(toQString(name), Qt::ElideMiddle, kMostNameWidth)),
                 field);
  }
  return fields;
}

Project SettingsDialog::project() const {
  Project changed = project_;
  changed.opening.inputShapes = shapesText(shapes_);
  changed.opening.typicalShapes = shapesText(typicalShapes_);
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
  QString complaint;
  try {
    parseTarget(project_.target);
  } catch (const UserError& error) {
    complaint = toQString(error.what());
  }
  for (const ShapeFields* fields : {&shapes_, &typicalShapes_}) {
    for (const auto& [name, field] : *fields) {
      for (const QString& size : sizesIn(field->text())) {
        if (!isSize(size)) {
          complaint = tr("%1: \"%2\" is not a size.").arg(toQString(name), size);
        }
      }
    }
  }
  complaint_->setText(complaint);
  confirm_->setEnabled(complaint.isEmpty() && !gpuJob_.isRunning());
}

}  // namespace hone
