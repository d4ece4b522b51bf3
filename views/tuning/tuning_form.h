#pragma once

#include <QWidget>

#include "driver/tune/tune_options.h"
#include "views/common/field_editors.h"

class QMenu;
class QPushButton;
class QSpinBox;

namespace hone {

class Document;
class FileField;

// What `hone tune` takes as flags. The rarer settings are folded away. The threads, the size limit, the
// budget and the records file are the document's, and an edit changes them there.
class TuningForm : public QWidget {
  Q_OBJECT

 public:
  explicit TuningForm(Document& document);

  TuneOptions options() const;  // All but the target, the worker, the database and the runners.
  int seedsToCompare() const;
  void commitTyping();

 signals:
  void unfolded(bool unfolded);

 private:
  QWidget* makeRareSettings();
  void followEdit();
  void showSettings();
  void offerLstmSettings();
  void showTasks();
  std::vector<std::string> chosenTasks() const;
  void showChosenTasks();
  bool usesLstm() const { return options_.costModel == "lstm"; }

  Document& document_;
  TuneOptions options_;
  FieldEditors editors_;
  FileField* records_;
  QPushButton* tasks_ = nullptr;
  QMenu* taskMenu_ = nullptr;
  QSpinBox* seeds_ = nullptr;
};

}  // namespace hone
