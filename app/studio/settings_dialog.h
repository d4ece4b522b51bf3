#pragma once

#include <QDialog>
#include <map>
#include <optional>

#include "driver/project.h"
#include "views/common/job.h"

class QComboBox;
class QFormLayout;
class QLabel;
class QLineEdit;
class QPushButton;
class QSpinBox;

namespace hone {

// If `problem` is about input shapes, the example that it gives, which may be empty.
std::optional<QString> shapesAskedFor(const Problem& problem);

// Asks for a model's input shapes, target and threads.
class SettingsDialog : public QDialog {
  Q_OBJECT

 public:
  // `inputs` are shapes to show for the inputs that `project` gives none. `reason` says why we ask.
  SettingsDialog(Project project, const InputShapes& inputs, const QString& reason, QWidget* parent);

  Project project() const;

 private:
  void addShapeFields(QFormLayout* form, const InputShapes& inputs);
  void validate();

  Project project_;
  std::map<std::string, QLineEdit*> shapes_;
  QComboBox* target_;
  QSpinBox* threads_;
  QLabel* complaint_;
  QPushButton* confirm_ = nullptr;
};

}  // namespace hone
