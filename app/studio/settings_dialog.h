#pragma once

#include <QDialog>
#include <map>
#include <optional>

#include "driver/project/project.h"
#include "views/common/field_editors.h"
#include "views/common/job.h"

class QFormLayout;
class QLabel;
class QLineEdit;
class QPushButton;

namespace hone {

// If `problem` is about input shapes, the example that it gives, which may be empty.
std::optional<QString> shapesAskedFor(const Problem& problem);

struct InputSize {
  QStringList declared;  // Numbers, and the names of open dimensions.
  QStringList typical;
  bool isOpen = false;
};
using InputSizes = std::map<std::string, InputSize>;

// Asks for a model's shapes, outputs, target and threads.
class SettingsDialog : public QDialog {
  Q_OBJECT

 public:
  // `inputs` are shapes to show for the inputs that `project` gives none. `reason` says why we ask.
  SettingsDialog(Project project, const InputSizes& inputs, const QString& reason, QWidget* parent);

  Project project() const;
  void showBatchNormInUse(const std::optional<BatchNormChoice>& choice);

 private:
  using ShapeFields = std::map<std::string, QLineEdit*>;

  void addDarknetFields(QFormLayout* form);
  void addShapeFields(QFormLayout* form, const InputSizes& inputs);
  ShapeFields addFields(QFormLayout* form, const char* id, const std::string& given,
                        const std::map<std::string, QStringList>& hints);
  void validate();
  void lookForGpu();

  Project project_;
  ShapeFields shapes_;
  ShapeFields typicalShapes_;
  FieldEditors editors_;
  QLabel* batchNormNote_;
  QLabel* gpuNote_;
  QLabel* complaint_;
  QPushButton* confirm_ = nullptr;
  Job gpuJob_;
};

}  // namespace hone
