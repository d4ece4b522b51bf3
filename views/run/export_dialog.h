#pragma once

#include "views/run/job_dialog.h"

class QPlainTextEdit;

namespace hone {

class ExportForm;
class ExportResults;

// Writes the library. Closing the dialog lets an export go on; the status bar can still stop it.
class ExportDialog : public JobDialog {
  Q_OBJECT

 public:
  ExportDialog(Document& document, QWidget* parent);

 private:
  void showEvent(QShowEvent* event) override;
  void start() override;
  bool adoptSettings(const Project& project);
  QWidget* makeCommandBox();
  void followForm();

  ExportForm* form_;
  ExportResults* results_;
  QPlainTextEdit* command_;
};

void showExportDialog(Document& document, QWidget* parent);

}  // namespace hone
