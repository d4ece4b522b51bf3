#pragma once

#include <QDialog>
#include <optional>

#include "app/studio/document.h"

class QLabel;
class QLineEdit;
class QPushButton;

namespace hone {

// If `problem` asks for input shapes, the example that it gives, which may be empty.
std::optional<QString> shapesAskedFor(const Problem& problem);

// Edits the input shapes of a request.
class InputShapesDialog : public QDialog {
  Q_OBJECT

 public:
  InputShapesDialog(const OpenRequest& request, QWidget* parent);

  OpenRequest request() const;

 private:
  void validate();

  QString file_;
  QLineEdit* shapes_;
  QLabel* complaint_;
  QPushButton* confirm_;
};

}  // namespace hone
