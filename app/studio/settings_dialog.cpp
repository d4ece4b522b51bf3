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

#include "codegen/targets.h"
#include "support/error.h"
#include "views/common/text.h"
#include "views/common/widgets.h"

namespace hone {
namespace {

constexpr int kMostThreads = 1024;
constexpr size_t kInputsWithoutScrolling = 8;
constexpr int kMostNameWidth = 220;

QString extentsText(const std::vector<int64_t>& extents) {
  QStringList sizes;
  for (const int64_t extent : extents) {
    sizes << QString::number(extent);
  }
  return sizes.join(QStringLiteral(" × "));
}

// People write 1x3x8, [1, 3, 8] or (1 3 8), and a Chinese keyboard gives wide commas and digits.
QStringList sizesIn(const QString& text) {
  static const QRegularExpression kSeparators(QStringLiteral(R"([\s,xX×*\[\]()])"));
  return text.normalized(QString::NormalizationForm_KC).split(kSeparators, Qt::SkipEmptyParts);
}

InputShapes givenShapes(const Project& project) {
  try {
    return parseInputShapes(project.inputShapes);
  } catch (const UserError&) {
    return {};  // The problems list has the reason, and this dialog replaces the text.
  }
}

QStringList commonTargets() {
  if (resolveTarget("host").architecture == Architecture::AArch64) {
    return {"host", "generic", "cortex-a72", "cortex-a76", "neoverse-n1", "neoverse-v1"};
  }
  return {"host",    "x86-64",         "x86-64-v2", "x86-64-v3", "x86-64-v4",
          "skylake", "icelake-server", "znver3",    "znver4"};
}

}  // namespace

std::optional<QString> shapesAskedFor(const Problem& problem) {
  static const QRegularExpression kFlag(R"re(--input-shapes(?: "(.*)")?)re");
  const QRegularExpressionMatch match = kFlag.match(problem.message);
  return match.hasMatch() ? std::optional(match.captured(1)) : std::nullopt;
}

SettingsDialog::SettingsDialog(Project project, const InputShapes& inputs, const QString& reason,
                               QWidget* parent)
    : QDialog(parent),
      project_(std::move(project)),
      target_(new QComboBox),
      threads_(new QSpinBox),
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
  addShapeFields(form, inputs);

  target_->setObjectName("settingsTarget");
  target_->setEditable(true);
  target_->setCompleter(nullptr);
  target_->addItems(commonTargets());
  target_->setCurrentText(toQString(project_.target));
  target_->setToolTip(
      tr("\"host\" is this machine. Any of LLVM's names for a CPU of its architecture works."));
  threads_->setObjectName("settingsThreads");
  threads_->setRange(0, kMostThreads);
  threads_->setSpecialValueText(tr("Every core (%L1)").arg(usableCores()));
  threads_->setValue(project_.threads);
  form->addRow(makeLabel(tr("Machine"), "heading"));
  form->addRow(tr("&Target"), target_);
  form->addRow(tr("T&hreads"), threads_);

  complaint_->setObjectName("settingsComplaint");
  complaint_->setWordWrap(true);
  complaint_->setMinimumHeight(2 * fontMetrics().lineSpacing());
  complaint_->setAlignment(Qt::AlignTop);
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
  confirm_ = buttons->button(QDialogButtonBox::Ok);
  confirm_->setObjectName("settingsOk");
  form->addRow(complaint_);
  form->addRow(buttons);

  connect(target_, &QComboBox::currentTextChanged, this, &SettingsDialog::validate);
  connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
  connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
  validate();
}

void SettingsDialog::addShapeFields(QFormLayout* form, const InputShapes& inputs) {
  const InputShapes given = givenShapes(project_);
  InputShapes all = given;
  all.insert(inputs.begin(), inputs.end());
  if (all.empty()) {
    return;
  }
  form->addRow(makeLabel(tr("Input shapes"), "heading"));
  form->addRow(
      makeLabel(tr("Write sizes as 1 × 3 × 224 × 224. An empty field keeps the file's shape."), "muted"));
  if (all.size() > kInputsWithoutScrolling) {
    auto* area = new QScrollArea;
    area->setWidgetResizable(true);
    area->setWidget(new QWidget);
    form->addRow(area);
    form = new QFormLayout(area->widget());
  }
  for (const auto& [name, extents] : all) {
    auto* field = new QLineEdit(given.contains(name) ? extentsText(extents) : QString());
    field->setObjectName("shape:" + toQString(name));
    field->setAccessibleName(toQString(name));
    field->setPlaceholderText(given.contains(name) ? QString() : extentsText(extents));
    connect(field, &QLineEdit::textChanged, this, &SettingsDialog::validate);
    form->addRow(makeLabel(fontMetrics().elidedText(toQString(name), Qt::ElideMiddle, kMostNameWidth)),
                 field);
    shapes_[name] = field;
  }
}

Project SettingsDialog::project() const {
  QStringList shapes;
  for (const auto& [name, field] : shapes_) {
    if (const QStringList sizes = sizesIn(field->text()); !sizes.isEmpty()) {
      shapes << toQString(name) + ":[" + sizes.join(',') + ']';
    }
  }
  Project changed = project_;
  changed.inputShapes = shapes.join(' ').toStdString();
  changed.target = target_->currentText().trimmed().toStdString();
  changed.threads = threads_->value();
  return changed;
}

void SettingsDialog::validate() {
  QString complaint;
  try {
    resolveTarget(project().target);
  } catch (const UserError&) {
    complaint = tr("\"%1\" is not a CPU of this machine's architecture.").arg(target_->currentText());
  }
  for (const auto& [name, field] : shapes_) {
    for (const QString& size : sizesIn(field->text())) {
      if (bool isNumber = false; size.toLongLong(&isNumber) < 0 || !isNumber || !size[0].isDigit()) {
        complaint = tr("%1: \"%2\" is not a size.").arg(toQString(name), size);
      }
    }
  }
  complaint_->setText(complaint);
  confirm_->setEnabled(complaint.isEmpty());
}

}  // namespace hone
