#pragma once

#include <QWidget>
#include <array>

#include "views/common/field_editors.h"
#include "views/run/model_runner.h"
#include "views/run/sample_row.h"

class QCheckBox;
class QDoubleSpinBox;
class QFormLayout;
class QLineEdit;
class QSpinBox;

namespace hone {

class FileField;

// What to run the model on, and what to compare it with.
class RunForm : public QWidget {
  Q_OBJECT

 public:
  explicit RunForm(Document& document);

  RunRequest request() const;
  QString complaint() const;  // What is missing or wrong in the form; empty if nothing.

 private:
  using ColourFields = std::array<QDoubleSpinBox*, 3>;

  void addInputRows();
  void addCheckRows();
  QWidget* makeColourRow(ColourFields& fields, const char* id, double least);
  void followModel();
  void showRequest(const RunRequest& request);
  void followEdit();
  void showRows();

  Document& document_;
  QFormLayout* rows_;
  RunRequest edited_;  // The part that the table of fields gives editors for.
  FieldEditors editors_;
  SampleRow sampleRow_;
  FileList* samples_ = nullptr;
  FileField* picture_ = nullptr;
  QSpinBox* size_ = nullptr;
  ColourFields mean_{};
  ColourFields deviation_{};
  QCheckBox* blueFirst_ = nullptr;
  QLineEdit* relative_ = nullptr;
  QLineEdit* absolute_ = nullptr;
  int usualShorterSide_ = 0;
  bool isFilling_ = false;
  bool classifies_ = false;
};

}  // namespace hone
