#pragma once

#include <QDialog>
#include <optional>

#include "app/studio/shape_rows.h"
#include "driver/project/project.h"
#include "views/common/field_editors.h"
#include "views/common/job.h"

class QFormLayout;
class QLabel;
class QPushButton;

namespace hone {

// If `problem` is about input shapes, the example that it gives, which may be empty.
std::optional<QString> shapesAskedFor(const Problem& problem);

// Asks for a model's shapes, samples, outputs, target and threads.
class SettingsDialog : public QDialog {
  Q_OBJECT

 public:
  // `model` is what `project` opened as, or null if that failed. `reason` says why we ask.
  SettingsDialog(Project project, const Model* model, const QString& reason, QWidget* parent);

  Project project() const;

 private:
  void addDarknetFields(QFormLayout* form, const Model* model);
  void validate();
  void lookForGpu();

  Project project_;
  ShapeRows shapes_;
  FieldEditors editors_;
  QLabel* gpuNote_;
  QLabel* complaint_;
  QPushButton* confirm_ = nullptr;
  Job gpuJob_;
};

}  // namespace hone
