#pragma once

#include <QWidget>

#include "driver/compile/export.h"
#include "views/common/document.h"
#include "views/common/field_editors.h"

class QComboBox;
class QLabel;

namespace hone {

class FileField;
struct RunSummary;

// Where the library goes, what it is compiled for, and what is written beside it.
class ExportForm : public QWidget {
  Q_OBJECT

 public:
  explicit ExportForm(Document& document);

  Project project() const;  // The document's settings, with this form's choices.
  ExportOptions options() const;
  bool replacesFiles() const { return replacesFiles_; }
  void refresh();  // Looks again for files that an export would replace.

 signals:
  void changed();

 private:
  void followSettings();
  void readRuns();
  void showRuns(const std::vector<RunSummary>& runs, std::optional<int64_t> chosen);

  Document& document_;
  Project shown_;   // The settings that the fields were last filled from.
  Project edited_;  // Those that this form has rows for, as they now stand.
  ExportOptions output_{.check = true};
  FieldEditors editors_;
  FileField* library_;
  QComboBox* run_;
  QLabel* replaced_;
  bool replacesFiles_ = false;
  Job runsJob_;
};

// Throws UserError if the export would replace one of `inputs`, or a file of another kind than it writes
// there.
void requireExportable(const Project& project, const ExportOptions& output, const InputFiles& inputs);

}  // namespace hone
