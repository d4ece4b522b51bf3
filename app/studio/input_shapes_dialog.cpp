#include "app/studio/input_shapes_dialog.h"

#include <QBoxLayout>
#include <QDialogButtonBox>
#include <QFileInfo>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QRegularExpression>

#include "support/error.h"
#include "views/common/text.h"
#include "views/common/widgets.h"

namespace hone {

std::optional<QString> shapesAskedFor(const Problem& problem) {
  static const QRegularExpression kFlag(R"re(--input-shapes(?: "([^"]*)")?)re");
  const QRegularExpressionMatch match = kFlag.match(problem.message);
  return match.hasMatch() ? std::optional(match.captured(1)) : std::nullopt;
}

InputShapesDialog::InputShapesDialog(const OpenRequest& request, QWidget* parent)
    : QDialog(parent),
      file_(request.file),
      shapes_(new QLineEdit(request.inputShapes)),
      complaint_(makeLabel()) {
  setWindowTitle(tr("Input Shapes"));
  setMinimumWidth(560);
  shapes_->setObjectName("inputShapes");
  complaint_->setWordWrap(true);
  complaint_->setMinimumHeight(2 * fontMetrics().lineSpacing());
  complaint_->setAlignment(Qt::AlignTop);
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Open | QDialogButtonBox::Cancel);
  confirm_ = buttons->button(QDialogButtonBox::Open);

  auto* column = new QVBoxLayout(this);
  column->addWidget(makeLabel(tr("Input shapes for %1").arg(QFileInfo(file_).fileName()), "heading"));
  column->addWidget(makeLabel(tr("Write them as  image:[1,3,224,224] mask:[1,128]\nInputs that you leave out "
                                 "keep the file's shapes."),
                              "muted"));
  column->addWidget(shapes_);
  column->addWidget(complaint_);
  column->addWidget(buttons);

  connect(shapes_, &QLineEdit::textChanged, this, &InputShapesDialog::validate);
  connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
  connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
  validate();
}

OpenRequest InputShapesDialog::request() const { return {file_, shapes_->text().trimmed()}; }

void InputShapesDialog::validate() {
  try {
    parseInputShapes(request().inputShapes.toStdString());
    complaint_->clear();
  } catch (const UserError& error) {
    complaint_->setText(toQString(error.what()));
  }
  confirm_->setEnabled(complaint_->text().isEmpty());
}

}  // namespace hone
