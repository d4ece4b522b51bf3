#pragma once

#include <QDialog>

#include "views/common/document.h"

class QComboBox;
class QPlainTextEdit;
class QPushButton;

namespace hone {

// The user's schedules that no editor shows: those that made way for another, and those with no kernel.
class SetAsideDialog : public QDialog {
  Q_OBJECT

 public:
  // `task` is the kernel that is being edited, if there is one.
  SetAsideDialog(Document& document, const std::optional<std::string>& task, QWidget* parent);

 private:
  struct Entry {
    enum class Place : uint8_t { SetAside, Drafts, Kept };

    ScheduleDraft draft;
    Place place = Place::SetAside;
  };

  void listEntries();
  void showEntry();
  ScheduleDraft takeEntry();

  Document& document_;
  std::vector<Entry> entries_;
  QComboBox* list_;
  QPlainTextEdit* text_;
  QPushButton* edit_ = nullptr;
  QPushButton* delete_ = nullptr;
};

}  // namespace hone
